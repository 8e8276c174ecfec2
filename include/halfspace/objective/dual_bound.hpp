// The lower bound on the optimum: by weak duality, the dual objective of any α in its box with Σ α y = 0.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "halfspace/objective/binary_dataset.hpp"
#include "halfspace/objective/optimality.hpp"
#include "halfspace/objective/penalties.hpp"

namespace halfspace::detail {

/// A feasible α and its objective.
struct DualBound {
  Vector alpha;
  Vector w;  ///< w(α).
  double value = 0;
};

/// Σ d(α) − R*(v), given `conjugate` = R*(v).
template <LossFunction Loss, class T>
[[gnu::noinline]] double compute_dual_objective(Loss loss, const TrainingData<T>& data, const double* alpha,
                                                double conjugate) {
  const std::span values(alpha, to_size(data.rows.size()));
  return data.sum_over_rows([&](auto at) { return loss.compute_dual(at(values), at(data.costs)); }) -
         conjugate;
}

/// The t that maximizes the hard-margin dual t Σ α − ½ t² ‖w(α)‖². Every multiple of a feasible α is
/// feasible.
inline double compute_optimal_dual_scale(const Vector& alpha, double w_squared_norm) {
  return alpha.sum() / w_squared_norm;
}

/// Clips α to its box, then restores Σ α y = 0 by a small change.
template <LossFunction Loss, class T>
[[gnu::noinline]] void make_feasible(Loss loss, const BinaryDataset<T>& dataset, Vector& alpha) {
  const Vector& C = dataset.data.costs;
  const Vector& y = dataset.y;
  const auto clip = [&](auto at, auto value) {
    return select_min(select_max(value, 0.0), loss.get_upper_bound(at(C)));
  };
  SumAccumulator signed_alphas;
  SumAccumulator alphas;
  SumAccumulator bound_distances;
  for_each_simd(y.size(), [&](auto at) {
    const auto clipped = clip(at, at(alpha));
    at.set(alpha, clipped);
    signed_alphas += clipped * at(y);
    alphas += clipped;
    bound_distances += compute_bound_distance(loss, clipped, at(C));
  });
  if (!dataset.data.fit_bias) return;

  double residual = signed_alphas.reduce();
  double alpha_sum = alphas.reduce();
  double distance_sum = bound_distances.reduce();
  dataset.data.communicator.all_reduce_sum(residual, alpha_sum, distance_sum);
  if (std::abs(residual) <= 4 * epsilon * alpha_sum) return;
  if (std::abs(residual) <= distance_sum) {
    // The dual gradient is nearly zero for free variables, so changing them has no first-order effect.
    for_each_simd(y.size(), [&](auto at) {
      const auto distance = compute_bound_distance(loss, at(alpha), at(C));
      at.set(alpha, clip(at, at(alpha) - at(y) * distance * (residual / distance_sum)));
    });
  } else {
    // Scale down the class with the larger sum.
    const double scale =
        std::max<double>(0, alpha_sum - std::abs(residual)) / (alpha_sum + std::abs(residual));
    for (Index i = 0; i < y.size(); ++i) alpha[i] *= y[i] * residual > 0 ? scale : 1;
  }
}

template <LossFunction Loss, PenaltyFunction Penalty, class T>
DualBound compute_dual_bound(Loss loss, Penalty penalty, const BinaryDataset<T>& dataset, Vector alpha) {
  make_feasible(loss, dataset, alpha);
  Vector v = dataset.sum_signed_rows(alpha);
  if (Penalty::is_quadratic && dataset.data.statistics.is_hard_margin()) {
    const double squared_norm = dot(v, v);
    const double scale = compute_optimal_dual_scale(alpha, squared_norm);
    if (squared_norm > 0 && std::isfinite(scale * scale * squared_norm)) {
      alpha *= scale;
      v *= scale;
    }
  }
  const double value = compute_dual_objective(loss, dataset.data, alpha.data(), penalty.compute_conjugate(v));
  return {std::move(alpha), penalty.compute_conjugate_gradient(std::move(v)), value};
}

}  // namespace halfspace::detail
