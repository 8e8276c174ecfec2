// Validated training data, in the form that all solvers take.
#pragma once

#include "halfspace/matrix/design_matrix.hpp"

namespace halfspace::detail {

/// Statistics of the rows of all ranks. Costs are measured in matrix entries read.
struct DataStatistics {
  /// Outside this range of the mean ‖x‖², products of entries risk overflow or underflow in `float`.
  static constexpr double min_float_squared_norm = 1e-20;
  static constexpr double max_float_squared_norm = 1e20;

  double row_count = 0;
  Index column_count = 0;
  double entry_count = 0;
  double squared_row_size_sum = 0;  ///< Σ (the number of entries in a row)².
  double mean_squared_norm = 0;
  double mean_cost = 0;

  [[nodiscard]] bool is_hard_margin() const { return mean_cost == infinity; }
  [[nodiscard]] bool fits_in_float() const {
    return mean_squared_norm < max_float_squared_norm && mean_squared_norm > min_float_squared_norm;
  }
  /// The cost of reading every row once.
  [[nodiscard]] double get_pass_cost() const { return estimate_read_cost(row_count, entry_count); }
  /// The cost of reading `count` rows of average size.
  [[nodiscard]] double get_row_cost(Index count) const {
    return get_pass_cost() * static_cast<double>(count) / row_count;
  }
};

/// The rows of this rank, shared by all outputs of a model.
template <class T>
struct TrainingData {
  RowMatrix<T> rows;
  Buffer<int> labels{};    ///< The class index of each row. Solvers read it through `Targets`.
  Vector costs{};          ///< C times the row's weight: positive, and infinite for a hard margin.
  Vector squared_norms{};  ///< ‖x‖² of each row.
  Index class_count = 2;
  bool fit_bias = true;
  int threads = 1;
  Communicator communicator{};
  DataStatistics statistics{};

  /// Sets `statistics` from the other members. This is a collective operation.
  void compute_statistics() {
    auto row_count = static_cast<double>(rows.size());
    auto entry_count = static_cast<double>(rows.entry_count());
    double squared_row_size_sum = 0;
    for (Index i = 0; i < rows.size(); ++i) squared_row_size_sum += 1.0 * rows[i].size * rows[i].size;
    double squared_norm_sum = squared_norms.sum();
    double cost_sum = costs.sum();
    communicator.all_reduce_sum(row_count, entry_count, squared_row_size_sum, squared_norm_sum, cost_sum);
    statistics = {
        row_count,           rows.cols(), entry_count, squared_row_size_sum, squared_norm_sum / row_count,
        cost_sum / row_count};
  }

  [[nodiscard]] DesignMatrix<T> get_design_matrix() const { return {rows, threads, communicator}; }

  /// Σ term(at) over the rows of all ranks, where `at` is a `SimdIndex`.
  template <class Term>
  [[nodiscard]] double sum_over_rows(const Term& term) const {
    double sum = compute_sum(rows.size(), term);
    communicator.all_reduce_sum(sum);
    return sum;
  }
};

}  // namespace halfspace::detail
