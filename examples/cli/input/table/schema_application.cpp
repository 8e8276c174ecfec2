// Applies a model's table schema to new data.
#include <algorithm>

#include "input/strings.hpp"
#include "input/table/column_names.hpp"
#include "input/table/numbers.hpp"
#include "input/table/preamble_matching.hpp"

namespace cli {
namespace {

class SchemaMatcher {
 public:
  SchemaMatcher(const BufferedInput& input, const ReadRequest& request, const TrainedSchema& trained,
                char delimiter)
      : input_(input),
        request_(request),
        trained_(trained),
        sample_(sample_table(input, detect_dialect(delimiter), max_sampled_rows)),
        preamble_(match_preamble(sample_, trained, request.options)) {}

  /// Whether the header or the values confirm the delimiter.
  [[nodiscard]] bool is_confirmed() const {
    if (preamble_.header_count > 0) {
      const Row& header = sample_.rows[preamble_.title_count];
      if (sample_.width > 1) return header.size() > 1;
      // A header with another delimiter is also a single cell, so for numbers the values decide.
      if (trained_.input_role == ColumnRole::text || trained_.is_header(header)) return true;
    }
    const auto confirms = [&](const Row& row) {
      if (trained_.input_role == ColumnRole::numeric)
        return std::ranges::count_if(row, is_number) >= std::ssize(trained_.inputs);
      return row.size() > 1 && (sample_.dialect.delimiter == '\t' || is_label_value(row.front()) ||
                                trained_.is_class(row.back()));
    };
    return 2 * std::ranges::count_if(sample_.rows, confirms) >
           std::ssize(sample_.rows) - static_cast<Index>(preamble_.header_count);
  }

  TableLayout match_columns() && {
    if (sample_.rows.empty()) throw make_unknown_format_error(input_);
    ColumnAssignment columns(input_.get_name(), sample_, preamble_, request_.options);
    if (!columns.has_header() || !match_by_name(columns)) match_by_position(columns);
    if (request_.needs_labels && !columns.has_role(ColumnRole::label))
      columns.throw_error("there is no label column. Select it with --label-column");
    TableSchema schema = columns.build_schema();
    if (schema.delimiter == trained_.schema.delimiter) {
      schema.decimal_mark = trained_.schema.decimal_mark;
      schema.has_thousands_separators = trained_.schema.has_thousands_separators;
    } else if (schema.delimiter != ';') {  // Semicolons suggest a locale with a decimal comma.
      schema.decimal_mark = schema.delimiter == ',' ? std::optional('.') : trained_.schema.decimal_mark;
    }
    return {std::move(schema), std::move(sample_), preamble_};
  }

 private:
  static constexpr Index max_sampled_rows = 1000;

  [[nodiscard]] Dialect detect_dialect(char delimiter) const {
    return detect_quoting(input_, delimiter, request_.options,
                          delimiter == trained_.schema.delimiter && request_.model->table_schema
                              ? std::optional(trained_.schema.is_quoted)
                              : std::nullopt);
  }

  /// Unlabeled data often has a placeholder or an id in the label column.
  [[nodiscard]] bool is_label_value(std::string_view cell) const {
    return is_missing_value(cell) || halfspace::parse_integer(cell) || trained_.is_class(cell);
  }

  /// Returns false if the inputs have to be matched by position.
  bool match_by_name(ColumnAssignment& columns) const {
    const auto find_unique = [&](NameKind kind) {
      const Positions positions =
          columns.find_unassigned([&](std::size_t c) { return classify_name(columns.get_name(c)) == kind; });
      return positions.size() == 1 ? std::optional(positions[0]) : std::nullopt;
    };
    // Position identifies the columns of the same header even if it has duplicate or empty names.
    if (trained_.is_header(sample_.rows[preamble_.title_count]) && match_whole_schema(columns)) return true;
    if (!columns.has_role(trained_.input_role) && trained_.schema.has_header) {
      const auto missing = std::ranges::find_if(
          trained_.inputs, [&](const TableColumn& c) { return !columns.find_by_name(c.name); });
      if (missing == trained_.inputs.end()) {
        for (const TableColumn& column : trained_.inputs)
          columns.assign_role(columns.find_by_name(column.name).value(), trained_.input_role);
      } else if (trained_.input_role == ColumnRole::numeric || trained_.inputs.size() > 1) {
        columns.throw_error(
            std::format("the model needs the column {}, which is missing{}", quote_text(missing->name),
                        trained_.input_role == ColumnRole::text ? ". Select others with --text-column" : ""));
      }
    }
    if (!columns.has_role(trained_.input_role) && trained_.input_role == ColumnRole::text &&
        trained_.inputs.size() == 1) {
      if (const auto text = find_unique(NameKind::text)) columns.assign_role(*text, ColumnRole::text);
    }
    if (!columns.has_role(ColumnRole::label)) {
      auto label = columns.find_by_name(request_.model->label_name);
      if (!label || columns.get_role(*label)) label = find_unique(NameKind::label);
      if (label) columns.assign_role(*label, ColumnRole::label);
    }
    if (!columns.has_role(trained_.input_role)) {
      ignore_unused_columns(columns);
      return false;
    }
    if (request_.needs_labels) assign_label_by_classes(columns);
    return true;
  }

  /// A column that training ignored must not substitute for a missing input.
  void ignore_unused_columns(ColumnAssignment& columns) const {
    for (const TableColumn& column : trained_.schema.columns) {
      if (column.role != ColumnRole::ignored || column.name.empty()) continue;
      const auto position = columns.find_by_name(column.name);
      if (position && !columns.get_role(*position)) columns.assign_role(*position, ColumnRole::ignored);
    }
  }

  /// Assigns every column as in training, if the width and the roles that are already assigned agree with
  /// that.
  bool match_whole_schema(ColumnAssignment& columns) const {
    const std::vector<TableColumn> trained = trained_.get_columns(columns.get_width());
    const auto get_role = [&](const TableColumn& column) {
      return columns.get_role(static_cast<std::size_t>(column.position));
    };
    if (trained.empty() ||
        (request_.needs_labels && !std::ranges::contains(trained, ColumnRole::label, &TableColumn::role)) ||
        std::ranges::any_of(trained, [&](const TableColumn& column) {
          return get_role(column).value_or(column.role) != column.role;
        }))
      return false;
    for (const TableColumn& column : trained) {
      if (!get_role(column)) columns.assign_role(static_cast<std::size_t>(column.position), column.role);
    }
    return true;
  }

  [[nodiscard]] bool has_mostly_classes(const ColumnProfile& profile) const {
    Index class_count = 0;
    for (const auto& [value, count] : profile.value_counts)
      class_count += trained_.is_class(value) ? count : 0;
    return 2 * class_count > profile.filled_count;
  }

  /// The label is the only column in which most values are classes of the model. A numeric feature can have
  /// such values too, so the columns at the ends have priority.
  void assign_label_by_classes(ColumnAssignment& columns) const {
    const Positions available = columns.find_unassigned();
    if (columns.has_role(ColumnRole::label) || available.empty()) return;
    Positions candidates =
        columns.find_unassigned([&](std::size_t c) { return has_mostly_classes(columns.get_profiles()[c]); });
    if (candidates.size() > 1)
      std::erase_if(candidates,
                    [&](std::size_t c) { return c != available.front() && c != available.back(); });
    if (candidates.size() == 1) columns.assign_role(candidates[0], ColumnRole::label);
  }

  void match_by_position(ColumnAssignment& columns) const {
    const bool is_text = trained_.input_role == ColumnRole::text;
    if (columns.has_role(ColumnRole::text)) return assign_label_after_inputs(columns);
    const bool has_word_classes = !std::ranges::all_of(request_.model->classes, is_number);
    if (columns.find_unassigned().size() > trained_.inputs.size() && (is_text || has_word_classes)) {
      // With one column fewer than in training, the values show whether the missing column is the label.
      const bool has_trained_width = columns.get_width() == trained_.schema.columns.size();
      if (!has_trained_width || !has_trained_label_column(columns)) assign_label_by_classes(columns);
    }
    if (match_whole_schema(columns)) return check_not_prose(columns);

    // The file has only the inputs, perhaps with a label, an id or trailing delimiters.
    for (const std::size_t c : columns.find_unassigned()) {
      const bool is_identifier =
          columns.has_header() &&
          (columns.get_name(c).empty() || classify_name(columns.get_name(c)) == NameKind::identifier);
      const bool is_padding = c > 0 && columns.get_profiles()[c].filled_count == 0;
      if ((is_identifier || is_padding) && columns.find_unassigned().size() > trained_.inputs.size())
        columns.assign_role(c, ColumnRole::ignored);
    }
    if (columns.find_unassigned().size() > trained_.inputs.size()) assign_label_among_inputs(columns);
    Positions available = columns.find_unassigned();
    // Without quoting, further tabs are part of a text that comes last.
    const bool has_tabs_in_text = is_text && !sample_.dialect.is_quoted && !columns.has_header() &&
                                  trained_.schema.columns.size() == 2 && trained_.inputs[0].position == 1 &&
                                  columns.get_role(0) == ColumnRole::label;
    if (has_tabs_in_text && !available.empty()) {
      for (const std::size_t c : available) columns.assign_role(c, ColumnRole::text);
      return;
    }
    if (available.size() != trained_.inputs.size()) {
      columns.throw_error(
          std::format("the model reads {} column(s), and this table has {} for them. Select columns with {}"
                      "--label-column or --ignore-column",
                      trained_.inputs.size(), available.size(), is_text ? "--text-column, " : ""));
    }
    std::vector<Index> positions = trained_.schema.find_positions(trained_.input_role);
    std::ranges::sort(positions);
    for (const TableColumn& column : trained_.inputs)
      columns.assign_role(available[static_cast<std::size_t>(
                              std::ranges::lower_bound(positions, column.position) - positions.begin())],
                          trained_.input_role);
    check_not_prose(columns);
  }

  [[nodiscard]] bool has_trained_label_column(const ColumnAssignment& columns) const {
    return std::ranges::any_of(trained_.schema.find_positions(ColumnRole::label), [&](Index position) {
      return position < std::ssize(columns.get_profiles()) &&
             std::ranges::any_of(
                 columns.get_profiles()[static_cast<std::size_t>(position)].value_counts,
                 [&](const auto& entry) { return trained_.is_class(entry.first); });
    });
  }

  void assign_label_after_inputs(ColumnAssignment& columns) const {
    if (!request_.needs_labels) return;
    assign_label_by_classes(columns);
    const Positions available = columns.find_unassigned();
    if (!columns.has_role(ColumnRole::label) && available.size() == 1)
      columns.assign_role(available[0], ColumnRole::label);
  }

  /// The label has the rank among the inputs that it had in training, if the schema records that.
  void assign_label_among_inputs(ColumnAssignment& columns) const {
    const std::vector<Index> labels = trained_.schema.find_positions(ColumnRole::label);
    if (columns.has_role(ColumnRole::label) || labels.empty()) return assign_label_by_classes(columns);
    const Index rank =
        std::ranges::count_if(trained_.inputs, [&](const TableColumn& c) { return c.position < labels[0]; });
    columns.assign_role(columns.find_unassigned()[static_cast<std::size_t>(rank)], ColumnRole::label);
  }

  /// The part of a sentence before its comma must not be ignored as a label.
  void check_not_prose(const ColumnAssignment& columns) const {
    if (request_.needs_labels || trained_.input_role != ColumnRole::text || columns.get_width() < 2 ||
        is_confirmed())
      return;
    LineReader lines = input_.read_buffered_lines();
    std::optional<std::string_view> line;
    while ((line = lines.read_line()) &&
           lines.get_line_number() < sample_.line_numbers[preamble_.title_count]) {
    }
    if (!line || !line->substr(std::min(line->find(sample_.dialect.delimiter), line->size()))
                      .substr(0, 2)
                      .ends_with(' '))
      return;
    columns.throw_error(
        "no column holds labels, so the delimiters may be part of the text. Pass --format lines for one "
        "document on each line, --format document for one in all, or --text-column");
  }

  const BufferedInput& input_;
  const ReadRequest& request_;
  const TrainedSchema& trained_;
  TableSample sample_;
  Preamble preamble_;
};

}  // namespace

TableLayout apply_schema(const BufferedInput& input, const ReadRequest& request) {
  const ModelInput& model = *request.model;
  const InputOptions& options = request.options;
  if (model.kind == InputKind::numeric && !model.table_schema &&
      model.feature_count > std::ssize(input.get_text()) + 1)
    throw FileError(std::format("{} is not LIBSVM rows, and is too narrow for a table of {} features",
                                input.get_name(), model.feature_count));
  const TrainedSchema trained(model);
  const std::optional<char> detected = detect_delimiter(input, options);
  if (options.delimiter || options.format == Format::lines)
    return SchemaMatcher(input, request, trained, detected.value()).match_columns();

  // A comma can also be a decimal mark or part of a text, so another delimiter is tried before it.
  for (const std::optional<char> delimiter :
       {trained.schema.delimiter != ',' ? std::optional(trained.schema.delimiter) : std::nullopt, detected}) {
    if (!delimiter) continue;
    SchemaMatcher matcher(input, request, trained, *delimiter);
    if (matcher.is_confirmed()) return std::move(matcher).match_columns();
  }
  const bool may_be_bare_texts =
      model.kind == InputKind::text && !request.needs_labels && !options.has_table_flags();
  return SchemaMatcher(
             input, request, trained,
             may_be_bare_texts ? trained.schema.delimiter : detected.value_or(trained.schema.delimiter))
      .match_columns();
}

}  // namespace cli
