// The matrix-vector products X w and Xᵀ v, multithreaded if they are large. No result depends on the number
// of threads.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <span>
#include <vector>

#include "halfspace/matrix/row_groups.hpp"
#include "halfspace/matrix/row_prefetcher.hpp"

namespace halfspace::detail {

using Vector = Eigen::VectorXd;

RowView<double> as_row_view(const auto& vector) {
  return {.values = vector.data(), .size = static_cast<int>(vector.size())};
}
inline double dot(const Vector& a, const Vector& b) { return dot(as_row_view(a), b.data()); }

/// scores[i] = w·xᵢ.
template <class T>
void multiply(const RowMatrix<T>& rows, const double* w, double* scores, int threads) {
  if (rows.get_density() < 1) {
    return parallel_for_each_row(rows, threads,
                                 [&](Index i, PrefetchTarget<T> next) { scores[i] = dot(rows[i], w, next); });
  }
  parallel_for_ranges(rows.size(), rows.get_pass_cost(), threads, [&](Index first, Index last) {
    for_each_row_group(
        rows, last - first, [=](Index k) { return first + k; },
        [=](const RowGroup<T>& group, auto get_row, Index /*remaining_count*/) {
          const auto products = group.compute_dot_products(w);
          for (Index r = 0; r < group.size; ++r) scores[get_row(r)] = products[to_size(r)];
        });
  });
}

/// A parallel reduction into w. Calls `add_rows(part_indices, sum)` for the parts of a partition of
/// `indices`, where `sum` is w or a partial sum that is added to w afterwards. The partition depends only on
/// the cost, so the rounding is the same for any number of threads.
template <class T, class AddRows>
void accumulate_rows(const RowMatrix<T>& rows, const Buffer<int>& indices, Vector& w, int threads,
                     const AddRows& add_rows) {
  constexpr Index max_part_count = 8;
  constexpr double min_part_cost_per_column = 40;  // Amortizes zeroing and adding a partial sum.
  const Index count = indices.size();
  const double cost =
      rows.get_pass_cost() * static_cast<double>(count) / static_cast<double>(rows.size() + 1);
  const double min_part_cost =
      std::max<double>(min_cost_per_thread, min_part_cost_per_column * static_cast<double>(rows.cols()));
  Index part_count = 1;
  while (part_count < max_part_count && 2 * static_cast<double>(part_count) * min_part_cost <= cost)
    part_count *= 2;
  Buffer<double> partial_sums((part_count - 1) * w.size(), 0);
  parallel_for(part_count, threads, [&](Index part) {
    const Index first = get_partition_start(count, part_count, part);
    const Index last = get_partition_start(count, part_count, part + 1);
    add_rows(std::span(indices.data() + first, to_size(last - first)),
             part == 0 ? w.data() : &partial_sums[(part - 1) * w.size()]);
  });
  for (Index offset = 0; offset < partial_sums.size(); offset += w.size())
    w += Eigen::Map<const Vector>(&partial_sums[offset], w.size());
}

/// Σᵢ xᵢⱼ² for each column j.
template <class T>
Buffer<double> compute_column_squared_norms(const RowMatrix<T>& rows) {
  Buffer<double> squared_norms(rows.cols(), 0);
  for (Index i = 0; i < rows.size(); ++i)
    for_each_entry(rows[i], [&](Index j, double value) { squared_norms[j] += value * value; });
  return squared_norms;
}

/// Σⱼ column_weights[j] xᵢⱼ² for each row i.
template <class T>
Vector compute_weighted_row_norms(const RowMatrix<T>& rows, const Buffer<double>& column_weights) {
  Vector squared_norms(rows.size());
  for (Index i = 0; i < rows.size(); ++i) {
    double sum = 0;
    for_each_entry(rows[i], [&](Index j, double value) { sum += column_weights[j] * value * value; });
    squared_norms[i] = sum;
  }
  return squared_norms;
}

/// w += Σ factors[i] xᵢ. Rows whose factor is zero are not read.
template <class T>
void add_weighted_rows(const RowMatrix<T>& rows, const Vector& factors, Vector& w, int threads) {
  Buffer<int> nonzero_indices;
  find_indices(rows.size(), [&](auto index) { return index(factors) != 0; }, nonzero_indices);
  accumulate_rows(rows, nonzero_indices, w, threads, [&](std::span<const int> indices, double* sum) {
    if (rows.get_density() < 1) {
      return for_each_row(rows, indices, [&](Index i, PrefetchTarget<T> next) {
        add_scaled(rows[i], factors[i], sum, next);
      });
    }
    for_each_row_group(
        rows, std::ssize(indices), [=](Index k) { return indices[to_size(k)]; },
        [&](const RowGroup<T>& group, auto get_row, Index remaining_count) {
          const auto get_factor = [&](Index r) { return r < remaining_count ? factors[get_row(r)] : 0; };
          group.add_scaled_to(sum, {get_factor(0), get_factor(1), get_factor(2), get_factor(3)});
        });
  });
}

/// Σ factors[i] xᵢ, which is Xᵀ factors.
template <class T>
Vector sum_weighted_rows(const RowMatrix<T>& rows, const Vector& factors, int threads) {
  Vector w = Vector::Zero(rows.cols());
  add_weighted_rows(rows, factors, w, threads);
  return w;
}

}  // namespace halfspace::detail
