// Infers the roles of the columns of training data. The precedence is flags, then values, then names.
#include <algorithm>

#include "input/strings.hpp"
#include "input/table/column_names.hpp"
#include "input/table/numbers.hpp"
#include "input/table/preamble_inference.hpp"

namespace cli {
namespace {

class SchemaInferrer {
 public:
  SchemaInferrer(const BufferedInput& input, const TableSample& sample, Preamble preamble,
                 const InputOptions& options)
      : sample_(sample),
        columns_(input.get_name(), sample, preamble, options),
        profiles_(columns_.get_profiles()) {
    for (const std::string& value : options.kept_columns)
      kept_.push_back(columns_.find_by_flag(value, "--keep-column"));
  }

  TableSchema infer_schema() {
    ignore_columns(&SchemaInferrer::is_padding);
    ignore_columns(&SchemaInferrer::is_row_identifier);
    if (!columns_.has_role(ColumnRole::label)) columns_.assign_role(choose_label(), ColumnRole::label);
    if (!columns_.has_role(ColumnRole::text)) assign_inputs();
    return columns_.build_schema();
  }

  [[nodiscard]] const Positions& get_unused_texts() const { return unused_texts_; }

 private:
  [[nodiscard]] NameKind get_name_kind(std::size_t position) const {
    return classify_name(columns_.get_name(position));
  }

  void ignore_columns(bool (SchemaInferrer::*predicate)(std::size_t) const) {
    for (const std::size_t position : columns_.find_unassigned()) {
      if (!std::ranges::contains(kept_, position) && (this->*predicate)(position))
        columns_.assign_role(position, ColumnRole::ignored);
    }
  }

  /// Trailing delimiters, or a few cells beside the table.
  [[nodiscard]] bool is_padding(std::size_t position) const {
    constexpr Index max_rows_per_cell = 10;
    return columns_.get_name(position).empty() &&
           max_rows_per_cell * profiles_[position].filled_count < std::ssize(sample_.rows);
  }

  /// A column with an identifier's name and mostly distinct values, a data frame's index, or a row counter.
  [[nodiscard]] bool is_row_identifier(std::size_t position) const {
    constexpr Index min_counter_rows = 10;  // A shorter sequence may be a feature or the label.
    const ColumnProfile& profile = profiles_[position];
    if (get_name_kind(position) == NameKind::identifier)
      return !profile.resembles_labels() || profile.is_row_counter;
    const bool has_distinct_integers =
        profile.integer_count == profile.filled_count && profile.count_distinct() == profile.filled_count;
    if (has_distinct_integers && is_one_of(make_name_key(columns_.get_name(position)), {"index", "level_0"}))
      return true;
    const std::size_t required_count = columns_.has_role(ColumnRole::label) ? 1 : 2;
    if (position != 0 || columns_.find_unassigned().size() <= required_count) return false;
    if (columns_.has_header() && columns_.get_name(position).empty()) return true;
    return profile.is_row_counter && (profile.filled_count >= min_counter_rows ||
                                      std::ranges::any_of(profiles_, &ColumnProfile::has_sentences));
  }

  [[nodiscard]] bool has_identifier_name(std::size_t position) const {
    return get_name_kind(position) == NameKind::identifier;
  }

  [[nodiscard]] std::size_t choose_label() const {
    const auto find_columns_named = [&](std::string_view key) {
      return columns_.find_unassigned(
          [&](std::size_t c) { return make_name_key(columns_.get_name(c)) == key; });
    };
    Positions named = find_columns_named("label");
    if (named.empty())
      named = columns_.find_unassigned([&](std::size_t c) { return get_name_kind(c) == NameKind::label; });
    const auto has_fractions = [&](std::size_t c) { return profiles_[c].has_fractions(); };
    if (!std::ranges::all_of(named, has_fractions)) std::erase_if(named, has_fractions);

    const Positions available = columns_.find_unassigned();
    const Positions non_texts = columns_.find_unassigned([&](std::size_t c) { return !has_text_name(c); });
    const Positions by_values =
        find_label_candidates(profiles_, non_texts, sample_.dialect.delimiter == '\t');
    const bool has_word_candidate = by_values.size() == 1 && profiles_[by_values[0]].has_words() &&
                                    profiles_[by_values[0]].resembles_labels();
    if (named.size() == 1 && !(has_fractions(named[0]) && has_word_candidate)) return named[0];
    if (named.empty() && !available.empty() && !has_word_candidate &&
        find_columns_named("y") == Positions{available.back()} &&
        profiles_[available.back()].resembles_labels())
      return available.back();
    if (by_values.size() == 1 && (named.size() <= 1 || std::ranges::contains(named, by_values[0])))
      return by_values[0];
    columns_.throw_error("the label column is ambiguous. Select it with --label-column");
  }

  [[nodiscard]] bool has_text_name(std::size_t position) const {
    return get_name_kind(position) == NameKind::text && !profiles_[position].is_numeric();
  }

  void assign_inputs() {
    ignore_columns(&SchemaInferrer::has_identifier_name);
    const Positions available = columns_.find_unassigned();
    if (available.empty())
      columns_.throw_error("there is no column but the label. Add one with --text-column or --keep-column");
    const Positions named_texts = columns_.find_unassigned([&](std::size_t c) { return has_text_name(c); });
    if (named_texts.empty() &&
        std::ranges::none_of(available, [&](std::size_t c) { return profiles_[c].has_words(); })) {
      for (const std::size_t position : available) columns_.assign_role(position, ColumnRole::numeric);
      return;
    }
    const Positions& texts = named_texts.size() == 1 ? named_texts : available;
    if (texts.size() != 1) {
      columns_.throw_error(
          "the text column is ambiguous. Select it with --text-column, repeated to join several; or, for a "
          "numeric table, exclude the other columns with --ignore-column");
    }
    columns_.assign_role(texts[0], ColumnRole::text);
    unused_texts_ = columns_.find_unassigned(
        [&](std::size_t c) { return profiles_[c].has_words() && !profiles_[c].resembles_labels(); });
  }

  const TableSample& sample_;
  ColumnAssignment columns_;
  const std::vector<ColumnProfile>& profiles_;
  Positions kept_;
  Positions unused_texts_;
};

/// The decimal mark that some number requires, if none requires the other. A comma delimiter implies a point.
std::optional<char> infer_decimal_mark(const BufferedInput& input, const TableSchema& schema) {
  const std::string_view text = input.get_text();
  if (schema.delimiter == ',' && !text.contains('"')) return '.';
  const std::vector<Index> positions = schema.find_positions(ColumnRole::numeric);
  const bool may_have_comma = text.contains(',');
  const bool may_have_point = text.contains('.');
  bool has_point = false;
  bool has_comma = false;
  scan_rows(input, {schema.delimiter, schema.is_quoted}, [&](RowView row, Index /*line_number*/) {
    for (const Index position : positions) {
      const std::string_view cell = position < std::ssize(row) ? row[static_cast<std::size_t>(position)] : "";
      if ((has_point || !cell.contains('.')) && (has_comma || !cell.contains(','))) continue;
      const NumberReadings readings(cell);
      has_point = has_point || (readings.with_point && !readings.with_comma);
      has_comma = has_comma || (readings.with_comma && !readings.with_point);
    }
    return (may_have_point && !has_point) || (may_have_comma && !has_comma);
  });
  has_point = has_point || (!has_comma && schema.delimiter == ',');
  return has_point == has_comma ? std::nullopt : std::optional(has_point ? '.' : ',');
}

}  // namespace

TableLayout infer_layout(BufferedInput& input, const InputOptions& options) {
  const std::optional<char> delimiter = detect_delimiter(input, options);
  if (!delimiter) throw make_unknown_format_error(input);
  input.buffer_all();
  TableLayout layout{{}, sample_table(input, detect_quoting(input, *delimiter, options)), {}};
  layout.preamble = infer_preamble(input, layout.sample, options);
  if (layout.preamble.get_row_count() >= layout.sample.rows.size()) {
    // The sample ends at a malformed row, and reading that row throws its error.
    RowReader reader(input.read_buffered_lines(), layout.sample.dialect, input.get_max_line_bytes());
    while (reader.read_row()) {
    }
    throw FileError(input.get_name() + " has no rows of data");
  }
  SchemaInferrer inferrer(input, layout.sample, layout.preamble, options);
  layout.schema = inferrer.infer_schema();
  layout.unused_texts = inferrer.get_unused_texts();
  if (layout.schema.find_positions(ColumnRole::text).empty() && !options.decimal_mark)
    layout.schema.decimal_mark = infer_decimal_mark(input, layout.schema);
  return layout;
}

}  // namespace cli
