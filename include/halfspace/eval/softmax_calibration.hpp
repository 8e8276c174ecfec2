// Fits probabilities to held-out scores: Platt scaling for two classes, and vector scaling for more.
//
// Model:     the logit of scorer k is (a + dₖ) zₖ + cₖ, where z is its standardized score. Two classes have
// one
//            scorer, with d = 0, and the logit 0 for the negative class.
// Objective: the weighted cross-entropy of the softmax, with Gaussian priors on d and c. It is convex, and is
//            minimized by Newton's method with conjugate gradients, at rows × scorers operations per product.
// Papers:    Platt, "Probabilistic outputs for support vector machines", 1999; Guo et al., "On calibration of
//            modern neural networks", 2017.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "halfspace/eval/held_out_predictions.hpp"

namespace halfspace::detail {

/// The probabilities are `link` of the scores after `transform`.
struct Calibration {
  ScoreTransform transform;
  Link link{Link::Kind::softmax};
};

class SoftmaxCalibrator {
 public:
  /// Without `fits_offsets` it fits only a, and does not center the scores. `samples` must outlive it.
  SoftmaxCalibrator(const HeldOutScores& samples, bool fits_offsets)
      : samples_(samples),
        row_count_(samples.get_row_count()),
        scorer_count_(samples.scorer_count),
        fits_offsets_(fits_offsets),
        means_(scorer_count_, 0.0),
        probabilities_(samples.scores.size()) {
    const auto row_count = static_cast<double>(row_count_);
    for_each_score(
        [&](Index i, Index k) { means_[k] += fits_offsets ? samples.get_score(i, k) / row_count : 0; });
    double variance = 0;
    double mean_square = 0;
    for_each_score([&](Index i, Index k) {
      variance += std::pow(samples.get_score(i, k) - means_[k], 2);
      mean_square += std::pow(samples.get_score(i, k), 2);
    });
    if (variance > min_relative_variance * mean_square)
      unit_scale_ = std::sqrt(static_cast<double>(samples.scores.size()) / variance);
    // Platt's 1 / (N + 2) for a class of N rows. With more classes, it would dominate the loss of the rare
    // ones, so N is half of all rows.
    smoothing_.fill(2 / (row_count + 4));
    for (int k = 0; scorer_count_ == 1 && k < 2; ++k)
      smoothing_[to_size(k)] = 1 / static_cast<double>(std::ranges::count(samples.true_classes, k) + 2);
  }

  [[nodiscard]] Calibration fit() {
    Calibration calibration;
    if (row_count_ == 0) return calibration;
    Parameters x = minimize(/*fits_scales=*/true);
    if (!(x[0] > min_scale)) x = minimize(/*fits_scales=*/false);
    calibration.link.scale = x[0] * unit_scale_;
    for (Index k = 0; fits_offsets_ && k < scorer_count_; ++k) {
      const double scale = 1 + x[get_scale_index(k)] / x[0];
      if (scorer_count_ > 1) calibration.transform.scales.push_back(scale);
      calibration.transform.offsets.push_back(x[get_offset_index(k)] / calibration.link.scale -
                                              scale * means_[k]);
    }
    return calibration;
  }

  /// The mean −ln probability of the true classes, at the result of `fit`.
  [[nodiscard]] double get_log_loss() const { return log_loss_; }

 private:
  using Parameters = Eigen::VectorXd;  // a, then each d, then each c.

  /// The precisions of the priors, which matter only for a class with few rows.
  static constexpr double scale_precision = 4;
  static constexpr double offset_precision = 0.25;
  /// The a of scores that are no better than chance, which leaves the base rates.
  static constexpr double min_scale = 1e-3;
  static constexpr double min_relative_variance = 1e-20;  // Scores with less are constant up to rounding.
  static constexpr double decrease_tolerance_per_row = 1e-7;
  static constexpr int max_newton_step_count = 50;
  static constexpr int max_halving_count = 30;
  static constexpr int max_product_count = 50;                // For each Newton step.
  static constexpr double squared_residual_tolerance = 1e-2;  // Relative, for conjugate gradients.
  static constexpr double min_curvature = 1e-9;               // Keeps the Hessian positive definite.

  [[nodiscard]] static Index get_scale_index(Index k) { return 1 + k; }
  [[nodiscard]] Index get_offset_index(Index k) const { return 1 + scorer_count_ + k; }
  [[nodiscard]] double get_precision(Index index) const {
    return index == 0 ? min_curvature : index <= scorer_count_ ? scale_precision : offset_precision;
  }
  [[nodiscard]] double standardize_score(Index i, Index k) const {
    return unit_scale_ * (samples_.get_score(i, k) - means_[k]);
  }
  [[nodiscard]] double compute_logit(const Parameters& x, Index i, Index k) const {
    return (x[0] + x[get_scale_index(k)]) * standardize_score(i, k) + x[get_offset_index(k)];
  }
  [[nodiscard]] double get_target(Index i, Index k) const {
    if (samples_.is_positive(i, k)) return 1 - smoothing_[1];
    return smoothing_[0] / static_cast<double>(std::max<Index>(scorer_count_ - 1, 1));
  }
  [[nodiscard]] double get_probability(Index i, Index k) const {
    return probabilities_[i * scorer_count_ + k];
  }

  template <class Visit>
  void for_each_score(const Visit& visit) const {
    for (Index i = 0; i < row_count_; ++i) {
      for (Index k = 0; k < scorer_count_; ++k) visit(i, k);
    }
  }

  /// Also updates the probabilities and the log-loss.
  double evaluate_objective(const Parameters& x) {
    double objective = 0;
    for (Index j = 0; j < x.size(); ++j) objective += get_precision(j) * x[j] * x[j] / 2;
    log_loss_ = 0;
    const double extra_logit = scorer_count_ == 1 ? 0 : -infinity;
    for (Index i = 0; i < row_count_; ++i) {
      double* row = &probabilities_[i * scorer_count_];
      double max_logit = extra_logit;
      double target_logit = 0;
      double true_logit = 0;
      for (Index k = 0; k < scorer_count_; ++k) {
        row[k] = compute_logit(x, i, k);
        max_logit = std::max<double>(max_logit, row[k]);
        target_logit += get_target(i, k) * row[k];
        if (samples_.is_positive(i, k)) true_logit = row[k];
      }
      double normalizer = std::exp(extra_logit - max_logit);
      for (Index k = 0; k < scorer_count_; ++k) {
        row[k] = std::exp(row[k] - max_logit);
        normalizer += row[k];
      }
      for (Index k = 0; k < scorer_count_; ++k) row[k] /= normalizer;
      const double log_normalizer = max_logit + std::log(normalizer);
      objective += samples_.weights[i] * (log_normalizer - target_logit);
      log_loss_ += samples_.weights[i] * (log_normalizer - true_logit) / static_cast<double>(row_count_);
    }
    return objective;
  }

  /// The prior's gradient at `x`, plus the weighted sum of `get_factor(i, k)` times the gradient of that
  /// logit.
  template <class GetFactor>
  [[nodiscard]] Parameters sum_logit_gradients(const Parameters& x, const GetFactor& get_factor) const {
    Parameters sum = Parameters::Zero(x.size());
    for_each_score([&](Index i, Index k) {
      const double factor = samples_.weights[i] * get_factor(i, k);
      sum[get_scale_index(k)] += factor * standardize_score(i, k);
      sum[get_offset_index(k)] += factor;
    });
    for (Index k = 0; k < scorer_count_; ++k) sum[0] += sum[get_scale_index(k)];
    for (Index j = 0; j < x.size(); ++j) sum[j] += get_precision(j) * x[j];
    return sum;
  }

  [[nodiscard]] Parameters multiply_hessian(const Parameters& direction) const {
    Buffer<double> mean_changes(row_count_, 0.0);
    for_each_score(
        [&](Index i, Index k) { mean_changes[i] += get_probability(i, k) * compute_logit(direction, i, k); });
    return sum_logit_gradients(direction, [&](Index i, Index k) {
      return get_probability(i, k) * (compute_logit(direction, i, k) - mean_changes[i]);
    });
  }

  /// The reciprocal of the Hessian's diagonal, approximate for a. It is 0 for a parameter that is not fitted.
  [[nodiscard]] Parameters make_preconditioner(bool fits_scales) const {
    Parameters diagonal = Parameters::Zero(get_offset_index(scorer_count_));
    for_each_score([&](Index i, Index k) {
      const double curvature = samples_.weights[i] * get_probability(i, k) * (1 - get_probability(i, k));
      diagonal[get_scale_index(k)] += curvature * standardize_score(i, k) * standardize_score(i, k);
      diagonal[get_offset_index(k)] += curvature;
    });
    for (Index k = 0; k < scorer_count_; ++k) diagonal[0] += diagonal[get_scale_index(k)];
    for (Index j = 0; j < diagonal.size(); ++j) {
      const bool is_fitted =
          j == 0 ? fits_scales : fits_offsets_ && (j > scorer_count_ || (fits_scales && scorer_count_ > 1));
      diagonal[j] = is_fitted ? 1 / (diagonal[j] + get_precision(j)) : 0;
    }
    return diagonal;
  }

  /// Solves Hessian × result = `residual` by preconditioned conjugate gradients.
  [[nodiscard]] Parameters solve_newton_system(Parameters residual, const Parameters& preconditioner) const {
    Parameters solution = Parameters::Zero(residual.size());
    Parameters direction = preconditioner.cwiseProduct(residual);
    double squared_norm = residual.dot(direction);
    const double tolerance = squared_residual_tolerance * squared_norm;
    for (int count = 0; count < max_product_count && squared_norm > tolerance; ++count) {
      const Parameters product = multiply_hessian(direction);
      const double step = squared_norm / direction.dot(product);
      solution += step * direction;
      residual -= step * product;
      const Parameters preconditioned = preconditioner.cwiseProduct(residual);
      const double previous_squared_norm = std::exchange(squared_norm, residual.dot(preconditioned));
      direction *= squared_norm / previous_squared_norm;
      direction += preconditioned;
    }
    return solution;
  }

  Parameters minimize(bool fits_scales) {
    Parameters x = Parameters::Zero(get_offset_index(scorer_count_));
    x[0] = fits_scales ? 1 : min_scale;
    double objective = evaluate_objective(x);
    for (int step_count = 0; step_count < max_newton_step_count; ++step_count) {
      const Parameters gradient =
          sum_logit_gradients(x, [&](Index i, Index k) { return get_probability(i, k) - get_target(i, k); });
      Parameters step = solve_newton_system(gradient, make_preconditioner(fits_scales));
      if (!(gradient.dot(step) > decrease_tolerance_per_row * static_cast<double>(row_count_))) break;
      const double previous_objective = objective;
      for (int count = 0; count < max_halving_count; ++count) {
        objective = evaluate_objective(x - step);
        if (objective < previous_objective) break;
        step *= 0.5;
      }
      if (!(objective < previous_objective)) break;
      x -= step;
    }
    return x;
  }

  const HeldOutScores& samples_;
  Index row_count_;
  Index scorer_count_;
  bool fits_offsets_;
  Buffer<double> means_;
  double unit_scale_ = 1;  // The reciprocal of the standard deviation of the centered scores.
  // The probability that the target of a negative and of a positive row gives to the other classes. It keeps
  // the scale of separated scores finite.
  std::array<double, 2> smoothing_{};
  Buffer<double> probabilities_;  // Row-major, of each scorer's positive class.
  double log_loss_ = 0;
};

}  // namespace halfspace::detail
