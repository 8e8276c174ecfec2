#include "input/table/dialect.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "input/labels.hpp"
#include "input/table/numbers.hpp"

namespace cli {
namespace {

constexpr Index max_delimiter_rows = 500;

/// Spaces also separate words, so they are delimiters only between numbers.
bool has_numeric_rows(const TableSample& sample) {
  const Row& row = sample.rows.back();
  const Index number_count = std::ranges::count_if(row, is_number);
  return number_count >= 2 && number_count + 1 >= std::ssize(row);
}

/// Checks the quotation marks of tab-separated rows that were split without quoting.
class QuoteScanner {
 public:
  QuoteScanner(std::size_t width, std::optional<bool> trained_with_quotes)
      : width_(width), trained_with_quotes_(trained_with_quotes) {}

  /// Returns false once a quotation mark contradicts RFC 4180.
  bool add_row(RowView row) {
    has_short_line_ = (is_open_ && has_short_line_) || row.size() < width_;
    bool is_continuation = is_open_;
    std::size_t wrapped_count = 0;
    for (const std::string_view cell : row) {
      const bool toggles = std::ranges::count(cell, '"') % 2 == 1;
      const bool is_wrapped =
          !is_open_ && !toggles && cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
      if (!is_open_ && cell.contains('"') && !is_wrapped && !(toggles && cell.starts_with('"')))
        return is_valid_ = false;
      if (is_wrapped && cell.substr(1, cell.size() - 2).contains("\"\"")) is_evident_ = true;
      wrapped_count += is_wrapped ? 1 : 0;
      is_open_ = is_open_ != toggles;
      // A quoted line break leaves a line with too few cells. Otherwise these lines are separate records.
      if (!is_open_ && std::exchange(is_continuation, false)) {
        if (!has_short_line_ && !(width_ == 1 && trained_with_quotes_ == true)) return is_valid_ = false;
        is_evident_ = true;
      }
    }
    is_evident_ = is_evident_ || (row_count_ == 0 && wrapped_count == width_ && width_ > 1);
    is_always_wrapped_ = is_always_wrapped_ && (row_count_ == 0 || wrapped_count > 0);
    ++row_count_;
    return true;
  }

  [[nodiscard]] bool is_quoted() const {
    if (!is_valid_ || (is_open_ && !is_evident_)) return false;
    return is_evident_ || trained_with_quotes_.value_or(is_always_wrapped_ && row_count_ > 2);
  }

 private:
  std::size_t width_;
  std::optional<bool> trained_with_quotes_;
  Index row_count_ = 0;
  bool is_valid_ = true;
  bool is_open_ = false;         // Inside a quoted field at the end of the last line.
  bool has_short_line_ = false;  // Among the lines of the current row.
  bool is_evident_ = false;
  bool is_always_wrapped_ = true;  // Every row after the first has a cell in quotation marks.
};

}  // namespace

TableSample sample_table(const BufferedInput& input, Dialect dialect, std::optional<Index> max_row_count) {
  constexpr std::size_t max_sampled_rows = 2048;
  constexpr std::size_t max_sampled_cells = 1 << 16;
  TableSample sample{dialect};
  std::map<std::size_t, Index> row_count_by_width;
  std::size_t capacity = max_sampled_rows;
  Index row_count = 0;
  Index prefixed_row_count = 0;
  std::mt19937_64
      generator;  // NOLINT(cert-*,bugprone-random-generator-seed): the sample must be reproducible.
  const bool is_well_formed = scan_rows(input, dialect, [&](RowView row, Index line_number) {
    ++row_count_by_width[row.size()];
    prefixed_row_count += row.size() > 1 && row[0].starts_with(fasttext_prefix) ? 1 : 0;
    if (sample.rows.size() < max_preamble_rows) {
      sample.line_numbers.push_back(line_number);
      capacity = std::clamp(max_sampled_cells / row.size(), 8 * max_preamble_rows, max_sampled_rows);
    }
    ++row_count;
    if (sample.rows.size() < capacity) {
      sample.rows.push_back(copy_row(row));
    } else if (const auto slot = max_preamble_rows +
                                 generator() % (static_cast<std::size_t>(row_count) - max_preamble_rows);
               slot < capacity) {
      sample.rows[slot] = copy_row(row);  // Reservoir sampling.
    }
    return row_count != max_row_count;
  });
  Index regular_count = 0;
  for (const auto& [width, count] : row_count_by_width) {
    if (count >= regular_count) std::tie(sample.width, regular_count) = std::pair(width, count);
  }
  // In `label<TAB>text` and `__label__NAME,text`, the text may contain the delimiter.
  const bool is_prefixed = 2 * prefixed_row_count > row_count;
  if (is_prefixed && regular_count < prefixed_row_count) sample.width = 2;
  if (is_prefixed || dialect.delimiter == '\t') regular_count = row_count - row_count_by_width[1];
  if (sample.width > 1)
    sample.regularity =
        static_cast<double>(regular_count) / static_cast<double>(row_count + (is_well_formed ? 0 : 1));
  return sample;
}

std::optional<char> detect_delimiter(const BufferedInput& input, const InputOptions& options) {
  if (options.delimiter || options.format == Format::lines) return options.delimiter.value_or('\t');
  const auto sample_with = [&](char delimiter, bool is_quoted) {
    return sample_table(input, {delimiter, is_quoted}, max_delimiter_rows);
  };
  // The fractions of regular rows that identify a delimiter. Tabs and spaces also occur as whitespace.
  constexpr double min_regularity = 0.5;
  constexpr double min_whitespace_regularity = 0.6;
  // Text contains commas far more often than tabs. A semicolon wins a tie with the comma, which is then a
  // decimal mark.
  TableSample best = sample_with('\t', false);
  if (best.regularity >= min_whitespace_regularity) return '\t';
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    TableSample sample = sample_with(delimiter, true);
    if (sample.regularity > best.regularity) best = std::move(sample);
  }
  if (best.regularity >= min_regularity) return best.dialect.delimiter;
  const TableSample spaced = sample_with(' ', true);
  return spaced.regularity >= min_whitespace_regularity && has_numeric_rows(spaced) ? std::optional(' ')
                                                                                    : std::nullopt;
}

Dialect detect_quoting(const BufferedInput& input, char delimiter, const InputOptions& options,
                       std::optional<bool> trained_with_quotes) {
  if (options.format == Format::lines) return {delimiter, false};
  if (delimiter != '\t' || options.format == Format::table) return {delimiter, true};
  if (!input.get_text().contains('"')) return {delimiter, trained_with_quotes.value_or(false)};
  // Quoted line breaks shorten the lines of the unquoted reading.
  QuoteScanner scanner(std::max(sample_table(input, {delimiter, false}, max_delimiter_rows).width,
                                sample_table(input, {delimiter, true}, max_delimiter_rows).width),
                       trained_with_quotes);
  scan_rows(input, {delimiter, false},
            [&](RowView row, Index /*line_number*/) { return scanner.add_row(row); });
  return {delimiter, scanner.is_quoted()};
}

FileError make_unknown_format_error(const BufferedInput& input) {
  // A malformed or overlong first row has a more precise error, which reading it throws.
  RowReader reader(input.read_buffered_lines(), {',', true}, input.get_max_line_bytes());
  const auto row = reader.read_row();
  if (!row) return FileError(input.get_name() + " has no rows of data");
  return FileError(
      std::format("{} is in no known format: it starts with {}, and its lines are not LIBSVM rows, "
                  "label<TAB>text, {}NAME text, or a table with the same number of tabs, commas, semicolons "
                  "or bars in each row. Specify the format with --format and --delimiter",
                  input.get_name(), quote_text(row->front()), fasttext_prefix));
}

}  // namespace cli
