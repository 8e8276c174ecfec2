// The tuning constants of dual coordinate descent.
#pragma once

#include "halfspace/objective/losses.hpp"
#include "halfspace/solvers/active_set.hpp"

namespace halfspace::detail {

struct CoordinateDescentParameters {
  // ρ, the coefficient of the augmented Lagrangian, is given as a fraction of the mean ‖x‖². A large ρ
  // shortens every step. A small ρ makes the bias converge slowly, especially if few dual variables are free.

  /// The initial fraction is this value divided by the row count, clamped from above by `max_initial_rho`.
  static constexpr double initial_rho_rows = 20;
  static constexpr double max_initial_rho = 0.5;
  /// While below `max_growing_rho`, ρ doubles if the multiplier updates exceed this fraction of the gap.
  static constexpr double max_multiplier_gap_fraction = 0.25;
  static constexpr double max_growing_rho = 0.1;
  /// The gap estimate weighs (Σ α y)² with at least this ρ.
  static constexpr double min_estimated_rho = 0.03;
  /// Keeps ρ positive if all rows are zero.
  static constexpr double min_rho_scale = 1e-100;

  /// Added to denominators that can be zero.
  static constexpr double min_denominator = 1e-300;
  /// Under a hard margin, an empty row has neither curvature nor an upper bound.
  static constexpr double max_alpha = 1e30;
  /// The dual objectives only scale the gap estimates, so they are recomputed when the cost has grown this
  /// much.
  static constexpr double dual_refresh_growth = 2;
  /// The cost of an update of a `WeightBlock`, relative to that of a single output.
  static constexpr double block_cost_factor = 2;
  /// How many updates ahead the per-row state is prefetched.
  static constexpr Index prefetch_distance = 3;

  /// The gap that remains after an epoch is estimated as the gap seen during it, times this multiple of the
  /// last contraction ratio, and at most times `max_remaining_gap`. This applies to differentiable losses.
  static constexpr double contraction_safety_factor = 1.6;
  static constexpr double max_remaining_gap = 0.5;
  /// The solver is stalled below this relative gap or KKT violation, with `double` and with `float` weights.
  static constexpr double double_stall_threshold = 1e-15;
  static constexpr double float_stall_gap = 1e-8;
  static constexpr double float_stall_violation = 1e-6;
};

/// The constants that are tuned for each loss. A new loss adds an overload of
/// `get_coordinate_descent_tuning`.
struct CoordinateDescentTuning {
  /// Steps of the first epoch are shortened by this factor, or its first rows would fit the whole problem.
  double first_epoch_damping;
  /// Later steps are lengthened by this factor, as in successive over-relaxation.
  double over_relaxation;
  double min_initial_rho;
  /// The lower counterpart of `max_remaining_gap`.
  double min_remaining_gap;
  /// See `ActiveSet`.
  Index uniform_epoch_count;
};

inline CoordinateDescentTuning get_coordinate_descent_tuning(Hinge loss) {
  return {.first_epoch_damping = 1.25,
          .over_relaxation = loss.squared ? 1.1 : 1.2,
          .min_initial_rho = 0.02,
          .min_remaining_gap = 0.35,
          .uniform_epoch_count = loss.squared ? 9 : 6};
}

inline CoordinateDescentTuning get_coordinate_descent_tuning(Logistic /*loss*/) {
  return {.first_epoch_damping = 4,
          .over_relaxation = 1,
          .min_initial_rho = 0.1,
          .min_remaining_gap = 0.1,
          .uniform_epoch_count = ActiveSet::always_uniform};
}

}  // namespace halfspace::detail
