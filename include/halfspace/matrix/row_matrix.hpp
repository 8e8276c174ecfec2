// A matrix as an array of row views: the only form in which solvers and models see data.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "halfspace/base/buffer.hpp"
#include "halfspace/matrix/row_operations.hpp"

namespace halfspace::detail {

/// Costs are measured in matrix entries read.
constexpr double estimate_read_cost(double row_count, double entry_count) {
  constexpr double overhead_per_row = 10;
  return entry_count + overhead_per_row * row_count;
}

/// Views of rows that are stored elsewhere, with shared ownership of any storage that was allocated for them.
template <class T>
class RowMatrix {
 public:
  using value_type = T;

  RowMatrix(Index column_count, Index row_capacity) : column_count_(column_count) {
    rows_.reserve(row_capacity);
  }

  /// The number of rows.
  [[nodiscard]] Index size() const { return rows_.size(); }
  [[nodiscard]] Index cols() const { return column_count_; }
  [[nodiscard]] Index entry_count() const { return entry_count_; }
  const RowView<T>& operator[](Index i) const { return rows_[i]; }

  /// The cost of reading every row once.
  [[nodiscard]] double get_pass_cost() const {
    return estimate_read_cost(static_cast<double>(size()), static_cast<double>(entry_count_));
  }
  [[nodiscard]] double get_density() const {
    return static_cast<double>(entry_count_) /
           std::max<double>(1, static_cast<double>(size() * column_count_));
  }

  /// Appends a row of `count` entries. `columns` is null for a dense row. A sparse row whose columns are
  /// consecutive is stored as a contiguous one.
  void push_back(const T* values, const int* columns, Index count) {
    RowView<T> row{values, columns, 0, static_cast<int>(count), nullptr};
    if (columns != nullptr && count > 0 && columns[count - 1] - columns[0] == count - 1) {
      row.first = columns[0];
      row.columns = nullptr;
    }
    rows_.push_back(row);
    entry_count_ += count;
  }

  /// Takes ownership of `storage` for the lifetime of this matrix and its copies.
  template <class Storage>
  Storage& retain_storage(Storage storage) {
    auto shared = std::make_shared<Storage>(std::move(storage));
    storage_.push_back(shared);
    return *shared;
  }

  /// Appends empty columns. `column_count` must be at least `cols()`.
  void set_column_count(Index column_count) { column_count_ = column_count; }

  /// Keeps only the rows with the ascending `indices`.
  void select_rows(std::span<const Index> indices) {
    Index row_count = 0;
    entry_count_ = 0;
    for (const Index i : indices) entry_count_ += (rows_[row_count++] = rows_[i]).size;
    rows_.resize(row_count);
  }

  /// Makes each row read as x − origin. `origin` must be zero in every column that some row does not store.
  void set_origin(Buffer<double> origin) {
    origin_ = &retain_storage(std::move(origin));
    for (auto& row : rows_) row.origin = origin_->data();
  }
  [[nodiscard]] double get_origin(Index j) const { return origin_ == nullptr ? 0 : (*origin_)[j]; }

  /// w·origin, in extended precision where the platform has it, because the bias cancels most of it.
  [[nodiscard]] long double dot_origin(const double* w) const {
    long double sum = 0;
    for (Index j = 0; origin_ != nullptr && j < column_count_; ++j)
      sum += static_cast<long double>(w[j]) * get_origin(j);
    return sum;
  }

  /// Renumbers the columns so that none is empty, and returns the old index of each. The values are not
  /// copied. Must precede `set_origin`.
  Buffer<int> drop_empty_columns() {
    Buffer<int>& columns = retain_storage(Buffer<int>());
    columns.reserve(entry_count_);
    for (const auto& row : rows_)
      for_each_entry(row, [&](Index j, double /*value*/) { columns.push_back(static_cast<int>(j)); });
    Buffer<int> old_columns = columns;
    std::sort(old_columns.begin(), old_columns.end());
    old_columns.erase(std::unique(old_columns.begin(), old_columns.end()), old_columns.end());
    for (int& j : columns)
      j = static_cast<int>(std::lower_bound(old_columns.begin(), old_columns.end(), j) - old_columns.begin());
    const int* next_columns = columns.data();
    for (auto& row : rows_) row.columns = std::exchange(next_columns, next_columns + row.size);
    column_count_ = old_columns.size();
    return old_columns;
  }

 private:
  Index column_count_;
  Index entry_count_ = 0;
  Buffer<RowView<T>> rows_;
  const Buffer<double>* origin_ = nullptr;
  std::vector<std::shared_ptr<const void>> storage_;
};

}  // namespace halfspace::detail
