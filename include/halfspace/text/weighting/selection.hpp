// Feature selection for terms (Yang and Pedersen, "A comparative study on feature selection in text
// categorization", ICML 1997).
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "halfspace/text/features/term_dictionary.hpp"
#include "halfspace/text/weighting/contingency.hpp"

namespace halfspace {

enum class Selector { document_frequency, information_gain, chi_square, mutual_information };

/// How the per-class scores of a term are combined.
enum class Combine {
  maximum,
  weighted_mean,  ///< Weighted by each class's fraction of the documents.
  quota,  ///< Round-robin: each class selects its best remaining term, positively associated ones first.
};

struct Selection {
  Selector by = Selector::information_gain;
  std::optional<Index> keep{};  ///< The number of terms to keep. If unset, all terms are scored and kept.
  Combine combine = Combine::weighted_mean;
};

namespace detail {

/// The 2 × 2 contingency table of one term and one class, in documents.
struct TermClassTable {
  double present_in_class;
  double present_in_rest;
  double absent_in_class;
  double absent_in_rest;

  /// AD − BC, which is positive if the term is more frequent in the class than in the rest.
  [[nodiscard]] double compute_association() const {
    return present_in_class * absent_in_rest - present_in_rest * absent_in_class;
  }

  /// Information is in bits. `mutual_information` is the pointwise one, of the term's presence and the class.
  [[nodiscard]] double compute_score(Selector selector) const {
    const double present = present_in_class + present_in_rest;
    const double absent = absent_in_class + absent_in_rest;
    const double in_class = present_in_class + absent_in_class;
    const double in_rest = present_in_rest + absent_in_rest;
    const double total = present + absent;
    const auto compute_pmi = [total](double cell, double row, double column) {
      return std::log2(cell * total / (row * column));
    };
    const auto compute_information = [&](double cell, double row, double column) {
      return cell > 0 ? cell / total * compute_pmi(cell, row, column) : 0;
    };
    switch (selector) {
      case Selector::document_frequency:
        return present;
      case Selector::information_gain:
        // Summed in pairs, so that a class and its complement get bit-identical scores and ties remain ties.
        return (compute_information(present_in_class, present, in_class) +
                compute_information(present_in_rest, present, in_rest)) +
               (compute_information(absent_in_class, absent, in_class) +
                compute_information(absent_in_rest, absent, in_rest));
      case Selector::chi_square: {
        const double association = compute_association();
        return association == 0
                   ? 0
                   : total * association * association / ((present * absent) * (in_class * in_rest));
      }
      case Selector::mutual_information:
        break;
    }
    // A frequency of 0 in the class counts as 0.5, which keeps the score finite.
    return present_in_class > 0 ? compute_pmi(present_in_class, present, in_class)
                                : std::min<double>(0, compute_pmi(0.5, present, in_class));
  }
};

/// Ranks candidate terms by score. Ties are broken by the terms' bytes, so the ranking does not depend on the
/// order of the documents.
class TermRanker {
 public:
  TermRanker(const TermDictionary& terms, const Buffer<int>& candidates) : texts_(candidates.size()) {
    for (Index k = 0; k < candidates.size(); ++k) texts_[k] = terms.format_term(candidates[k]);
  }

  /// The indices of the best `count` candidates, best first.
  [[nodiscard]] Buffer<int> select_best(const Buffer<double>& scores, Index count) const {
    Buffer<int> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    const auto is_better = [&](int a, int b) {
      return scores[a] != scores[b] ? scores[a] > scores[b] : texts_[a] < texts_[b];
    };
    std::nth_element(order.begin(), order.begin() + count, order.end(), is_better);
    order.resize(count);
    std::sort(order.begin(), order.end(), is_better);
    return order;
  }

 private:
  Buffer<std::string> texts_;
};

/// Selects `count` distinct indices, each the best unselected one of the next ranking.
inline Buffer<int> select_round_robin(const Buffer<Buffer<int>>& rankings, Index candidate_count,
                                      Index count) {
  Buffer<char> is_selected(candidate_count, 0);
  Buffer<Index> next_ranks(rankings.size(), 0);
  Buffer<int> selected;
  for (Index k = 0; selected.size() < count; k = (k + 1) % rankings.size()) {
    while (is_selected[rankings[k][next_ranks[k]]] != 0) ++next_ranks[k];
    selected.push_back(rankings[k][next_ranks[k]]);
    is_selected[selected.back()] = 1;
  }
  return selected;
}

/// Reduces `candidates` to the selected terms, in their original order, and returns their scores.
inline Buffer<double> select_terms(const TermDictionary& terms, const ContingencyTable& table,
                                   const Selection& selection, Buffer<int>& candidates) {
  const Index candidate_count = candidates.size();
  const Index keep_count = std::min<Index>(selection.keep.value_or(candidate_count), candidate_count);
  std::optional<TermRanker> ranker;
  if (keep_count < candidate_count) ranker.emplace(terms, candidates);
  const bool is_by_frequency = selection.by == Selector::document_frequency;
  const bool is_mean = selection.combine == Combine::weighted_mean && !is_by_frequency;
  const auto document_count = static_cast<double>(table.get_document_count());

  Buffer<double> scores(candidate_count, is_mean ? 0 : -infinity);
  Buffer<double> signed_class_scores(candidate_count);
  Buffer<Buffer<int>> class_rankings;
  table.for_each_class([&](Index class_document_count, const Buffer<int>& class_frequencies) {
    const auto class_size = static_cast<double>(class_document_count);
    // Most terms are absent from a class, and their score then depends only on their document frequency.
    Buffer<std::optional<double>> absent_scores(table.get_document_count() + 1);
    for (Index k = 0; k < candidate_count; ++k) {
      const int frequency = table.get_frequency(candidates[k]);
      const double in_class = class_frequencies[candidates[k]];
      const double in_rest = frequency - in_class;
      const TermClassTable cells{in_class, in_rest, class_size - in_class,
                                 document_count - class_size - in_rest};
      std::optional<double>& cached = absent_scores[frequency];
      const double score = in_class == 0 && cached ? *cached : cells.compute_score(selection.by);
      if (in_class == 0) cached = score;
      scores[k] =
          is_mean ? scores[k] + score * class_size / document_count : std::max<double>(scores[k], score);
      signed_class_scores[k] = is_by_frequency ? in_class : std::copysign(score, cells.compute_association());
    }
    if (ranker && selection.combine == Combine::quota)
      class_rankings.push_back(ranker->select_best(signed_class_scores, keep_count));
  });
  if (!ranker) return scores;

  Buffer<int> selected = class_rankings.empty()
                             ? ranker->select_best(scores, keep_count)
                             : select_round_robin(class_rankings, candidate_count, keep_count);
  std::sort(selected.begin(), selected.end());
  for (Index k = 0; k < keep_count; ++k) {
    candidates[k] = candidates[selected[k]];
    scores[k] = scores[selected[k]];
  }
  candidates.resize(keep_count);
  scores.resize(keep_count);
  return scores;
}

}  // namespace detail
}  // namespace halfspace
