// The level-1 operations on a row, from which every solver is built. `Weight` is `double` or `WeightBlock`.
#pragma once

#include <algorithm>
#include <type_traits>

#include "halfspace/matrix/row_pairs.hpp"

namespace halfspace::detail {

/// The scalar type of a weight: `double` for `double`, and otherwise `float`.
template <class Weight>
using FactorOf = std::conditional_t<std::same_as<Weight, double>, double, float>;

/// w·x, one entry at a time. With a scalar `Weight`, `x` must not be contiguous.
template <class T, class Weight>
Weight dot_entrywise(const RowView<T>& x, const Weight* w, const PrefetchTarget<T>& next) {
  return with_accessors<!Real<Weight>>(x, [&](auto get_column, auto get_value) {
    const auto compute_term = [&](Index k, double mask) {
      return w[get_column(k)] * static_cast<FactorOf<Weight>>(get_value(k) * mask);
    };
    Weight even_sum{};
    Weight odd_sum{};
    if (x.size < unroll_factor) {
      next.fetch_from(0);
      for (Index k = 0; k < x.size; ++k) even_sum += compute_term(k, 1);
      return even_sum;
    }
    for_each_entry_block(x.size, next, w, [&](Index k, auto get_mask) {
      even_sum += compute_term(k, get_mask(0));
      odd_sum += compute_term(k + 1, get_mask(1));
      even_sum += compute_term(k + 2, get_mask(2));
      odd_sum += compute_term(k + 3, get_mask(3));
    });
    return even_sum + odd_sum;
  });
}

/// w += factor x, one entry at a time. With a scalar `Weight`, `x` must not be contiguous.
template <class T, class Weight>
void add_scaled_entrywise(const RowView<T>& x, const Weight& factor, Weight* w,
                          const PrefetchTarget<T>& next) {
  const Weight local_factor = factor;  // NOLINT(performance-unnecessary-copy-*): `factor` may alias `w`.
  with_accessors<!Real<Weight>>(x, [&](auto get_column, auto get_value) {
    const auto add_entry = [&](Index k, double mask) {
      w[get_column(k)] += local_factor * static_cast<FactorOf<Weight>>(get_value(k) * mask);
    };
    if (x.size < unroll_factor) {
      next.fetch_from(0);
      for (Index k = 0; k < x.size; ++k) add_entry(k, 1);
      return;
    }
    for_each_entry_block(x.size, next, w, [&](Index k, auto get_mask) {
#pragma GCC unroll 4
      for (Index offset = 0; offset < unroll_factor; ++offset) add_entry(k + offset, get_mask(offset));
    });
  });
}

/// w·x, accumulated in the precision of w.
template <class T, class Weight>
Weight dot(const RowView<T>& x, const Weight* w, const PrefetchTarget<T>& next = {}) {
  if constexpr (Real<Weight>) {
    if (x.columns == nullptr) {
      return sum_contiguous(x, next, [&]<class V>(SimdIndex<V> index, V /*entries*/) {
        return load<V>(w + x.first + index.first);
      });
    }
    if (supports_pair_kernels(x)) return dot_pairwise(x, w, next);
  }
  return dot_entrywise(x, w, next);
}

/// w += factor x.
template <class T, class Weight>
void add_scaled(const RowView<T>& x, const Weight& factor, Weight* w, const PrefetchTarget<T>& next = {}) {
  if constexpr (Real<Weight>) {
    if (x.columns == nullptr) {
      double* row_weights = w + x.first;
      return transform_contiguous(x, row_weights, next, [=]<class V>(SimdIndex<V> index, V entries) {
        return load<V>(row_weights + index.first) + factor * entries;
      });
    }
    if (supports_pair_kernels(x)) return add_scaled_pairwise(x, factor, w, next);
  }
  add_scaled_entrywise(x, factor, w, next);
}

/// Writes factor × x to a dense, zero-filled `output`.
template <class T, Real S>
void scatter(const RowView<T>& x, double factor, S* output) {
  if (x.columns != nullptr)
    return for_each_entry(x, [=](Index j, double value) { store(output + j, factor * value); });
  transform_contiguous(x, output + x.first, {},
                       [=](auto /*index*/, auto entries) { return factor * entries; });
}

/// ‖x‖².
template <class T>
double squared_norm(const RowView<T>& x, const PrefetchTarget<T>& next = {}) {
  // Without an origin the columns are irrelevant, so a sparse row can be read as a contiguous one.
  if (x.columns == nullptr || x.origin == nullptr)
    return sum_contiguous(x, next, [](auto /*index*/, auto entries) { return entries; });
  double sum = 0;
  for_each_entry(x, [&](Index /*j*/, double value) { sum += value * value; });
  return sum;
}

/// x·z. `workspace` has a zero for each column, before and after the call.
template <class T>
double dot(const RowView<T>& x, const RowView<T>& z, double* workspace) {
  for_each_entry(x, [&](Index j, double value) { workspace[j] = value; });
  const double product = dot(z, workspace);
  for_each_entry(x, [&](Index j, double /*value*/) { workspace[j] = 0; });
  return product;
}

/// The dot products of x with `count` interleaved weight vectors: weight j of vector k is
/// `weights[j × stride + k]`. They are accumulated in `double`, with one read of the row for every
/// 2 × `simd_width` vectors.
template <class T, Real Weight>
void dot_multiple(const RowView<T>& x, const Weight* weights, Index stride, Index count, double* products,
                  const PrefetchTarget<T>& next = {}) {
  constexpr Index own_prefetch_distance = 96;  // In entries of x itself, used when there is no next row.
  if (x.size == 0) return void(std::fill_n(products, count, 0.0));  // `weights` may be null.
  if constexpr (std::same_as<Weight, double>) {
    if (stride == 1) return void(*products = dot(x, weights, next));
  }
  // Computes a `V` of products at each of two offsets. The two may overlap, so any count can be covered.
  const auto compute_products = [&]<class V>(V low_sum, Index low_offset, Index high_offset) {
    V high_sum = low_sum;
    with_accessors(x, [&](auto get_column, auto get_value) {
      for (Index k = 0; k < x.size; ++k) {
        if (k % entries_per_line == 0) next.fetch(k);
        if (next.empty()) {
          const Index column = get_column(std::min<Index>(k + own_prefetch_distance, x.size - 1));
          prefetch<CacheLevel::l2>(weights + column * stride + low_offset);
        } else if (k % unroll_factor == 0) {
          next.fetch_weights(k, weights + low_offset, stride);
        }
        const Weight* feature_weights = weights + get_column(k) * stride;
        low_sum += static_cast<double>(get_value(k)) * load<V>(feature_weights + low_offset);
        high_sum += static_cast<double>(get_value(k)) * load<V>(feature_weights + high_offset);
      }
    });
    next.fetch_weights_from(x.size, weights + low_offset, stride);
    store(products + low_offset, low_sum);
    store(products + high_offset, high_sum);
  };
  if (count < simd_width) {
    for (Index k = 0; k < count; k += 2) compute_products(0.0, k, std::min<Index>(k + 1, count - 1));
  } else {
    const Index max_offset = count - simd_width;
    for (Index k = 0; k < count; k += 2 * simd_width)
      compute_products(SimdDouble{}, std::min<Index>(k, max_offset),
                       std::min<Index>(k + simd_width, max_offset));
  }
  next.fetch_from(x.size);
}

}  // namespace halfspace::detail
