// The loss functions, shared by all solvers and the certificate. Each takes scalars or SIMD vectors.
//
// A row with cost C and margin m = y (w·x + b) adds C ℓ(m) to the primal objective. Its dual variable α adds
// d(α) = −C ℓ*(−α / C) to the dual objective, where ℓ* is the convex conjugate of ℓ.
#pragma once

#include <cmath>
#include <concepts>
#include <utility>

#include "halfspace/simd/vector.hpp"

namespace halfspace::detail {

template <class Loss>
concept LossFunction = requires(const Loss loss, double alpha, double m, double q, double C) {
  /// d is quadratic, so that steps on one or two dual variables have a closed form.
  { Loss::has_quadratic_dual } -> std::convertible_to<bool>;
  /// ℓ is zero for large margins, so that α is exactly zero except for the support vectors.
  { Loss::has_sparse_dual } -> std::convertible_to<bool>;
  /// The magnitude at which d′ is clamped, because α cannot resolve larger margins.
  { Loss::max_dual_slope } -> std::convertible_to<double>;
  { loss.is_differentiable() } -> std::same_as<bool>;
  /// ℓ(m).
  { loss.compute_value(m) } -> std::same_as<double>;
  /// α lies in [0, get_upper_bound(C)].
  { loss.get_upper_bound(C) } -> std::same_as<double>;
  /// d(α).
  { loss.compute_dual(alpha, C) } -> std::same_as<double>;
  /// d′(α): the margin at which α is optimal.
  { loss.compute_dual_slope(alpha, C) } -> std::same_as<double>;
  /// The a that maximizes d(a) − a m − ½ q (a − α)². With q = ‖x‖² this is an exact coordinate step, with
  /// q = 1/σ the multiplier update of an augmented Lagrangian, and with q = 0 it is −C ℓ′(m).
  { loss.compute_proximal_step(alpha, m, q, C) } -> std::same_as<double>;
  /// 1 / (q − d″(α)) for α strictly inside its bounds: the derivative of the proximal step with respect to
  /// −m.
  { loss.compute_curvature(alpha, q, C) } -> std::same_as<double>;
};

template <class Loss>
concept QuadraticDualLoss =
    LossFunction<Loss> && Loss::has_quadratic_dual && requires(const Loss loss, double C) {
      /// −d″, which is constant.
      { loss.compute_dual_curvature(C) } -> std::same_as<double>;
    };

/// max(0, 1 − m), or its square. With C = ∞ the former is the hard-margin constraint m ≥ 1.
/// Both are one type, so that the solvers are instantiated once for them.
struct Hinge {
  static constexpr bool has_quadratic_dual = true;
  static constexpr bool has_sparse_dual = true;
  static constexpr double max_dual_slope = infinity;

  bool squared = false;

  [[nodiscard]] bool is_differentiable() const { return squared; }

  template <class V>
  [[nodiscard]] V compute_value(V m) const {
    const V slack = select_max(0.0, 1 - m);
    return squared ? slack * slack : slack;
  }
  template <class V>
  [[nodiscard]] V get_upper_bound(V C) const {
    return squared ? infinity - V{} : C;
  }
  template <class V>
  [[nodiscard]] V compute_dual(V alpha, V C) const {
    return squared ? alpha - alpha * alpha * (0.25 / C) : alpha;
  }
  template <class V>
  [[nodiscard]] V compute_dual_slope(V alpha, V C) const {
    return squared ? 1 - alpha * (0.5 / C) : 1 - V{};
  }
  [[nodiscard]] double compute_dual_curvature(double C) const { return squared ? 0.5 / C : 0; }
  template <class V>
  [[nodiscard]] V compute_curvature(V /*alpha*/, double q, V C) const {
    return squared ? C / (q * C + 0.5) : 1 / q - V{};
  }
  template <class V>
  [[nodiscard]] V compute_proximal_step(V alpha, V m, double q, V C) const {
    if (squared) return select_max((q * alpha + (1 - m)) * compute_curvature(alpha, q, C), 0.0);
    return select_min(select_max(alpha + (1 - m) * (1 / q), 0.0), C);
  }
};

/// ln(1 + x). The second term compensates the rounding error of 1 + x.
template <class V>
V simd_log1p(V x) {
  const V sum = 1 + x;
  return simd_log(sum) + (x - (sum - 1)) / sum;
}

template <class V>
V sigmoid(V z) {
  const V power = simd_exp(-simd_abs(z));
  return (z < 0 ? power : 1 - V{}) / (1 + power);
}

/// ln(1 + exp(−m)).
struct Logistic {
  static constexpr bool has_quadratic_dual = false;
  static constexpr bool has_sparse_dual = false;
  static constexpr double max_dual_slope = 30;

  static constexpr bool is_differentiable() { return true; }

  template <class V>
  static V compute_value(V m) {
    return select_max(0.0, -m) + simd_log1p(simd_exp(-simd_abs(m)));
  }
  template <class V>
  static V get_upper_bound(V C) {
    return C;
  }
  /// C times the binary entropy of α / C.
  template <class V>
  static V compute_dual(V alpha, V C) {
    const V p = select_min(alpha, C - alpha) / C;
    return select_or_zero(p > 0, -C * (p * simd_log(p) + (1 - p) * simd_log1p(-p)));
  }
  template <class V>
  static V compute_dual_slope(V alpha, V C) {
    return select_min(select_max(simd_log((C - alpha) / alpha), -max_dual_slope), max_dual_slope);
  }
  template <class V>
  static V compute_curvature(V alpha, double q, V C) {
    const V variance = alpha * (C - alpha);
    return variance / (C + q * variance);
  }
  /// Solves z = m + q (a − α) for the new margin z by Newton's method, where a = C sigmoid(−z).
  template <class V>
  static V compute_proximal_step(V alpha, V m, double q, V C) {
    if (q == 0) return C * sigmoid(-m);
    // The residual is concave for z > 0 and convex for z < 0. So the Newton step from zero lies between zero
    // and the root, and clamping the iterates to it prevents cycles.
    const V bound = (m + q * (C / 2 - alpha)) * (1 / (1 + q * C / 4));
    V z = m;
    for (int iteration = 0;; ++iteration) {
      z = bound > 0 ? select_max(z, bound) : select_min(z, bound);
      const V p = sigmoid(-z);
      const auto [z_change, new_alpha] = compute_newton_update(z, p, m + q * (C * p - alpha), q, C);
      if (reduce_max(simd_abs(z_change)) < max_final_change) return new_alpha;
      if (iteration == max_iteration_count) return C * p;
      z += z_change;
    }
  }
  /// The same, given `dual_slope` = d′(α). Most steps are short, and then need no exponential.
  static double compute_proximal_step(double alpha, double dual_slope, double m, double q, double C) {
    const auto [z_change, new_alpha] = compute_newton_update(dual_slope, alpha / C, m, q, C);
    const bool is_accurate = std::abs(z_change) < max_single_change && std::abs(dual_slope) < max_dual_slope;
    return is_accurate ? new_alpha : compute_proximal_step(alpha, m, q, C);
  }

 private:
  /// The changes of z below which the second-order series for α replaces a further iteration: in the loop,
  /// and in a single step from the current α.
  static constexpr double max_final_change = 0.25;
  static constexpr double max_single_change = 0.4;
  static constexpr int max_iteration_count = 100;

  /// Returns the Newton change of z and the corresponding α, from two terms of its Taylor series.
  /// p is sigmoid(−z).
  template <class V>
  static std::pair<V, V> compute_newton_update(V z, V p, V right_hand_side, double q, V C) {
    const V slope = C * p * (1 - p);
    const V damping = 1 / (1 + q * slope);
    const V change = (right_hand_side - z) * damping;
    return {change, C * p - slope * change * (1 - (0.5 - p) * damping * change)};
  }
};

static_assert(QuadraticDualLoss<Hinge> && LossFunction<Logistic>);

}  // namespace halfspace::detail
