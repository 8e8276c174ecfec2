// Builds sparse rows from (row, column, value) triplets in any order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "halfspace/base/error.hpp"
#include "halfspace/matrix/row_matrix.hpp"

namespace halfspace::detail {

/// Sorts the entries of a sparse row by column. Returns a duplicate column, or −1 if there is none.
template <class T>
int sort_entries(int* columns, T* values, Index count) {
  if (std::adjacent_find(columns, columns + count, std::greater_equal()) == columns + count) return -1;
  std::vector<std::uint64_t> keys(to_size(count));  // The column, and in the low half the original index.
  for (std::size_t k = 0; k < keys.size(); ++k) keys[k] = static_cast<std::uint64_t>(columns[k]) << 32U | k;
  std::sort(keys.begin(), keys.end());
  const std::vector<T> unsorted_values(values, values + count);
  for (std::size_t k = 0; k < keys.size(); ++k) {
    columns[k] = static_cast<int>(keys[k] >> 32U);
    values[k] = unsorted_values[keys[k] & 0xFFFFFFFFU];
  }
  const int* duplicate = std::adjacent_find(columns, columns + count);
  return duplicate == columns + count ? -1 : *duplicate;
}

/// A counting sort by row, into storage that the result owns. `for_each_triplet(visit)` is called twice, and
/// calls `visit(row, column, value)` for each entry.
template <class T, class ForEachTriplet>
RowMatrix<T> make_rows_from_triplets(Index row_count, Index column_count,
                                     const ForEachTriplet& for_each_triplet) {
  Buffer<Index> offsets(row_count + 1, 0);  // The start of each row, until the second pass makes it the end.
  for_each_triplet([&](Index i, Index j, T /*value*/) {
    require(i >= 0 && i < row_count && j >= 0 && j < column_count,
            "X has an entry at row {}, column {}, which is out of bounds for a {} x {} matrix", i, j,
            row_count, column_count);
    ++offsets[i + 1];
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  RowMatrix<T> rows(column_count, row_count);
  T* values = rows.retain_storage(Buffer<T>(offsets.back())).data();
  int* columns = rows.retain_storage(Buffer<int>(offsets.back())).data();
  for_each_triplet([&](Index i, Index j, T value) {
    values[offsets[i]] = value;
    columns[offsets[i]++] = static_cast<int>(j);
  });
  for (Index i = 0, start = 0; i < row_count; start = offsets[i++]) {
    const int duplicate = sort_entries(columns + start, values + start, offsets[i] - start);
    require(duplicate < 0, "X has two entries at row {}, column {}", i, duplicate);
    rows.push_back(values + start, columns + start, offsets[i] - start);
  }
  return rows;
}

/// A counting sort by column. It needs no validation, which keeps `std::format` out of the compiled solvers.
template <class T>
RowMatrix<double> make_transpose(const RowMatrix<T>& rows) {
  Buffer<Index> offsets(rows.cols() + 1, 0);
  for (Index i = 0; i < rows.size(); ++i)
    for_each_entry(rows[i], [&](Index j, double /*value*/) { ++offsets[j + 1]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  RowMatrix<double> transpose(rows.size(), rows.cols());
  double* values = transpose.retain_storage(Buffer<double>(offsets.back())).data();
  int* columns = transpose.retain_storage(Buffer<int>(offsets.back())).data();
  for (Index i = 0; i < rows.size(); ++i) {
    for_each_entry(rows[i], [&](Index j, double value) {
      values[offsets[j]] = value;
      columns[offsets[j]++] = static_cast<int>(i);
    });
  }
  for (Index j = 0, start = 0; j < rows.cols(); start = offsets[j++])
    transpose.push_back(values + start, columns + start, offsets[j] - start);
  return transpose;
}

/// The size of the result of `make_transpose`.
template <class T>
std::size_t get_transpose_bytes(const RowMatrix<T>& rows) {
  return to_size(rows.entry_count()) * (sizeof(double) + sizeof(int)) +
         to_size(rows.cols()) * sizeof(RowView<double>);
}

}  // namespace halfspace::detail
