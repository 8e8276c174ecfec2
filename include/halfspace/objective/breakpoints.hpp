// Exact line search for the hinge loss, whose objective is piecewise quadratic along a line.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "halfspace/parallel/communicator.hpp"

namespace halfspace::detail {

/// A discontinuity in the derivative of a convex function.
struct Breakpoint {
  double position;
  double slope_increase;
};

/// Minimizes the convex function of t whose derivative is `slope + curvature t + Σ slope_increase`, summed
/// over the breakpoints below t. If the minimizers form an interval, returns its midpoint. `omitted_increase`
/// is the sum over further breakpoints that are known to lie below the minimizer. Reorders `breakpoints`.
///
/// This is quickselect, in expected linear time. The pivot is the mean, which ranks can compute by
/// all-reduce.
[[gnu::noinline]] inline double minimize_piecewise_quadratic(std::span<Breakpoint> breakpoints, double slope,
                                                             double curvature,
                                                             const Communicator& communicator,
                                                             double omitted_increase = 0) {
  // A smaller slope is cancellation error, which could otherwise outweigh a tiny curvature.
  constexpr double relative_slope_tolerance = 1e-13;
  const double slope_tolerance = relative_slope_tolerance * std::abs(slope);
  slope += omitted_increase;
  double low = -infinity;
  double high = infinity;
  for (;;) {
    // Minima are negated, so that one all-reduce serves them and the maxima.
    auto count = static_cast<double>(breakpoints.size());
    double sum = 0;
    double negated_min = -infinity;
    double max_position = -infinity;
    for (const Breakpoint& breakpoint : breakpoints) {
      sum += breakpoint.position;
      negated_min = std::max<double>(negated_min, -breakpoint.position);
      max_position = std::max<double>(max_position, breakpoint.position);
    }
    communicator.all_reduce_sum(count, sum);
    if (count == 0) break;
    communicator.all_reduce_max(negated_min, max_position);
    const double min_position = -negated_min;
    const double mean = sum / count;
    const double pivot = mean > min_position && mean < max_position ? mean : min_position;

    double lower_increase = 0;
    double lower_max = -infinity;
    double negated_upper_min = -infinity;
    std::size_t lower_count = 0;
    for (Breakpoint& breakpoint : breakpoints) {
      const bool is_lower = breakpoint.position <= pivot;
      lower_increase += is_lower ? breakpoint.slope_increase : 0;
      lower_max = std::max<double>(lower_max, is_lower ? breakpoint.position : -infinity);
      negated_upper_min = std::max<double>(negated_upper_min, is_lower ? -infinity : -breakpoint.position);
      std::swap(breakpoint, breakpoints[lower_count]);
      lower_count += is_lower ? 1 : 0;
    }
    communicator.all_reduce_sum(lower_increase);
    communicator.all_reduce_max(lower_max, negated_upper_min);
    const double pivot_slope =
        std::abs(slope + lower_increase) <= slope_tolerance ? 0 : slope + lower_increase;
    if (curvature == 0 && pivot_slope == 0) {
      const double upper_min = std::min<double>(-negated_upper_min, high);
      return upper_min == infinity ? lower_max : (lower_max + upper_min) / 2;
    }
    if (pivot_slope + curvature * lower_max < 0) {
      slope = pivot_slope;
      low = lower_max;
      breakpoints = breakpoints.subspan(lower_count);
    } else {
      high = lower_max;
      breakpoints = breakpoints.first(min_position == lower_max ? 0 : lower_count);
    }
  }
  if (curvature > 0) return std::clamp(-slope / curvature, low, high);
  return high == infinity ? low : high;
}

}  // namespace halfspace::detail
