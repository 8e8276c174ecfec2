// Row-by-row construction of a sparse matrix whose shape and entry count are not known in advance.
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <span>
#include <vector>

#include "halfspace/matrix/eigen_adapter.hpp"

namespace halfspace {

template <Real Scalar>
class SparseRowsBuilder {
 public:
  [[nodiscard]] Index get_row_count() const { return std::ssize(row_offsets_) - 1; }
  [[nodiscard]] Index get_entry_count() const { return row_offsets_.back(); }

  /// Allocates storage for `capacity` entries in total.
  void reserve(Index capacity) {
    if (capacity <= capacity_) return;
    capacity_ = std::min<Index>(capacity, detail::max_int);
    storage_.resizeNonZeros(get_entry_count());
    storage_.data().reserve(capacity_ - get_entry_count());
    detail::advise_huge_pages(storage_.valuePtr(), detail::to_size(capacity_) * sizeof(Scalar));
    detail::advise_huge_pages(storage_.innerIndexPtr(), detail::to_size(capacity_) * sizeof(int));
  }

  /// `columns` is strictly ascending, and `values` has the same size.
  void add_row(std::span<const int> columns, std::span<const double> values) {
    const Index begin = get_entry_count();
    const Index end = begin + std::ssize(columns);
    detail::require(end <= detail::max_int, "the matrix has more than the limit of {} entries",
                    detail::max_int);
    if (end > capacity_) reserve(2 * end);
    std::copy(columns.begin(), columns.end(), storage_.innerIndexPtr() + begin);
    std::transform(values.begin(), values.end(), storage_.valuePtr() + begin,
                   [](double value) { return static_cast<Scalar>(value); });
    row_offsets_.push_back(static_cast<int>(end));
  }

  /// Returns the rows without copying their entries, and leaves the builder empty. `column_count` exceeds
  /// every column that was added.
  SparseRows<Scalar> build(Index column_count) {
    SparseRows<Scalar> matrix(get_row_count(), column_count);
    std::copy(row_offsets_.begin(), row_offsets_.end(), matrix.outerIndexPtr());
    storage_.resizeNonZeros(get_entry_count());
    matrix.data().swap(storage_.data());
    row_offsets_.resize(1);
    capacity_ = 0;
    return matrix;
  }

 private:
  SparseRows<Scalar> storage_;  // Only its arrays of entries are used.
  Index capacity_ = 0;
  std::vector<int> row_offsets_{0};
};

}  // namespace halfspace
