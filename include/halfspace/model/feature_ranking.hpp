// Per-class weights, and the features with the largest ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>
#include <vector>

#include "halfspace/model/linear_model.hpp"

namespace halfspace {

struct WeightedFeature {
  Index column = 0;
  double weight = 0;
};

/// The weights and the bias of one class's score, as `top_classes` reports it. They are those of the class's
/// scorer, negated for the first of two classes. The model must outlive this object.
template <class Model>
class ClassScorer {
 public:
  /// Throws `InvalidInput` if `label` is not one of the model's classes.
  ClassScorer(const Model& model, const Model::label_type& label) : model_(model) {
    const auto& classes = model.classes();
    class_index_ = std::find(classes.begin(), classes.end(), label) - classes.begin();
    detail::require_option(class_index_ < std::ssize(classes), "label",
                           "label {} is not one of the model's classes",
                           quote_text(detail::format_label(label)));
    scorer_ = detail::get_scorer_index(class_index_, std::ssize(classes));
    sign_ = detail::get_class_sign(class_index_, model.scorers());
  }

  /// `column` must be in [0, `model.features()`).
  [[nodiscard]] double weight(Index column) const {
    return sign_ * detail::ModelAccess::get_storage(model_).get_weight(column, scorer_);
  }
  [[nodiscard]] double bias() const { return sign_ * model_.bias(class_index_); }

 private:
  const Model& model_;
  Index class_index_;
  Index scorer_;
  double sign_;
};

namespace detail {

/// Up to `count` features, by descending absolute weight and then by ascending column.
inline std::vector<WeightedFeature> select_largest_weights(std::vector<WeightedFeature> features,
                                                           Index count) {
  require_option(count >= 0, "count", "count must be non-negative, got {}", count);
  const auto end = features.begin() + std::min<Index>(count, std::ssize(features));
  std::ranges::partial_sort(features, end, {}, [](const WeightedFeature& feature) {
    return std::pair(-std::abs(feature.weight), feature.column);
  });
  features.erase(end, features.end());
  return features;
}

}  // namespace detail

/// Up to `count` features with a positive weight in the score of class `label`, by descending weight.
template <Real Scalar, ClassLabel Label>
std::vector<WeightedFeature> strongest_features(const LinearModel<Scalar, Label>& model,
                                                const std::type_identity_t<Label>& label, Index count) {
  const ClassScorer scorer(model, label);
  std::vector<WeightedFeature> features;
  for (Index j = 0; j < model.features(); ++j) {
    if (scorer.weight(j) > 0) features.push_back({j, scorer.weight(j)});
  }
  return detail::select_largest_weights(std::move(features), count);
}

}  // namespace halfspace
