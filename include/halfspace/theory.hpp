// Generalization bounds for a fitted SVM (Vapnik, "Statistical Learning Theory", 1998, chapter 10).
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "halfspace/matrix/centering.hpp"
#include "halfspace/matrix/products.hpp"
#include "halfspace/train/fit.hpp"

namespace halfspace {

/// Rows of weight 0 are excluded from every member.
struct Capacity {
  double margin = 0;         ///< 2 / ‖w‖.
  double radius = 0;         ///< R, the radius of a ball that contains the rows; see `enclosing_radius`.
  double radius_margin = 0;  ///< R² ‖w‖².
  /// min(⌈R² ‖w‖²⌉, features) + 1: a bound on the number of points in the ball that hyperplanes with this
  /// margin can shatter.
  double vc_dimension = 0;
  Index support_vectors = 0;
  /// The fraction of the rows that are support vectors. Omitting any other row leaves the model unchanged, so
  /// this bounds the leave-one-out error.
  double leave_one_out = 0;
};

namespace detail {

/// The Frank–Wolfe method on the dual of the minimum enclosing ball. Each step moves the center toward the
/// farthest row and costs one pass over the rows (Yıldırım, "Two algorithms for the minimum enclosing ball
/// problem", 2008). `excluded_rows` is ascending.
template <class T>
double compute_enclosing_radius(RowMatrix<T> rows, std::span<const Index> excluded_rows) {
  constexpr double max_squared_radius_ratio = 1.02;  // The radius is then within 1% of the minimum.
  constexpr int max_steps = 10'000;                  // That ratio takes O(1 / 0.02) steps, barring rounding.

  Buffer<Index> input_rows;
  for (Index i = 0; i < rows.size(); ++i) {
    if (!std::ranges::binary_search(excluded_rows, i)) input_rows.push_back(i);
  }
  rows.select_rows(input_rows);
  require(rows.size() > 0, "X has no rows");
  center_rows(rows, {});
  Vector squared_norms(rows.size());
  for (Index i = 0; i < rows.size(); ++i) {
    squared_norms[i] = squared_norm(rows[i]);
    require_in_range(squared_norms[i], rows[i], input_rows[i]);
  }

  Vector center = Vector::Zero(rows.cols());
  add_scaled(rows[0], 1.0, center.data());
  Vector products(rows.size());
  // Bounds on R². The lower one is the variance of the rows under the convex weights whose mean is `center`.
  double lower_bound = 0;
  double upper_bound = infinity;
  for (int step = 0; step < max_steps && upper_bound > max_squared_radius_ratio * lower_bound; ++step) {
    multiply(rows, center.data(), products.data(), 0);
    Index farthest_row = 0;
    const double squared_distance =
        std::max<double>(0, (squared_norms - 2 * products).maxCoeff(&farthest_row) + center.squaredNorm());
    upper_bound = std::min<double>(upper_bound, squared_distance);
    const double step_size = squared_distance > 0 ? (1 - lower_bound / squared_distance) / 2 : 0;
    center *= 1 - step_size;
    add_scaled(rows[farthest_row], step_size, center.data());
    lower_bound = (1 - step_size) * (lower_bound + step_size * squared_distance);
  }
  return std::sqrt(upper_bound);
}

}  // namespace detail

/// The radius of a ball that contains every row of X, within 1% of the minimum.
template <FeatureMatrix M>
double enclosing_radius(const M& X) {
  return detail::compute_enclosing_radius(detail::make_row_matrix(X), {});
}

/// `radius` is that of the fit's training data. `class_index` selects a scorer, as in `LinearModel`.
template <Real Scalar, ClassLabel Label>
Capacity capacity(const Fit<Scalar, Label>& fit, double radius, std::optional<Index> class_index = {}) {
  detail::require_option(radius >= 0, "radius", "radius must be non-negative, got {}", radius);
  Capacity result{.margin = fit.margin(class_index), .radius = radius};
  result.radius_margin = std::pow(2 * radius / result.margin, 2);
  result.vc_dimension =
      std::min<double>(std::ceil(result.radius_margin), static_cast<double>(fit.model.features())) + 1;
  result.support_vectors = std::ssize(fit.support(class_index));
  const Index row_count = fit.alpha(class_index).size() - std::ssize(fit.excluded_rows);
  result.leave_one_out = static_cast<double>(result.support_vectors) / static_cast<double>(row_count);
  return result;
}

/// X is the fit's training data.
template <Real Scalar, ClassLabel Label, FeatureMatrix M>
Capacity capacity(const Fit<Scalar, Label>& fit, const M& X, std::optional<Index> class_index = {}) {
  const Index row_count = fit.alpha(class_index).size();
  detail::require(X.rows() == row_count && X.cols() == fit.model.features(),
                  "X is {} x {}, but the fit's training data was {} x {}", X.rows(), X.cols(), row_count,
                  fit.model.features());
  return capacity(fit, detail::compute_enclosing_radius(detail::make_row_matrix(X), fit.excluded_rows),
                  class_index);
}

}  // namespace halfspace
