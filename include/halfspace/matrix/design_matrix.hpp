// The design matrix X as a linear operator. Density, prefetching, threads and all-reduce stay in this file.
#pragma once

#include <array>
#include <span>

#include "halfspace/matrix/products.hpp"
#include "halfspace/parallel/communicator.hpp"

namespace halfspace::detail {

/// The current row x of `DesignMatrix::for_each_row`. Reading it prefetches the rows that follow.
template <class T>
class CurrentRow {
 public:
  CurrentRow(const RowView<T>& row, const PrefetchTarget<T>& next) : row_(row), next_(next) {}

  /// w·x.
  template <class Weight>
  [[nodiscard]] Weight dot(const Weight* w) const {
    return detail::dot(row_, w, next_);
  }
  [[nodiscard]] const RowView<T>& get_entries() const {
    next_.fetch_from(0);
    return row_;
  }

 private:
  const RowView<T>& row_;
  PrefetchTarget<T> next_;
};

/// A non-owning view of the rows of X on this rank. Vectors indexed by row are local to the rank. Vectors
/// indexed by column are equal on all ranks, unless the function's name says "local".
template <class T>
class DesignMatrix {
 public:
  DesignMatrix(const RowMatrix<T>& rows, int thread_count, const Communicator& communicator)
      : rows_(rows), thread_count_(thread_count), communicator_(communicator) {}

  [[nodiscard]] Index get_row_count() const { return rows_.size(); }
  [[nodiscard]] Index get_column_count() const { return rows_.cols(); }
  const RowView<T>& operator[](Index i) const { return rows_[i]; }

  /// Writes X w to `scores`.
  [[gnu::noinline]] void multiply(const double* w, double* scores) const {
    detail::multiply(rows_, w, scores, thread_count_);
  }
  /// X w.
  [[nodiscard]] Vector multiply(const Vector& w) const {
    Vector scores(rows_.size());
    multiply(w.data(), scores.data());
    return scores;
  }

  /// X W in double precision, where row j of W starts at `W[j * Stride]` and has `output_count` entries.
  /// Calls `consume(i, scores)` for each row of the product, possibly from several threads.
  template <Index Stride, Real Weight, class Consume>
  void multiply_block(const Weight* W, Index output_count, const Consume& consume) const {
    const auto multiply_row = [&](Index i, PrefetchTarget<T> next) {
      std::array<double, Stride> scores;
      dot_multiple(rows_[i], W, Stride, output_count, scores.data(), next);
      consume(i, scores.data());
    };
    parallel_for_each_row(rows_, thread_count_, multiply_row, Stride * sizeof(Weight));
  }

  /// Xᵀ v. Reads only the rows with vᵢ ≠ 0.
  [[nodiscard]] Vector multiply_transpose(const Vector& v) const {
    Vector product = Vector::Zero(rows_.cols());
    add_local_transpose_product(v, product);
    communicator_.all_reduce_sum(product);
    return product;
  }
  /// Adds Xᵀ v, over the rows of this rank, to `sum`.
  [[gnu::noinline]] void add_local_transpose_product(const Vector& v, Vector& sum) const {
    add_weighted_rows(rows_, v, sum, thread_count_);
  }

  /// X̃ᵀ D X̃ v in one pass over `row_indices`, where X̃ is X followed by a column that is constantly
  /// `bias_feature`, and D = `scale` diag(`diagonal`).
  [[nodiscard]] Vector multiply_normal(const Buffer<int>& row_indices, const Vector& diagonal, double scale,
                                       double bias_feature, const Vector& v) const {
    const Index bias_index = rows_.cols();
    Buffer<double> coefficients(rows_.size());
    Vector product = Vector::Zero(bias_index + 1);
    accumulate_rows(rows_, row_indices, product, thread_count_, [&](std::span<const int> part, double* sum) {
      detail::for_each_row(rows_, part, [&](Index i, PrefetchTarget<T> next) {
        coefficients[i] =
            add_projection(rows_[i], scale * diagonal[i], v.data(), bias_feature * v[bias_index], sum, next);
      });
    });
    for (const int i : row_indices) product[bias_index] += bias_feature * coefficients[i];
    communicator_.all_reduce_sum(product);
    return product;
  }

  /// Calls `visit(i, x)` with the `CurrentRow` x for each index i of `order`, sequentially. `Weight` is the
  /// element type of the vectors that x is multiplied with.
  template <class Weight = double, class Visit>
  void for_each_row(std::span<const int> order, const Visit& visit) const {
    detail::for_each_row(
        rows_, order, [&](Index i, PrefetchTarget<T> next) { visit(i, CurrentRow<T>(rows_[i], next)); },
        sizeof(Weight));
  }

  /// Σᵢ xᵢⱼ² for each column j.
  [[nodiscard, gnu::noinline]] Buffer<double> compute_column_squared_norms() const {
    Buffer<double> squared_norms = detail::compute_column_squared_norms(rows_);
    communicator_.all_reduce_sum(squared_norms);
    return squared_norms;
  }
  /// Σⱼ column_weights[j] xᵢⱼ² for each row i.
  [[nodiscard, gnu::noinline]] Vector compute_weighted_row_norms(const Buffer<double>& column_weights) const {
    return detail::compute_weighted_row_norms(rows_, column_weights);
  }

 private:
  /// Adds c x to `sum` and returns c, where c = weight (v·x + offset).
  [[gnu::noinline]] static double add_projection(const RowView<T>& x, double weight, const double* v,
                                                 double offset, double* sum, PrefetchTarget<T> next) {
    const double coefficient = weight * (dot(x, v, next) + offset);
    add_scaled(x, coefficient, sum);
    return coefficient;
  }

  const RowMatrix<T>& rows_;
  int thread_count_;
  const Communicator& communicator_;
};

}  // namespace halfspace::detail
