// Decides when a solver converges too slowly to continue.
#pragma once

#include <algorithm>
#include <cmath>

#include "halfspace/base/config.hpp"

namespace halfspace::detail {

/// Extrapolates the linear convergence rate of the gap estimate over windows of geometrically growing cost.
class ConvergenceRateMonitor {
 public:
  /// `fallback_cost` is the estimated cost of the next solver, or infinity if there is none.
  ConvergenceRateMonitor(double target_gap, double fallback_cost)
      : target_gap_(std::max<double>(target_gap, min_target_gap)), fallback_cost_(fallback_cost) {}

  /// Records an iteration that brought the total to `cost`. Returns whether the next solver is predicted to
  /// be faster.
  bool should_switch_solver(double cost, double gap_estimate) {
    min_gap_ = std::min<double>(min_gap_, gap_estimate);
    if (fallback_cost_ < infinity)
      cost = std::max<double>(cost, ++iteration_count_ * fallback_cost_ / iterations_per_fallback);
    if (cost < std::max<double>(window_growth * window_start_cost_, first_window_fraction * fallback_cost_))
      return false;
    const double rate = std::log(window_start_gap_ / min_gap_) / (cost - window_start_cost_);
    const bool is_too_slow =
        window_start_cost_ > 0 && !(std::log(min_gap_ / target_gap_) < rate * fallback_cost_);
    window_start_gap_ = min_gap_;
    window_start_cost_ = cost;
    return is_too_slow || cost > max_cost_ratio * fallback_cost_;
  }

 private:
  /// Replaces a target of zero.
  static constexpr double min_target_gap = 1e-14;
  /// This many iterations count as at least the fallback cost, so cheap ones cannot exhaust `max_iterations`.
  static constexpr double iterations_per_fallback = 10'000;
  /// The first window ends at this fraction of the fallback cost. Each later one multiplies the cost by
  /// `window_growth`.
  static constexpr double first_window_fraction = 0.04;
  static constexpr double window_growth = 1.5;
  /// The solver is replaced at this multiple of the fallback cost, regardless of its rate.
  static constexpr double max_cost_ratio = 2;

  double target_gap_;
  double fallback_cost_;
  double min_gap_ = 1;
  double window_start_gap_ = 1;
  double window_start_cost_ = 0;
  double iteration_count_ = 0;
};

}  // namespace halfspace::detail
