// Register blocking for dense rows: four rows share one loop and one pass over w, and give the memory system
// four concurrent streams.
#pragma once

#include <algorithm>
#include <array>

#include "halfspace/matrix/row_matrix.hpp"

namespace halfspace::detail {

/// Rows that store every column. The result for one row does not depend on the other rows of its group.
template <class T>
class RowGroup {
 public:
  static constexpr Index size = 4;
  using PerRow = std::array<double, size>;

  /// The group of rows `get_row(0)` to `get_row(size − 1)`. The following `size` rows are prefetched.
  template <class GetRow>
  RowGroup(const RowMatrix<T>& rows, const GetRow& get_row)
      : column_count_(rows.cols()), origin_(rows[0].origin) {
#pragma GCC unroll 8
    for (Index r = 0; r < 2 * size; ++r) values_[to_size(r)] = rows[get_row(r)].values;
  }

  /// w·x for each row.
  [[nodiscard]] PerRow compute_dot_products(const double* w) const {
    PerRow products{};
    const auto add_terms = [&]<class V>(std::array<V, size>& sums, Index k, V weights) {
#pragma GCC unroll 4
      for (std::size_t r = 0; r < size; ++r) sums[r] += weights * load_row_entries<V>(r, k);
    };
    if (column_count_ < simd_width) {
      for (Index k = 0; k < column_count_; ++k) add_terms(products, k, w[k]);
      return products;
    }
    std::array<SimdDouble, size> sums{};
    const Index end = for_each_leading_vector([&](Index k) { add_terms(sums, k, load<SimdDouble>(w + k)); });
    const Index tail = column_count_ - simd_width;
    add_terms(sums, tail,
              load<SimdDouble>(get_tail_mask(simd_width, column_count_ - end)) * load<SimdDouble>(w + tail));
#pragma GCC unroll 4
    for (std::size_t r = 0; r < size; ++r) products[r] = reduce_sum(sums[r]);
    return products;
  }

  /// w += Σ factors[r] × row r.
  void add_scaled_to(double* w, const PerRow factors) const {
    const auto compute_weights = [&]<class V>(SimdIndex<V> index) {
      const auto compute_term = [&](std::size_t r) {
        return factors[r] * load_row_entries<V>(r, index.first);
      };
      return load<V>(w + index.first) +
             (compute_term(0) + compute_term(1) + compute_term(2) + compute_term(3));
    };
    if (column_count_ < simd_width) {
      for (Index k = 0; k < column_count_; ++k) w[k] = compute_weights(SimdIndex<double>{k});
      return;
    }
    const SimdDouble tail = compute_weights(SimdIndex<SimdDouble>{column_count_ - simd_width});
    for_each_leading_vector([&](Index k) { store(w + k, compute_weights(SimdIndex<SimdDouble>{k})); });
    store(w + column_count_ - simd_width, tail);
  }

 private:
  static constexpr Index prefetch_distance = 512;  // In entries.

  template <class V>
  [[nodiscard]] V load_row_entries(std::size_t r, Index k) const {
    return load_entries<V>(RowView<T>{.values = values_[r], .origin = origin_}, k);
  }

  /// Calls `visit(k)` for every vector except the last, which may overlap them. Returns their end index.
  template <class Visit>
  Index for_each_leading_vector(const Visit& visit) const {  // NOLINT(modernize-use-nodiscard)
    Index k = 0;
    for (; k + simd_width < column_count_; k += simd_width) {
      if (k % entries_per_line == 0) {
        const bool is_in_this_group = k + prefetch_distance < column_count_;
        const Index offset = k + prefetch_distance -
                             (is_in_this_group ? 0 : std::max<Index>(column_count_, prefetch_distance));
#pragma GCC unroll 4
        for (std::size_t r = 0; r < size; ++r)
          prefetch<CacheLevel::l2>(values_[is_in_this_group ? r : size + r] + offset);
      }
      visit(k);
    }
    return k;
  }

  Index column_count_;
  const double* origin_;
  std::array<const T*, 2 * size> values_;  // Of this group and of the next.
};

/// Calls `visit(group, get_group_row, remaining_count)` for groups that cover the rows `get_row(0)` to
/// `get_row(count − 1)`. `get_group_row(r)` is the index of the group's row r. The last group is padded with
/// repeats, which are the rows with r ≥ `remaining_count`.
template <class T, class GetRow, class Visit>
[[gnu::flatten]] void for_each_row_group(const RowMatrix<T>& rows, Index count, const GetRow& get_row,
                                         const Visit& visit) {
  for (Index k = 0; k < count; k += RowGroup<T>::size) {
    const auto get_group_row = [&](Index r) { return Index{get_row(std::min<Index>(k + r, count - 1))}; };
    visit(RowGroup<T>(rows, get_group_row), get_group_row, count - k);
  }
}

}  // namespace halfspace::detail
