// A view of one dense or sparse row. Only the files in this directory distinguish the two.
#pragma once

#include <algorithm>

#include "halfspace/base/config.hpp"

namespace halfspace::detail {

/// A view of a row x, or of x − origin.
template <class T>
struct RowView {
  const T* values = nullptr;
  const int* columns = nullptr;  ///< Ascending. Null for a contiguous row, with columns first, first + 1, ...
  int first = 0;
  int size = 0;                    ///< The number of stored entries.
  const double* origin = nullptr;  ///< Indexed by column. Zero in every column that this row does not store.
};

/// Calls `kernel(get_column, get_value)`, whose arguments map the index of a stored entry to its column and
/// its value. Sparse rows without an origin get a specialized instantiation. `MayBeContiguous` is false if
/// the caller has already handled contiguous rows.
template <bool MayBeContiguous = true, class T, class Kernel>
inline auto with_accessors(const RowView<T>& x, const Kernel& kernel) {
  const auto get_stored_value = [values = x.values](Index k) { return values[k]; };
  const auto get_stored_column = [columns = x.columns](Index k) { return Index{columns[k]}; };
  if (x.columns != nullptr && x.origin == nullptr) return kernel(get_stored_column, get_stored_value);
  const auto get_column = [=](Index k) {
    return MayBeContiguous && x.columns == nullptr ? x.first + k : get_stored_column(k);
  };
  return kernel(get_column, [=](Index k) {
    return get_stored_value(k) - (x.origin == nullptr ? 0 : x.origin[get_column(k)]);
  });
}

/// Calls `visit(column, value)` for each stored entry.
template <class T, class Visit>
inline void for_each_entry(const RowView<T>& x, const Visit& visit) {
  with_accessors(x, [&](auto get_column, auto get_value) {
    for (Index k = 0; k < x.size; ++k) visit(get_column(k), static_cast<double>(get_value(k)));
  });
}

/// The entries of `x` in the columns [first_column, end_column).
template <class T>
inline RowView<T> slice_columns(RowView<T> x, int first_column, int end_column) {
  const auto count_entries_before = [&](int column) {
    if (x.columns == nullptr) return std::clamp(column - x.first, 0, x.size);
    return static_cast<int>(std::lower_bound(x.columns, x.columns + x.size, column) - x.columns);
  };
  const int offset = count_entries_before(first_column);
  x.size = count_entries_before(end_column) - offset;
  x.values += offset;
  x.first += offset;
  if (x.columns != nullptr) x.columns += offset;
  return x;
}

}  // namespace halfspace::detail
