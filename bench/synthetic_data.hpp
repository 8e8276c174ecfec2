// Seeded synthetic data for the benchmarks.
#pragma once

#include <cmath>
#include <halfspace/base/random.hpp>
#include <halfspace/data/libsvm.hpp>
#include <halfspace/matrix/sparse_rows_builder.hpp>
#include <vector>

struct SyntheticDataOptions {
  halfspace::Index rows = 2000;
  halfspace::Index features = 200;
  double density = 1;
  /// Rows whose true score is within this many standard deviations of zero are rejected.
  double margin = 0.1;
  double label_noise = 0;  ///< The probability that a label is flipped.
  double scale_ratio = 1;  ///< The scale of the last column divided by that of the first.
};

/// Returns rows of approximately unit norm, labeled by a random hyperplane.
inline halfspace::LibsvmData<double> generate_data(const SyntheticDataOptions& options) {
  using halfspace::Index;
  halfspace::detail::Random random(1);
  const auto sample_uniform = [&] { return (static_cast<double>(random.next() >> 11U) + 0.5) * 0x1p-53; };
  const auto sample_unit_variance = [&] { return std::sqrt(12.0) * (sample_uniform() - 0.5); };
  // The number of zeros before the next nonzero is geometrically distributed.
  const auto sample_zero_count = [&] {
    return options.density < 1 ? static_cast<Index>(std::log(sample_uniform()) / std::log1p(-options.density))
                               : 0;
  };
  Eigen::VectorXd true_weights(options.features);
  for (double& weight : true_weights) weight = sample_unit_variance();
  const auto feature_count = static_cast<double>(options.features);
  const double entry_scale = 1 / std::sqrt(options.density * feature_count);

  halfspace::SparseRowsBuilder<double> builder;
  std::vector<std::int64_t> y;
  while (builder.get_row_count() < options.rows) {
    std::vector<int> columns;
    std::vector<double> values;
    double score = 0;
    for (Index j = sample_zero_count(); j < options.features; j += 1 + sample_zero_count()) {
      const double value = entry_scale * sample_unit_variance();
      score += true_weights[j] * value;
      columns.push_back(static_cast<int>(j));
      values.push_back(value * std::pow(options.scale_ratio, static_cast<double>(j) / feature_count));
    }
    if (std::abs(score) <= options.margin) continue;
    builder.add_row(columns, values);
    y.push_back((score > 0) != (sample_uniform() < options.label_noise) ? 1 : -1);
  }
  return {builder.build(options.features), std::move(y)};
}
