// Stratified k-fold splitting.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "halfspace/base/random.hpp"
#include "halfspace/data/weights.hpp"

namespace halfspace {

struct FoldOptions {
  int folds = 5;  ///< Fewer folds are made if there are too few rows.
  std::uint64_t seed = 1;
  RowWeights weights{};  ///< For training. A row of weight 0 is used for neither training nor testing.
};

/// For each row, the index of the fold in which it is held out. The rows of each class are shuffled and
/// assigned round-robin, so the folds have about the same size and class proportions. The index is −1 for a
/// row that is never held out: one of weight 0, or the only row of its class, which no model trained without
/// it could predict.
template <LabelSequence Y = std::initializer_list<int>>
std::vector<int> stratified_folds(const Y& y, const FoldOptions& options = {}) {
  detail::require_option(options.folds >= 2, "folds", "folds must be at least 2, got {}", options.folds);
  const auto labels = detail::encode_labels(y);
  const auto class_indices = detail::mask_zero_weight_rows(labels.class_indices, options.weights);
  std::vector<std::vector<std::size_t>> rows_by_class(labels.classes.size());
  for (Index i = 0; i < class_indices.size(); ++i) {
    if (class_indices[i] >= 0) rows_by_class[detail::to_size(class_indices[i])].push_back(detail::to_size(i));
  }
  std::vector<int> fold_indices(detail::to_size(class_indices.size()), -1);
  detail::Random random(options.seed);
  int next_fold = 0;
  for (std::vector<std::size_t>& rows : rows_by_class) {
    if (rows.size() < 2) continue;
    random.shuffle(rows);
    for (const std::size_t i : rows)
      fold_indices[i] = std::exchange(next_fold, (next_fold + 1) % options.folds);
  }
  return fold_indices;
}

}  // namespace halfspace
