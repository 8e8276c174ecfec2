// The default grid of C values, and its extension.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "halfspace/data/weights.hpp"
#include "halfspace/matrix/centering.hpp"
#include "halfspace/matrix/products.hpp"

namespace halfspace::detail {

/// The ratio of adjacent values in the fine part of the grid. The coarse part uses its square.
inline constexpr double grid_ratio = 4;
inline constexpr std::size_t fine_grid_size = 7;

/// The fine part starts two steps below the C at which the penalty and the loss have the same magnitude:
/// 1 / the total variance of the columns. The columns with the largest variance dominate that value, so the
/// coarse part continues to the C at which the column with the smallest variance has an effect, and at least
/// to about 1.
template <class T>
std::vector<double> make_default_grid(RowMatrix<T> rows, const RowWeights& weights) {
  constexpr double min_relative_variance = 1e-10;  // Of mean². A column with less is constant up to rounding.
  constexpr double max_total_variance = 1e80;      // With its reciprocal, keeps every C in the valid range.
  constexpr double max_grid_span = 1e14;           // The ratio of the largest C to `balanced_C`.

  Buffer<Index> training_rows;
  for (Index i = 0; i < rows.size(); ++i) {
    if (weights[i] > 0) training_rows.push_back(i);
  }
  rows.select_rows(training_rows);
  if (rows.cols() > rows.entry_count()) rows.drop_empty_columns();
  center_rows(rows, {});
  const auto row_count = static_cast<double>(rows.size());
  const Vector mean = sum_weighted_rows(rows, Vector::Constant(rows.size(), 1 / row_count), 1);
  const Buffer<double> squared_norms = compute_column_squared_norms(rows);
  double total_variance = 0;
  double min_variance = infinity;
  double nonconstant_column_count = 0;
  for (Index j = 0; j < rows.cols(); ++j) {
    const double variance = squared_norms[j] / row_count - mean[j] * mean[j];
    if (!(variance > min_relative_variance * mean[j] * mean[j])) continue;
    total_variance += variance;
    min_variance = std::min<double>(min_variance, variance);
    ++nonconstant_column_count;
  }
  const bool has_scale = total_variance > 1 / max_total_variance && total_variance < max_total_variance;
  const double balanced_C = has_scale ? std::exp2(-std::round(std::log2(total_variance))) : 1;
  const double max_C =
      has_scale ? std::min<double>(1 / (nonconstant_column_count * min_variance), max_grid_span * balanced_C)
                : 1;

  constexpr double coarse_ratio = grid_ratio * grid_ratio;
  std::vector<double> grid{balanced_C / coarse_ratio};
  while (grid.size() < fine_grid_size) grid.push_back(grid.back() * grid_ratio);
  while (grid.back() * grid_ratio < std::max<double>(max_C, 1)) grid.push_back(grid.back() * coarse_ratio);
  return grid;
}

/// The next values above the grid, ascending.
inline std::vector<double> extend_grid_upward(double max_C) {
  return {max_C * grid_ratio, max_C * grid_ratio * grid_ratio, max_C * grid_ratio * grid_ratio * grid_ratio};
}

/// The next values below the grid, ascending.
inline std::vector<double> extend_grid_downward(double min_C) {
  return {min_C / (grid_ratio * grid_ratio), min_C / grid_ratio};
}

}  // namespace halfspace::detail
