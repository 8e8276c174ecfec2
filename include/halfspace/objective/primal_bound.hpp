// The upper bound on the optimum: the primal objective of a model, in the precision in which it is returned.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "halfspace/objective/hinge_bias.hpp"
#include "halfspace/objective/optimality.hpp"
#include "halfspace/objective/penalties.hpp"
#include "halfspace/objective/problem.hpp"

namespace halfspace::detail {

/// A model and its objective.
struct PrimalBound {
  Vector w;
  Vector scores;    ///< X w.
  double bias = 0;  ///< For the uncentered rows.
  double b = 0;     ///< The same bias for the centered rows.
  double penalty = 0;
  /// A bound on the rounding error of a margin, if significant. `value` includes it.
  double margin_error = 0;
  double value = infinity;

  /// y (w·x + b).
  template <class V>
  [[nodiscard]] V get_margin(const Vector& y, SimdIndex<V> at) const {
    return at(y) * (at(scores) + b);
  }
};

struct PrimalBoundParameters {
  /// Rounding errors of the margins are ignored if they change the objective by less than this fraction.
  static constexpr double negligible_error = 1e-10;
  /// Only rows whose margin is this close to 1 can cross the hinge's breakpoint by rounding.
  static constexpr double breakpoint_radius = 0.01;
  /// The centering offset is computed in `long double`, which has 11 more bits.
  static constexpr double offset_error_ratio = 1.0 / 512;
  /// (w, b) is rescaled by a factor between the inverse of this value and this value.
  static constexpr double max_scale = 2;
  /// After each failed attempt, the safety margin on that factor is multiplied by `scale_margin_growth`.
  static constexpr int max_rescale_attempts = 12;
  static constexpr double scale_margin_growth = 4;
};

/// Rounds an iterate to a model and evaluates it. For the hinge loss, which is not differentiable, it also
/// optimizes the bias and the scale of (w, b).
template <LossFunction Loss, PenaltyFunction Penalty, class T>
class PrimalEvaluator {
 public:
  PrimalEvaluator(Loss loss, Penalty penalty, const BinaryDataset<T>& dataset, bool is_single_precision)
      : loss_(loss),
        penalty_(penalty),
        dataset_(dataset),
        data_(dataset.data),
        is_single_precision_(is_single_precision) {}

  /// A model whose objective is at most `target_value` is not rescaled.
  [[nodiscard, gnu::noinline]] PrimalBound evaluate(PrimalDualIterate iterate, double target_value) const {
    PrimalBound model = make_model(std::move(iterate.w), iterate.b, std::move(iterate.scores));
    if (is_hinge_svm() && model.value > target_value) rescale(model, target_value);
    return model;
  }

 private:
  using Parameters = PrimalBoundParameters;

  /// Whether the objective is piecewise quadratic along every line. Then ‖w‖² is twice the penalty.
  [[nodiscard]] bool is_hinge_svm() const { return Penalty::is_quadratic && !loss_.is_differentiable(); }
  [[nodiscard]] bool is_hard_margin() const { return data_.statistics.is_hard_margin(); }
  [[nodiscard]] double get_model_epsilon() const {
    return is_single_precision_ ? double{std::numeric_limits<float>::epsilon()} : epsilon;
  }
  [[nodiscard]] double round_to_model(double value) const {
    return is_single_precision_ ? static_cast<float>(value) : value;
  }
  [[nodiscard]] double get_margin(const PrimalBound& model, Index i) const {
    return model.get_margin(dataset_.y, SimdIndex<double>{i});
  }

  /// `scores` is X w, or empty.
  [[nodiscard]] PrimalBound make_model(Vector w, double b, Vector scores) const {
    bool needs_scores = scores.size() == 0;
    for (Index j = 0; is_single_precision_ && j < w.size(); ++j) {
      const double rounded = round_to_model(w[j]);
      needs_scores |= std::exchange(w[j], rounded) != rounded;
    }
    if (needs_scores) scores = dataset_.X.multiply(w);
    PrimalBound model{std::move(w), std::move(scores)};
    model.penalty = penalty_.compute_value(model.w);
    if (!std::isfinite(model.penalty)) return model;
    if (data_.fit_bias) {
      if (is_hinge_svm()) b = compute_hinge_bias(dataset_, model.scores, b, get_model_epsilon());
      const long double offset = data_.rows.dot_origin(model.w.data());
      model.bias = round_to_model(static_cast<double>(b - offset)) + 0.0;  // Adding zero turns −0 into 0.
      model.b = static_cast<double>(model.bias + offset);
    }
    model.value = compute_objective(model, 1);
    if (is_hinge_svm() && !is_hard_margin() && is_margin_error_significant(model, model.value)) {
      model.margin_error = compute_margin_error(model);
      model.value = compute_objective(model, 1);
    }
    return model;
  }

  /// The primal objective at (t w, t b). A `t` other than 1 requires a quadratic penalty.
  [[nodiscard, gnu::noinline]] double compute_objective(const PrimalBound& model, double t) const {
    return t * t * model.penalty + data_.sum_over_rows([&](auto at) {
      return compute_weighted_loss(loss_, t * (model.get_margin(dataset_.y, at) - model.margin_error),
                                   at(data_.costs));
    });
  }

  /// At the breakpoint, an error in a margin changes the loss by C times as much. That can exceed the whole
  /// objective if the data is separable with a wide margin.
  [[nodiscard]] bool is_margin_error_significant(const PrimalBound& model, double objective) const {
    const DataStatistics& statistics = data_.statistics;
    const double magnitude =
        std::sqrt(statistics.mean_squared_norm * (2 * model.penalty)) + std::abs(model.bias);
    return epsilon * magnitude * statistics.mean_cost * statistics.row_count >
           Parameters::negligible_error * objective;
  }

  /// 4 ε times the largest Σ |wⱼ xⱼ| + |b| among the rows near the breakpoint.
  [[nodiscard, gnu::cold]] double compute_margin_error(const PrimalBound& model) const {
    double max_magnitude = 0;
    for (Index i = 0; i < dataset_.get_row_count(); ++i) {
      if (std::abs(get_margin(model, i) - 1) > Parameters::breakpoint_radius) continue;
      double magnitude = std::abs(model.b) + std::abs(model.bias) * Parameters::offset_error_ratio;
      for_each_entry(dataset_.X[i],
                     [&](Index j, double value) { magnitude += std::abs(model.w[j] * value); });
      max_magnitude = std::max<double>(max_magnitude, magnitude);
    }
    data_.communicator.all_reduce_max(max_magnitude);
    return 4 * epsilon * max_magnitude;
  }

  /// The t that minimizes the objective at (t w, t b), or 1 if there is none.
  [[nodiscard]] double compute_optimal_scale(const PrimalBound& model) const {
    if (is_hard_margin()) {
      double min_margin = infinity;
      for (Index i = 0; i < dataset_.get_row_count(); ++i)
        min_margin = std::min<double>(min_margin, get_margin(model, i));
      return min_margin > 0 ? 1 / min_margin : 1;
    }
    constexpr double max_scale = Parameters::max_scale;
    Buffer<Breakpoint> breakpoints;
    double slope = 0;
    for (Index i = 0; i < dataset_.get_row_count(); ++i) {
      // Row i has a breakpoint at t = 1 / m, which matters only inside the range of t.
      const double m = get_margin(model, i) - model.margin_error;
      if (m < max_scale) slope -= data_.costs[i] * m;
      if (m > 1 / max_scale && m < max_scale) breakpoints.push_back({1 / m, data_.costs[i] * m});
    }
    data_.communicator.all_reduce_sum(slope);
    if (!(model.penalty > 0)) return 1;
    return std::clamp(minimize_piecewise_quadratic(breakpoints, slope, 2 * model.penalty, data_.communicator),
                      1 / max_scale, max_scale);
  }

  /// With a large C, a tiny slack costs more than the tolerance, and a slightly larger multiple of (w, b) has
  /// none. Rounding can reintroduce slack, so the factor grows until the predicted objective is reached.
  void rescale(PrimalBound& best, double target_value) const {
    const double t = compute_optimal_scale(best);
    const double predicted = compute_objective(best, t * (1 + 2 * epsilon));
    if (predicted == infinity) return;
    const double halved_gap_value = (std::max<double>(target_value, 0) + best.value) / 2;
    if (predicted > target_value && predicted > halved_gap_value) return;
    const PrimalBound original = best;

    // If rounding is insignificant, scaling the scores saves a data pass.
    const bool reuses_scores = !is_hard_margin() && !is_margin_error_significant(best, predicted);
    double scale_margin = 0;
    for (int attempt = 0; attempt < Parameters::max_rescale_attempts; ++attempt) {
      const double scale = t * (1 + scale_margin);
      PrimalBound model =
          make_model(original.w * scale, original.b * t, reuses_scores ? original.scores * scale : Vector());
      if (model.value < best.value) best = std::move(model);
      const double accepted = predicted * (1 + 4 * scale_margin + 8 * get_model_epsilon());
      if (best.value <= std::max<double>(target_value, accepted)) return;
      scale_margin = std::max<double>(Parameters::scale_margin_growth * scale_margin,
                                      get_model_epsilon() * (1 + std::abs(original.bias * t) / 4));
    }
  }

  Loss loss_;
  Penalty penalty_;
  const BinaryDataset<T>& dataset_;
  const TrainingData<T>& data_;
  bool is_single_precision_;
};

}  // namespace halfspace::detail
