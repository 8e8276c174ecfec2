// Loops over rows, in any order, with software prefetching.
#pragma once

#include <algorithm>
#include <span>

#include "halfspace/matrix/row_matrix.hpp"
#include "halfspace/parallel/threads.hpp"

namespace halfspace::detail {

/// Selects what to prefetch during each of `count` iterations, of which iteration k reads row `get_row(k)`.
template <class T, class GetRow>
class RowPrefetcher {
 public:
  /// The weights are prefetched too if, at `weight_bytes` for each column, they do not fit in the cache.
  RowPrefetcher(const RowMatrix<T>& rows, Index count, GetRow get_row, std::size_t weight_bytes)
      : rows_(rows),
        get_row_(get_row),
        weights_fit_cache_(to_size(rows.cols()) * weight_bytes < max_cached_weight_bytes) {
    const bool is_sequential = count > 3 && get_row(0) < get_row(1) && get_row(1) < get_row(2) &&
                               get_row(2) < get_row(3) && get_row(3) < get_row(0) + max_sequential_span;
    const Index min_entry_count =
        is_sequential && weights_fit_cache_
            ? std::max<Index>(min_sequential_entry_count, min_sequential_row_size * rows.size())
            : min_shuffled_entry_count;
    prefetch_end_ = rows.entry_count() < min_entry_count ? 0 : count - distance_;
  }

  [[nodiscard]] PrefetchTarget<T> get_target(Index k) const {
    if (k + view_distance < prefetch_end_) prefetch(&rows_[get_row_(k + distance_ + view_distance)]);
    PrefetchTarget<T> target;
    if (k < prefetch_end_) {
      target = PrefetchTarget<T>(rows_[get_row_(k + distance_)],
                                 weights_fit_cache_ ? nullptr : &rows_[get_row_(k + distance_ / 2)]);
    }
    return target;
  }

 private:
  static constexpr std::size_t max_cached_weight_bytes = 1'500'000;  // About the size of an L2 cache.
  // A smaller matrix stays in the cache, and needs no prefetching.
  static constexpr Index min_shuffled_entry_count = 20'000;
  // In sequential order, the hardware prefetcher suffices for a small matrix and for short rows. The order is
  // sequential if the first four rows ascend within `max_sequential_span` rows.
  static constexpr Index min_sequential_entry_count = 150'000;
  static constexpr Index min_sequential_row_size = 64;
  static constexpr Index max_sequential_span = 12;
  // The prefetch distances, in iterations: of a row's entries, and of its `RowView` before that.
  static constexpr Index entry_distance = 2;
  static constexpr Index view_distance = 6;

  const RowMatrix<T>& rows_;
  GetRow get_row_;
  bool weights_fit_cache_;
  // Prefetching the weights is a second stage, which needs the entries earlier.
  Index distance_ = weights_fit_cache_ ? entry_distance : 2 * entry_distance;
  Index prefetch_end_;  // The iterations from this one on prefetch nothing.
};

/// Calls `visit(get_row(k), next)` for each k in [0, count). Pass `next` to a row operation to prefetch it.
template <class T, class GetRow, class Visit>
[[gnu::flatten]] void for_each_row(const RowMatrix<T>& rows, Index count, const GetRow& get_row,
                                   const Visit& visit, std::size_t weight_bytes = sizeof(double)) {
  const RowPrefetcher prefetcher(rows, count, get_row, weight_bytes);
  for (Index k = 0; k < count; ++k) visit(Index{get_row(k)}, prefetcher.get_target(k));
}

/// Calls `visit(i, next)` for each i in `indices`.
template <class T, class Visit>
void for_each_row(const RowMatrix<T>& rows, std::span<const int> indices, const Visit& visit,
                  std::size_t weight_bytes = sizeof(double)) {
  for_each_row(rows, std::ssize(indices), [&](Index k) { return indices[to_size(k)]; }, visit, weight_bytes);
}

/// Calls `visit(i, next)` for every row, possibly from several threads at once.
template <class T, class Visit>
void parallel_for_each_row(const RowMatrix<T>& rows, int threads, const Visit& visit,
                           std::size_t weight_bytes = sizeof(double)) {
  parallel_for_ranges(rows.size(), rows.get_pass_cost(), threads, [&](Index first, Index last) {
    for_each_row(rows, last - first, [=](Index k) { return first + k; }, visit, weight_bytes);
  });
}

}  // namespace halfspace::detail
