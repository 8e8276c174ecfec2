// Software prefetching of an upcoming row and of the weights that it indexes.
#pragma once

#include <algorithm>

#include "halfspace/matrix/row_view.hpp"

namespace halfspace::detail {

/// The number of `double` entries in a cache line.
inline constexpr Index entries_per_line = 8;

/// The sparse kernels process this many entries in each iteration.
inline constexpr Index unroll_factor = 4;

/// What a row operation prefetches, interleaved with its own work. Without it, a row in shuffled order stalls
/// on several cache misses. Prefetches go to L2, which supports several times as many outstanding loads as
/// L1.
template <class T>
class PrefetchTarget {
 public:
  PrefetchTarget() = default;
  /// Prefetches the entries of `entry_row`. If `weight_row` is not null, it also prefetches the weights that
  /// this row indexes; its own entries should already be in the cache.
  explicit PrefetchTarget(const RowView<T>& entry_row, const RowView<T>* weight_row = nullptr)
      : values_(entry_row.values), columns_(entry_row.columns), last_entry_(entry_row.size - 1) {
    if (weight_row == nullptr || weight_row->columns == nullptr || weight_row->size < unroll_factor) return;
    weight_columns_ = weight_row->columns;
    weight_count_ = weight_row->size;
  }

  [[nodiscard]] bool empty() const { return last_entry_ < 0; }

  /// Prefetches the cache line of entry k, or of the last entry if k is past it.
  [[gnu::always_inline]] void fetch(Index k) const {
    if (empty()) return;
    k = std::min<Index>(k, last_entry_);
    prefetch<CacheLevel::l2>(values_ + k);
    if (columns_ != nullptr) prefetch<CacheLevel::l2>(columns_ + k);
  }
  /// Prefetches the entries from k to the end, in fixed batches so that the loop exit is rarely mispredicted.
  [[gnu::always_inline]] void fetch_from(Index k) const {
    constexpr int lines_per_batch = 4;
    if (empty()) return;
    do {
      for (int line = 0; line < lines_per_batch; ++line, k += entries_per_line) fetch(k);
    } while (k < last_entry_ + entries_per_line);
  }

  /// Prefetches the weights of `unroll_factor` entries from k on. Those of column j start at w + j × stride.
  [[gnu::always_inline]] void fetch_weights(Index k, const auto* w, Index stride = 1) const {
    if (weight_columns_ == nullptr) return;
    const int* columns = weight_columns_ + std::min<Index>(k, weight_count_ - unroll_factor);
#pragma GCC unroll 4
    for (Index offset = 0; offset < unroll_factor; ++offset)
      prefetch<CacheLevel::l2>(w + columns[offset] * stride);
  }
  /// Prefetches the weights of the entries from k to the end.
  [[gnu::always_inline]] void fetch_weights_from(Index k, const auto* w, Index stride = 1) const {
    for (; k < weight_count_; k += 2 * unroll_factor) {
      fetch_weights(k, w, stride);
      fetch_weights(k + unroll_factor, w, stride);
    }
  }

 private:
  const T* values_ = nullptr;
  const int* columns_ = nullptr;
  Index last_entry_ = -1;
  const int* weight_columns_ = nullptr;
  Index weight_count_ = 0;
};

}  // namespace halfspace::detail
