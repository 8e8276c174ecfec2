// Converts any Eigen matrix or expression to a `RowMatrix`, and validates its values.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <cmath>
#include <type_traits>
#include <utility>
#include <vector>

#include "halfspace/matrix/sparse_entries.hpp"

namespace halfspace {
namespace detail {

// Declared only to detect Eigen's CRTP base classes by overload resolution.
template <class Derived>
void match_dense_base(const Eigen::DenseBase<Derived>&);
template <class Derived>
void match_sparse_base(const Eigen::SparseMatrixBase<Derived>&);
template <class Derived>
void match_compressed_base(const Eigen::SparseCompressedBase<Derived>&);

template <class M>
concept EigenDense = requires(const M& matrix) { match_dense_base(matrix); };
template <class M>
concept EigenSparse = requires(const M& matrix) { match_sparse_base(matrix); };

}  // namespace detail

/// An Eigen matrix, map, block or expression of `float` or `double`, dense or sparse.
template <class M>
concept FeatureMatrix = (detail::EigenDense<M> || detail::EigenSparse<M>) && Real<typename M::Scalar>;

/// The sparse matrix type (CSR) that this library produces and reads in place.
template <Real Scalar>
using SparseRows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;

namespace detail {

template <class M>
constexpr void assert_feature_matrix() {
  static_assert(FeatureMatrix<M>,
                "halfspace: X must be an Eigen matrix, dense or sparse, of float or double");
}

/// Whether a dense expression has a usable `data()` and strides. Eigen 3.4 sets `DirectAccessBit` on indexed
/// views, which have neither, and on the expressions that wrap them.
template <class M>
constexpr bool has_direct_access() {
  if constexpr ((M::Flags & Eigen::DirectAccessBit) == 0 || !requires(const M& X) { X.data(); }) {
    return false;
  } else if constexpr (requires(const M& X) { X.nestedExpression(); }) {
    return has_direct_access<std::remove_cvref_t<decltype(std::declval<const M&>().nestedExpression())>>();
  } else {
    return true;
  }
}

template <class M>
void copy_to_row_major(const M& X, typename M::Scalar* values) {
  using RowMajorMatrix = Eigen::Matrix<typename M::Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<RowMajorMatrix> destination(values, X.rows(), X.cols());
  if constexpr ((M::Flags & Eigen::DirectAccessBit) != 0) {  // Then `coeff` is a plain load.
    constexpr Index block_width = 16;  // The current cache line of this many columns stays in the cache.
    for (Index first = 0; first < X.cols(); first += block_width) {
      const Index last = std::min<Index>(first + block_width, X.cols());
      for (Index i = 0; i < X.rows(); ++i) {
        for (Index j = first; j < last; ++j) destination(i, j) = X.coeff(i, j);
      }
    }
  } else {
    destination = X.matrix();
  }
}

template <class M>
RowMatrix<typename M::Scalar> make_dense_rows(const M& X) {
  using T = M::Scalar;
  RowMatrix<T> rows(X.cols(), X.rows());
  const T* values = nullptr;
  Index row_stride = X.cols();
  if constexpr (has_direct_access<M>()) {
    if (X.colStride() == 1 || X.cols() == 1) {
      values = X.data();
      row_stride = X.rowStride();
    }
  }
  if (values == nullptr) {
    T* copy = rows.retain_storage(Buffer<T>(X.size())).data();
    copy_to_row_major(X, copy);
    values = copy;
  }
  for (Index i = 0; i < X.rows(); ++i) rows.push_back(values + i * row_stride, nullptr, X.cols());
  return rows;
}

/// The number of k with indices[k] ≥ indices[k + 1], in a loop that compilers vectorize.
template <class StorageIndex>
int count_descents(const StorageIndex* indices, Index count) {
  int descent_count = 0;
  for (Index k = 0; k + 1 < count; ++k) descent_count += int{indices[k] >= indices[k + 1]};
  return descent_count;
}

/// Appends views of row-major sparse storage to `rows`. Returns false if the column indices of some row are
/// not strictly ascending or not within bounds.
template <class M>
bool try_view_sparse_rows(const M& X, RowMatrix<typename M::Scalar>& rows) {
  const auto get_start_and_count = [&](Index i) -> std::pair<Index, Index> {
    if (X.outerIndexPtr() == nullptr) return {0, X.nonZeros()};
    const Index start = X.outerIndexPtr()[i];
    return {start, X.isCompressed() ? X.outerIndexPtr()[i + 1] - start : X.innerNonZeroPtr()[i]};
  };
  int* narrow_columns = nullptr;
  if constexpr (!std::same_as<typename M::StorageIndex, int>)
    narrow_columns = rows.retain_storage(Buffer<int>(X.nonZeros())).data();

  // Rows that are adjacent in storage are validated as one run, whose only descents may be at row boundaries.
  constexpr Index max_run_length = 2048;  // A run is still in L1 when it is validated.
  const auto* indices = X.innerIndexPtr();
  Index run_start = 0;
  Index run_end = 0;
  int boundary_descent_count = 0;
  const auto validate_run = [&] {
    return count_descents(indices + run_start, run_end - run_start) ==
           std::exchange(boundary_descent_count, 0);
  };
  for (Index i = 0; i < X.rows(); ++i) {
    const auto [start, count] = get_start_and_count(i);
    const auto* columns = indices + start;
    if (start != run_end || run_end - run_start > max_run_length) {
      if (!validate_run()) return false;
      run_start = start;
    }
    run_end = start + count;
    if (count > 0 && (columns[0] < 0 || columns[count - 1] >= X.cols())) return false;
    if (count > 0 && start > run_start) boundary_descent_count += int{columns[-1] >= columns[0]};
    if constexpr (std::same_as<typename M::StorageIndex, int>) {
      rows.push_back(X.valuePtr() + start, columns, count);
    } else {
      for (Index k = 0; k < count; ++k) narrow_columns[k] = static_cast<int>(columns[k]);
      rows.push_back(X.valuePtr() + start, std::exchange(narrow_columns, narrow_columns + count), count);
    }
  }
  return validate_run();
}

/// Copies any sparse expression.
template <class M>
RowMatrix<typename M::Scalar> copy_sparse_rows(const M& X) {
  using Evaluator = Eigen::internal::evaluator<M>;
  const Evaluator evaluator(X);
  // The evaluator's storage order can differ from the expression's.
  constexpr bool is_row_major = (Evaluator::Flags & Eigen::RowMajorBit) != 0;
  return make_rows_from_triplets<typename M::Scalar>(X.rows(), X.cols(), [&](const auto& visit) {
    for (Index outer = 0; outer < (is_row_major ? X.rows() : X.cols()); ++outer) {
      for (typename Evaluator::InnerIterator entry(evaluator, outer); entry; ++entry) {
        const Index inner = entry.index();
        visit(is_row_major ? outer : inner, is_row_major ? inner : outer, entry.value());
      }
    }
  });
}

/// The rows of X. Row-major storage is read in place, so X must outlive the result. Any other layout is
/// copied once, and sparse data stays sparse.
template <FeatureMatrix M>
RowMatrix<typename M::Scalar> make_row_matrix(const M& X) {
  require(X.rows() <= max_int && X.cols() <= max_int, "X is {} x {}; the limit is {} in each dimension",
          X.rows(), X.cols(), max_int);
  if constexpr (EigenDense<M>) {
    return make_dense_rows(X);
  } else {
    if constexpr (M::IsRowMajor && requires { match_compressed_base(X); }) {
      RowMatrix<typename M::Scalar> rows(X.cols(), X.rows());
      if (try_view_sparse_rows(X, rows)) return rows;
    }
    return copy_sparse_rows(X);
  }
}

/// A row vector or a column vector, as a matrix of one row.
template <FeatureMatrix M>
RowMatrix<typename M::Scalar> make_single_row_matrix(const M& x) {
  require(x.rows() == 1 || x.cols() == 1, "x must be a vector, got a {} x {} matrix", x.rows(), x.cols());
  if constexpr (M::RowsAtCompileTime != 1) {
    if (M::ColsAtCompileTime == 1 || x.rows() != 1) return make_row_matrix(x.transpose());
  }
  return make_row_matrix(x);
}

/// Throws `InvalidInput` on the first entry of `x` that is NaN or infinite. The message gives `row_index` and
/// `get_input_column(column)`.
template <class T, class GetInputColumn = std::identity>
void require_finite(const RowView<T>& x, Index row_index, const GetInputColumn& get_input_column = {},
                    const char* matrix_name = "X") {
  if (std::isfinite(squared_norm(x))) return;
  for_each_entry(RowView<T>{x.values, x.columns, x.first, x.size, nullptr}, [&](Index j, double value) {
    require(std::isfinite(value), "{} contains {} at row {}, column {}", matrix_name,
            std::isnan(value) ? "NaN" : "infinity", row_index, get_input_column(j));
  });
}

/// Throws `InvalidInput` if the squared norm of `x` shows a value that is non-finite, or so large that the
/// solvers would overflow.
template <class T, class GetInputColumn = std::identity>
void require_in_range(double row_squared_norm, const RowView<T>& x, Index row_index,
                      const GetInputColumn& get_input_column = {}) {
  constexpr double max_squared_norm = 1e200;
  if (row_squared_norm < max_squared_norm) return;
  require_finite(x, row_index, get_input_column);
  throw InvalidInput(
      std::format("the values of row {} are out of range: the limit on their norm is 1e100", row_index));
}

}  // namespace detail
}  // namespace halfspace
