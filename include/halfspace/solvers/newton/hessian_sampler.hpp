// Importance sampling of the rows of the Hessian, for data with far more rows than columns.
#pragma once

#include <algorithm>
#include <utility>

#include "halfspace/base/random.hpp"
#include "halfspace/solvers/newton/newton_cost.hpp"

namespace halfspace::detail {

/// Rounds each small curvature, randomly and without bias, to zero or to a threshold. Each row keeps its
/// random number, so that few rows change between steps. The sample, and with it the accuracy, grows with
/// each step.
template <class T>
class HessianSampler {
 public:
  /// The first sample costs about one data pass.
  explicit HessianSampler(const TrainingData<T>& data)
      : data_(data),
        sample_size_(std::max<double>(min_rows_per_column * static_cast<double>(data.rows.cols()),
                                      data.statistics.row_count * data.statistics.get_pass_cost() /
                                          estimate_hessian_cost(data.statistics, true))) {}

  const Vector& sample_curvatures(Vector&&) = delete;
  /// Returns the sampled curvatures, or `curvatures` itself once sampling saves too little.
  const Vector& sample_curvatures(const Vector& curvatures) {
    const double sample_size = std::exchange(sample_size_, sample_size_ * sample_growth);
    const double nonzero_count =
        data_.sum_over_rows([&](auto at) { return select_or_zero(at(curvatures) > 0, at.broadcast(1)); });
    if (!(sample_size < nonzero_count / min_reduction)) return curvatures;
    if (threshold_ == 0) initialize_rows();
    const double threshold =
        data_.sum_over_rows([&](auto at) { return at(curvatures) * at(leverages_); }) / sample_size;
    if (!(threshold < threshold_ * threshold_hysteresis && threshold > threshold_ / threshold_hysteresis))
      threshold_ = threshold;
    sampled_.resize(curvatures.size());
    for_each_simd(curvatures.size(), [&](auto at) {
      const auto row_threshold = threshold_ / at(leverages_);
      at.set(sampled_, select_or_zero(at(curvatures) > at(uniform_samples_) * row_threshold,
                                      select_max(at(curvatures), row_threshold)));
    });
    return sampled_;
  }

 private:
  static constexpr double min_rows_per_column = 4;
  static constexpr double sample_growth = 1.3;
  /// Sampling must reduce the row count by at least this factor.
  static constexpr double min_reduction = 1.5;
  /// A new threshold changes every sampled row, so it is adopted only if it differs by this factor.
  static constexpr double threshold_hysteresis = 2;

  /// Approximates the leverage scores from the diagonal of XᵀX + I / C, and draws the random numbers.
  void initialize_rows() {
    const DesignMatrix<T> X = data_.get_design_matrix();
    Buffer<double> column_weights = X.compute_column_squared_norms();
    for (double& weight : column_weights) weight = 1 / (weight + 1 / data_.statistics.mean_cost);
    leverages_ = X.compute_weighted_row_norms(column_weights);
    Random random(/*seed=*/1);
    uniform_samples_.resize(leverages_.size());
    for (Index i = 0; i < leverages_.size(); ++i) {
      leverages_[i] += 1 / data_.statistics.row_count;                            // The bias column.
      uniform_samples_[i] = static_cast<double>(random.next() >> 11U) * 0x1p-53;  // 53 random bits in [0, 1).
    }
  }

  const TrainingData<T>& data_;
  double sample_size_;  // The expected row count of the next sample.
  double threshold_ = 0;
  Vector leverages_;
  Buffer<double> uniform_samples_;
  Vector sampled_;
};

}  // namespace halfspace::detail
