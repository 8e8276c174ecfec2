// Statistics of a column's sampled values, and the label columns that they suggest.
#pragma once

#include <unordered_map>

#include "input/table/row_reader.hpp"

namespace cli {

/// Column indices, from 0.
using Positions = std::vector<std::size_t>;

/// Holds views of the rows that it was computed from. Empty cells are not counted.
struct ColumnProfile {
  ColumnProfile(std::span<const Row> rows, std::size_t position);

  /// A word in a column of mostly numbers is an error at its line, and does not make the column text.
  [[nodiscard]] bool is_numeric() const { return 2 * number_count > filled_count; }
  [[nodiscard]] bool has_words() const { return filled_count > 0 && !is_numeric(); }
  [[nodiscard]] bool has_sentences() const { return 2 * sentence_count > filled_count; }
  [[nodiscard]] bool has_fractions() const { return is_numeric() && integer_count < number_count; }
  [[nodiscard]] Index count_distinct() const { return std::ssize(value_counts); }
  /// Whether the values are short, repeated and not fractional.
  [[nodiscard]] bool resembles_labels() const;

  std::unordered_map<std::string_view, Index> value_counts;
  Index filled_count = 0;
  Index number_count = 0;
  Index integer_count = 0;
  Index sentence_count = 0;
  Index fasttext_label_count = 0;
  Index byte_count = 0;
  bool is_row_counter = true;  ///< The first values are 0, 1, 2, ... or 1, 2, 3, ...
};

std::vector<ColumnProfile> profile_columns(std::span<const Row> rows, std::size_t width);

/// The columns among `available` that may be the label, judged by their values alone. One result is a
/// decision. `prefers_first` breaks a tie between two columns, as in `label<TAB>text`.
Positions find_label_candidates(const std::vector<ColumnProfile>& columns, const Positions& available,
                                bool prefers_first);

}  // namespace cli
