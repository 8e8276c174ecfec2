// Newton's method for far more features than rows.
//
// Objective: that of newton.hpp. The dual depends on X only through G = X Xᵀ. With G = L Lᵀ, the rows of L
//            therefore have the same optimal α and b as those of X, but only as many columns as rows.
// Step:      one Cholesky factorization of that size.
// Stopping:  the driver stops at a certified duality gap, computed from X.
// Paper:     see newton.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "halfspace/matrix/gram_cache.hpp"
#include "halfspace/solvers/newton/newton.hpp"

namespace halfspace::detail {

struct GramNewtonParameters {
  /// The relative error of a Gram matrix that was summed in `float` or `double`, and the first ridge.
  static constexpr double float_precision = 1e-7;
  static constexpr double double_precision = 1e-14;
  /// The ridge grows by this factor after each failed factorization.
  static constexpr double ridge_growth = 30;
  static constexpr int max_factorization_attempts = 12;
  /// The problem on L is solved this many times more accurately than the target. A step costs less than a
  /// certificate, and w(α) can be farther from the optimum than Newton's own w.
  static constexpr double accuracy_factor = 100;
};

/// Returns `data` with L in place of X. All rows of `gram` are precomputed, with the relative error
/// `precision`.
template <class T>
TrainingData<T> make_gram_factor_data(const TrainingData<T>& data, const GramCache<T>& gram,
                                      double precision) {
  const Index n = data.rows.size();
  Cholesky cholesky(n);
  PaddedMatrix<double>& L = cholesky.get_matrix();
  bool is_definite = false;
  for (int attempt = 0; !is_definite && attempt < GramNewtonParameters::max_factorization_attempts;
       ++attempt) {
    const double ridge = precision * std::pow(GramNewtonParameters::ridge_growth, attempt);
    for (Index j = 0; j < n; ++j) {
      std::copy_n(gram.get_precomputed_row(j), n, L.column(j));
      L.column(j)[j] += ridge * (L.column(j)[j] + precision * data.statistics.mean_squared_norm);
    }
    is_definite = cholesky.factorize(data.threads) > 0;
  }
  TrainingData<T> result = data;
  result.rows = RowMatrix<T>(n, n);
  T* values = result.rows.retain_storage(Buffer<T>(n * (n + 1) / 2)).data();
  for (Index i = 0; i < n; values += ++i) {
    for (Index j = 0; j <= i; ++j) values[j] = static_cast<T>(L.column(j)[i]);
    result.rows.push_back(values, nullptr, i + 1);
  }
  result.compute_statistics();
  return result;
}

template <LossFunction Loss, class T>
class GramNewton final : public IterativeSolver {
 public:
  /// `dataset` refers to the result of `make_gram_factor_data`.
  GramNewton(Loss loss, BinaryDataset<T> dataset, const PrimalDualIterate& start, double target_gap)
      : dataset_(std::move(dataset)),
        newton_(loss, dataset_,
                {{}, start.alpha.size() > 0 ? dataset_.sum_signed_rows(start.alpha) : Vector(), start.b},
                LinearSolver::cholesky, target_gap / GramNewtonParameters::accuracy_factor) {}

  void run_iteration(std::span<const int> outputs) override {
    newton_.run_iteration(outputs);
    add_cost(newton_.get_cost() - get_cost());
  }
  [[nodiscard]] double get_gap_estimate(int output) const override {
    return std::min<double>(1, GramNewtonParameters::accuracy_factor * newton_.get_gap_estimate(output));
  }
  [[nodiscard]] bool is_stalled(int output) const override { return newton_.is_stalled(output); }
  [[nodiscard]] std::vector<PrimalDualIterate> get_iterates(std::span<const int> outputs) const override {
    std::vector<PrimalDualIterate> iterates = newton_.get_iterates(outputs);
    iterates[0].w.resize(0);  // It refers to the columns of L.
    return iterates;
  }
  void reset_approximations() override { newton_.reset_approximations(); }

 private:
  BinaryDataset<T> dataset_;
  Newton<Loss, T> newton_;
};

}  // namespace halfspace::detail
