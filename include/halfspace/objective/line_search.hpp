// Line search for a differentiable convex function.
#pragma once

#include <algorithm>
#include <cmath>

#include "halfspace/base/config.hpp"

namespace halfspace::detail {

struct Derivatives {
  double first;
  double second;
};

struct LineSearchParameters {
  static constexpr int max_evaluation_count = 60;
  /// The relative width of the bracket at which the search stops.
  static constexpr double bracket_tolerance = 1e-9;
  /// The largest factor by which t grows while the bracket has no upper end.
  static constexpr double max_expansion = 1e3;
  /// While the lower end is zero, a rejected step multiplies the upper end by itself, clamped to this range.
  static constexpr double min_contraction = 1e-10;
  static constexpr double max_contraction = 0.25;
};

/// Returns a t > 0 with |f′(t)| ≤ `slope_tolerance`, for a convex f with f′(0) < 0. This is Newton's method
/// from t = 1, safeguarded by a bracket. The last call of `compute_derivatives` is at the returned t.
template <class Function>
double minimize_convex_1d(const Function& compute_derivatives, double slope_tolerance) {
  using Parameters = LineSearchParameters;
  double low = 0;
  double high = infinity;
  double t = 1;
  for (int evaluation_count = 1;; ++evaluation_count) {
    const Derivatives derivatives = compute_derivatives(t);
    if (std::abs(derivatives.first) <= slope_tolerance ||
        evaluation_count == Parameters::max_evaluation_count)
      return t;
    (derivatives.first < 0 ? low : high) = t;
    if (high - low <= Parameters::bracket_tolerance * low) return t;
    t -= derivatives.first / derivatives.second;
    if (high == infinity) {
      if (!(t > low && t < Parameters::max_expansion * low)) t = Parameters::max_expansion * low;
    } else if (!(t > low && t < high)) {
      t = low > 0 ? std::sqrt(low * high)
                  : high * std::clamp(high, Parameters::min_contraction, Parameters::max_contraction);
    }
  }
}

}  // namespace halfspace::detail
