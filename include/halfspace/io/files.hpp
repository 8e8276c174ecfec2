// Files and streams as byte sources, and paths in error messages.
#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <functional>
#include <istream>
#include <string>
#include <system_error>

#include "halfspace/base/error.hpp"

namespace halfspace {

/// `path` as printable UTF-8.
inline std::string format_path(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return printable(std::string(text.begin(), text.end()));
}

/// A `FileError` that reads "cannot ACTION NAME: CAUSE". `error_number` is an `errno` value, or 0 if the
/// cause is unknown.
inline FileError make_io_error(std::string_view action, std::string_view name, int error_number) {
  const std::string cause = error_number != 0 ? ": " + std::generic_category().message(error_number) : "";
  return FileError(std::format("cannot {} {}{}", action, name, cause), ErrorCode::io_failure);
}

/// `error` with "LOCATION: " before its message.
inline FileError add_location(const FileError& error, std::string_view location) {
  return FileError(std::format("{}: {}", location, error.what()), error.code(), error.parameter().data());
}

/// Opens `path` in binary mode, or throws `FileError`.
inline std::ifstream open_input_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw make_io_error("open", format_path(path), EISDIR);
  std::ifstream file(path, std::ios::binary);
  if (const int error_number = errno; !file) throw make_io_error("open", format_path(path), error_number);
  return file;
}

/// Writes up to `size` bytes to `buffer` and returns their count, which is 0 only at the end of the input.
using ByteSource = std::function<Index(char* buffer, Index size)>;

/// `stream` must outlive the result. `name` identifies it in error messages.
inline ByteSource make_byte_source(std::istream& stream, const std::string& name) {
  return [&stream, name](char* buffer, Index size) -> Index {
    if (stream.rdbuf() == nullptr || (stream.fail() && !stream.eof())) throw make_io_error("read", name, 0);
    try {
      return stream.rdbuf()->sgetn(buffer, size);
    } catch (const std::ios::failure& failure) {
      throw FileError(std::format("cannot read {}: {}", name, failure.what()), ErrorCode::io_failure);
    }
  };
}

}  // namespace halfspace
