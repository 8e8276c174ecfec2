// The index convention of a model's LIBSVM training data, and detection of rows that use the other one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "halfspace/matrix/eigen_adapter.hpp"

namespace halfspace {

struct LibsvmSchema {
  int index_base = 0;    ///< The index of the first feature in the training file: 0 or 1.
  int first_column = 0;  ///< The model's column for that feature. It is 1 if column 0 is unused.
  std::int64_t row_count = 0;
  /// The number of training rows that have an entry in a column, for the most frequent and the outermost
  /// columns.
  std::map<int, std::int64_t> column_counts{};
  std::int64_t default_count = 0;  ///< An upper bound for each other column.

  bool operator==(const LibsvmSchema&) const = default;
};

/// The schema of the training matrix `X`. `index_base` is the option with which it was read, if the caller
/// set one. Otherwise index k is column k, and the base is 1 unless column 0 has an entry.
template <Real Scalar>
LibsvmSchema make_libsvm_schema(const SparseRows<Scalar>& X, std::optional<int> index_base = {}) {
  constexpr Index max_stored_columns = 256;
  constexpr Index max_sampled_entries = 1 << 15;  // Bounds the time. Frequencies need only be approximate.
  const Index row_step = X.nonZeros() / max_sampled_entries + 1;
  LibsvmSchema schema;
  std::vector<int> columns;
  bool has_column_zero = false;
  for (Index i = 0; i < X.rows(); ++i) {
    typename SparseRows<Scalar>::InnerIterator entry(X, i);
    has_column_zero = has_column_zero || (entry && entry.index() == 0);
    if (i % row_step != 0) continue;
    ++schema.row_count;
    for (; entry; ++entry) columns.push_back(entry.index());
  }
  schema.first_column = index_base || has_column_zero ? 0 : 1;
  schema.index_base = index_base.value_or(schema.first_column);

  std::sort(columns.begin(), columns.end());
  std::vector<std::pair<Index, int>> by_count;  // Negated, so that the most frequent column sorts first.
  for (auto run = columns.begin(); run != columns.end();) {
    const auto run_end = std::upper_bound(run, columns.end(), *run);
    by_count.emplace_back(run - run_end, *run);
    run = run_end;
  }
  std::sort(by_count.begin(), by_count.end());
  schema.column_counts = {{schema.first_column, 0}, {static_cast<int>(std::max<Index>(X.cols() - 1, 0)), 0}};
  for (Index rank = 0; const auto& [negated_count, column] : by_count) {
    if (rank == max_stored_columns) schema.default_count = -negated_count;
    if (rank++ < max_stored_columns || schema.column_counts.contains(column))
      schema.column_counts[column] = -negated_count;
  }
  return schema;
}

/// A likelihood-ratio test of whether rows use the other index base than the training data did. Under either
/// hypothesis each column has an entry independently, with its frequency in the training data.
class IndexBaseDetector {
 public:
  IndexBaseDetector(LibsvmSchema schema, Index feature_count)
      : schema_(std::move(schema)), feature_count_(feature_count) {}

  /// `indices` are those of one row, as the file has them.
  void add_row(std::span<const int> indices) {
    ++row_count_;
    for (const int index : indices) {
      const Index column = Index{index} - schema_.index_base + schema_.first_column;
      const Index shifted_column = schema_.index_base == 0 ? column - 1 : column + 1;
      if (is_in_range(column) != is_in_range(shifted_column))
        (is_in_range(column) ? has_training_base_index_ : has_other_base_index_) = true;
      log_likelihood_ratio_ += get_log_odds(shifted_column) - get_log_odds(column);
    }
  }

  /// False once an index is in range only under the training base. Weak evidence suffices if an index is in
  /// range only under the other base. Otherwise the threshold grows with the row count, so that small ratios
  /// from atypical rows cannot add up to it.
  [[nodiscard]] bool indicates_other_base() const {
    constexpr double weak_evidence = 2;  // In nats.
    constexpr double strong_evidence = 20;
    const double threshold = has_other_base_index_ ? weak_evidence : strong_evidence + row_count_;
    return !has_training_base_index_ && log_likelihood_ratio_ > threshold;
  }

 private:
  [[nodiscard]] bool is_in_range(Index column) const {
    return column >= schema_.first_column && column < feature_count_;
  }

  /// With Laplace smoothing.
  [[nodiscard]] double get_log_odds(Index column) const {
    double count = 0;
    if (is_in_range(column)) {
      const auto stored = schema_.column_counts.find(static_cast<int>(column));
      count =
          static_cast<double>(stored != schema_.column_counts.end() ? stored->second : schema_.default_count);
    }
    return std::log((count + 1) / (static_cast<double>(schema_.row_count) - count + 1));
  }

  LibsvmSchema schema_;
  Index feature_count_;
  double row_count_ = 0;
  double log_likelihood_ratio_ = 0;
  bool has_other_base_index_ = false;
  bool has_training_base_index_ = false;
};

}  // namespace halfspace
