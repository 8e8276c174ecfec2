// The perceptron.
//
// Objective: any (w, b) with y (w·x + b) > 0 for all rows.
// Step:      on a mistake, w += η y x and b += η y. So w = Σ α y x, where α sums a row's step sizes.
//            forms.hpp gives the cost in the primal and the dual form.
// Stopping:  after an epoch without a mistake. If a hyperplane has margin γ on rows of norm at most R, with
//            the bias counted as a feature, there are at most (R / γ)² mistakes.
// Papers:    Rosenblatt, "The perceptron", 1958; Novikoff, "On convergence proofs on perceptrons", 1962.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "halfspace/objective/problem.hpp"
#include "halfspace/solvers/perceptron/forms.hpp"

namespace halfspace::detail {

/// `Form` is `PrimalForm` or `DualForm`.
template <class T, class Form>
class PerceptronSolver {
 public:
  /// One pass over the rows in `order`. Calls `on_mistake(i, margin)` after each update.
  void run_epoch(std::span<const int> order, const auto& on_mistake) {
    std::int64_t time = time_;
    form_.for_each_score(order, [&](Index i, double score) {
      const double y = dataset_.y[i];
      const double margin = y * (score + b_);
      if (is_mistake(margin)) {
        const double eta = learning_rate_ * dataset_.data.costs[i];
        form_.add_row(i, eta * y);                  // w += η y x
        if (dataset_.data.fit_bias) b_ += eta * y;  // b += η y
        alpha_[i] += eta;
        time_weighted_alpha_[i] += eta * static_cast<double>(time);
        on_mistake(i, output_scale_ * margin);
      }
      ++time;
    });
    time_ = time;
  }

  /// `form` was constructed from `start.w`. A row's cost multiplies its step size.
  PerceptronSolver(const BinaryDataset<T>& dataset, Form form, PrimalDualIterate start, double learning_rate)
      : dataset_(dataset),
        form_(std::move(form)),
        start_(std::move(start)),
        // From a zero start, the learning rate only scales the result. Applying it last keeps the arithmetic
        // on integer data exact, including ties.
        output_scale_(start_.b == 0 && dot(start_.w, start_.w) == 0 ? learning_rate : 1),
        learning_rate_(learning_rate / output_scale_),
        zero_tolerance_(learning_rate_ * dataset.data.statistics.mean_cost *
                        std::min<double>(relative_zero_tolerance * dataset.data.statistics.mean_squared_norm,
                                         max_zero_tolerance)),
        b_(start_.b),
        alpha_(Vector::Zero(dataset.get_row_count())),
        time_weighted_alpha_(alpha_) {}

  /// Σ cost over the rows in `order` that the current weights misclassify.
  [[nodiscard, gnu::noinline]] double compute_weighted_error(std::span<const int> order) const {
    double error = 0;
    form_.for_each_score(order, [&](Index i, double score) {
      error += is_mistake(dataset_.y[i] * (score + b_)) ? dataset_.data.costs[i] : 0;
    });
    return error;
  }

  /// After an epoch without a mistake: whether the weights that will be returned have none either. The scores
  /// of the dual form accumulate rounding errors, so they are recomputed.
  bool verify_convergence(std::span<const int> order) {
    if constexpr (Form::stores_weights) {
      return true;
    } else {
      form_.recompute_scores(compute_weights(alpha_));
      return compute_weighted_error(order) == 0;
    }
  }

  /// In units of the internal learning rate, as `make_iterate` takes it.
  [[nodiscard]] const Vector& get_alpha() const { return alpha_; }

  [[nodiscard, gnu::noinline]] PrimalDualIterate make_iterate(const Vector& alpha) const {
    return {output_scale_ * alpha, output_scale_ * compute_weights(alpha),
            dataset_.data.fit_bias ? output_scale_ * (start_.b + dot(alpha, dataset_.y)) : 0};
  }
  [[nodiscard]] PrimalDualIterate get_last_iterate() const {
    if constexpr (Form::stores_weights) {
      return {output_scale_ * alpha_, output_scale_ * form_.get_weights(), output_scale_ * b_};
    } else {
      return {output_scale_ * alpha_, output_scale_ * compute_weights(alpha_), output_scale_ * b_};
    }
  }
  /// The mean of the iterates after each row, in which a step at time t of T has the weight 1 − t / T.
  /// Requires at least one epoch.
  [[nodiscard]] PrimalDualIterate compute_averaged_iterate() const {
    return make_iterate((alpha_ - time_weighted_alpha_ / static_cast<double>(time_)).cwiseMax(0));
  }
  /// The distance of the averaged (w, b) from the start.
  [[nodiscard, gnu::noinline]] double compute_averaged_distance() const {
    const PrimalDualIterate averaged = compute_averaged_iterate();
    const Vector difference = averaged.w - start_.w;
    return std::hypot(std::sqrt(dot(difference, difference)), averaged.b - start_.b);
  }

 private:
  /// The tolerance for a zero margin, per unit of step size: a fraction of the mean ‖x‖², with an upper
  /// bound.
  static constexpr double relative_zero_tolerance = 1e-12;
  static constexpr double max_zero_tolerance = 1e-6;

  /// margin ≤ 0, up to rounding errors, which differ between the forms and between dense and sparse storage.
  [[nodiscard]] bool is_mistake(double margin) const { return !(margin > zero_tolerance_); }

  [[nodiscard]] Vector compute_weights(const Vector& alpha) const {
    return start_.w + dataset_.sum_signed_rows(alpha);
  }

  const BinaryDataset<T>& dataset_;
  Form form_;
  PrimalDualIterate start_;
  double output_scale_;
  double learning_rate_;
  double zero_tolerance_;
  double b_;
  Vector alpha_;
  Vector time_weighted_alpha_;  // Σ η t over each row's steps.
  std::int64_t time_ = 0;       // The number of rows processed.
};

}  // namespace halfspace::detail
