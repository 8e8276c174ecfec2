#include "input/table/preamble_inference.hpp"

#include <algorithm>
#include <ranges>

#include "input/labels.hpp"
#include "input/strings.hpp"
#include "input/table/column_names.hpp"
#include "input/table/numbers.hpp"

namespace cli {
namespace {

enum class RowKind {
  record,       ///< Its label recurs, or it has numbers in the numeric columns.
  rare_record,  ///< It has a sentence as its text. Only a `header` below it makes it a title.
  ambiguous,    ///< Short, with a label that no other row has.
  title,
  probable_header,  ///< One cell is a known column name.
  header,           ///< All cells are known names, or words stand above the numeric features.
};

Index count_known_names(const Row& row) {
  return std::ranges::count_if(
      row, [](const std::string& cell) { return classify_name(cell) != NameKind::unknown; });
}

bool has_only_known_names(const Row& row) {
  return count_known_names(row) >= std::max<Index>(2, count_filled_cells(row));
}

/// Classifies one row at the top of a table by comparing it with the rows below.
class RowClassifier {
 public:
  RowClassifier(const BufferedInput& input, const TableSample& sample, std::size_t index,
                const InputOptions& options)
      : input_(input),
        sample_(sample),
        row_(sample.rows[index]),
        line_number_(sample.line_numbers[index]),
        columns_(profile_columns(std::span(sample.rows).subspan(index + 1), sample.width)),
        requested_names_(get_requested_names(options)) {
    Positions available;
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      const bool is_counter = c == 0 && columns_[c].is_row_counter && columns_.size() > 2;
      if (columns_[c].filled_count > 0 && !is_counter) available.push_back(c);
    }
    const auto number = halfspace::parse_integer(options.label_column).value_or(0);
    labels_ = number >= 1 && std::cmp_less_equal(number, columns_.size())
                  ? Positions{static_cast<std::size_t>(number - 1)}
                  : find_label_candidates(columns_, available, sample.dialect.delimiter == '\t');
    for (const std::size_t c : available) {
      if (labels_ != Positions{c}) (columns_[c].is_numeric() ? numeric_features_ : texts_).push_back(c);
    }
    for (const std::size_t c : available) {
      if (is_label_name(c) && !std::ranges::contains(labels_, c)) labels_.push_back(c);
    }
  }

  [[nodiscard]] RowKind classify_row() const {
    if (std::ranges::any_of(labels_, [&](std::size_t c) { return get_cell(c).starts_with(fasttext_prefix); }))
      return RowKind::record;
    const bool is_narrow = is_narrow_row(row_, sample_);
    if (!is_narrow && has_requested_names()) return RowKind::header;
    if (is_column_index_row(row_) && !fits_columns()) {
      const bool is_evident = row_.size() >= min_evident_index_row_width ||
                              std::ranges::any_of(columns_, &ColumnProfile::has_words);
      return is_evident || !has_recurring_label() ? RowKind::header : RowKind::ambiguous;
    }
    const auto [word_count, number_count] = count_feature_cells();
    const bool has_sentence =
        std::ranges::any_of(texts_, [&](std::size_t c) { return is_sentence(get_cell(c)); });
    const bool has_names =
        !is_narrow && (has_only_known_names(row_) || (word_count > number_count && !has_sentence));
    if (!has_names && !is_narrow && number_count > 0 && word_count == 0 && !may_name_numbers())
      return RowKind::record;
    if (has_recurring_label()) return has_names ? RowKind::ambiguous : RowKind::record;
    if (has_names) return RowKind::header;
    if (is_narrow || is_padded_title()) return starts_with_label() ? RowKind::record : RowKind::title;
    if (has_sentence) return RowKind::rare_record;
    const bool has_role_name =
        std::ranges::any_of(labels_, [&](std::size_t c) { return is_label_name(c); }) ||
        std::ranges::any_of(texts_,
                            [&](std::size_t c) { return classify_name(get_cell(c)) == NameKind::text; });
    return has_role_name && (number_count == 0 || has_ascending_integers()) ? RowKind::probable_header
                                                                            : RowKind::ambiguous;
  }

  /// Whether training would have a single class without this row.
  [[nodiscard]] bool is_needed_for_training() const {
    return std::ranges::all_of(labels_, [&](std::size_t c) { return columns_[c].count_distinct() < 2; }) &&
           (!labels_.empty() || sample_.rows.size() == 1);
  }

 private:
  [[nodiscard]] std::string_view get_cell(std::size_t position) const {
    return position < row_.size() ? std::string_view(row_[position]) : "";
  }
  [[nodiscard]] bool is_label_name(std::size_t position) const {
    return classify_name(get_cell(position)) == NameKind::label && !columns_[position].has_sentences();
  }
  [[nodiscard]] bool has_requested_names() const {
    return !requested_names_.empty() && std::ranges::all_of(requested_names_, [&](const std::string& key) {
      return std::ranges::contains(row_, key, make_name_key);
    });
  }
  [[nodiscard]] bool fits_columns() const {
    return std::ranges::all_of(std::views::iota(0UZ, columns_.size()),
                               [&](std::size_t c) { return columns_[c].value_counts.contains(get_cell(c)); });
  }

  /// The words and the numbers above numeric features. An empty cell above a row counter is pandas's name for
  /// it.
  [[nodiscard]] std::pair<Index, Index> count_feature_cells() const {
    Index word_count = columns_[0].is_row_counter && columns_.size() > 2 && !is_number(get_cell(0)) ? 1 : 0;
    Index number_count = 0;
    for (const std::size_t c : numeric_features_) {
      if (!is_missing_value(get_cell(c))) ++(is_number(get_cell(c)) ? number_count : word_count);
    }
    return {word_count, number_count};
  }

  /// Years or wavelengths can be column names.
  [[nodiscard]] bool has_ascending_integers() const {
    std::optional<std::int64_t> previous;
    for (const std::size_t c : numeric_features_) {
      const auto integer = halfspace::parse_integer(get_cell(c));
      if (integer ? integer <= previous : is_number(get_cell(c))) return false;
      previous = integer;
    }
    return numeric_features_.size() >= 2;
  }
  [[nodiscard]] bool may_name_numbers() const {
    return std::ranges::any_of(labels_, [&](std::size_t c) {
      return !is_number(get_cell(c)) &&
             (columns_[c].is_numeric() || is_label_name(c) || has_ascending_integers());
    });
  }

  /// A phrase in the label column, with the other cells empty.
  [[nodiscard]] bool is_padded_title() const {
    return count_filled_cells(row_) == 1 && !std::ranges::contains(texts_, 0UZ) &&
           (row_[0].contains(' ') || is_sentence(row_[0]));
  }
  /// As a record does that lacks its delimiter.
  [[nodiscard]] bool starts_with_label() const {
    return labels_ == Positions{0} &&
           columns_[0].value_counts.contains(get_cell(0).substr(0, get_cell(0).find(' ')));
  }

  /// Searches the whole input. Concatenated files repeat their header, so copies of the row count only if
  /// they are frequent.
  [[nodiscard]] bool has_recurring_label() const {
    constexpr Index max_rows_per_copy = 4;
    bool recurs = false;
    Index copy_count = 0;
    Index row_count = 0;
    scan_rows(input_, sample_.dialect, [&](RowView other, Index line_number) {
      if (line_number <= line_number_) return true;
      ++row_count;
      const bool has_same_label = std::ranges::any_of(labels_, [&](std::size_t c) {
        return c < other.size() && !other[c].empty() && equals_ignoring_case(other[c], get_cell(c));
      });
      if (has_same_label && are_rows_equal(other, row_)) {
        ++copy_count;
      } else {
        recurs = has_same_label;
      }
      return !recurs;
    });
    return recurs ||
           (copy_count > 0 && max_rows_per_copy * copy_count >= row_count && !has_only_known_names(row_));
  }

  const BufferedInput& input_;
  const TableSample& sample_;
  const Row& row_;
  Index line_number_;
  std::vector<ColumnProfile> columns_;
  std::vector<std::string> requested_names_;
  Positions labels_;  // The columns that may be the label.
  Positions numeric_features_;
  Positions texts_;
};

/// The kinds of the rows above the first evident record.
std::vector<RowKind> classify_top_rows(const BufferedInput& input, const TableSample& sample,
                                       const InputOptions& options) {
  constexpr Index max_undecided_rows = 8;  // Each costs a scan of the input.
  std::vector<RowKind> kinds;
  while (kinds.size() < sample.line_numbers.size() &&
         std::ssize(kinds) - std::ranges::count(kinds, RowKind::title) < max_undecided_rows) {
    const RowClassifier classifier(input, sample, kinds.size(), options);
    const RowKind kind = classifier.classify_row();
    if (kind == RowKind::record || (kind == RowKind::ambiguous && classifier.is_needed_for_training())) break;
    kinds.push_back(kind);
  }
  return kinds;
}

[[noreturn]] void throw_ambiguous_row(const BufferedInput& input, const TableSample& sample,
                                      std::size_t index, bool may_be_title) {
  const Index line_number = sample.line_numbers[index];
  throw FileError(std::format(
      "{}, line {}: the row that starts with {} could be a header or a record. Pass --header or "
      "--no-header{}",
      input.get_name(), line_number, quote_text(sample.rows[index][0]),
      may_be_title
          ? std::format("; or --skip-lines {} --header if it is a title above the header", line_number)
          : ""));
}

}  // namespace

Preamble infer_preamble(const BufferedInput& input, const TableSample& sample, const InputOptions& options) {
  if (options.has_header && options.skip_lines) return {0, *options.has_header ? 1UZ : 0UZ};
  const std::vector<RowKind> kinds = classify_top_rows(input, sample, options);
  const auto get_kind = [&](std::size_t index) {
    return index < kinds.size() ? kinds[index] : RowKind::record;
  };
  std::size_t first = 0;
  while (get_kind(first) == RowKind::title) ++first;
  if (options.has_header == false) return {first, 0};

  const auto get_score = [&](std::size_t index) {
    return std::pair(count_filled_cells(sample.rows[index]), count_known_names(sample.rows[index]));
  };
  std::optional<std::size_t> header;
  for (std::size_t index = first; index < kinds.size(); ++index) {
    if (kinds[index] == RowKind::header && (!header || get_score(index) > get_score(*header))) header = index;
  }
  if (header) {
    std::size_t end = *header + 1;
    while (get_kind(end) == RowKind::header && has_only_known_names(sample.rows[end])) ++end;
    return {*header, end - *header};
  }

  const auto may_be_header = [&](std::size_t index) {
    return get_kind(index) == RowKind::ambiguous || get_kind(index) == RowKind::probable_header;
  };
  // A single word with padding is a title if the next row can be the header.
  if (may_be_header(first + 1) && count_filled_cells(sample.rows[first]) == 1) ++first;
  if (options.has_header || (get_kind(first) == RowKind::probable_header && !may_be_header(first + 1)))
    return {first, first < sample.rows.size() ? 1UZ : 0UZ};
  if (may_be_header(first)) throw_ambiguous_row(input, sample, first, may_be_header(first + 1));
  return {first, 0};
}

}  // namespace cli
