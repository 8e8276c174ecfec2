// One line of the LIBSVM format: `label index:value index:value ...`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <expected>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "halfspace/io/numbers.hpp"
#include "halfspace/matrix/sparse_entries.hpp"

namespace halfspace {

struct LibsvmOptions {
  /// The column count of the matrix, such as a model's. Entries beyond it are dropped. The default is the
  /// highest column plus one.
  std::optional<Index> features{};
  Index max_index = (1 << 27) - 1;  ///< A model has a weight for each column, so one wrong index is costly.
  Index max_line_bytes = 1 << 28;
  /// The index of column 0, which is never inferred: index k is column k − `index_base`. LIBSVM and LIBLINEAR
  /// use 1.
  int index_base = 0;
};

namespace detail {

inline void check_options(const LibsvmOptions& options) {
  require_option(options.max_index >= 0 && options.max_index < max_int, "max_index",
                 "max_index is {}; expected a value in [0, {}]", options.max_index, max_int - 1);
  const Index features = options.features.value_or(0);
  require_option(features >= 0 && features <= max_int, "features",
                 "features is {}; expected a value in [0, {}]", features, max_int);
  require_option(options.max_line_bytes > 0, "max_line_bytes",
                 "max_line_bytes is {}; expected a positive value", options.max_line_bytes);
  require_option(options.index_base == 0 || options.index_base == 1, "index_base",
                 "index_base is {}; expected 0 or 1", options.index_base);
}

}  // namespace detail

/// Accepts comments, `qid`, tabs and unsorted indices. The accessors describe the last line that was parsed.
class LibsvmParser {
 public:
  /// A value whose magnitude exceeds `max_value` is an error.
  explicit LibsvmParser(const LibsvmOptions& options = {}, double max_value = detail::infinity)
      : options_(options), max_value_(max_value) {
    detail::check_options(options);
  }

  /// Returns false for a blank line or a comment. An error names the token, and the caller adds the location.
  std::expected<bool, FileError> parse(std::string_view line) {
    line = line.substr(0, line.find('#'));
    const char* const end = line.data() + line.size();
    const char* cursor = skip_spaces(line.data(), end);
    size_ = 0;
    label_ = get_token(cursor, end);
    if (cursor == end) return false;
    if (label_.contains(':')) label_ = {};
    cursor += label_.size();
    columns_.grow_to((end - cursor) / min_entry_bytes + 1);
    values_.grow_to(columns_.size());
    while ((cursor = skip_spaces(cursor, end)) != end) {
      if (const char* const entry_end = read_entry(cursor, end)) {
        cursor = entry_end;
        continue;
      }
      const std::string_view token = get_token(cursor, end);
      if (!token.starts_with("qid:")) return std::unexpected(diagnose_token(token));
      cursor += token.size();
    }
    if (const int duplicate = detail::sort_entries(columns_.data(), values_.data(), size_); duplicate >= 0) {
      return std::unexpected(
          FileError(std::format("index {0} occurs twice, as in '{0}:{1}'", duplicate + options_.index_base,
                                values_[find_entry(duplicate)])));
    }
    if (options_.features) size_ = find_entry(*options_.features);
    return true;
  }

  /// The label as it is written, which is a view of the line. Empty if the line starts with an entry.
  [[nodiscard]] std::string_view get_label() const { return label_; }
  /// Ascending.
  [[nodiscard]] std::span<const int> get_columns() const { return {columns_.data(), detail::to_size(size_)}; }
  [[nodiscard]] std::span<const double> get_values() const {
    return {values_.data(), detail::to_size(size_)};
  }

 private:
  static constexpr Index min_entry_bytes = 4;  // As in " 1:1".
  static constexpr Index max_index_digits = 18;

  static bool is_space(char c) { return c == ' ' || c == '\t'; }
  static const char* skip_spaces(const char* cursor, const char* end) {
    while (cursor != end && is_space(*cursor)) ++cursor;
    return cursor;
  }
  static std::string_view get_token(const char* cursor, const char* end) {
    return {cursor, std::find_if(cursor, end, is_space)};
  }
  /// The index of the first entry whose column is at least `column`.
  [[nodiscard]] Index find_entry(Index column) const {
    return std::lower_bound(columns_.data(), columns_.data() + size_, column) - columns_.data();
  }

  /// Stores the entry at `cursor` and returns its end; or returns null if it is invalid.
  const char* read_entry(const char* cursor, const char* end) {
    std::uint64_t index = 0;
    const char* const colon = detail::read_digits(cursor, end, index);
    if (colon == cursor || colon - cursor > max_index_digits || colon == end || *colon != ':' ||
        std::cmp_greater(index, options_.max_index) || std::cmp_less(index, options_.index_base))
      return nullptr;
    double value = 0;
    const char* const stop = detail::read_number(colon + 1, end, value);
    if (stop == nullptr || (stop != end && !is_space(*stop)) || std::abs(value) > max_value_) return nullptr;
    columns_[size_] = static_cast<int>(index) - options_.index_base;
    values_[size_++] = value;
    return stop;
  }

  /// The reason why `read_entry` rejected `token`.
  [[nodiscard]] FileError diagnose_token(std::string_view token) const {
    const std::string quoted = quote_text(token);
    if (!token.contains(':')) return FileError(quoted + " is not of the form index:value");
    const std::string_view index = token.substr(0, token.find(':'));
    if (index.empty() || !std::all_of(index.begin(), index.end(), detail::is_digit))
      return FileError(std::format("the index in {} is not a non-negative integer", quoted));
    if (std::ssize(index) > max_index_digits || parse_integer(index) > options_.max_index) {
      return FileError(std::format("the index in {} exceeds the limit of {}", quoted, options_.max_index),
                       ErrorCode::limit_exceeded, "max_index");
    }
    if (parse_integer(index) < options_.index_base) {
      return FileError(std::format("the index in {} is 0, but the index base is 1", quoted),
                       ErrorCode::index_base_mismatch, "index_base");
    }
    return FileError(
        std::format("the value in {} is not a finite number{}", quoted,
                    max_value_ <= (std::numeric_limits<float>::max)() ? " in the range of float" : ""));
  }

  LibsvmOptions options_;
  double max_value_;
  std::string_view label_;
  detail::Buffer<int> columns_;
  detail::Buffer<double> values_;
  Index size_ = 0;
};

}  // namespace halfspace
