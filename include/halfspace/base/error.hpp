// Exception types and the checks that throw them.
#pragma once

#include <format>
#include <stdexcept>
#include <string>
#include <string_view>

#include "halfspace/base/config.hpp"
#include "halfspace/base/escape.hpp"

namespace halfspace {

enum class ErrorCode {
  invalid_data,         ///< The rows, labels, weights or documents are invalid.
  invalid_option,       ///< The option `parameter()` is out of range, or conflicts with another option.
  limit_exceeded,       ///< The input exceeds the limit that the option `parameter()` sets.
  empty_vocabulary,     ///< The TF-IDF options filter out every term.
  index_base_mismatch,  ///< LIBSVM indices contradict the option `index_base`.
  io_failure,           ///< The operating system or a stream reported an error.
  invalid_format,       ///< A file is corrupt, truncated or of another format.
};

/// The machine-readable part of an exception, so that callers need not parse `what()`.
class ErrorDetails {
 public:
  [[nodiscard]] ErrorCode code() const { return code_; }
  /// The name of the option that the error concerns, such as "max_index". Empty if there is none.
  [[nodiscard]] std::string_view parameter() const { return parameter_; }

 protected:
  /// `parameter` has static storage duration, which keeps the copy constructor non-throwing.
  ErrorDetails(ErrorCode code, const char* parameter) : code_(code), parameter_(parameter) {}

 private:
  ErrorCode code_;
  const char* parameter_;
};

/// Invalid data or options. The message names the cause and, where there is one, the row or document.
struct InvalidInput : std::invalid_argument, ErrorDetails {
  explicit InvalidInput(const std::string& message, ErrorCode code = ErrorCode::invalid_data,
                        const char* parameter = "")
      : invalid_argument(message), ErrorDetails(code, parameter) {}
};

/// A file or stream that cannot be read or written, or whose content is invalid.
struct FileError : std::runtime_error, ErrorDetails {
  explicit FileError(const std::string& message, ErrorCode code = ErrorCode::invalid_format,
                     const char* parameter = "")
      : runtime_error(message), ErrorDetails(code, parameter) {}
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_invalid_input(ErrorCode code, const char* parameter,
                                                                       std::string_view format,
                                                                       std::format_args args) {
  throw InvalidInput(std::vformat(format, args), code, parameter);
}

/// Throws `InvalidInput` with `ErrorCode::invalid_data` and the formatted message if `condition` is false.
template <class... Args>
void require(bool condition, std::format_string<const Args&...> format, const Args&... args) {
  if (!condition)
    throw_invalid_input(ErrorCode::invalid_data, "", format.get(), std::make_format_args(args...));
}

/// Throws `InvalidInput` with `ErrorCode::invalid_option` for the option `parameter` if `condition` is false.
template <class... Args>
void require_option(bool condition, const char* parameter, std::format_string<const Args&...> format,
                    const Args&... args) {
  if (!condition)
    throw_invalid_input(ErrorCode::invalid_option, parameter, format.get(), std::make_format_args(args...));
}

}  // namespace detail
}  // namespace halfspace
