// The storage of a linear model's weights.
#pragma once

#include <Eigen/Core>
#include <span>
#include <utility>

#include "halfspace/matrix/row_operations.hpp"

namespace halfspace::detail {

/// An immutable feature × scorer matrix of weights, as `LinearModel` reads it.
template <class Storage>
concept WeightStorage = requires(const Storage& storage, Index index, const RowView<float>& x, double* scores,
                                 const PrefetchTarget<float>& next) {
  { storage.feature_count() } -> std::same_as<Index>;
  { storage.scorer_count() } -> std::same_as<Index>;
  /// The bytes that scoring reads for one feature, from which the prefetcher estimates the working set.
  { storage.bytes_per_feature() } -> std::same_as<std::size_t>;
  { storage.get_weight(index, index) } -> std::same_as<double>;
  /// Writes w·x for each scorer, accumulated in `double`. `x` may hold `float` or `double`.
  storage.compute_dot_products(x, scores, next);
  /// For `LinearModel::weight_matrix()`. The reference is valid for the lifetime of the storage.
  { storage.get_dense_matrix() } -> std::same_as<const typename Storage::Matrix&>;
  { storage.is_finite() } -> std::same_as<bool>;
};

/// Stores every weight. The layout is row-major, so one cache line serves several scorers.
template <Real Scalar>
class DenseWeights {
 public:
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  explicit DenseWeights(Matrix matrix) : matrix_(std::move(matrix)) {}

  [[nodiscard]] Index feature_count() const { return matrix_.rows(); }
  [[nodiscard]] Index scorer_count() const { return matrix_.cols(); }
  [[nodiscard]] std::size_t bytes_per_feature() const { return to_size(scorer_count()) * sizeof(Scalar); }
  [[nodiscard]] double get_weight(Index feature, Index scorer) const { return matrix_(feature, scorer); }
  [[nodiscard]] const Matrix& get_dense_matrix() const { return matrix_; }
  /// NaN and infinity times 0 are NaN. Unlike `allFinite()`, the sum is vectorized in Eigen 3.4.
  [[nodiscard]] bool is_finite() const { return (matrix_ * Scalar{0}).sum() == 0; }

  template <class T>
  void compute_dot_products(const RowView<T>& x, double* scores, const PrefetchTarget<T>& next) const {
    dot_multiple(x, matrix_.data(), scorer_count(), scorer_count(), scores, next);
  }

 private:
  Matrix matrix_;
};

/// Receives each scorer as soon as it is solved, so that no second copy of the model accumulates.
template <Real Scalar>
class WeightStorageBuilder {
 public:
  /// `features` maps the indices of the vectors given to `store_scorer` to the model's features. The other
  /// features get their weights from `initial`, or zero if it is null. `features` must outlive the builder.
  WeightStorageBuilder(Index feature_count, Index scorer_count, const Buffer<int>* features,
                       const DenseWeights<Scalar>::Matrix* initial)
      : matrix_(feature_count, scorer_count), features_(features) {
    advise_huge_pages(matrix_.data(), to_size(matrix_.size()) * sizeof(Scalar));
    if (features == nullptr) return;  // The identity map: `store_scorer` writes every weight.
    if (initial != nullptr) {
      matrix_ = *initial;
    } else {
      matrix_.setZero();
    }
  }

  /// Must be called once for each scorer. Calls for different scorers may run concurrently.
  void store_scorer(Index scorer, const Eigen::VectorXd& w) {
    for (Index j = 0; j < w.size(); ++j)
      matrix_(features_ == nullptr ? j : (*features_)[j], scorer) = static_cast<Scalar>(w[j]);
  }

  DenseWeights<Scalar> build() && { return DenseWeights<Scalar>(std::move(matrix_)); }

 private:
  DenseWeights<Scalar>::Matrix matrix_;
  const Buffer<int>* features_;
};

}  // namespace halfspace::detail
