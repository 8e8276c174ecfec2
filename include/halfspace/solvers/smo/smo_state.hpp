// The two-variable subproblem of sequential minimal optimization (SMO), independent of how w·x is computed.
//
// Objective:  maximize Σ d(α) − ½‖w(α)‖² over the box, subject to Σ α y = 0.
// Optimality: row i implies the bias gᵢ = yᵢ d′(αᵢ) − w·xᵢ. Let I_up be the rows whose y α can increase, and
//             I_low those whose y α can decrease. α is optimal if and only if max over I_up of g is at most
//             min over I_low of g. Otherwise there is a violating pair i ∈ I_up, j ∈ I_low with gᵢ > gⱼ.
// Papers:     Platt, "Sequential minimal optimization", 1998; Keerthi, Shevade, Bhattacharyya and Murthy,
//             "Improvements to Platt's SMO algorithm for SVM classifier design", 2001.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "halfspace/objective/dual_bound.hpp"
#include "halfspace/solvers/gap_accumulator.hpp"

namespace halfspace::detail {

template <class Loss, class Penalty>
concept SmoObjective = QuadraticDualLoss<Loss> && QuadraticPenalty<Penalty>;

/// α and b. Each `score` argument is w·x of the row.
template <QuadraticDualLoss Loss, class T>
class SmoState {
 public:
  /// The exact step on a violating pair, with `violation` = gᵢ − gⱼ and `inner_product` = xᵢ·xⱼ. Adds δ to
  /// yᵢαᵢ, subtracts it from yⱼαⱼ and returns it. The caller adds δ (xᵢ − xⱼ) to w.
  double optimize_pair(Index i, Index j, double violation, double inner_product) {
    const double max_increase = get_max_increase(i);
    const double max_decrease = get_max_decrease(j);
    const double unclipped = violation / compute_pair_curvature(i, j, inner_product);
    const double delta = std::min<double>({unclipped, max_increase, max_decrease});
    update_alpha(i, delta, delta == max_increase);
    update_alpha(j, -delta, delta == max_decrease);
    return delta;
  }

  /// gᵢ.
  [[nodiscard]] double compute_implied_bias(Index i, double score) const {
    return y_[i] * loss_.compute_dual_slope(alpha_[i], C_[i]) - score;
  }
  /// How far yᵢαᵢ can increase. Positive for i ∈ I_up.
  [[nodiscard]] double get_max_increase(Index i) const {
    return y_[i] > 0 ? loss_.get_upper_bound(C_[i]) - alpha_[i] : alpha_[i];
  }
  /// How far yᵢαᵢ can decrease. Positive for i ∈ I_low.
  [[nodiscard]] double get_max_decrease(Index i) const {
    return y_[i] > 0 ? alpha_[i] : loss_.get_upper_bound(C_[i]) - alpha_[i];
  }
  /// ‖xᵢ − xⱼ‖² − d″(αᵢ) − d″(αⱼ). The first term has a positive lower bound, for duplicate rows.
  [[nodiscard]] double compute_pair_curvature(Index i, Index j, double inner_product) const {
    const double norm_sum = data_.squared_norms[i] + data_.squared_norms[j];
    return std::max<double>(norm_sum - 2 * inner_product, min_relative_curvature * norm_sum + min_curvature) +
           loss_.compute_dual_curvature(C_[i]) + loss_.compute_dual_curvature(C_[j]);
  }

  /// Without a bias there is no equality constraint, and a step has one variable. Returns the change of yᵢαᵢ.
  double optimize_single(Index i, double score) {
    const double old_alpha = alpha_[i];
    alpha_[i] =
        loss_.compute_proximal_step(old_alpha, y_[i] * score, data_.squared_norms[i] + min_curvature, C_[i]);
    return y_[i] * (alpha_[i] - old_alpha);
  }

  /// `alpha` is feasible, or empty for zero.
  SmoState(Loss loss, const BinaryDataset<T>& dataset, Vector alpha)
      : loss_(loss), data_(dataset.data), y_(dataset.y), C_(dataset.data.costs), alpha_(std::move(alpha)) {
    if (alpha_.size() == 0) alpha_.setZero(y_.size());
  }

  /// The KKT violation of row i at the current bias.
  [[nodiscard]] double compute_violation(Index i, double score) const {
    return compute_kkt_violation(loss_, alpha_[i], y_[i] * (score + b_), C_[i]);
  }

  /// Updates the bias and the gap estimate from the `scores` of `rows`.
  [[gnu::noinline]] void update_gap_estimate(std::span<const int> rows, const Vector& scores,
                                             double w_squared_norm) {
    if (data_.fit_bias) update_bias(rows, scores);
    GapAccumulator gaps;
    double max_violation = 0;
    for (const int i : rows) {
      gaps.add_row(loss_, alpha_[i], y_[i] * (scores[i] + b_), C_[i], 1.0);
      max_violation = std::max<double>(max_violation, compute_violation(i, scores[i]));
    }
    const double dual = compute_dual_objective(loss_, data_, alpha_.data(),
                                               L2Penalty::compute_from_squared_norm(w_squared_norm));
    gap_estimate_ = estimate_relative_gap(gaps.reduce(loss_.is_differentiable(), data_.communicator), dual);
    is_stalled_ = max_violation <= 4 * epsilon * (1 + std::abs(b_));
  }

  /// Under a hard margin, scales α toward its optimal multiple and returns the factor. If the classes
  /// overlap, α then diverges geometrically instead of linearly.
  double rescale_alpha(double w_squared_norm) {
    if (!data_.statistics.is_hard_margin() || !(w_squared_norm > 0)) return 1;
    const double scale =
        std::clamp(compute_optimal_dual_scale(alpha_, w_squared_norm), 1 / max_scale, max_scale);
    if (std::abs(scale - 1) < min_scale_change) return 1;
    alpha_ *= scale;
    return scale;
  }

  [[nodiscard]] const Vector& get_alpha() const { return alpha_; }
  [[nodiscard]] double get_bias() const { return b_; }
  [[nodiscard]] double get_gap_estimate() const { return gap_estimate_; }
  [[nodiscard]] bool is_stalled() const { return is_stalled_; }

 private:
  /// The lower bound on a curvature: a fraction of the squared norms, plus a constant for zero rows.
  static constexpr double min_relative_curvature = 1e-15;
  static constexpr double min_curvature = 1e-100;
  /// The largest factor of `rescale_alpha`, and the smallest relative change that it applies.
  static constexpr double max_scale = 2;
  static constexpr double min_scale_change = 1e-3;

  /// Adds `change` to yᵢαᵢ. A clipped step assigns the bound, which avoids a rounding error.
  void update_alpha(Index i, double change, bool is_clipped) {
    alpha_[i] =
        is_clipped ? (y_[i] * change > 0 ? loss_.get_upper_bound(C_[i]) : 0) : alpha_[i] + y_[i] * change;
  }

  /// The mean of g over the free support vectors or, if there are none, the midpoint of the feasible
  /// interval.
  void update_bias(std::span<const int> rows, const Vector& scores) {
    double free_sum = 0;
    double free_count = 0;
    double lower_bound = -infinity;
    double upper_bound = infinity;
    for (const int i : rows) {
      const double implied_bias = compute_implied_bias(i, scores[i]);
      const bool is_up = get_max_increase(i) > 0;
      const bool is_low = get_max_decrease(i) > 0;
      free_sum += is_up && is_low ? implied_bias : 0;
      free_count += is_up && is_low ? 1 : 0;
      lower_bound = std::max<double>(lower_bound, is_up ? implied_bias : -infinity);
      upper_bound = std::min<double>(upper_bound, is_low ? implied_bias : infinity);
    }
    if (free_count > 0) {
      b_ = free_sum / free_count;
    } else if (std::isfinite(lower_bound + upper_bound)) {
      b_ = (lower_bound + upper_bound) / 2;
    }
  }

  Loss loss_;
  const TrainingData<T>& data_;
  const Vector& y_;
  const Vector& C_;
  Vector alpha_;
  double b_ = 0;
  double gap_estimate_ = 1;
  bool is_stalled_ = false;
};

}  // namespace halfspace::detail
