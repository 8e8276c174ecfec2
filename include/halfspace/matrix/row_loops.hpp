// The unrolled and vectorized loops inside the row operations.
//
// A remainder loop would have a mispredicted exit in every row. Instead, the last block of a row overlaps the
// block before it, and a mask zeroes the entries that were already processed.
#pragma once

#include <algorithm>
#include <array>

#include "halfspace/matrix/prefetch_target.hpp"
#include "halfspace/simd/loops.hpp"

namespace halfspace::detail {

/// The mask of a last block of `block_size` ≤ 8 entries: zeros, followed by `remaining_count` ones.
inline const double* get_tail_mask(Index block_size, Index remaining_count) {
  static constexpr std::array<double, 16> zeros_then_ones{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
  return zeros_then_ones.data() + zeros_then_ones.size() / 2 - block_size + remaining_count;
}

/// Calls `block(k, get_mask)` for each block of `unroll_factor` entries in a row of `size` ≥ `unroll_factor`,
/// and prefetches `next`. `get_mask(offset)` is 0 if entry k + offset was already processed, and otherwise 1.
template <class T, class Block>
inline void for_each_entry_block(Index size, const PrefetchTarget<T> next, const auto* w,
                                 const Block& block) {
  const auto get_full_mask = [](Index /*offset*/) { return 1.0; };
  Index k = 0;
  if (next.empty()) {
    for (; k + unroll_factor < size; k += unroll_factor) block(k, get_full_mask);
  } else {
    for (; k + unroll_factor < size; k += unroll_factor) {
      next.fetch(k);
      next.fetch_weights(k, w);
      block(k, get_full_mask);
    }
    next.fetch_from(k);
    next.fetch_weights_from(k, w);
  }
  block(size - unroll_factor,
        [mask = get_tail_mask(unroll_factor, size - k)](Index offset) { return mask[offset]; });
}

/// Loads a `V` from entry k of a contiguous row.
template <class V, class T>
V load_entries(const RowView<T>& x, Index k) {
  const V values = load<V>(x.values + k);
  return x.origin == nullptr ? values : values - load<V>(x.origin + x.first + k);
}

/// Σ get_factor(index, entries) × entries, over a contiguous row.
template <class T, class GetFactor>
double sum_contiguous(const RowView<T>& x, const PrefetchTarget<T>& next, const GetFactor& get_factor) {
  constexpr Index sum_count = 4;  // Independent partial sums hide the latency of the addition.
  const auto compute_term = [&]<class V>(SimdIndex<V> index) {
    const V entries = load_entries<V>(x, index.first);
    return get_factor(index, entries) * entries;
  };
  Index k = 0;
  if (x.size >= simd_width) {
    std::array<SimdDouble, sum_count> sums{};
    for (; k + sum_count * simd_width <= x.size; k += sum_count * simd_width) {
      for (Index offset = 0; offset < sum_count * simd_width; offset += entries_per_line)
        next.fetch(k + offset);
#pragma GCC unroll 4
      for (Index s = 0; s < sum_count; ++s)
        sums[to_size(s)] += compute_term(SimdIndex<SimdDouble>{k + s * simd_width});
    }
    next.fetch_from(k);
    for (; k + simd_width < x.size; k += simd_width) sums[0] += compute_term(SimdIndex<SimdDouble>{k});
    sums[1] += select_or_zero(load<SimdDouble>(get_tail_mask(simd_width, x.size - k)) > 0,
                              compute_term(SimdIndex<SimdDouble>{x.size - simd_width}));
    return reduce_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
  double sum = 0;
  for (; k < x.size; ++k) sum += compute_term(SimdIndex<double>{k});
  return sum;
}

/// output[k] = transform(index, entry k), over a contiguous row. The overlapping last vector is computed
/// first, so `transform` may read `output`.
template <class T, Real S, class Transform>
void transform_contiguous(const RowView<T> x, S* output, const PrefetchTarget<T> next,
                          const Transform& transform) {
  const auto compute_output = [&]<class V>(SimdIndex<V> index) {
    return transform(index, load_entries<V>(x, index.first));
  };
  Index k = 0;
  if (x.size < simd_width) {
    for (; k < x.size; ++k) store(output + k, compute_output(SimdIndex<double>{k}));
    return;
  }
  const SimdDouble tail = compute_output(SimdIndex<SimdDouble>{x.size - simd_width});
  for (; k + simd_width < x.size; k += simd_width) {
    if (k % entries_per_line == 0) next.fetch(k);
    store(output + k, compute_output(SimdIndex<SimdDouble>{k}));
  }
  store(output + x.size - simd_width, tail);
  next.fetch_from(k);
}

}  // namespace halfspace::detail
