// Detection of a table's delimiter and quoting.
#pragma once

#include "input/table/row_reader.hpp"

namespace cli {

/// The number of rows at the top among which a header is searched.
inline constexpr std::size_t max_preamble_rows = 32;

/// Rows that represent the buffered input. They tell the types of the columns, but never decide by themselves
/// that a row is not a record.
struct TableSample {
  Dialect dialect;
  /// The first `max_preamble_rows` in order, then a uniform sample of the others.
  std::vector<Row> rows{};
  std::vector<Index> line_numbers{};  ///< Of the first `max_preamble_rows`.
  std::size_t width = 0;              ///< The most frequent cell count.
  double regularity = 0;              ///< The fraction of rows that have `width` cells, or 0 if that is 1.
};

/// Samples the buffered rows, or only the first `max_row_count`.
TableSample sample_table(const BufferedInput& input, Dialect dialect,
                         std::optional<Index> max_row_count = {});

/// The delimiter that splits the first rows most regularly, or the one that the flags specify.
std::optional<char> detect_delimiter(const BufferedInput& input, const InputOptions& options);

/// Any delimiter but a tab implies quoting. Many texts start with a quotation mark, so tab-separated lines
/// are quoted only if every quotation mark in the buffered input fits RFC 4180, and either the quoting is
/// evident or `trained_with_quotes` is true. It is absent for training.
Dialect detect_quoting(const BufferedInput& input, char delimiter, const InputOptions& options,
                       std::optional<bool> trained_with_quotes = {});

/// The error for an input in which `detect_delimiter` finds no table.
FileError make_unknown_format_error(const BufferedInput& input);

}  // namespace cli
