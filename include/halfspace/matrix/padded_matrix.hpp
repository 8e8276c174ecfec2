// Dense storage for the Gram matrix and the Hessian, and the symmetric rank-k update (SYRK) that builds both.
// bench/kernels.cpp compares the update with Eigen's `rankUpdate`.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "halfspace/base/buffer.hpp"
#include "halfspace/parallel/threads.hpp"
#include "halfspace/simd/vector.hpp"

namespace halfspace::detail {

/// Column-major and zero-initialized. The rows and columns are padded to multiples of the largest tile, so
/// kernels need no remainder loops. A column occupies an odd number of cache lines, so adjacent columns map
/// to different cache sets.
template <Real S>
class PaddedMatrix {
 public:
  PaddedMatrix() = default;
  [[gnu::noinline]] PaddedMatrix(Index row_count, Index column_count)
      : row_count_(row_count),
        stride_(compute_stride(row_count)),
        lines_(compute_size(row_count, column_count) / elements_per_line, {}) {}

  /// The `size()` of a matrix with these dimensions.
  static Index compute_size(Index row_count, Index column_count) {
    return compute_stride(row_count) * round_up(column_count, column_multiple);
  }

  [[nodiscard]] Index rows() const { return row_count_; }
  [[nodiscard]] Index stride() const { return stride_; }
  /// The number of elements, including the padding.
  [[nodiscard]] Index size() const { return lines_.size() * elements_per_line; }
  [[nodiscard]] S* data() { return reinterpret_cast<S*>(lines_.data()); }
  [[nodiscard]] const S* data() const { return reinterpret_cast<const S*>(lines_.data()); }
  [[nodiscard]] auto* column(this auto& self, Index j) { return self.data() + j * self.stride_; }
  void set_zero() { std::fill_n(data(), size(), S{}); }

 private:
  static constexpr Index row_multiple = 16;
  static constexpr Index column_multiple = 8;
  static constexpr Index elements_per_line = 64 / sizeof(S);
  struct alignas(64) CacheLine {
    std::array<S, elements_per_line> elements;
  };

  static constexpr Index round_up(Index value, Index multiple) {
    return (value + multiple - 1) / multiple * multiple;
  }
  static Index compute_stride(Index row_count) {
    return ((round_up(row_count, row_multiple) / elements_per_line) | 1) * elements_per_line;
  }

  Index row_count_ = 0;
  Index stride_ = 0;
  Buffer<CacheLine> lines_;
};

/// Consecutive columns of a `PaddedMatrix`.
template <Real S>
struct Panel {
  const S* values;
  Index stride;
  Index column_count;
};

/// The width of the register tile: its accumulators use half of the vector registers.
inline constexpr Index tile_column_count = simd_width == 8 ? 8 : 4;

/// The microkernel: writes the tile of Σ p pᵀ at (`row`, `column`) that is `VectorCount` vectors high. The
/// accumulators are a parameter pack, indexed by `K`, so they stay in registers at any optimization level.
template <Index VectorCount, class V, Real S, Index... K>
[[gnu::flatten, gnu::noinline]] void compute_tile(const Panel<S>& panel, Index row, Index column, S* tile,
                                                  std::integer_sequence<Index, K...> /*accumulators*/) {
  constexpr Index vector_width = sizeof(V) / sizeof(S);
  [&](auto... sums) {
    const S* p = panel.values + row;
    const S* q = panel.values + column;
    for (Index k = 0; k < panel.column_count; ++k, p += panel.stride, q += panel.stride)
      ((sums += load<V>(p + K % VectorCount * vector_width) * q[K / VectorCount]), ...);
    (store(tile + K * vector_width, sums), ...);
  }((void(K), V{})...);
}

template <Index VectorCount, class V, Real S>
void add_tile(const Panel<S>& panel, double sign, Index row, Index column, PaddedMatrix<double>& target) {
  constexpr Index height = VectorCount * sizeof(V) / sizeof(S);
  std::array<S, height * tile_column_count> tile;
  compute_tile<VectorCount, V>(panel, row, column, tile.data(),
                               std::make_integer_sequence<Index, VectorCount * tile_column_count>{});
  for (Index j = 0; j < tile_column_count; ++j) {
    double* output = target.column(column + j) + row;
    for (Index i = 0; i < height; i += simd_width)
      store(output + i, load<SimdDouble>(output + i) + sign * load<SimdDouble>(tile.data() + j * height + i));
  }
}

/// Adds sign × Σ p pᵀ, over the columns p of `panel`, to the lower triangle of the square matrix `target`,
/// starting at row and column `first`, a multiple of 16. Entries just above the diagonal are overwritten too.
///
/// A `float` panel is faster, and the sums of each call then have single precision.
template <Real S>
void add_outer_products(const Panel<S>& panel, double sign, Index first, PaddedMatrix<double>& target,
                        int threads) {
  using V = std::conditional_t<std::same_as<S, float>, SimdFloat, SimdDouble>;
  constexpr Index vector_width = sizeof(V) / sizeof(S);
  constexpr Index strip_height = 2 * vector_width;
  constexpr Index min_parallel_flop_count = 4'000'000;
  const Index n = target.rows();
  const Index strip_count = (n - first + strip_height - 1) / strip_height;
  const bool is_parallel = (n - first) * (n - first) * panel.column_count > min_parallel_flop_count;
  parallel_for(strip_count, is_parallel ? threads : 1, [&](Index strip) {
    const Index row = first + (strip_count - 1 - strip) * strip_height;  // The longest strips run first.
    for (Index column = first; column < std::min<Index>(row + strip_height, n); column += tile_column_count) {
      const bool is_lower_half_padding = row + vector_width >= n;
      if (is_lower_half_padding || column >= row + vector_width) {
        add_tile<1, V>(panel, sign, is_lower_half_padding ? row : row + vector_width, column, target);
      } else {
        add_tile<2, V>(panel, sign, row, column, target);
      }
    }
  });
}

}  // namespace halfspace::detail
