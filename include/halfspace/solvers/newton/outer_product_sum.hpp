// A sum of weighted outer products, accumulated row by row.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "halfspace/matrix/padded_matrix.hpp"
#include "halfspace/solvers/newton/newton_cost.hpp"

namespace halfspace::detail {

/// The lower triangle of Σ weight x̃ x̃ᵀ, where x̃ is a row followed by the constant `bias_feature`.
class OuterProductSum {
 public:
  OuterProductSum(Index column_count, double bias_feature, int thread_count)
      : sum_(column_count + 1, column_count + 1),
        column_count_(column_count),
        bias_feature_(bias_feature),
        thread_count_(thread_count),
        indices_(column_count + 1),
        values_(column_count + 1) {}

  /// Adds a short row entry by entry, and buffers a long one for a blocked product. Returns the cost.
  template <class T>
  double add_row(const RowView<T>& x, double weight, bool is_single_precision) {
    const double cost =
        estimate_outer_product_cost(x.size, static_cast<double>(column_count_), is_single_precision);
    if (cost == estimate_sparse_outer_product_cost(x.size)) {
      Index count = 0;
      for_each_entry(x, [&](Index j, double value) {
        indices_[count] = j;
        values_[count++] = value;
      });
      indices_[count] = column_count_;
      values_[count] = bias_feature_;
      add_sparse_product(count + 1, weight);
    } else if (is_single_precision) {
      append_row(float_batches_[weight > 0 ? 0 : 1], x, weight);
    } else {
      append_row(double_batches_[weight > 0 ? 0 : 1], x, weight);
    }
    return cost;
  }

  /// Adds the buffered rows, and returns the sum.
  const PaddedMatrix<double>& flush_all() {
    for (auto& batch : double_batches_) flush_batch(batch);
    for (auto& batch : float_batches_) flush_batch(batch);
    return sum_;
  }
  /// Requires that no rows are buffered.
  void set_zero() { sum_.set_zero(); }

 private:
  /// A batch holds `small_batch_size` rows if there are fewer than `large_batch_size` columns.
  static constexpr Index small_batch_size = 48;
  static constexpr Index large_batch_size = 128;

  /// Rows scaled by √|weight|, whose weights have the same sign.
  template <Real S>
  struct RowBatch {
    double sign;
    PaddedMatrix<S> rows{};
    Index count = 0;
  };

  template <Real S, class T>
  void append_row(RowBatch<S>& batch, const RowView<T>& x, double weight) {
    const Index capacity = column_count_ < large_batch_size ? small_batch_size : large_batch_size;
    if (batch.rows.rows() == 0) batch.rows = {column_count_ + 1, capacity};
    S* row = batch.rows.column(batch.count);
    const double scale = std::sqrt(std::abs(weight));
    if (x.size < column_count_) std::fill_n(row, column_count_, S{});
    scatter(x, scale, row);
    store(row + column_count_, scale * bias_feature_);
    if (++batch.count == capacity) flush_batch(batch);
  }

  template <Real S>
  [[gnu::noinline]] void flush_batch(RowBatch<S>& batch) {
    if (batch.count == 0) return;
    add_outer_products<S>({batch.rows.data(), batch.rows.stride(), std::exchange(batch.count, 0)}, batch.sign,
                          0, sum_, thread_count_);
  }

  /// Adds the first `count` of `indices_` and `values_`. Two columns at a time halve the loads and the loops.
  void add_sparse_product(Index count, double weight) {
    const Index* indices = indices_.data();
    const double* values = values_.data();
    Index a = 0;
    for (; a + 1 < count; a += 2) {
      double* first = sum_.column(indices[a]);
      double* second = sum_.column(indices[a + 1]);
      const double first_factor = weight * values[a];
      const double second_factor = weight * values[a + 1];
      first[indices[a]] += first_factor * values[a];
      for (Index b = a + 1; b < count; ++b) {
        const double value = values[b];
        first[indices[b]] += first_factor * value;
        second[indices[b]] += second_factor * value;
      }
    }
    if (a < count) sum_.column(indices[a])[indices[a]] += weight * values[a] * values[a];
  }

  PaddedMatrix<double> sum_;
  Index column_count_;
  double bias_feature_;
  int thread_count_;
  Buffer<Index> indices_;
  Buffer<double> values_;
  std::array<RowBatch<double>, 2> double_batches_{{{1}, {-1}}};
  std::array<RowBatch<float>, 2> float_batches_{{{1}, {-1}}};
};

}  // namespace halfspace::detail
