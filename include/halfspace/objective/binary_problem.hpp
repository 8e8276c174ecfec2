// The regularized binary classification problem, and its certificate.
//
//   primal: minimize R(w) + Σ C ℓ(y (w·x + b))
//   dual:   maximize Σ d(α) − R*(Σ α y x)  subject to  0 ≤ α ≤ upper bound  and  Σ α y = 0
//
// Both objectives are recomputed from the data, independently of the sums that a solver updates
// incrementally.
#pragma once

#include <cmath>
#include <optional>
#include <utility>

#include "halfspace/objective/primal_bound.hpp"
#include "halfspace/objective/witness_search.hpp"

namespace halfspace::detail {

template <LossFunction Loss, PenaltyFunction Penalty, class T>
class BinaryProblem final : public Problem {
 public:
  /// The model is rounded to `float` if `is_single_precision`.
  BinaryProblem(Loss loss, Penalty penalty, BinaryDataset<T> dataset, bool is_single_precision)
      : loss_(loss),
        penalty_(penalty),
        dataset_(std::move(dataset)),
        evaluator_(loss, penalty, dataset_, is_single_precision),
        alpha_(Vector::Zero(dataset_.get_row_count())) {}

  [[nodiscard]] const BinaryDataset<T>& get_dataset() const { return dataset_; }
  [[nodiscard]] double get_primal() const override { return model_.value; }
  [[nodiscard]] double get_dual() const override { return dual_; }

  void project_dual(Vector& alpha) const override { make_feasible(loss_, dataset_, alpha); }

  void certify(PrimalDualIterate iterate, double target_gap) override {
    DualBound bound = compute_dual_bound(loss_, penalty_, dataset_, std::move(iterate.alpha));
    if (iterate.w.size() == 0) iterate.w = bound.w;
    const bool is_better_dual = bound.value >= dual_ * (1 - tie_tolerance) && bound.value < infinity;
    if (is_better_dual) dual_ = bound.value;
    PrimalBound model = evaluator_.evaluate(std::move(iterate), dual_ / (1 - target_gap));
    if (model.value <= model_.value * (1 + tie_tolerance) && std::isfinite(model.b))
      model_ = std::move(model);
    if constexpr (Loss::has_sparse_dual) {
      if (dataset_.data.statistics.is_hard_margin() && get_primal() == infinity) check_separability(bound);
    }
    if (is_better_dual) alpha_ = std::move(bound.alpha);
  }

  [[nodiscard]] PrimalDualIterate get_best_iterate() override {
    if (loss_.is_differentiable()) try_constant_model();
    return {alpha_, model_.w, model_.b};
  }

  [[nodiscard]] CertifiedModel extract_model(double tolerance, bool is_stalled) override {
    if (witness_ && get_primal() == infinity && is_stalled) throw_not_separable(*witness_);
    if (get_relative_gap() > tolerance) try_constant_model();
    const double kkt_violation = compute_max_kkt_violation();
    return {std::move(model_.w), model_.bias, std::move(alpha_), model_.value, dual_, kkt_violation};
  }

 private:
  /// Of two bounds that differ by less than this fraction, the later one has the more accurate iterate.
  static constexpr double tie_tolerance = 8 * epsilon;

  /// The iterate of a solver that stopped early can be worse than w = 0.
  [[gnu::noinline]] void try_constant_model() {
    const Index row_count = dataset_.get_row_count();
    PrimalBound constant = evaluator_.evaluate(
        {{}, Vector::Zero(dataset_.X.get_column_count()), 0, Vector::Zero(row_count)}, infinity);
    if (constant.value < model_.value || !std::isfinite(model_.w.sum()) || model_.scores.size() != row_count)
      model_ = std::move(constant);
  }

  /// Throws `NotSeparable` on an exact witness, and otherwise keeps the most precise approximate one.
  void check_separability(const DualBound& bound) {
    const double precision = witness_ ? witness_->precision : approximate_witness_precision;
    if (auto witness = make_witness(dataset_, bound.alpha, bound.w, precision)) witness_ = std::move(witness);
    if (witness_ && witness_->precision <= exact_witness_precision) throw_not_separable(*witness_);
    if (const auto witness = find_dependency_witness(dataset_, bound.alpha)) throw_not_separable(*witness);
  }

  [[nodiscard]] double compute_max_kkt_violation() const {
    MaxAccumulator violations;
    for_each_simd(dataset_.get_row_count(), [&](auto at) {
      violations.update(compute_kkt_violation(loss_, at(alpha_), model_.get_margin(dataset_.y, at),
                                              at(dataset_.data.costs)));
    });
    double max_violation = violations.reduce();
    dataset_.data.communicator.all_reduce_max(max_violation);
    return max_violation;
  }

  Loss loss_;
  Penalty penalty_;
  BinaryDataset<T> dataset_;
  PrimalEvaluator<Loss, Penalty, T> evaluator_;
  PrimalBound model_;
  Vector alpha_;
  double dual_ = 0;
  std::optional<Witness> witness_;
};

}  // namespace halfspace::detail
