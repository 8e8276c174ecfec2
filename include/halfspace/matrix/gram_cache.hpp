// A cache of the rows of the Gram matrix G = X Xᵀ, under a memory budget.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "halfspace/matrix/padded_matrix.hpp"
#include "halfspace/matrix/products.hpp"
#include "halfspace/matrix/sparse_entries.hpp"

namespace halfspace {

struct CacheReport {
  std::int64_t hits = 0;    ///< Requests for a Gram row that was cached.
  std::int64_t misses = 0;  ///< Requests for a Gram row that had to be computed.
  std::size_t bytes = 0;    ///< The peak size of the cache.
};

namespace detail {

/// Copies the columns [first_column, end_column) of `rows` to `panel`. Entries that a row does not store are
/// left unchanged.
template <class T, Real S>
void pack_panel(const RowMatrix<T>& rows, int first_column, int end_column, PaddedMatrix<S>& panel) {
  S* output = panel.data();
  const Index stride = panel.stride();
  Index i = 0;
  if (rows.get_density() == 1) {  // A vector is then gathered from adjacent rows, and written with one store.
    for (; i + simd_width <= rows.size(); i += simd_width) {
      [&]<Index... K>(std::integer_sequence<Index, K...>) {
        const std::array values{rows[i + K].values...};
        const double* origin = rows[i].origin;
        for (Index j = first_column; j < std::min<Index>(end_column, rows.cols()); ++j) {
          prefetch<CacheLevel::l2>(
              rows[std::min<Index>(i + simd_width + j % simd_width, rows.size() - 1)].values + j);
          store(output + (j - first_column) * stride + i,
                SimdDouble{values[K][j]...} - (origin == nullptr ? 0 : origin[j]));
        }
      }(std::make_integer_sequence<Index, simd_width>{});
    }
  }
  for (; i < rows.size(); ++i) {
    for_each_entry(slice_columns(rows[i], first_column, end_column),
                   [=](Index j, double value) { store(output + (j - first_column) * stride + i, value); });
  }
}

/// Computes rows on demand, and evicts them by the CLOCK (second chance) policy. If all of G fits in the
/// budget and X is not sparse, it computes all of G by blocked products once the misses have cost about as
/// much.
template <class T>
class GramCache {
 public:
  /// `budget_bytes` covers the cached rows and, for sparse data, the transpose of X. One row is cached at any
  /// budget.
  GramCache(const RowMatrix<T>& rows, std::size_t budget_bytes, int threads)
      : rows_(rows), size_(rows.size()), threads_(threads), slot_by_row_(size_, -1) {
    const bool is_sparse = rows.get_density() < max_sparse_density;
    if (is_sparse && get_transpose_bytes(rows) <= budget_bytes / 2) {
      transpose_ = make_transpose(rows);
      report_.bytes = get_transpose_bytes(rows);
    }
    const std::size_t affordable_row_count =
        (budget_bytes - report_.bytes) / std::max<std::size_t>(get_row_bytes(), 1);
    capacity_ = static_cast<Index>(
        std::min<std::size_t>(std::max<std::size_t>(affordable_row_count, 1), to_size(size_)));
    may_precompute_ = !is_sparse && get_precomputed_bytes() <= budget_bytes;
  }

  /// Row i of G. The pointer is valid until the next call, or indefinitely after `precompute_rows`.
  const double* get_row(Index i) {
    if (slot_by_row_[i] >= 0) {
      ++report_.hits;
    } else {
      ++report_.misses;
      if (may_precompute_ && std::ssize(slots_) >= size_ / blocked_speedup) {
        precompute_rows();
      } else {
        compute_row(i, allocate_slot(i).values.data());
      }
    }
    if (matrix_.size() > 0) return get_precomputed_row(i);
    Slot& slot = slots_[to_size(slot_by_row_[i])];
    slot.is_referenced = true;
    return slot.values.data();
  }

  /// Computes all of G, regardless of the budget. `Precision` is the scalar type of the blocked products.
  template <Real Precision = double>
  void precompute_rows() {
    slots_.clear();
    matrix_ = {size_, size_};
    if (transpose_) {
      parallel_for_ranges(size_, rows_.get_pass_cost(), threads_, [&](Index first, Index last) {
        for (Index i = first; i < last; ++i) compute_row(i, matrix_.column(i));
      });
    } else {
      compute_lower_triangle<Precision>();
      mirror_lower_triangle();
    }
    std::fill(slot_by_row_.begin(), slot_by_row_.end(), 0);
    report_.bytes = (transpose_ ? get_transpose_bytes(rows_) : 0) + get_precomputed_bytes();
  }

  /// Requires `precompute_rows`. Thread-safe.
  [[nodiscard]] const double* get_precomputed_row(Index i) const { return matrix_.column(i); }

  /// Returns the report, and resets its hit and miss counts.
  CacheReport take_report() { return std::exchange(report_, {.bytes = report_.bytes}); }

 private:
  /// Below this density, products through the transpose are faster than dense ones.
  static constexpr double max_sparse_density = 0.15;
  /// Approximately the cost of computing all rows one at a time, divided by that of the blocked products.
  static constexpr Index blocked_speedup = 16;
  /// The number of columns of X in one blocked product.
  static constexpr Index panel_width = 128;

  struct Slot {
    Buffer<double> values;
    Index row = 0;
    bool is_referenced = true;
  };

  [[nodiscard]] std::size_t get_row_bytes() const { return to_size(size_) * sizeof(double); }

  /// The size of G and of one panel.
  [[nodiscard]] std::size_t get_precomputed_bytes() const {
    return to_size(PaddedMatrix<double>::compute_size(size_, size_ + panel_width)) * sizeof(double);
  }

  /// Assigns a new slot to row i, or else the first slot that was not referenced since the clock hand last
  /// passed it.
  Slot& allocate_slot(Index i) {
    if (std::ssize(slots_) < capacity_) {
      clock_hand_ = slots_.size();
      slots_.push_back({Buffer<double>(size_)});
      report_.bytes += get_row_bytes();
    } else {
      do {
        clock_hand_ = (clock_hand_ + 1) % slots_.size();
      } while (std::exchange(slots_[clock_hand_].is_referenced, false));
      slot_by_row_[slots_[clock_hand_].row] = -1;
    }
    slots_[clock_hand_].row = i;
    slot_by_row_[i] = static_cast<Index>(clock_hand_);
    return slots_[clock_hand_];
  }

  void compute_row(Index i, double* products) const {
    if (transpose_) {
      std::fill(products, products + size_, 0.0);
      for_each_entry(rows_[i], [&](Index j, double value) { add_scaled((*transpose_)[j], value, products); });
    } else {
      Buffer<double> x(rows_.cols(), 0);
      add_scaled(rows_[i], 1.0, x.data());
      multiply(rows_, x.data(), products, threads_);
    }
  }

  /// G = Σ P Pᵀ over the column panels P of X.
  template <Real Precision>
  void compute_lower_triangle() {
    const auto width = static_cast<int>(std::min<Index>(rows_.cols(), panel_width));
    PaddedMatrix<Precision> panel(size_, width);
    for (int first = 0; first < rows_.cols(); first += width) {
      if (rows_.get_density() < 1 || first + width > rows_.cols()) panel.set_zero();
      pack_panel(rows_, first, first + width, panel);
      add_outer_products<Precision>({panel.data(), panel.stride(), width}, 1, 0, matrix_, threads_);
    }
  }

  void mirror_lower_triangle() {
    constexpr Index block_width = 32;  // The current cache line of this many columns stays in the cache.
    for (Index first = 0; first < size_; first += block_width) {
      for (Index i = first; i < size_; ++i) {
        for (Index j = first; j < std::min<Index>(first + block_width, i); ++j)
          matrix_.column(i)[j] = matrix_.column(j)[i];
      }
    }
  }

  const RowMatrix<T>& rows_;
  Index size_;
  int threads_;
  std::optional<RowMatrix<double>> transpose_;
  Index capacity_ = 0;
  bool may_precompute_ = false;
  Buffer<Index> slot_by_row_;  // −1 for a row that is not cached.
  std::vector<Slot> slots_;
  std::size_t clock_hand_ = 0;
  PaddedMatrix<double> matrix_;  // Empty until `precompute_rows`.
  CacheReport report_;
};

}  // namespace detail
}  // namespace halfspace
