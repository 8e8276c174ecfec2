// Solver selection: a cost model that orders the solvers to try.
#pragma once

#include <algorithm>
#include <vector>

#include "halfspace/solvers/newton/newton_cost.hpp"
#include "halfspace/train/solve_options.hpp"

namespace halfspace::detail {

enum class Algorithm {
  coordinate_descent,          ///< One output, with `double` weights.
  blocked_coordinate_descent,  ///< Several outputs per pass, with `float` weights. Only as the first stage.
  smo,
  gram_smo,     ///< Only as the first stage.
  gram_newton,  ///< Only as the first stage.
  newton_cholesky,
  newton_cg,
};

constexpr Solver get_solver(Algorithm algorithm) {
  using enum Algorithm;
  if (algorithm == coordinate_descent || algorithm == blocked_coordinate_descent) return Solver::sweeps;
  return algorithm == smo || algorithm == gram_smo ? Solver::smo : Solver::newton;
}

enum class Precision { float32, float64 };

/// One solver run. It continues from the best iterate of the earlier stages.
struct Stage {
  Algorithm algorithm;
  /// The estimated cost per output of the later stages. The stage ends once it is predicted to cost more.
  double fallback_cost = infinity;
  /// The stage is skipped unless the certified relative gap is below this value.
  double max_initial_gap = infinity;
  /// Epochs of coordinate descent that precede Newton's method on a cold start. They leave few rows in the
  /// Hessian.
  int warm_up_epoch_count = 0;
  Precision gram_precision = Precision::float64;
};

struct SolverSchedule {
  std::vector<Stage> stages;
  /// The relative gap at which to stop. Zero solves as accurately as rounding allows.
  double target_gap = 0;
  /// Regardless of the gap estimate, a certificate is computed at this cost, and whenever the cost has grown
  /// by `certificate_cost_growth`.
  double first_certificate_cost = 0;
  double certificate_cost_growth = 0;
};

/// The properties of a problem that solver selection depends on.
struct ProblemTraits {
  bool is_differentiable = false;
  bool has_sparse_dual = false;
  bool supports_smo = false;
  Index output_count = 1;
  bool is_distributed = false;
};

/// The estimates are coarse. They need to be right only where the solvers differ by a large factor.
struct CostModel {
  /// Typical operation counts of a whole fit.
  struct OperationCounts {
    double newton_steps;
    double hessians;     ///< The rank-one updates of all steps, in full Hessians.
    double cg_passes;    ///< Data passes of Newton's method with conjugate gradients.
    double dual_epochs;  ///< Of coordinate descent on a well-conditioned problem.
  };
  static constexpr OperationCounts differentiable{
      .newton_steps = 8, .hessians = 3, .cg_passes = 120, .dual_epochs = 15};
  static constexpr OperationCounts nondifferentiable{
      .newton_steps = 50, .hessians = 2, .cg_passes = 1500, .dual_epochs = 20};

  /// Below this cost, the more robust Cholesky solver is used even if conjugate gradients would be cheaper.
  static constexpr double negligible_cost = 1e7;
  /// A problem within both limits is solved as accurately as rounding allows.
  static constexpr double max_exact_pass_cost = 2000;
  static constexpr Index max_exact_column_count = 256;

  /// From this many rows per column, coordinate descent slows down in proportion to C‖x‖².
  static constexpr double tall_aspect_ratio = 2;
  /// From this many outputs, they share the data passes, at this relative cost per output.
  static constexpr Index min_blocked_output_count = 5;
  static constexpr double blocked_cost_factor = 0.3;
  /// The smallest relative gap that `float` weights reach.
  static constexpr double min_blocked_tolerance = 1e-6;

  /// The Gram matrix needs at most this many rows, and X must have this many times its entry count.
  static constexpr double max_gram_row_count = 2048;
  static constexpr double min_gram_compression = 2;
  /// `Solver::automatic` uses it up to this many rows. SMO amortizes it over the outputs, so its limit is per
  /// output.
  static constexpr double automatic_gram_row_count = 400;
  static constexpr double min_float_gram_tolerance = 1e-5;

  /// A warm-up epoch needs C‖x‖² below this value, and a Hessian that costs more than this many passes.
  static constexpr double max_warm_up_condition = 1000;
  static constexpr double min_warm_up_hessian_passes = 5;

  /// SMO follows coordinate descent only if the gap is within this factor of the target, or of `min_smo_gap`.
  /// Where coordinate descent stopped far from the optimum, SMO is as slow.
  static constexpr double max_smo_gap_ratio = 100;
  static constexpr double min_smo_gap = 1e-5;

  /// For `SolverSchedule`, in data passes. A hard margin certifies more often, to detect infeasibility.
  static constexpr double first_certificate_passes = 200;
  static constexpr double certificate_growth = 2;
  static constexpr double hard_margin_first_certificate_passes = 20;
  static constexpr double hard_margin_certificate_growth = 1.3;

  static const OperationCounts& get_operation_counts(const ProblemTraits& traits) {
    return traits.is_differentiable ? differentiable : nondifferentiable;
  }
};

struct NewtonEstimate {
  Algorithm algorithm;
  double cost;
};

/// The cheaper variant of Newton's method, and its cost per output.
inline NewtonEstimate estimate_newton(const DataStatistics& statistics, const ProblemTraits& traits) {
  const CostModel::OperationCounts& counts = CostModel::get_operation_counts(traits);
  const double pass_cost = statistics.get_pass_cost();
  const double step_cost =
      NewtonCosts::product_pass_count * pass_cost + estimate_factorization_cost(statistics.column_count);
  const double cholesky_cost = counts.newton_steps * step_cost +
                               counts.hessians * estimate_hessian_cost(statistics, traits.is_differentiable);
  const double cg_cost = counts.cg_passes * pass_cost;
  if (statistics.column_count <= NewtonCosts::max_block_size &&
      cholesky_cost < std::max<double>(cg_cost, CostModel::negligible_cost))
    return {Algorithm::newton_cholesky, cholesky_cost};
  return {Algorithm::newton_cg, cg_cost};
}

/// The cost per output.
inline double estimate_coordinate_descent_cost(const DataStatistics& statistics,
                                               const ProblemTraits& traits) {
  const bool is_tall =
      statistics.row_count > CostModel::tall_aspect_ratio * static_cast<double>(statistics.column_count);
  const double condition = is_tall ? statistics.mean_cost * statistics.mean_squared_norm : 0;
  const double factor =
      traits.output_count >= CostModel::min_blocked_output_count ? CostModel::blocked_cost_factor : 1;
  return CostModel::get_operation_counts(traits).dual_epochs * (1 + condition) * statistics.get_pass_cost() *
         factor;
}

inline bool is_gram_matrix_compact(const DataStatistics& statistics) {
  return statistics.row_count <= CostModel::max_gram_row_count &&
         statistics.entry_count >=
             CostModel::min_gram_compression * statistics.row_count * statistics.row_count;
}

inline bool is_solved_exactly(const DataStatistics& statistics) {
  return statistics.get_pass_cost() < CostModel::max_exact_pass_cost &&
         statistics.column_count <= CostModel::max_exact_column_count;
}

/// The stages for `Solver::automatic`. The last is always Newton's method, which converges on any data.
inline std::vector<Stage> select_automatic_stages(const DataStatistics& statistics,
                                                  const ProblemTraits& traits, double tolerance) {
  const auto [newton, newton_cost] = estimate_newton(statistics, traits);
  if (traits.is_distributed || is_solved_exactly(statistics) || !statistics.fits_in_float())
    return {{newton}};

  if (newton_cost < estimate_coordinate_descent_cost(statistics, traits)) {
    const bool has_warm_up =
        traits.has_sparse_dual &&
        statistics.mean_cost * statistics.mean_squared_norm < CostModel::max_warm_up_condition &&
        estimate_hessian_cost(statistics, traits.is_differentiable) >
            CostModel::min_warm_up_hessian_passes * statistics.get_pass_cost();
    return {{.algorithm = newton, .warm_up_epoch_count = has_warm_up ? 1 : 0}};
  }

  const double max_gram_rows = CostModel::automatic_gram_row_count *
                               static_cast<double>(traits.supports_smo ? traits.output_count : 1);
  if (is_gram_matrix_compact(statistics) && statistics.row_count <= max_gram_rows) {
    return {{.algorithm = traits.supports_smo ? Algorithm::gram_smo : Algorithm::gram_newton,
             .fallback_cost = newton_cost,
             .gram_precision =
                 tolerance >= CostModel::min_float_gram_tolerance ? Precision::float32 : Precision::float64},
            {newton}};
  }

  const bool is_blocked = traits.output_count >= CostModel::min_blocked_output_count;
  const Stage first{is_blocked ? Algorithm::blocked_coordinate_descent : Algorithm::coordinate_descent,
                    newton_cost};
  if (traits.is_differentiable || !traits.supports_smo) return {first, {newton}};
  const double max_smo_gap =
      CostModel::max_smo_gap_ratio * std::max<double>(tolerance, CostModel::min_smo_gap);
  return {first,
          {.algorithm = Algorithm::smo, .fallback_cost = newton_cost, .max_initial_gap = max_smo_gap},
          {newton}};
}

inline std::vector<Stage> select_stages(const DataStatistics& statistics, const ProblemTraits& traits,
                                        const SolveOptions& options) {
  switch (options.solver) {
    case Solver::smo:
      return {{is_gram_matrix_compact(statistics) ? Algorithm::gram_smo : Algorithm::smo}};
    case Solver::newton:
      return {{estimate_newton(statistics, traits).algorithm}};
    case Solver::sweeps:
      if (traits.output_count >= CostModel::min_blocked_output_count && statistics.fits_in_float() &&
          options.tolerance >= CostModel::min_blocked_tolerance)
        return {{Algorithm::blocked_coordinate_descent}, {Algorithm::coordinate_descent}};
      return {{Algorithm::coordinate_descent}};
    case Solver::automatic:
      break;
  }
  return select_automatic_stages(statistics, traits, options.tolerance);
}

inline SolverSchedule make_schedule(const DataStatistics& statistics, const ProblemTraits& traits,
                                    const SolveOptions& options) {
  const bool is_hard = statistics.is_hard_margin();
  return {.stages = select_stages(statistics, traits, options),
          .target_gap = is_solved_exactly(statistics) ? 0 : options.tolerance,
          .first_certificate_cost =
              statistics.get_pass_cost() * (is_hard ? CostModel::hard_margin_first_certificate_passes
                                                    : CostModel::first_certificate_passes),
          .certificate_cost_growth =
              is_hard ? CostModel::hard_margin_certificate_growth : CostModel::certificate_growth};
}

}  // namespace halfspace::detail
