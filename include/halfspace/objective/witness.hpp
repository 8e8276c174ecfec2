// Verifies that a dual point proves a hard margin infeasible.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "halfspace/objective/binary_dataset.hpp"
#include "halfspace/objective/not_separable.hpp"

namespace halfspace::detail {

/// A witness of this precision ends the fit immediately.
inline constexpr double exact_witness_precision = 1e-10;
/// A witness of this precision is accepted if the solvers stall without finding a separating hyperplane.
inline constexpr double approximate_witness_precision = 1e-6;

/// The trainer catches this exception, maps the witness to the input's indices and adds the class label.
[[noreturn, gnu::cold]] inline void throw_not_separable(const Witness& witness) {
  throw NotSeparable("the classes are not linearly separable", witness);
}

/// The maximum minus the minimum of each column over the rows with α > 0. Without a bias, the range includes
/// 0.
template <class T>
Vector compute_column_ranges(const TrainingData<T>& data, const Vector& alpha) {
  const Index column_count = data.rows.cols();
  Buffer<double> minima(column_count, infinity);
  Buffer<double> maxima(column_count, -infinity);
  Buffer<Index> entry_counts(column_count, 0);
  Index row_count = 0;
  for (Index i = 0; i < data.rows.size(); ++i) {
    if (alpha[i] == 0) continue;
    ++row_count;
    for_each_entry(data.rows[i], [&](Index j, double value) {
      minima[j] = std::min<double>(minima[j], value);
      maxima[j] = std::max<double>(maxima[j], value);
      ++entry_counts[j];
    });
  }
  Vector ranges(column_count);
  for (Index j = 0; j < column_count; ++j) {
    const bool has_zero = entry_counts[j] < row_count || !data.fit_bias;
    ranges[j] =
        has_zero ? std::max<double>(maxima[j], 0) - std::min<double>(minima[j], 0) : maxima[j] - minima[j];
  }
  return ranges;
}

/// Returns the witness of a feasible `alpha` with `w` = Σ α y x, if it reaches `required_precision`.
///
/// α defines a point in the convex hull of each class, and the two differ by 2 w / Σ α. The test is per
/// column, so that classes which differ only in a small-scale feature remain separable.
template <class T>
[[gnu::noinline]] std::optional<Witness> make_witness(const BinaryDataset<T>& dataset, const Vector& alpha,
                                                      const Vector& w, double required_precision) {
  const TrainingData<T>& data = dataset.data;
  const double normalizer = alpha.sum() / (data.fit_bias ? 2 : 1);
  if (!(normalizer > 0)) return std::nullopt;
  const Vector ranges = compute_column_ranges(data, alpha);
  double precision = 0;
  for (Index j = 0; j < ranges.size(); ++j) {
    const double difference = ranges[j] > 0 ? std::abs(w[j]) / (ranges[j] * normalizer) : 0;
    if (!(difference <= required_precision)) return std::nullopt;
    precision = std::max<double>(precision, difference);
  }
  Witness witness{alpha / normalizer, Vector::Zero(ranges.size()), std::sqrt(dot(w, w)) / normalizer,
                  precision, dataset.positive_class};
  if (data.fit_bias) {
    witness.point = dataset.X.multiply_transpose(witness.coefficients);
    for (Index j = 0; j < ranges.size(); ++j)
      witness.point[j] = witness.point[j] / 2 + data.rows.get_origin(j);
  }
  return witness;
}

}  // namespace halfspace::detail
