#include "input/table/preamble_matching.hpp"

#include <algorithm>

#include "input/strings.hpp"
#include "input/table/column_names.hpp"
#include "input/table/numbers.hpp"

namespace cli {
namespace {

class PreambleMatcher {
 public:
  PreambleMatcher(const TableSample& sample, const TrainedSchema& trained)
      : sample_(sample), trained_(trained) {}

  [[nodiscard]] Preamble find_preamble(const InputOptions& options) const {
    if (options.has_header && options.skip_lines)
      return {0, *options.has_header && !sample_.rows.empty() ? 1UZ : 0UZ};
    const std::size_t row_count = sample_.line_numbers.size();
    std::size_t first = 0;
    while (first < row_count && is_title(sample_.rows[first]) && !trained_.is_header(sample_.rows[first]))
      ++first;
    if (options.has_header == false || first == row_count) return {first, 0};

    std::vector<std::string> known_keys = get_requested_names(options);
    for (const TableColumn& column : trained_.schema.columns) {
      if (!column.name.empty()) known_keys.push_back(make_name_key(column.name));
    }
    std::ranges::sort(known_keys);
    const auto get_evidence = [&](std::size_t index) {
      return index < row_count ? classify_row(sample_.rows[index], known_keys) : none;
    };
    for (std::size_t index = first; index < row_count && sample_.width > 1; ++index) {
      if (get_evidence(index) == certain) return {index, get_evidence(index + 1) == certain ? 2UZ : 1UZ};
      if (is_evident_record(sample_.rows[index])) break;
    }
    return {first, options.has_header || get_evidence(first) != none ? 1UZ : 0UZ};
  }

 private:
  /// A `probable` row is the header only if no record precedes it.
  enum class HeaderEvidence { none, probable, certain };
  using enum HeaderEvidence;

  [[nodiscard]] HeaderEvidence classify_row(const Row& row,
                                            const std::vector<std::string>& known_keys) const {
    if (trained_.is_header(row)) return row.size() > 1 ? certain : probable;
    if (is_column_index_row(row)) return row.size() >= min_evident_index_row_width ? probable : none;
    const auto is_word = [](const std::string& cell) { return !is_missing_value(cell) && !is_number(cell); };
    const auto is_known = [&](const std::string& cell) {
      return is_word(cell) && (std::ranges::binary_search(known_keys, make_name_key(cell)) ||
                               classify_name(cell) != NameKind::unknown);
    };
    if (std::ranges::any_of(
            row, [&](const std::string& cell) { return is_word(cell) && trained_.is_class(cell); }))
      return none;
    const Index known_count = std::ranges::count_if(row, is_known);
    if (trained_.input_role == ColumnRole::numeric) {
      const bool has_words = std::ranges::any_of(row, is_word) &&
                             2 * std::ranges::count_if(row, is_number) < std::ssize(trained_.inputs);
      return known_count >= 2 ? certain : has_words ? probable : none;
    }
    if (std::ranges::any_of(row, [](const std::string& cell) {
          return is_sentence(cell) || (!cell.empty() && is_number(cell)) || cell == "?";
        }))
      return known_count >= 2 ? certain : none;
    const auto implies_role = [&](const std::string& cell) {
      return is_known(cell) && classify_name(cell) != NameKind::generic;
    };
    const bool has_trained_name = std::ranges::any_of(row, [&](const std::string& cell) {
      return std::ranges::binary_search(known_keys, make_name_key(cell));
    });
    return known_count >= 2                                             ? certain
           : std::ranges::any_of(row, implies_role) || has_trained_name ? probable
                                                                        : none;
  }

  [[nodiscard]] bool is_title(const Row& row) const {
    const bool starts_with_class =
        trained_.is_class(row[0]) || trained_.is_class(row[0].substr(0, row[0].find(' ')));
    const bool is_padded = count_filled_cells(row) == 1 && row.size() > 1 && row[0].contains(' ') &&
                           !std::ranges::contains(trained_.schema.find_positions(ColumnRole::text), 0);
    return sample_.width > 1 && !starts_with_class && !row[0].empty() &&
           (is_padded || is_narrow_row(row, sample_));
  }

  [[nodiscard]] bool is_evident_record(const Row& row) const {
    if (trained_.input_role == ColumnRole::numeric)
      return std::ranges::count_if(row, is_number) >= std::ssize(trained_.inputs);
    return std::ranges::any_of(
        row, [&](const std::string& cell) { return trained_.is_class(cell) || cell == "?"; });
  }

  const TableSample& sample_;
  const TrainedSchema& trained_;
};

}  // namespace

Preamble match_preamble(const TableSample& sample, const TrainedSchema& trained,
                        const InputOptions& options) {
  return PreambleMatcher(sample, trained).find_preamble(options);
}

}  // namespace cli
