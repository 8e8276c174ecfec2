// The customization point through which a pipeline (feature extraction, then a trainer) joins eval/.
#pragma once

#include <utility>

#include "halfspace/matrix/eigen_adapter.hpp"

namespace halfspace {
namespace detail {

/// The primary template treats a linear trainer as a pipeline without feature extraction. A pipeline class
/// specializes it, with the same members, in its own header.
template <class Pipeline>
struct PipelineTraits {
  /// The linear trainer at the end of the pipeline.
  static const Pipeline& get_trainer(const Pipeline& pipeline) {
    return pipeline;  // NOLINT(bugprone-return-const-ref-from-parameter): no caller passes a temporary.
  }

  /// The linear trainer that the pipeline uses for data with `class_count` classes.
  static Pipeline configure_trainer(const Pipeline& pipeline, Index /*class_count*/) { return pipeline; }

  /// A copy of the pipeline with another linear trainer.
  static Pipeline replace_trainer(const Pipeline& /*pipeline*/, Pipeline trainer) { return trainer; }

  /// Returns a thread-safe function `RowMatrix(const Buffer<int>& class_indices)` that computes the features
  /// of all rows for one fold. It must learn nothing from a row whose class index is −1. Every fold trains on
  /// about `training_row_count` rows or more. `pipeline` and `X` outlive the function.
  template <class M>
  static auto make_feature_source(const Pipeline& /*pipeline*/, const M& X, Index /*training_row_count*/) {
    assert_feature_matrix<M>();
    return [rows = make_row_matrix(X)](const Buffer<int>& /*class_indices*/) { return rows; };
  }
};

/// A copy of the pipeline, after `modify(options)` has been applied to the options of its linear trainer.
template <class Pipeline, class Modify>
Pipeline with_options(const Pipeline& pipeline, const Modify& modify) {
  const auto& trainer = PipelineTraits<Pipeline>::get_trainer(pipeline);
  auto options = trainer.options();
  modify(options);
  return PipelineTraits<Pipeline>::replace_trainer(
      pipeline, std::remove_cvref_t<decltype(trainer)>(std::move(options)));
}

}  // namespace detail

/// A copy of a `LinearSVM`, a `LogisticRegression` or a `TextClassifier` of either, with another value of C.
/// Throws `InvalidInput` unless `C` is positive and finite.
template <class Pipeline>
  requires requires(const Pipeline& pipeline) {
    detail::PipelineTraits<Pipeline>::get_trainer(pipeline).options().C;
  }
[[nodiscard]] Pipeline with_C(const Pipeline& pipeline, double C) {
  return detail::with_options(pipeline, [C](auto& options) { options.C = C; });
}

}  // namespace halfspace
