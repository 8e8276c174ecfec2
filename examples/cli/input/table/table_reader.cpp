// Reads the records of a table whose layout is known.
#include <algorithm>
#include <numeric>
#include <set>

#include "input/labels.hpp"
#include "input/readers.hpp"
#include "input/strings.hpp"
#include "input/table/numbers.hpp"
#include "input/table/table_layout.hpp"
#include "options/exit_status.hpp"

namespace cli {
namespace {

class TableReader final : public RecordReader {
 public:
  TableReader(BufferedInput input, TableLayout layout, const ReadRequest& request)
      : request_(request),
        schema_(std::move(layout.schema)),
        preamble_(layout.preamble),
        unused_texts_(std::move(layout.unused_texts)),
        is_text_(!schema_.find_positions(ColumnRole::text).empty()),
        names_(schema_.columns.size()),
        header_rows_(layout.sample.rows.begin() + static_cast<Index>(preamble_.title_count),
                     layout.sample.rows.begin() + static_cast<Index>(preamble_.get_row_count())),
        title_rows_(collect_titles(input, layout.sample)),
        rows_(std::move(input).read_all_lines(), layout.sample.dialect, request.options.max_line_bytes) {
    for (const halfspace::TableColumn& column : schema_.columns) {
      const auto position = static_cast<std::size_t>(column.position);
      names_[position] = column.name;
      if (column.role == ColumnRole::label) label_ = position;
      if (column.role == ColumnRole::text || column.role == ColumnRole::numeric) inputs_.push_back(position);
      // A numeric row that lacks a cell would shift its other values.
      const bool is_required = column.role != ColumnRole::ignored
                                   ? column.role != ColumnRole::label || request.needs_labels || !is_text_
                                   : !is_text_ && !column.name.empty();
      if (is_required) min_cell_count_ = std::max(min_cell_count_, position + 1);
    }
    if (request.options.decimal_mark) {
      if (is_text_)
        throw UsageError("--decimal applies only to a numeric table, and this one is read as text");
      schema_.decimal_mark = request.options.decimal_mark;
      schema_.has_thousands_separators = true;
    }
    columns_.resize(inputs_.size());
    values_.resize(inputs_.size());
    std::iota(columns_.begin(), columns_.end(),
              request.model && !request.model->table_schema ? request.model->libsvm_schema.first_column : 0);
    for (std::size_t count = 0; count < preamble_.get_row_count(); ++count) rows_.read_row();
    counts_.headers = static_cast<Index>(preamble_.header_count);
    counts_.titles = static_cast<Index>(preamble_.title_count) + request.options.skip_lines.value_or(0);
  }

  std::optional<Record> read_record() override {
    const std::optional<RowView> row = read_data_row();
    if (!row) return std::nullopt;
    check_cell_count(*row);
    Record record;
    if (request_.needs_labels) record.label = remove_fasttext_prefix((*row)[label_.value()]);
    is_text_ ? read_text(*row, record) : read_numbers(*row, record);
    ++counts_.records;
    return record;
  }

  [[nodiscard]] std::string format_location() const override { return rows_.format_location(); }
  [[nodiscard]] InputKind get_kind() const override {
    return is_text_ ? InputKind::text : InputKind::numeric;
  }
  [[nodiscard]] std::optional<TableSchema> get_table_schema() const override { return schema_; }
  [[nodiscard]] RowCounts get_row_counts() const override {
    return {counts_.records, counts_.headers, counts_.titles, rows_.get_empty_row_count()};
  }

  [[nodiscard]] std::string describe_layout() const override {
    if (names_.size() == 2 && label_ == 0 && preamble_.get_row_count() == 0 && is_text_ && !schema_.is_quoted)
      return {};
    std::string text =
        label_ && request_.needs_labels ? std::format("labels from {}, ", format_columns({*label_})) : "";
    text += std::format("{} from {}", is_text_ ? "text" : "numbers", format_columns(inputs_));
    Positions ignored;
    for (const halfspace::TableColumn& column : schema_.columns) {
      if (column.role == ColumnRole::ignored || (column.role == ColumnRole::label && !request_.needs_labels))
        ignored.push_back(static_cast<std::size_t>(column.position));
    }
    std::ranges::sort(ignored);
    if (!ignored.empty()) text += std::format("; {} ignored", format_columns(ignored));
    text += schema_.has_header ? "; a header" : "; no header";
    if (schema_.decimal_mark == ',') text += "; decimal commas";
    if (unused_texts_.empty()) return text;
    return std::format("{}. There is text in {} too: repeat --text-column to join several", text,
                       format_columns(unused_texts_));
  }

 private:
  /// The rows above the header, including those that --skip-lines skips.
  [[nodiscard]] std::vector<Row> collect_titles(const BufferedInput& input, const TableSample& sample) const {
    std::vector<Row> titles;
    if (preamble_.header_count == 0) return titles;
    const Index header_line = sample.line_numbers[preamble_.title_count];
    const auto collect = [&](RowView row, Index line_number) {
      if (line_number < header_line) titles.push_back(copy_row(row));
      return line_number < header_line && titles.size() < max_preamble_rows;
    };
    scan_rows(input, sample.dialect, collect, /*applies_skip_lines=*/false);
    return titles;
  }

  /// Skips the titles and headers that concatenated files repeat.
  std::optional<RowView> read_data_row() {
    // With one column, or with numbers as names, a copy of the header is a valid record.
    const bool can_repeat = schema_.has_header && names_.size() > 1 && has_word_header_;
    std::size_t repeated_title_count = 0;
    std::optional<RowView> row;
    while ((row = rows_.read_row()) && can_repeat) {
      const auto is_equal = [&](const Row& other) { return are_rows_equal(*row, other); };
      if (std::ranges::any_of(title_rows_, is_equal)) {
        ++counts_.titles;
        ++repeated_title_count;
      } else if (std::ranges::any_of(header_rows_, is_equal)) {
        ++counts_.headers;
        if (repeated_title_count < title_rows_.size() && has_new_label_)
          throw_error(
              "the header is repeated, and the row above it may be a title. Remove that title, or this "
              "header if the row is a record");
      } else {
        check_possible_title(*row);
        break;
      }
    }
    return row;
  }

  /// A title can differ between concatenated files, and then has a label that no earlier row has.
  void check_possible_title(RowView row) {
    constexpr std::size_t max_tracked_labels = 10'000;
    if (!is_text_) return;
    if (std::ranges::is_permutation(row, header_rows_[0], equals_ignoring_case))
      throw_error("the header is repeated with its columns in another order");
    if (title_rows_.empty() || label_ >= row.size()) return;
    has_new_label_ =
        !label_ || (seen_labels_.size() < max_tracked_labels && seen_labels_.emplace(row[*label_]).second);
  }

  /// Further delimiters are part of a last text column if there is no quoting, or the row has a fastText
  /// label.
  [[nodiscard]] bool joins_extra_cells(RowView row) const {
    return is_text_ && inputs_.back() + 1 == names_.size() &&
           (!schema_.is_quoted || row[0].starts_with(fasttext_prefix));
  }

  void check_cell_count(RowView row) const {
    if (row.size() < min_cell_count_) {
      const char* advice = counts_.records == 0 ? ". If it is a title, pass --skip-lines" : "";
      if (row.size() == 1 && schema_.delimiter == '\t')
        throw_error("there is no tab in {}{}", quote_text(row[0]), advice);
      throw_error("the row that starts with {} has {} field(s), and the table has {} columns{}",
                  quote_text(row[0]), row.size(), names_.size(), advice);
    }
    if (row.size() <= names_.size() || joins_extra_cells(row) ||
        std::ranges::all_of(row.subspan(names_.size()), &std::string_view::empty))
      return;
    throw_error(
        "the row has {} fields, and the table has {} column(s). A field that contains {} must be quoted; "
        "--format lines reads a text to the end of its line",
        row.size(), names_.size(), quote_text({&schema_.delimiter, 1}));
  }

  void read_text(RowView row, Record& record) {
    const bool has_extra_cells = row.size() > names_.size() && joins_extra_cells(row);
    record.text = row[inputs_[0]];
    if (inputs_.size() == 1 && !has_extra_cells) return;
    joined_text_ = record.text;
    for (const std::size_t position : std::span(inputs_).subspan(1)) (joined_text_ += ' ') += row[position];
    for (std::size_t position = names_.size(); has_extra_cells && position < row.size(); ++position)
      ((joined_text_ += schema_.delimiter) += ' ') += row[position];
    record.text = joined_text_;
  }

  void read_numbers(RowView row, Record& record) {
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      const std::string_view cell = row[inputs_[k]];
      const auto value = parse_cell_number(cell, schema_);
      if (!value) {
        throw_error(
            "{} {}{}", format_columns({inputs_[k]}), describe_invalid_number(cell, schema_),
            inputs_.size() == 1 && !request_.model ? ". If the column is text, pass --text-column" : "");
      }
      values_[k] = *value;
    }
    record.columns = columns_;
    record.values = values_;
  }

  /// Such as "column 'price'" or "columns 2, 3".
  [[nodiscard]] std::string format_columns(const Positions& positions) const {
    constexpr std::size_t max_listed_columns = 4;
    const auto format_column = [&](std::size_t c) {
      return names_[c].empty() ? std::to_string(c + 1) : quote_text(names_[c]);
    };
    if (positions.size() > max_listed_columns)
      return std::format("{} columns ({} ... {})", positions.size(), format_column(positions[0]),
                         format_column(positions.back()));
    std::string text = positions.size() == 1 ? "column " : "columns ";
    for (const std::size_t position : positions)
      text += (position == positions[0] ? "" : ", ") + format_column(position);
    return text;
  }

  const ReadRequest& request_;
  TableSchema schema_;
  Preamble preamble_;
  Positions unused_texts_;
  bool is_text_;
  Row names_;  // By position.
  std::vector<Row> header_rows_;
  bool has_word_header_ =
      !header_rows_.empty() && (is_text_ || !std::ranges::all_of(header_rows_[0], is_number));
  std::vector<Row> title_rows_;
  RowReader rows_;
  std::optional<std::size_t> label_;
  Positions inputs_;
  std::size_t min_cell_count_ = 1;
  RowCounts counts_;
  std::vector<int> columns_;
  std::vector<double> values_;
  std::string joined_text_;
  std::set<std::string> seen_labels_;
  bool has_new_label_ = false;  // In the last record.
};

}  // namespace

std::unique_ptr<RecordReader> make_table_reader(BufferedInput input, const ReadRequest& request) {
  TableLayout layout = request.model ? apply_schema(input, request) : infer_layout(input, request.options);
  return std::make_unique<TableReader>(std::move(input), std::move(layout), request);
}

}  // namespace cli
