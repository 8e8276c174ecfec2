// Sequential minimal optimization (SMO) for the linear kernel. It stores w instead of the dual gradient.
//
// Objective: maximize Σ d(α) − ½‖w(α)‖² over the box, subject to Σ α y = 0. smo_state.hpp defines the implied
//            bias g, the sets I_up and I_low, and the analytic step.
// Selection: the active rows are shuffled and split into blocks. Each block pairs I_up by descending g with
//            I_low by ascending g. An iteration ends with a block of each block's maximal violators.
// Step:      exact, for a few reads of the two rows, independent of the row count.
// Stopping:  the driver stops at a certified duality gap.
// Paper:     Platt, "Sequential minimal optimization", 1998.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "halfspace/solvers/active_set.hpp"
#include "halfspace/solvers/iterative_solver.hpp"
#include "halfspace/solvers/smo/smo_state.hpp"

namespace halfspace::detail {

template <QuadraticDualLoss Loss, class T>
class Smo final : public IterativeSolver {
  /// Selects the violating pairs of a block, and takes a step on each.
  void optimize_block(std::span<const int> block) {
    up_.clear();
    low_.clear();
    X_.for_each_row(block, [&](Index i, const CurrentRow<T>& x) { add_candidate(i, x); });
    sort_candidates(up_);
    sort_candidates(low_);
    for (Index k = 0; k < std::min<Index>(up_.size(), low_.size()); ++k) {
      if (up_[k].key + low_[k].key <= 0) break;  // gᵢ − gⱼ
      take_step(up_[k].row, low_[k].row);
    }
  }

  /// Optimizes αᵢ and αⱼ. The violation is recomputed, because earlier steps of the block have changed w.
  void take_step(Index i, Index j) {
    const double violation = state_.compute_implied_bias(i, dot(X_[i], w_.data())) -
                             state_.compute_implied_bias(j, dot(X_[j], w_.data()));
    add_cost(data_.statistics.get_row_cost(2));
    if (violation <= 0 || state_.get_max_increase(i) <= 0 || state_.get_max_decrease(j) <= 0) return;
    const double delta = state_.optimize_pair(i, j, violation, dot(X_[i], X_[j], scratch_.data()));
    update_weights(i, delta);   // w += δ xᵢ
    update_weights(j, -delta);  // w −= δ xⱼ
  }

 public:
  /// `alpha` is feasible, or empty for zero.
  Smo(Loss loss, const BinaryDataset<T>& dataset, Vector alpha, std::uint64_t seed)
      : dataset_(dataset),
        data_(dataset.data),
        X_(dataset.X),
        state_(loss, dataset, std::move(alpha)),
        w_(dataset.sum_signed_rows(state_.get_alpha())),
        scores_(X_.get_row_count()),
        scratch_(X_.get_column_count(), 0),
        active_set_(X_.get_row_count(), seed, ActiveSet::always_uniform) {}

  void run_iteration(std::span<const int> /*outputs*/) override {
    const std::span<const int> order = active_set_.start_epoch();
    maximal_violators_.clear();
    for (std::size_t first = 0; first < order.size(); first += block_size)
      optimize_block(order.subspan(first, std::min<std::size_t>(block_size, order.size() - first)));
    if (order.size() > block_size) optimize_block(Buffer<int>(maximal_violators_));
    finish_iteration(order);
  }

  [[nodiscard]] double get_gap_estimate(int /*output*/) const override { return state_.get_gap_estimate(); }
  [[nodiscard]] bool is_stalled(int /*output*/) const override {
    return state_.is_stalled() && were_all_rows_active_;
  }
  [[nodiscard]] std::vector<PrimalDualIterate> get_iterates(std::span<const int> /*outputs*/) const override {
    return {PrimalDualIterate{state_.get_alpha(), w_, state_.get_bias()}};
  }
  void reset_approximations() override {
    active_set_.unshrink_all();
    w_ = dataset_.sum_signed_rows(state_.get_alpha());
  }

 private:
  /// A larger block finds better pairs, but its ranking is staler when the last pair is reached.
  static constexpr std::size_t block_size = 32;
  /// The cost of the pass over w in each iteration, per column.
  static constexpr double cost_per_column = 0.25;

  struct Candidate {
    double key;  // g in I_up and −g in I_low, so that both sort in descending order.
    int row;
  };

  /// Adds row i to I_up and I_low. Without a bias, optimizes it alone instead.
  [[gnu::noinline]] void add_candidate(Index i, CurrentRow<T> x) {
    scores_[i] = x.dot(w_.data());
    if (!data_.fit_bias) return update_weights(i, state_.optimize_single(i, scores_[i]));
    const double implied_bias = state_.compute_implied_bias(i, scores_[i]);
    if (state_.get_max_increase(i) > 0) up_.push_back({implied_bias, static_cast<int>(i)});
    if (state_.get_max_decrease(i) > 0) low_.push_back({-implied_bias, static_cast<int>(i)});
  }

  /// Sorts the maximal violator first, and records it for the last block of the iteration.
  void sort_candidates(Buffer<Candidate>& candidates) {
    std::sort(candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
      return a.key > b.key || (a.key == b.key && a.row < b.row);
    });
    if (!candidates.empty() && (maximal_violators_.empty() || maximal_violators_.back() != candidates[0].row))
      maximal_violators_.push_back(candidates[0].row);
  }

  void update_weights(Index i, double coefficient) {
    if (coefficient == 0) return;
    add_scaled(X_[i], coefficient, w_.data());
    add_cost(data_.statistics.get_row_cost(2));
  }

  /// Updates the bias, the gap estimate and the active set.
  void finish_iteration(std::span<const int> order) {
    const double w_squared_norm = dot(w_, w_);
    state_.update_gap_estimate(order, scores_, w_squared_norm);
    for (const int i : order) active_set_.record_violation(i, state_.compute_violation(i, scores_[i]));
    were_all_rows_active_ = std::ssize(order) == X_.get_row_count();
    if (state_.is_stalled()) active_set_.unshrink_all();
    if (const double scale = state_.rescale_alpha(w_squared_norm); scale != 1) w_ *= scale;
    add_cost(data_.statistics.get_row_cost(std::ssize(order)) +
             (static_cast<double>(X_.get_row_count()) + cost_per_column * static_cast<double>(w_.size())));
  }

  const BinaryDataset<T>& dataset_;
  const TrainingData<T>& data_;
  DesignMatrix<T> X_;
  SmoState<Loss, T> state_;
  Vector w_;
  Vector scores_;           // w·x when each row was last read.
  Buffer<double> scratch_;  // Zeros, for the inner product of two rows.
  ActiveSet active_set_;
  Buffer<Candidate> up_;
  Buffer<Candidate> low_;
  Buffer<int> maximal_violators_;
  bool were_all_rows_active_ = false;
};

}  // namespace halfspace::detail
