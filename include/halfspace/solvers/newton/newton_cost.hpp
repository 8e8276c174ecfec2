// The costs of the operations of Newton's method, in matrix entries read.
#pragma once

#include <algorithm>
#include <cmath>

#include "halfspace/objective/training_data.hpp"

namespace halfspace::detail {

struct NewtonCosts {
  /// The largest number of columns on which the Hessian is formed and factorized.
  static constexpr Index max_block_size = 4096;
  /// X v and Xᵀ v together, in passes over their rows.
  static constexpr double product_pass_count = 1.5;
  /// A Cholesky factorization costs size³ divided by this value.
  static constexpr double factorization_divisor = 60;
  /// A blocked outer product costs a fixed overhead plus (columns + padding)² divided by the throughput.
  static constexpr double blocked_overhead = 10;
  static constexpr double blocked_padding = 8;
  static constexpr double double_throughput = 20;
  static constexpr double float_throughput = 40;
};

inline double estimate_factorization_cost(Index size) {
  return std::pow(static_cast<double>(size), 3) / NewtonCosts::factorization_divisor;
}

/// The cost of x̃ x̃ᵀ entry by entry, where x̃ has one entry more than x, for the bias.
inline double estimate_sparse_outer_product_cost(double entry_count) {
  return (entry_count + 1) * (entry_count + 1);
}

/// The cost of x̃ x̃ᵀ by the cheaper of the sparse and the blocked kernel.
inline double estimate_outer_product_cost(double entry_count, double column_count, bool is_single_precision) {
  const double size = column_count + NewtonCosts::blocked_padding;
  const double throughput =
      is_single_precision ? NewtonCosts::float_throughput : NewtonCosts::double_throughput;
  return std::min<double>(estimate_sparse_outer_product_cost(entry_count),
                          NewtonCosts::blocked_overhead + size * size / throughput);
}

/// The cost of forming the full Hessian from all rows.
inline double estimate_hessian_cost(const DataStatistics& statistics, bool is_single_precision) {
  const double rms_row_size = std::sqrt(statistics.squared_row_size_sum / statistics.row_count);
  return statistics.row_count * estimate_outer_product_cost(rms_row_size,
                                                            static_cast<double>(statistics.column_count),
                                                            is_single_precision) +
         statistics.get_pass_cost();
}

}  // namespace halfspace::detail
