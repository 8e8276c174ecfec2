// The bias that minimizes the hinge loss for a fixed w.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "halfspace/objective/binary_dataset.hpp"
#include "halfspace/objective/breakpoints.hpp"

namespace halfspace::detail {

struct HingeBiasParameters {
  /// The search first tries this distance around the solver's bias, where it needs only a few rows.
  static constexpr double search_radius = 0.01;
  /// The slopes at both ends of that interval must exceed this fraction of the slope at −∞.
  static constexpr double slope_tolerance = 1e-9;
  /// The largest offset, in units in the last place, that breaks a tie at b = −1.
  static constexpr double max_tie_offset = 16;
};

/// The midpoint between the scores of the two classes, negated.
inline double compute_hard_margin_bias(const Vector& y, const Vector& scores) {
  double min_positive = infinity;
  double max_negative = -infinity;
  for (Index i = 0; i < y.size(); ++i) {
    if (y[i] > 0) min_positive = std::min<double>(min_positive, scores[i]);
    if (y[i] < 0) max_negative = std::max<double>(max_negative, scores[i]);
  }
  return -(min_positive + max_negative) / 2;
}

/// The optimal bias, if it lies in [low, high]. `initial_slope` is the derivative of the loss at b = −∞.
template <class T>
[[gnu::noinline]] std::optional<double> find_hinge_bias_in_range(const BinaryDataset<T>& dataset,
                                                                 const Vector& scores, double initial_slope,
                                                                 double low, double high) {
  const TrainingData<T>& data = dataset.data;
  const auto get_position = [&](auto at) { return at(dataset.y) - at(scores); };
  Buffer<int> rows;
  find_indices(
      scores.size(),
      [&](auto at) { return select_min(get_position(at) - low, high - get_position(at)) >= 0; }, rows);
  Buffer<Breakpoint> breakpoints(rows.size());
  double increase_inside = 0;
  for (Index k = 0; k < rows.size(); ++k) {
    breakpoints[k] = {get_position(SimdIndex<double>{rows[k]}), data.costs[rows[k]]};
    increase_inside += breakpoints[k].slope_increase;
  }
  double increase_below = compute_sum(
      scores.size(), [&](auto at) { return select_or_zero(get_position(at) < low, at(data.costs)); });
  data.communicator.all_reduce_sum(increase_below, increase_inside);
  const double tolerance = -HingeBiasParameters::slope_tolerance * initial_slope;
  const double low_slope = initial_slope + increase_below;
  if (high < infinity && !(low_slope < -tolerance && low_slope + increase_inside > tolerance))
    return std::nullopt;
  return minimize_piecewise_quadratic(breakpoints, initial_slope, 0, data.communicator, increase_below);
}

/// The optimal bias for `scores` = X w, which is a weighted quantile of y − w·x. `model_epsilon` is the
/// machine epsilon of the model's scalar type.
template <class T>
double compute_hinge_bias(const BinaryDataset<T>& dataset, const Vector& scores, double estimate,
                          double model_epsilon) {
  using Parameters = HingeBiasParameters;
  const TrainingData<T>& data = dataset.data;
  if (data.statistics.is_hard_margin()) return compute_hard_margin_bias(dataset.y, scores);
  const double positive_cost =
      data.sum_over_rows([&](auto at) { return select_or_zero(at(dataset.y) > 0, at(data.costs)); });
  std::optional<double> optimum;
  if (std::isfinite(estimate))
    optimum = find_hinge_bias_in_range(dataset, scores, -positive_cost, estimate - Parameters::search_radius,
                                       estimate + Parameters::search_radius);
  if (!optimum) optimum = find_hinge_bias_in_range(dataset, scores, -positive_cost, -infinity, infinity);
  const double b = optimum.value_or(0);
  if (b > -1 + 4 * model_epsilon || data.class_count == 2) return b;
  // With empty rows, the optimal bias of many classes is exactly −1. Subtracting a few units in the last
  // place, more for a smaller class, resolves that tie in favor of the largest class.
  const double total_cost = data.statistics.mean_cost * data.statistics.row_count;
  return std::min<double>(b, -1 - model_epsilon * std::min<double>(std::log2(total_cost / positive_cost),
                                                                   Parameters::max_tie_offset));
}

}  // namespace halfspace::detail
