// A diagonal preconditioner for dual coordinate descent.
#pragma once

#include <algorithm>

#include "halfspace/objective/training_data.hpp"

namespace halfspace::detail {

/// A coordinate step is inversely proportional to ‖x‖², so a few large-norm columns, such as raw counts of
/// frequent words, make every step tiny. The weights of those columns get a proximal term: during an epoch
/// they change by only a fraction r of Σ Δα y x, and between epochs the proximal center moves to them. This
/// is the proximal point method, so the optimum is unchanged.
struct ProximalPreconditioner {
  /// Below this mean C‖x‖², the problem is well conditioned already.
  static constexpr double min_condition_estimate = 8;
  /// A scaled column's squared norm is limited to that of this many scaled rows.
  static constexpr double max_column_to_row_ratio = 10;
  /// The limit depends on the scaled rows, so it is found by fixed-point iteration.
  static constexpr int fixed_point_iteration_count = 4;
  /// Preconditioning must lengthen the mean step by at least this factor.
  static constexpr double min_step_gain = 2;
  /// If a larger fraction of the columns exceeds the limit, scaling them only slows convergence.
  static constexpr double max_scaled_fraction = 0.25;

  /// The identity.
  ProximalPreconditioner() = default;
  template <class T>
  [[gnu::noinline]] explicit ProximalPreconditioner(const TrainingData<T>& data) {
    const DataStatistics& statistics = data.statistics;
    if (!(statistics.mean_cost * statistics.mean_squared_norm > min_condition_estimate)) return;
    const Buffer<double> norms = data.get_design_matrix().compute_column_squared_norms();
    double limit = max_column_to_row_ratio * statistics.mean_squared_norm;
    double scaled_sum = 0;
    for (int iteration = 0; iteration < fixed_point_iteration_count; ++iteration) {
      scaled_sum = compute_sum(norms.size(), [&](auto at) { return select_min(at(norms), limit); });
      limit = max_column_to_row_ratio *
              std::max<double>(scaled_sum / statistics.row_count, 1 / statistics.mean_cost);
    }
    if (min_step_gain * scaled_sum > statistics.row_count * statistics.mean_squared_norm) return;
    column_scales.resize(norms.size());
    for (int j = 0; j < norms.size(); ++j) {
      if (norms[j] > limit) scaled_columns.push_back(j);
      column_scales[j] = norms[j] > limit ? limit / norms[j] : 1;
    }
    if (static_cast<double>(scaled_columns.size()) > max_scaled_fraction * static_cast<double>(norms.size()))
      scaled_columns.clear();
    if (!is_identity()) squared_norms = data.get_design_matrix().compute_weighted_row_norms(column_scales);
  }

  /// If true, the members are unspecified.
  [[nodiscard]] bool is_identity() const { return scaled_columns.empty(); }

  Buffer<int> scaled_columns;    ///< The columns with r < 1.
  Buffer<double> column_scales;  ///< r for each column.
  Vector squared_norms;          ///< Σ r x² for each row.
};

}  // namespace halfspace::detail
