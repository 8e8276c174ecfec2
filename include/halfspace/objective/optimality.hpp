// Per-row measures of optimality, for any loss. Each takes scalars or SIMD vectors.
#pragma once

#include "halfspace/objective/losses.hpp"

namespace halfspace::detail {

/// C ℓ(m), with ∞ × 0 = 0.
template <LossFunction Loss, class V>
V compute_weighted_loss(Loss loss, V m, V C) {
  const V value = loss.compute_value(m);
  return select_or_zero(value > 0, C * value);
}

/// The distance from α to the nearer of its bounds.
template <LossFunction Loss, class V>
V compute_bound_distance(Loss loss, V alpha, V C) {
  return select_min(alpha, loss.get_upper_bound(C) - alpha);
}

/// A row's term of the duality gap: zero if and only if the row satisfies its KKT condition.
template <LossFunction Loss, class V>
V compute_row_gap(Loss loss, V alpha, V m, V C) {
  return compute_weighted_loss(loss, m, C) - loss.compute_dual(alpha, C) + alpha * m;
}

/// For a differentiable loss, the second-order approximation of the row gap of an α that differs from the
/// optimal one by `error`. It needs no logarithm.
template <LossFunction Loss, class V>
V approximate_row_gap(Loss loss, V alpha, V error, V C) {
  const V curvature = loss.compute_curvature(alpha, 0, C);
  return select_or_zero(curvature > 0, error * error / (2 * curvature));
}

/// The distance from m to the margins that satisfy the KKT condition of α. If α is at a bound and the
/// condition holds, the result is the negated slack.
template <LossFunction Loss, class V>
V compute_kkt_violation(Loss loss, V alpha, V m, V C) {
  const V optimal_margin = loss.compute_dual_slope(alpha, C);
  const V unconstrained = -infinity - V{};
  V deficit = alpha < loss.get_upper_bound(C) ? optimal_margin - m : unconstrained;
  V excess = alpha > 0 ? m - optimal_margin : unconstrained;
  if constexpr (Loss::max_dual_slope < infinity) {
    deficit = optimal_margin > -Loss::max_dual_slope ? deficit : unconstrained;
    excess = optimal_margin < Loss::max_dual_slope ? excess : unconstrained;
  }
  return select_max(deficit, excess);
}

}  // namespace halfspace::detail
