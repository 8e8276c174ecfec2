// Splits the lines of a delimited file into cells.
#pragma once

#include <functional>

#include "input/buffered_input.hpp"

struct csv_parser;

namespace cli {

struct Dialect {
  char delimiter = '\t';
  bool is_quoted = false;  ///< As in RFC 4180. Otherwise a quotation mark is an ordinary character.
};

/// Trimmed cells, valid until the next row is read.
using RowView = std::span<const std::string_view>;
using Row = std::vector<std::string>;

inline Row copy_row(RowView row) { return {row.begin(), row.end()}; }

Index count_filled_cells(const Row& row);

/// Ignores the case of ASCII letters.
bool are_rows_equal(RowView a, const Row& b);

class RowReader {
 public:
  RowReader(LineReader lines, Dialect dialect, Index max_row_bytes);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader();

  /// The next row that is not empty, or nothing at the end. A line of just `""` is a row with one empty cell.
  std::optional<RowView> read_row();

  /// The line at which the last row starts.
  [[nodiscard]] Index get_line_number() const { return first_line_; }
  [[nodiscard]] std::string format_location() const { return lines_.format_location(first_line_); }
  [[nodiscard]] Index get_empty_row_count() const { return empty_row_count_; }

 private:
  void split_line(std::string_view line);
  void parse_quoted_row(std::string_view line);
  void feed_parser(std::string_view bytes);

  LineReader lines_;
  Dialect dialect_;
  Index max_row_bytes_;
  std::unique_ptr<csv_parser> parser_;
  Row unquoted_cells_;
  std::vector<std::string_view> cells_;
  Index first_line_ = 0;
  Index empty_row_count_ = 0;
  bool is_row_complete_ = false;
};

/// Calls `visit(row, line_number)` for the buffered rows until it returns false. Returns false if a row is
/// malformed; the reader of the records reports that error when it reaches the row.
bool scan_rows(const BufferedInput& input, Dialect dialect, const std::function<bool(RowView, Index)>& visit,
               bool applies_skip_lines = true);

}  // namespace cli
