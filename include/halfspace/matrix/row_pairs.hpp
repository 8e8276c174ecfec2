// Sparse kernels that process two entries at a time. The scalar kernels are bound by the number of loads, and
// a pair needs one load for both columns and one for both values. bench/kernels.cpp compares the two.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "halfspace/matrix/row_loops.hpp"

namespace halfspace::detail {

#ifdef HALFSPACE_VECTOR_TYPES
using DoublePair = double __attribute__((vector_size(16)));
#else
using DoublePair = Eigen::Array2d;
#endif

/// Entries k + offset and k + offset + 1 of a block from `for_each_entry_block`.
struct EntryPair {
  template <class T>
  EntryPair(const RowView<T>& x, Index k, Index offset, const auto& get_mask)
      : values(DoublePair{x.values[k + offset], x.values[k + offset + 1]} *
               DoublePair{get_mask(offset), get_mask(offset + 1)}) {
    std::uint64_t columns = 0;
    std::memcpy(&columns, x.columns + k + offset, sizeof columns);
    if constexpr (std::endian::native == std::endian::big) columns = std::rotl(columns, 32);
    first_column = columns & 0xFFFFFFFFU;
    second_column = columns >> 32U;
  }

  [[nodiscard]] DoublePair gather(const double* w) const {
    return DoublePair{w[first_column], w[second_column]};
  }
  void scatter(double* w, const DoublePair& weights) const {
    w[first_column] = weights[0];
    w[second_column] = weights[1];
  }

  DoublePair values;
  std::uint64_t first_column;
  std::uint64_t second_column;
};

/// The precondition of the kernels below.
template <class T>
bool supports_pair_kernels(const RowView<T>& x) {
  return x.columns != nullptr && x.origin == nullptr && x.size >= unroll_factor;
}

/// w·x.
template <class T>
double dot_pairwise(const RowView<T> x, const double* w, const PrefetchTarget<T>& next) {
  DoublePair low_sum{0, 0};
  DoublePair high_sum{0, 0};
  for_each_entry_block(x.size, next, w, [&](Index k, auto get_mask) {
    const EntryPair low(x, k, 0, get_mask);
    const EntryPair high(x, k, 2, get_mask);
    low_sum += low.gather(w) * low.values;
    high_sum += high.gather(w) * high.values;
  });
  low_sum += high_sum;
  return low_sum[0] + low_sum[1];
}

/// w += factor x.
template <class T>
void add_scaled_pairwise(const RowView<T> x, double factor, double* w, const PrefetchTarget<T>& next) {
  for_each_entry_block(x.size, next, w, [&](Index k, auto get_mask) {
    const EntryPair low(x, k, 0, get_mask);
    const EntryPair high(x, k, 2, get_mask);
    const DoublePair high_weights = high.gather(w) + factor * high.values;
    low.scatter(w, low.gather(w) + factor * low.values);
    high.scatter(w, high_weights);
  });
}

}  // namespace halfspace::detail
