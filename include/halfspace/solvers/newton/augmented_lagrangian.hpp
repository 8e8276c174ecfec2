// The function that Newton's method minimizes, with its gradient, curvatures and line search.
//
// L(w, b) = ½‖w‖² + Σ φ(m), where −φ′(m) = α(m) is the loss's proximal step from the multipliers α₀, with
// q = 1/σ. For the hinge loss α(m) = clip(α₀ + σ (1 − m), 0, C), which smooths its breakpoint. With q = 0, L
// is the primal objective itself. The gradient is (w − Σ α y x, −Σ α y).
#pragma once

#include <algorithm>
#include <utility>

#include "halfspace/objective/binary_dataset.hpp"
#include "halfspace/objective/line_search.hpp"
#include "halfspace/objective/penalties.hpp"
#include "halfspace/objective/problem.hpp"
#include "halfspace/solvers/gap_accumulator.hpp"
#include "halfspace/solvers/newton/outer_iteration.hpp"

namespace halfspace::detail {

/// Holds the iterate. A step is `search_line` followed by `accept_trial` or a successful
/// `try_linearized_dual`.
template <LossFunction Loss, class T>
class AugmentedLagrangian {
 public:
  /// The α of `start` becomes α₀.
  AugmentedLagrangian(Loss loss, const BinaryDataset<T>& dataset, PrimalDualIterate start, double q)
      : loss_(loss),
        dataset_(dataset),
        data_(dataset.data),
        q_(q),
        w_(start.w.size() > 0 ? std::move(start.w) : Vector::Zero(data_.rows.cols())),
        b_(start.b),
        multipliers_(start.alpha.size() > 0 ? std::move(start.alpha) : Vector::Zero(get_row_count())),
        alpha_(get_row_count()),
        trial_alpha_(get_row_count()),
        curvatures_(get_row_count()),
        margin_slopes_(get_row_count()),
        scratch_(get_row_count()) {
    recompute();
  }

  [[nodiscard]] PrimalDualIterate get_iterate() const { return {alpha_, w_, b_}; }
  /// The last entry belongs to the bias.
  [[nodiscard]] const Vector& get_gradient() const { return gradient_; }
  /// −dα/dm for each row, divided by `get_curvature_scale()`.
  [[nodiscard]] const Vector& get_curvatures() const { return curvatures_; }
  /// A typical curvature. With it factored out, a change of σ leaves the sums of the Hessian valid.
  [[nodiscard]] double get_curvature_scale() const {
    return loss_.compute_curvature(data_.statistics.mean_cost / 2, q_, data_.statistics.mean_cost);
  }

  /// Computes the margins and the gradient from w and b.
  [[gnu::noinline]] void recompute() {
    margins_ = dot(w_, w_) > 0 ? dataset_.X.multiply(w_) : Vector::Zero(get_row_count());
    convert_to_margins(margins_, b_);
    alpha_.setZero();
    margin_slopes_.setZero();
    evaluate_trial(0);
    accept_trial();
  }

  /// Sets α₀ = α, and replaces q.
  void update_multipliers(double q) {
    multipliers_ = alpha_;
    q_ = q;
    evaluate_trial(0);
    accept_trial();
  }

  /// Moves (w, b) to the minimum along `direction`, in which L has the derivative `slope` < 0, and sets the
  /// trial α. Returns the step length.
  double search_line(const Vector& direction, double slope) {
    const double bias_direction = direction[w_.size()];
    dataset_.X.multiply(direction.data(), margin_slopes_.data());
    convert_to_margins(margin_slopes_, bias_direction);
    direction_squared_norm_ = squared_norm(get_weight_part(direction));
    const auto compute_derivatives = [&](double t) {
      const Derivatives rows = evaluate_trial(t);
      return Derivatives{slope + t * direction_squared_norm_ + rows.first,
                         direction_squared_norm_ + rows.second};
    };
    const double t = minimize_convex_1d(compute_derivatives, -line_search_tolerance * slope);
    add_scaled(get_weight_part(direction), t, w_.data());
    b_ += t * bias_direction;
    add_scaled(as_row_view(margin_slopes_), t, margins_.data());
    return t;
  }

  /// Sets α to the trial α, and updates the gradient. Σ α y x is updated incrementally if few rows changed.
  [[gnu::noinline]] void accept_trial() {
    const double incremental_saving = compute_sum(get_row_count(), [&](auto at) {
      return select_or_zero(at(trial_alpha_) > 0, at.broadcast(1)) -
             select_or_zero(at(trial_alpha_) != at(alpha_), at.broadcast(incremental_cost_factor));
    });
    if (local_row_sum_.size() == 0 || incremental_saving <= 0) {
      local_row_sum_.setZero(w_.size());
      alpha_.setZero();
    }
    for_each_simd(get_row_count(),
                  [&](auto at) { at.set(scratch_, at(dataset_.y) * (at(trial_alpha_) - at(alpha_))); });
    dataset_.X.add_local_transpose_product(scratch_, local_row_sum_);
    alpha_.swap(trial_alpha_);
    gradient_.resize(w_.size() + 1);
    for (Index j = 0; j < w_.size(); ++j) gradient_[j] = -local_row_sum_[j];
    gradient_[w_.size()] = data_.fit_bias ? -dot(alpha_, dataset_.y) : 0;
    data_.communicator.all_reduce_sum(gradient_);
    for (Index j = 0; j < w_.size(); ++j) gradient_[j] += w_[j];
  }

  /// The duality gap of α(m) is ½‖gradient‖², which on unscaled data stays large for some steps after w is
  /// optimal. But the α of Newton's linearization with `curvatures` satisfies w(α) = w exactly after a step
  /// of length t = 1. Returns the estimated gap of that α. If it is below `max_gap`, adopts that α; then
  /// `recompute` must precede any further step. Requires q = 0.
  double try_linearized_dual(const Vector& curvatures, double t, double max_gap) {
    double gap = data_.sum_over_rows([&, scale = get_curvature_scale()](auto at) {
      const auto change = at(alpha_) - scale * at(curvatures) * at(margin_slopes_) - at(trial_alpha_);
      const auto limit = compute_bound_distance(loss_, at(trial_alpha_), at(data_.costs)) / 2;
      const auto clipped = select_min(select_max(change, -limit), limit);
      at.set(scratch_, at(trial_alpha_) + clipped);
      return approximate_row_gap(loss_, at(trial_alpha_), clipped, at(data_.costs)) +
             2 * (change - clipped) * (change - clipped) * at(data_.squared_norms);
    });
    gap += L2Penalty::compute_from_squared_norm((1 - t) * (1 - t) * direction_squared_norm_);
    if (gap < max_gap) alpha_.swap(scratch_);
    return gap;
  }

  [[nodiscard, gnu::noinline]] IterateMetrics compute_metrics() const {
    GapAccumulator row_gaps;
    SumAccumulator loss_terms;
    SumAccumulator squared_changes;
    MaxAccumulator changes;
    if constexpr (Loss::has_quadratic_dual) {
      for_each_simd(get_row_count(), [&, loss = loss_](auto at) {
        loss_terms += loss.compute_dual(at(alpha_), at(data_.costs)) - at(alpha_) * at(margins_);
        if (q_ == 0) return;
        row_gaps.add_row(loss, at(alpha_), at(margins_), at(data_.costs), at.broadcast(1));
        const auto change = at(alpha_) - at(multipliers_);
        squared_changes += change * change;
        changes.update(simd_abs(change));
      });
    } else {
      // A lower bound on the loss that needs no logarithms. It only serves as a scale.
      loss_terms += alpha_.sum();
    }
    IterateMetrics metrics{.objective = loss_terms.reduce(),
                           .multiplier_squared_change = squared_changes.reduce(),
                           .multiplier_max_change = changes.reduce(),
                           .w_squared_norm = dot(w_, w_),
                           .b = b_};
    data_.communicator.all_reduce_sum(metrics.objective, metrics.multiplier_squared_change);
    data_.communicator.all_reduce_max(metrics.multiplier_max_change);
    metrics.objective += L2Penalty::compute_from_squared_norm(metrics.w_squared_norm);
    metrics.row_gap = row_gaps.reduce(loss_.is_differentiable(), data_.communicator);
    const double bias_gradient = gradient_[w_.size()];
    metrics.gradient_gap = L2Penalty::compute_from_squared_norm(squared_norm(get_weight_part(gradient_))) +
                           bias_gradient * bias_gradient * data_.statistics.mean_squared_norm;
    return metrics;
  }

 private:
  /// The line search stops when the derivative has fallen to this fraction of its initial magnitude.
  static constexpr double line_search_tolerance = 0.05;
  /// An incremental update accumulates rounding errors, so it must read this many times fewer rows.
  static constexpr double incremental_cost_factor = 1.25;

  [[nodiscard]] Index get_row_count() const { return dataset_.get_row_count(); }
  /// All entries but the last, which belongs to the bias.
  [[nodiscard]] RowView<double> get_weight_part(const Vector& v) const {
    return {.values = v.data(), .size = static_cast<int>(w_.size())};
  }
  /// Replaces each score s by y (s + b).
  void convert_to_margins(Vector& scores, double b) const {
    for_each_simd(get_row_count(), [&](auto at) { at.set(scores, at(dataset_.y) * (at(scores) + b)); });
  }

  /// Sets the trial α and the curvatures for the step length t. Returns the loss's part of L′(t) − L′(0) and
  /// of L″(t).
  [[gnu::noinline]] Derivatives evaluate_trial(double t) {
    SumAccumulator first;
    SumAccumulator second;
    for_each_simd(
        get_row_count(), [&, loss = loss_, q = q_, inverse_scale = 1 / get_curvature_scale()](auto at) {
          const auto C = at(data_.costs);
          const auto slope = at(margin_slopes_);
          const auto alpha = loss.compute_proximal_step(at(multipliers_), at(margins_) + t * slope, q, C);
          const auto curvature =
              select_or_zero(compute_bound_distance(loss, alpha, C) > 0, loss.compute_curvature(alpha, q, C));
          first += (at(alpha_) - alpha) * slope;
          second += curvature * slope * slope;
          at.set(trial_alpha_, alpha);
          at.set(curvatures_, curvature * inverse_scale);
        });
    Derivatives sums{first.reduce(), second.reduce()};
    data_.communicator.all_reduce_sum(sums.first, sums.second);
    return sums;
  }

  Loss loss_;
  const BinaryDataset<T>& dataset_;
  const TrainingData<T>& data_;
  double q_;
  Vector w_;
  double b_;
  Vector multipliers_;  // α₀
  Vector alpha_;
  Vector trial_alpha_;
  Vector margins_;
  Vector curvatures_;
  Vector margin_slopes_;  // dm/dt along the last direction.
  Vector scratch_;
  Vector local_row_sum_;  // Σ α y x over the rows of this rank.
  Vector gradient_;
  double direction_squared_norm_ = 0;  // Without the bias.
};

}  // namespace halfspace::detail
