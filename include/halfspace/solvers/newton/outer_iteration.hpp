// The outer loop of the augmented Lagrangian method: when a subproblem is solved, and the next q = 1/σ.
#pragma once

#include <algorithm>
#include <cmath>

#include "halfspace/solvers/newton/newton_system.hpp"

namespace halfspace::detail {

/// Scalar measures of an iterate, equal on all ranks.
struct IterateMetrics {
  double objective = 0;                  ///< Approximately the primal objective.
  double row_gap = 0;                    ///< The rows' part of the duality gap.
  double gradient_gap = 0;               ///< The gradient's part of the duality gap.
  double multiplier_squared_change = 0;  ///< ‖α − α₀‖².
  double multiplier_max_change = 0;      ///< ‖α − α₀‖∞.
  double w_squared_norm = 0;
  double b = 0;
};

struct OuterIterationParameters {
  /// Limits on the initial σ‖x‖², which bounds the condition number of the first subproblem. σ acts like C
  /// until α nears its bound, so increasing it is a continuation in C.
  static constexpr double initial_condition_cg = 30;
  static constexpr double initial_condition_hard_margin = 1e4;
  static constexpr double initial_condition_cholesky = 1e8;
  /// A differentiable loss is minimized directly if C is below this multiple of that limit on σ.
  static constexpr double max_direct_cost_ratio = 10;
  /// The initial σ is at most this fraction of the mean C.
  static constexpr double cost_fraction = 0.5;
  /// σ grows by `sigma_growth`. Below `cost_fraction` × C, it grows by up to `fast_sigma_growth` if the
  /// subproblem took at most `fast_step_count` steps.
  static constexpr double sigma_growth = 2.5;
  static constexpr double fast_sigma_growth = 10;
  static constexpr int fast_step_count = 3;
  /// The factor by which the curvature is reduced when rounding errors dominate, and how often that may
  /// happen.
  static constexpr double sigma_reduction = 30;
  static constexpr int max_reduction_count = 12;
  /// A subproblem is solved when the predicted decrease is below this fraction of q ‖α − α₀‖².
  static constexpr double subproblem_tolerance = 3e-3;
  /// A step is stagnant if it neither lowers the objective by this fraction nor halves the gradient's gap.
  static constexpr double min_relative_decrease = 1e-14;
  static constexpr int max_stagnant_step_count = 2;
  /// The preconditioner grows after this many steps on one subproblem.
  static constexpr int block_growth_interval = 64;
  static constexpr int max_step_count = 1000;
  static constexpr int max_subproblem_count = 100;
  /// Replaces a target gap of zero.
  static constexpr double min_target_gap = 1e-28;
};

class OuterIteration {
 public:
  /// `is_piecewise_quadratic` is true if the loss has a discontinuous curvature, and so may need smoothing.
  OuterIteration(const DataStatistics& statistics, LinearSolver solver, bool is_piecewise_quadratic,
                 bool is_differentiable, double target_gap)
      : cost_q_(1 / Parameters::cost_fraction / statistics.mean_cost),
        target_gap_(std::max<double>(target_gap, Parameters::min_target_gap)),
        is_hard_margin_(statistics.is_hard_margin()),
        is_piecewise_quadratic_(is_piecewise_quadratic) {
    if (!is_piecewise_quadratic) return;
    const double max_condition = solver == LinearSolver::conjugate_gradients
                                     ? Parameters::initial_condition_cg
                                 : is_hard_margin_ ? Parameters::initial_condition_hard_margin
                                                   : Parameters::initial_condition_cholesky;
    const double min_q = statistics.mean_squared_norm > 0 ? statistics.mean_squared_norm / max_condition : 1;
    if (is_differentiable) {
      q_ = min_q * statistics.mean_cost < Parameters::max_direct_cost_ratio ? 0 : min_q;
    } else {
      q_ = std::max<double>(cost_q_, min_q);
    }
  }

  /// Zero if the primal objective is minimized directly.
  [[nodiscard]] double get_q() const { return q_; }
  [[nodiscard]] bool is_subproblem_finished() const { return is_subproblem_finished_; }
  [[nodiscard]] bool is_stalled() const { return is_stalled_; }

  /// Records a step that lowered the objective by about `decrease`, where the quadratic model predicted
  /// `predicted_decrease`. `try_grow_block` improves the preconditioner, and returns whether that was
  /// possible.
  void record_step(const IterateMetrics& metrics, double decrease, double predicted_decrease,
                   const auto& try_grow_block) {
    const bool has_progress = decrease > Parameters::min_relative_decrease * std::abs(metrics.objective) ||
                              metrics.gradient_gap < min_gradient_gap_ / 2;
    min_gradient_gap_ = std::min<double>(min_gradient_gap_, metrics.gradient_gap);
    stagnant_step_count_ = has_progress ? 0 : stagnant_step_count_ + 1;
    const double allowed_gap = target_gap_ * metrics.objective / 2;
    const bool has_large_gradient = metrics.gradient_gap > allowed_gap;
    bool is_stagnant = stagnant_step_count_ >= Parameters::max_stagnant_step_count || decrease == 0 ||
                       ++step_count_ >= Parameters::max_step_count;
    const bool is_slow = (step_count_ + 1) % Parameters::block_growth_interval == 0;
    if ((is_slow || (is_stagnant && has_large_gradient)) && try_grow_block()) {
      is_stagnant = false;
      stagnant_step_count_ = 0;
    }
    // On overlapping classes with a hard margin, α diverges and cannot serve as the scale alone.
    const double scale = std::min<double>(q_ * metrics.multiplier_squared_change,
                                          is_hard_margin_ ? metrics.w_squared_norm : infinity);
    const bool is_solved =
        predicted_decrease <= Parameters::subproblem_tolerance * scale && metrics.row_gap > allowed_gap;
    // α is σ times a margin, so its rounding error grows with σ. If that error dominates the gap, σ must
    // decrease.
    needs_smaller_sigma_ =
        is_piecewise_quadratic_ && is_stagnant && has_large_gradient &&
        metrics.row_gap <= std::max<double>(metrics.gradient_gap, 8 * epsilon * metrics.objective);
    is_subproblem_finished_ = needs_smaller_sigma_ || (q_ > 0 && (is_stagnant || is_solved));
    // q |α − α₀| is a row's KKT violation.
    const bool is_exact = q_ * metrics.multiplier_max_change <= 4 * epsilon * (1 + std::abs(metrics.b));
    is_stalled_ = is_stagnant &&
                  (needs_smaller_sigma_ ? reduction_count_ >= Parameters::max_reduction_count : is_exact);
    is_stalled_ |= is_subproblem_finished_ && subproblem_count_ >= Parameters::max_subproblem_count;
  }

  /// Returns the q of the next subproblem. `curvature_scale` is that of the finished one.
  double start_next_subproblem(double curvature_scale) {
    const double max_growth =
        step_count_ <= Parameters::fast_step_count ? Parameters::fast_sigma_growth : Parameters::sigma_growth;
    q_ = needs_smaller_sigma_ ? Parameters::sigma_reduction / curvature_scale
                              : std::clamp<double>(cost_q_, q_ / max_growth, q_ / Parameters::sigma_growth);
    reduction_count_ += needs_smaller_sigma_ ? 1 : 0;
    ++subproblem_count_;
    step_count_ = stagnant_step_count_ = 0;
    min_gradient_gap_ = infinity;
    is_subproblem_finished_ = false;
    return q_;
  }

 private:
  using Parameters = OuterIterationParameters;

  double cost_q_;  // The q at which σ is `cost_fraction` × C.
  double target_gap_;
  bool is_hard_margin_;
  bool is_piecewise_quadratic_;
  double q_ = 0;
  int subproblem_count_ = 0;
  int reduction_count_ = 0;
  // The current subproblem.
  int step_count_ = 0;
  int stagnant_step_count_ = 0;
  double min_gradient_gap_ = infinity;
  bool is_subproblem_finished_ = false;
  bool needs_smaller_sigma_ = false;
  bool is_stalled_ = false;
};

}  // namespace halfspace::detail
