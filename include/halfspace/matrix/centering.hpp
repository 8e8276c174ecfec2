// Moves the origin to a point within the data. With an unregularized bias this changes only b, and it avoids
// the cancellation that data far from zero would cause. The rows are not copied.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "halfspace/matrix/row_matrix.hpp"
#include "halfspace/parallel/communicator.hpp"

namespace halfspace::detail {

inline double compute_median(double a, double b, double c) {
  return std::max<double>(std::min<double>(a, b), std::min<double>(std::max<double>(a, b), c));
}

/// For each column, Tukey's ninther: the median of three medians of three evenly spaced rows. Unlike the mean
/// it is robust to an outlier, and it is a value from the data, so integer data stays integer.
template <class T>
Buffer<double> estimate_center(const RowMatrix<T>& rows) {
  constexpr Index sample_count = 9;
  Buffer<double> center(rows.cols(), 0);
  if (rows.size() == 0) return center;
  const auto get_sample = [&](Index k) { return rows[(2 * k + 1) * rows.size() / (2 * sample_count)]; };
  // Only a column that every row stores can be shifted, so the columns of the first sample are the
  // candidates. Until the last loop, `center` holds 1 + the index of each candidate.
  Buffer<std::array<double, sample_count>> samples(get_sample(0).size, {});
  Index candidate = 0;
  for_each_entry(get_sample(0),
                 [&](Index j, double /*value*/) { center[j] = static_cast<double>(++candidate); });
  for (Index k = 0; k < sample_count; ++k) {
    for_each_entry(get_sample(k), [&](Index j, double value) {
      if (center[j] > 0 && std::isfinite(value))
        samples[static_cast<Index>(center[j]) - 1][to_size(k)] = value;
    });
  }
  candidate = 0;
  for_each_entry(get_sample(0), [&](Index j, double /*value*/) {
    const auto& v = samples[candidate++];
    center[j] = compute_median(compute_median(v[0], v[3], v[6]), compute_median(v[1], v[4], v[7]),
                               compute_median(v[2], v[5], v[8]));
  });
  return center;
}

/// Zeroes `center` in each column that some row does not store, checking every `row_stride`-th row. Shifting
/// such a column would make sparse data dense, and a column that contains a zero is not far from zero.
template <class T>
void exclude_sparse_columns(const RowMatrix<T>& rows, Buffer<double>& center, Index row_stride) {
  Buffer<int> candidates;
  find_indices(rows.cols(), [&](auto index) { return index(center) != 0; }, candidates);
  for (Index i = 0; i < rows.size() && !candidates.empty(); i += row_stride) {
    const RowView<T>& x = rows[i];
    const int end_column = candidates.back() + 1;
    if (x.size == rows.cols() ||
        slice_columns(x, candidates.front(), end_column).size == end_column - candidates.front())
      continue;
    Index next = 0;
    Index kept_count = 0;
    for_each_entry(x, [&](Index j, double /*value*/) {
      while (next < candidates.size() && candidates[next] < j) center[candidates[next++]] = 0;
      if (next < candidates.size() && candidates[next] == j) candidates[kept_count++] = candidates[next++];
    });
    while (next < candidates.size()) center[candidates[next++]] = 0;
    candidates.resize(kept_count);
  }
}

/// Whether sample rows show that a column's offset from zero, `center`, is large relative to its variation. A
/// small constant, as in a column of ones, causes no cancellation.
template <class T>
bool has_large_offset(const RowMatrix<T>& rows, int column, double center) {
  constexpr Index sample_count = 3;
  constexpr double max_relative_deviation = 1e-2;
  constexpr double min_large_constant = 100;
  bool causes_cancellation = std::abs(center) >= min_large_constant;
  for (Index k = 0; k < sample_count; ++k) {
    const RowView<T> entry = slice_columns(rows[k * rows.size() / sample_count], column, column + 1);
    const double value = entry.size > 0 ? *entry.values : 0;
    if (!(std::abs(value - center) < max_relative_deviation * std::abs(center))) return false;
    causes_cancellation |= value != center;
  }
  return causes_cancellation;
}

/// An origin slows every operation on sparse rows, so it is used only if it is long relative to a sample row,
/// or if some column has a large offset.
template <class T>
bool is_centering_beneficial(const RowMatrix<T>& rows, const Buffer<double>& center) {
  constexpr double min_squared_norm_ratio = 0.25;
  const double center_squared_norm =
      compute_sum(center.size(), [&](auto index) { return index(center) * index(center); });
  if (rows.size() == 0 || !(center_squared_norm > 0)) return false;
  const RowView<T>& sample = rows[rows.size() / 3];
  bool is_beneficial = center_squared_norm > min_squared_norm_ratio * squared_norm(sample);
  for_each_entry(sample, [&](Index j, double /*value*/) {
    is_beneficial =
        is_beneficial || (center[j] != 0 && has_large_offset(rows, static_cast<int>(j), center[j]));
  });
  return is_beneficial;
}

/// Replaces `center` with its mean over the ranks that have rows, and with zero where any of them has zero.
inline void average_center_over_ranks(Buffer<double>& center, bool has_rows,
                                      const Communicator& communicator) {
  double rank_count = has_rows ? 1 : 0;
  Buffer<double> nonzero_counts(center.size());
  for (Index j = 0; j < center.size(); ++j) nonzero_counts[j] = center[j] != 0 ? 1 : 0;
  communicator.all_reduce_sum(rank_count);
  communicator.all_reduce_sum(nonzero_counts);
  communicator.all_reduce_sum(center);
  for (Index j = 0; j < center.size(); ++j)
    center[j] = nonzero_counts[j] == rank_count ? center[j] / rank_count : 0;
}

/// Sets the origin of `rows`, to the same point on every rank, if that is beneficial on any rank.
template <class T>
void center_rows(RowMatrix<T>& rows, const Communicator& communicator) {
  constexpr Index screening_row_count = 64;  // Usually enough to show that centering is not beneficial.
  Buffer<double> center = estimate_center(rows);
  exclude_sparse_columns(rows, center, rows.size() / screening_row_count + 1);
  if (communicator.is_single_rank() && !is_centering_beneficial(rows, center)) return;
  exclude_sparse_columns(rows, center, 1);
  if (!communicator.is_single_rank()) average_center_over_ranks(center, rows.size() > 0, communicator);
  double is_beneficial = is_centering_beneficial(rows, center) ? 1 : 0;
  communicator.all_reduce_max(is_beneficial);
  if (is_beneficial > 0) rows.set_origin(std::move(center));
}

}  // namespace halfspace::detail
