// The blocked Cholesky factorization A = L Lᵀ, with rank-one updates (Golub and Van Loan, "Matrix
// computations", 4.2 and 6.5). bench/kernels.cpp compares it with Eigen's `LLT`.
#pragma once

#include <algorithm>
#include <cmath>

#include "halfspace/matrix/padded_matrix.hpp"
#include "halfspace/matrix/row_operations.hpp"

namespace halfspace::detail {

class Cholesky {
 public:
  explicit Cholesky(Index size) : L_(size, size), size_(size) {}

  /// Holds the lower triangle of A before `factorize`, and L afterwards.
  PaddedMatrix<double>& get_matrix() { return L_; }

  /// Returns the minimum ratio of a pivot to its diagonal entry of A, which measures the cancellation, or
  /// zero if A is not positive definite.
  double factorize(int threads) {
    constexpr Index block_size = 48;  // A multiple of 16, as `add_outer_products` requires.
    Buffer<double> diagonal(size_);
    for (Index j = 0; j < size_; ++j) diagonal[j] = L_.column(j)[j];
    double min_pivot_ratio = 1;
    for (Index first = 0; first < size_; first += block_size) {
      const Index last = std::min<Index>(first + block_size, size_);
      for (Index j = first; j < last; ++j) {
        const double pivot = factorize_column(first, j);
        if (!(pivot > 0 && pivot < infinity)) return 0;
        min_pivot_ratio = std::min<double>(min_pivot_ratio, pivot / diagonal[j]);
      }
      if (last < size_)
        add_outer_products<double>({L_.column(first), L_.stride(), block_size}, -1, last, L_, threads);
    }
    return min_pivot_ratio;
  }

  /// Overwrites x with A⁻¹ x.
  void solve(double* x) const {
    for (Index j = 0; j < size_; ++j) {
      x[j] /= L_.column(j)[j];
      add_scaled(get_subdiagonal_column(j), -x[j], x);
    }
    for (Index j = size_ - 1; j >= 0; --j)
      x[j] = (x[j] - dot(get_subdiagonal_column(j), x)) / L_.column(j)[j];
  }

  /// Updates L for A += weight x xᵀ, and overwrites x. Returns false, leaving L invalid, if the result is not
  /// positive definite.
  bool rank_one_update(double weight, double* x) {
    for (Index j = 0; j < size_; ++j) {
      if (x[j] == 0) continue;
      double* column = L_.column(j);
      const double old_diagonal = column[j];
      const double pivot = old_diagonal * old_diagonal + weight * x[j] * x[j];
      if (!(pivot > 0)) return false;
      column[j] = std::sqrt(pivot);
      const double elimination_factor = x[j] / old_diagonal;
      const double column_scale = column[j] / old_diagonal;
      const double update_factor = weight * x[j] / column[j];
      const auto update_entries = [=]<class V>(Index i, V entries) {
        const V residual = load<V>(x + i) - elimination_factor * entries;
        store(x + i, residual);
        store(column + i, column_scale * entries + update_factor * residual);
      };
      Index i = j + 1;
      for (; i + simd_width <= size_; i += simd_width) update_entries(i, load<SimdDouble>(column + i));
      for (; i < size_; ++i) update_entries(i, column[i]);
      weight /= column_scale * column_scale;
    }
    return true;
  }

 private:
  /// Applies columns [first, j) of L to column j, to which the earlier blocks are already applied, and scales
  /// it. Returns its pivot.
  double factorize_column(Index first, Index j) {
    double* column = L_.column(j);
    const Index stride = L_.stride();
    const Index first_row = j / simd_width * simd_width;
    for (Index i = first_row; i < size_; i += simd_width) {
      SimdDouble residual = load<SimdDouble>(column + i);
      for (const double* previous = L_.column(first); previous != column; previous += stride)
        residual -= load<SimdDouble>(previous + i) * previous[j];
      store(column + i, residual);
    }
    const double pivot = column[j];
    const double scale = 1 / std::sqrt(pivot);
    for (Index i = first_row; i < size_; i += simd_width)
      store(column + i, load<SimdDouble>(column + i) * scale);
    return pivot;
  }

  [[nodiscard]] RowView<double> get_subdiagonal_column(Index j) const {
    return {.values = L_.column(j) + j + 1,
            .first = static_cast<int>(j + 1),
            .size = static_cast<int>(size_ - j - 1)};
  }

  PaddedMatrix<double> L_;
  Index size_;
};

}  // namespace halfspace::detail
