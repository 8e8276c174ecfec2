// Sequential minimal optimization (SMO) on the Gram matrix, for far more features than rows.
//
// Objective: maximize Σ d(α) − ½‖w(α)‖² over the box, subject to Σ α y = 0. smo_state.hpp defines the implied
//            bias g, the sets I_up and I_low, and the analytic step.
// Selection: i maximizes g over I_up, and j maximizes the second-order gain over I_low.
// Step:      exact, for two rows of the Gram matrix, independent of the feature count.
// Stopping:  the driver stops at a certified duality gap.
// Paper:     Fan, Chen and Lin, "Working set selection using second order information for training support
//            vector machines", JMLR 2005.
#pragma once

#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "halfspace/matrix/gram_cache.hpp"
#include "halfspace/solvers/iterative_solver.hpp"
#include "halfspace/solvers/smo/smo_state.hpp"

namespace halfspace::detail {

template <QuadraticDualLoss Loss, class T>
class GramSmo final : public IterativeSolver {
  /// Selects a violating pair and optimizes it. Returns false if there is none.
  bool take_pair_step() {
    Index i = -1;
    double g_max = -infinity;
    for (Index k = 0; k < row_count_; ++k) {
      const double g = state_.get_max_increase(k) > 0 ? compute_implied_bias(k) : -infinity;
      if (g > g_max) std::tie(i, g_max) = std::pair(k, g);
    }
    if (i < 0) return false;
    const double* gram_row = gram_.get_precomputed_row(i);
    Index j = -1;
    double max_gain = 0;
    for (Index k = 0; k < row_count_; ++k) {
      const double violation = state_.get_max_decrease(k) > 0 ? g_max - compute_implied_bias(k) : 0;
      const double gain = violation * std::abs(violation) / state_.compute_pair_curvature(i, k, gram_row[k]);
      if (gain > max_gain) std::tie(j, max_gain) = std::pair(k, gain);
    }
    if (j < 0) return false;
    const double delta = state_.optimize_pair(i, j, g_max - compute_implied_bias(j), gram_row[j]);
    update_scores(i, delta);
    update_scores(j, -delta);
    return true;
  }

  /// Without a bias: optimizes the maximal violator alone. Returns false if there is none.
  bool take_single_step() {
    Index i = -1;
    double max_violation = 0;
    for (Index k = 0; k < row_count_; ++k) {
      const double violation = state_.compute_violation(k, scores_[k]);
      if (violation > max_violation) std::tie(i, max_violation) = std::pair(k, violation);
    }
    if (i >= 0) update_scores(i, state_.optimize_single(i, scores_[i]));
    return i >= 0;
  }

 public:
  /// `alpha` is feasible, or empty for zero. All rows of `gram` are precomputed.
  GramSmo(Loss loss, const BinaryDataset<T>& dataset, Vector alpha, const GramCache<T>& gram)
      : dataset_(dataset),
        row_count_(dataset.get_row_count()),
        gram_(gram),
        state_(loss, dataset, std::move(alpha)),
        all_rows_(row_count_) {
    std::iota(all_rows_.begin(), all_rows_.end(), 0);
    recompute_scores();
  }

  /// About one update per row.
  void run_iteration(std::span<const int> /*outputs*/) override {
    for (Index step = 0; step <= row_count_ / 2; ++step) {
      add_cost(step_cost_per_row * static_cast<double>(row_count_));
      if (!(dataset_.data.fit_bias ? take_pair_step() : take_single_step())) break;
    }
    const double w_squared_norm = compute_sum(
        row_count_, [&](auto at) { return at(dataset_.y) * at(state_.get_alpha()) * at(scores_); });
    state_.update_gap_estimate(all_rows_, scores_, w_squared_norm);
    scores_ *= state_.rescale_alpha(w_squared_norm);
  }

  [[nodiscard]] double get_gap_estimate(int /*output*/) const override { return state_.get_gap_estimate(); }
  [[nodiscard]] bool is_stalled(int /*output*/) const override { return state_.is_stalled(); }
  [[nodiscard]] std::vector<PrimalDualIterate> get_iterates(std::span<const int> /*outputs*/) const override {
    return {PrimalDualIterate{state_.get_alpha(), {}, state_.get_bias()}};
  }
  void reset_approximations() override { recompute_scores(); }

 private:
  static constexpr double step_cost_per_row = 8;

  [[nodiscard]] double compute_implied_bias(Index i) const {
    return state_.compute_implied_bias(i, scores_[i]);
  }

  /// The effect of w += coefficient × xᵢ.
  void update_scores(Index i, double coefficient) {
    scores_ += coefficient * Eigen::Map<const Vector>(gram_.get_precomputed_row(i), row_count_);
  }

  void recompute_scores() {
    scores_.setZero(row_count_);
    for (Index i = 0; i < row_count_; ++i) {
      if (const double alpha = state_.get_alpha()[i]; alpha != 0) update_scores(i, dataset_.y[i] * alpha);
    }
  }

  const BinaryDataset<T>& dataset_;
  Index row_count_;
  const GramCache<T>& gram_;
  SmoState<Loss, T> state_;
  Buffer<int> all_rows_;
  Vector scores_;  // X w = G (α y)
};

}  // namespace halfspace::detail
