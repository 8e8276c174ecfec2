#include "input/table/column_profile.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "input/labels.hpp"
#include "input/table/column_names.hpp"
#include "input/table/numbers.hpp"

namespace cli {
namespace {

/// Of two columns, at least one of which has words, the label is the one with fewer distinct values.
Positions choose_between_two(const std::vector<ColumnProfile>& columns, std::size_t first, std::size_t second,
                             bool prefers_first) {
  const ColumnProfile& a = columns[first];
  const ColumnProfile& b = columns[second];
  if (a.has_fractions() || b.has_fractions()) {
    const std::size_t words = a.has_fractions() ? second : first;
    return {columns[words].resembles_labels() && !columns[words].has_sentences() ? words
                                                                                 : first + second - words};
  }
  if (a.count_distinct() != b.count_distinct()) {
    const auto [few, many] =
        a.count_distinct() < b.count_distinct() ? std::pair(first, second) : std::pair(second, first);
    // Integers beside repeated words may be classes of a text, or a feature of the words' class.
    const bool is_ambiguous = columns[few].is_numeric() && columns[many].resembles_labels() &&
                              !columns[many].has_sentences() && !(prefers_first && few == first);
    return is_ambiguous ? Positions{first, second} : Positions{few};
  }
  if (a.has_sentences() != b.has_sentences()) return {a.has_sentences() ? second : first};
  if (prefers_first) return {first};
  if (a.is_numeric() != b.is_numeric() && a.resembles_labels()) return {a.is_numeric() ? second : first};
  return {b.byte_count < a.byte_count ? second : first};
}

/// Of several integer columns, the only one at an end of the table, if each other has ten times as many
/// values.
Positions choose_among_integers(const std::vector<ColumnProfile>& columns, const Positions& available,
                                const Positions& candidates) {
  constexpr Index min_distinct_ratio = 10;
  if (candidates.empty()) return candidates;
  const bool starts_table = candidates.front() == available.front();
  if (starts_table == (candidates.back() == available.back())) return candidates;
  const std::size_t label = starts_table ? candidates.front() : candidates.back();
  const Index class_count = columns[label].count_distinct();
  const auto is_far_more_varied = [&](std::size_t c) {
    return c == label || columns[c].count_distinct() >= min_distinct_ratio * class_count;
  };
  return class_count > 1 && std::ranges::all_of(candidates, is_far_more_varied) ? Positions{label}
                                                                                : candidates;
}

}  // namespace

ColumnProfile::ColumnProfile(std::span<const Row> rows, std::size_t position) {
  constexpr Index max_counter_rows = 20;  // Sampled rows are consecutive only at the top.
  std::optional<double> previous;
  for (const Row& row : rows) {
    if (position >= row.size() || row[position].empty()) continue;
    const std::string_view cell = row[position];
    const auto number = NumberReadings(cell).get_any();
    ++value_counts[cell];
    byte_count += std::ssize(cell);
    fasttext_label_count += cell.starts_with(fasttext_prefix) ? 1 : 0;
    number_count += number ? 1 : 0;
    integer_count += number && std::trunc(*number) == *number ? 1 : 0;
    sentence_count += !number && is_sentence(cell) ? 1 : 0;
    if (filled_count++ >= max_counter_rows) continue;
    is_row_counter = is_row_counter && (previous ? number == *previous + 1 : number == 0 || number == 1);
    previous = number;
  }
  is_row_counter = is_row_counter && 2 * count_distinct() > filled_count;
}

bool ColumnProfile::resembles_labels() const {
  constexpr Index max_mean_bytes = 60;
  return filled_count > 0 && !has_fractions() && byte_count <= max_mean_bytes * filled_count &&
         count_distinct() <= std::max<Index>(2, filled_count / 2);
}

std::vector<ColumnProfile> profile_columns(std::span<const Row> rows, std::size_t width) {
  std::vector<ColumnProfile> columns;
  columns.reserve(width);
  for (std::size_t position = 0; position < width; ++position) columns.emplace_back(rows, position);
  return columns;
}

Positions find_label_candidates(const std::vector<ColumnProfile>& columns, const Positions& available,
                                bool prefers_first) {
  constexpr Index min_rows_for_repeats = 8;  // In a smaller table, labels need not repeat.
  if (available.size() <= 1) return available;
  for (const std::size_t c : available) {
    if (2 * columns[c].fasttext_label_count > columns[c].filled_count) return {c};
  }
  const auto select = [&](bool (ColumnProfile::*predicate)() const) {
    return available | std::views::filter([&](std::size_t c) { return (columns[c].*predicate)(); }) |
           std::ranges::to<Positions>();
  };
  Positions words = select(&ColumnProfile::has_words);
  if (available.size() == 2 && !words.empty())
    return choose_between_two(columns, available[0], available[1], prefers_first);
  if (words.size() == 1 && (words[0] == available.front() || words[0] == available.back())) {
    const ColumnProfile& column = columns[words[0]];
    if (!column.has_sentences() && (column.resembles_labels() || column.filled_count < min_rows_for_repeats))
      return words;
  }
  const Positions candidates = select(&ColumnProfile::resembles_labels);
  return words.empty() ? choose_among_integers(columns, available, candidates) : candidates;
}

}  // namespace cli
