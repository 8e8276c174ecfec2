// The penalties (regularizers) R(w).
//
// With v = Σ α y x, a penalty adds R(w) to the primal objective and −R*(v) to the dual objective, where R* is
// the convex conjugate of R.
#pragma once

#include <concepts>

#include "halfspace/matrix/products.hpp"

namespace halfspace::detail {

template <class Penalty>
concept PenaltyFunction = requires(const Penalty penalty, const Vector& w, const Vector& v) {
  /// R(w) = ½‖w‖², so that w(α) is linear in α and the Hessian of R is the identity.
  { Penalty::is_quadratic } -> std::convertible_to<bool>;
  /// R(w).
  { penalty.compute_value(w) } -> std::same_as<double>;
  /// R*(v).
  { penalty.compute_conjugate(v) } -> std::same_as<double>;
  /// w(α) = ∇R*(v).
  { penalty.compute_conjugate_gradient(v) } -> std::same_as<Vector>;
};

template <class Penalty>
concept QuadraticPenalty = PenaltyFunction<Penalty> && Penalty::is_quadratic;

/// ½‖w‖², which is its own conjugate.
struct L2Penalty {
  static constexpr bool is_quadratic = true;

  /// For solvers that know ‖w‖² without holding w, and for single entries of w.
  template <class V>
  static V compute_from_squared_norm(V squared_norm) {
    return squared_norm / 2;
  }
  static double compute_value(const Vector& w) { return compute_from_squared_norm(dot(w, w)); }
  static double compute_conjugate(const Vector& v) { return compute_value(v); }
  static Vector compute_conjugate_gradient(Vector v) { return v; }
};

static_assert(QuadraticPenalty<L2Penalty>);

}  // namespace halfspace::detail
