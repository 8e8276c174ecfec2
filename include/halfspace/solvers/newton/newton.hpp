// A semismooth Newton method in the primal, for any loss. It is insensitive to the scale of the features.
//
// Objective: minimize ½‖w‖² + Σ C ℓ(m). For the hinge loss, a sequence of augmented Lagrangians is minimized,
//            with a multiplier update and a larger σ after each. A differentiable loss usually needs none.
// Step:      one linear solve, one data pass and a nearly exact line search. The Hessian involves only
//            the rows with α strictly inside its bounds.
// Stopping:  the driver stops at a certified duality gap.
// Paper:     Yan and Li, "An efficient augmented Lagrangian method for support vector machine", 2020.
#pragma once

#include <utility>
#include <vector>

#include "halfspace/solvers/iterative_solver.hpp"
#include "halfspace/solvers/newton/augmented_lagrangian.hpp"

namespace halfspace::detail {

template <class Loss, class Penalty>
concept NewtonObjective = LossFunction<Loss> && QuadraticPenalty<Penalty>;

template <LossFunction Loss, class T>
class Newton final : public IterativeSolver {
 public:
  /// `target_gap` is the relative duality gap at which the driver will stop.
  [[gnu::noinline]] Newton(Loss loss, const BinaryDataset<T>& dataset, PrimalDualIterate start,
                           LinearSolver linear_solver, double target_gap)
      : outer_(dataset.data.statistics, linear_solver, Loss::has_quadratic_dual, loss.is_differentiable(),
               target_gap),
        system_(dataset.data, linear_solver, /*allows_approximation=*/outer_.get_q() == 0),
        lagrangian_(loss, dataset, std::move(start), outer_.get_q()),
        pass_cost_(dataset.data.statistics.get_pass_cost()),
        target_gap_(target_gap) {}

  [[gnu::noinline]] void run_iteration(std::span<const int> /*outputs*/) override {
    if (outer_.is_subproblem_finished())
      lagrangian_.update_multipliers(outer_.start_next_subproblem(lagrangian_.get_curvature_scale()));
    const Vector direction = system_.compute_direction(
        lagrangian_.get_gradient(), lagrangian_.get_curvatures(), lagrangian_.get_curvature_scale());
    const double slope = dot(lagrangian_.get_gradient(), direction);
    add_cost(system_.get_last_cost() + NewtonCosts::product_pass_count * pass_cost_);
    if (!(slope < 0 && slope > -infinity)) return update_gap_estimate(0, -slope / 2);
    const double t = lagrangian_.search_line(direction, slope);
    if (-slope < max_linearized_slope * objective_ && try_finish_with_linearized_dual(t)) return;
    lagrangian_.accept_trial();
    update_gap_estimate(-slope * t / 2, -slope / 2);
  }

  [[nodiscard]] double get_gap_estimate(int /*output*/) const override { return gap_estimate_; }
  [[nodiscard]] bool is_stalled(int /*output*/) const override { return outer_.is_stalled(); }
  [[nodiscard]] std::vector<PrimalDualIterate> get_iterates(std::span<const int> /*outputs*/) const override {
    return {lagrangian_.get_iterate()};
  }
  void reset_approximations() override {
    allows_linearized_dual_ = false;
    lagrangian_.recompute();
  }

 private:
  /// The linearized dual is tried once the slope is below this fraction of the objective, and accepted if its
  /// estimated gap is below `max_linearized_gap` times the target.
  static constexpr double max_linearized_slope = 0.1;
  static constexpr double max_linearized_gap = 0.7;

  /// On success the estimate is below the target, so the driver certifies before any further iteration.
  bool try_finish_with_linearized_dual(double t) {
    const Vector* curvatures = system_.get_exact_curvatures();
    if (!allows_linearized_dual_ || outer_.get_q() > 0 || curvatures == nullptr) return false;
    const double max_gap = max_linearized_gap * target_gap_ * objective_;
    const double gap = lagrangian_.try_linearized_dual(*curvatures, t, max_gap);
    if (gap < max_gap) gap_estimate_ = gap / objective_;
    return gap < max_gap;
  }

  void update_gap_estimate(double decrease, double predicted_decrease) {
    const IterateMetrics metrics = lagrangian_.compute_metrics();
    objective_ = metrics.objective;
    gap_estimate_ = estimate_relative_gap(metrics.row_gap + metrics.gradient_gap, objective_);
    outer_.record_step(metrics, decrease, predicted_decrease, [&] { return system_.try_grow_block(); });
  }

  OuterIteration outer_;
  NewtonSystem<T> system_;
  AugmentedLagrangian<Loss, T> lagrangian_;
  double pass_cost_;
  double target_gap_;
  double objective_ = 0;
  double gap_estimate_ = 1;
  bool allows_linearized_dual_ = true;
};

}  // namespace halfspace::detail
