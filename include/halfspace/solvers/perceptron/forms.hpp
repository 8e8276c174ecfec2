// The primal and the dual form of the perceptron. They differ only in how they obtain the score w·x.
#pragma once

#include <span>
#include <utility>

#include "halfspace/objective/binary_dataset.hpp"

namespace halfspace::detail {

/// Stores w. A score and an update each cost one read of the row.
template <class T>
class PrimalForm {
 public:
  static constexpr bool stores_weights = true;

  PrimalForm(const BinaryDataset<T>& dataset, Vector w) : X_(dataset.X), w_(std::move(w)) {}

  /// Calls `visit(i, w·xᵢ)` for each index of `order`. `visit` may call `add_row`.
  void for_each_score(std::span<const int> order, const auto& visit) const {
    X_.for_each_row(order, [&](Index i, const CurrentRow<T>& x) { visit(i, x.dot(w_.data())); });
  }
  /// w += coefficient × xᵢ.
  void add_row(Index i, double coefficient) { add_scaled(X_[i], coefficient, w_.data()); }

  [[nodiscard]] const Vector& get_weights() const { return w_; }

 private:
  DesignMatrix<T> X_;
  Vector w_;
};

/// Stores the scores X w instead of w. A score is one lookup, and an update adds a row of the Gram matrix to
/// all scores. `Gram` has the member function `const double* get_row(Index)`.
template <class T, class Gram>
class DualForm {
 public:
  static constexpr bool stores_weights = false;

  DualForm(const BinaryDataset<T>& dataset, const Vector& w, Gram& gram)
      : X_(dataset.X),
        gram_(gram),
        scores_(dot(w, w) > 0 ? X_.multiply(w) : Vector::Zero(X_.get_row_count())) {}

  void for_each_score(std::span<const int> order, const auto& visit) const {
    for (const int i : order) visit(i, scores_[i]);
  }
  void add_row(Index i, double coefficient) {
    scores_ += coefficient * Eigen::Map<const Vector>(gram_.get_row(i), scores_.size());
  }

  void recompute_scores(const Vector& w) { scores_ = X_.multiply(w); }

 private:
  DesignMatrix<T> X_;
  Gram& gram_;
  Vector scores_;
};

}  // namespace halfspace::detail
