// The data of one binary classification problem.
#pragma once

#include "halfspace/objective/targets.hpp"
#include "halfspace/objective/training_data.hpp"

namespace halfspace::detail {

/// The shared training data and one column of the targets.
template <class T>
struct BinaryDataset {
  BinaryDataset(const TrainingData<T>& training_data, const Targets& targets, Index output)
      : data(training_data),
        X(data.get_design_matrix()),
        y(targets.get_column(output)),
        positive_class(targets.get_positive_class(output)) {}
  /// One-vs-rest for the class `class_index`.
  BinaryDataset(const TrainingData<T>& training_data, int class_index)
      : BinaryDataset(training_data, Targets(training_data.labels, {&class_index, 1}), 0) {}

  [[nodiscard]] Index get_row_count() const { return y.size(); }

  /// Σ α y x, which is w(α) under the L2 penalty.
  [[nodiscard, gnu::noinline]] Vector sum_signed_rows(const Vector& alpha) const {
    return X.multiply_transpose(alpha.cwiseProduct(y));
  }

  const TrainingData<T>& data;
  DesignMatrix<T> X;
  Vector y;
  int positive_class;
};

}  // namespace halfspace::detail
