// One binary problem for each column of the targets, and the solvers for them.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "halfspace/objective/binary_problem.hpp"
#include "halfspace/solvers/coordinate_descent/dual_coordinate_descent.hpp"
#include "halfspace/solvers/newton/gram_newton.hpp"
#include "halfspace/solvers/smo/gram_smo.hpp"
#include "halfspace/solvers/smo/smo.hpp"
#include "halfspace/train/problem_factory.hpp"

namespace halfspace::detail {

template <LossFunction Loss, PenaltyFunction Penalty, class T>
  requires CoordinateDescentObjective<Loss, Penalty> && NewtonObjective<Loss, Penalty>
class BinaryProblemFactory final : public ProblemFactory {
 public:
  /// Selects the solvers and computes what they share. Throws `NotSeparable` if duplicate rows contradict a
  /// hard margin.
  BinaryProblemFactory(Loss loss, Penalty penalty, const TrainingData<T>& data, Targets targets,
                       const SolveOptions& options)
      : loss_(loss),
        penalty_(penalty),
        data_(data),
        targets_(std::move(targets)),
        options_(options),
        schedule_(make_schedule(data.statistics,
                                {.is_differentiable = loss.is_differentiable(),
                                 .has_sparse_dual = Loss::has_sparse_dual,
                                 .supports_smo = supports_smo,
                                 .output_count = targets_.get_output_count(),
                                 .is_distributed = !data.communicator.is_single_rank()},
                                options)) {
    const Stage& first = schedule_.stages.front();
    if (first.algorithm == Algorithm::gram_smo || first.algorithm == Algorithm::gram_newton)
      precompute_gram(first.gram_precision);
    if constexpr (Loss::has_sparse_dual) {
      if (data.statistics.is_hard_margin() && may_have_duplicate_rows()) check_duplicate_rows(data, targets_);
    }
  }

  [[nodiscard]] const SolverSchedule& get_schedule() const { return schedule_; }

  [[nodiscard]] std::unique_ptr<Problem> make_problem(int index) const override {
    return std::make_unique<ProblemType>(loss_, penalty_, BinaryDataset<T>(data_, targets_, index),
                                         options_.single_precision);
  }

  [[nodiscard]] std::unique_ptr<IterativeSolver> make_solver(
      const Stage& stage, std::span<const int> indices, const Problem& first_problem,
      std::span<PrimalDualIterate> starts) const override {
    if (stage.algorithm == Algorithm::blocked_coordinate_descent)
      return make_coordinate_descent<WeightBlock>(indices, starts, ProximalPreconditioner(data_));
    if (stage.algorithm == Algorithm::coordinate_descent)
      return make_coordinate_descent<double>(indices, starts, ProximalPreconditioner(data_));

    // NOLINTNEXTLINE(*-static-cast-downcast): `make_problem` created it.
    const BinaryDataset<T>& dataset = static_cast<const ProblemType&>(first_problem).get_dataset();
    PrimalDualIterate& start = starts[0];
    if constexpr (supports_smo) {
      if (stage.algorithm == Algorithm::gram_smo)
        return std::make_unique<GramSmo<Loss, T>>(loss_, dataset, std::move(start.alpha), *gram_);
      if (stage.algorithm == Algorithm::smo)
        return std::make_unique<Smo<Loss, T>>(loss_, dataset, std::move(start.alpha), options_.seed);
    } else if (stage.algorithm == Algorithm::gram_newton) {
      return std::make_unique<GramNewton<Loss, T>>(
          loss_, BinaryDataset<T>(*gram_factor_data_, targets_, indices[0]), start, schedule_.target_gap);
    }

    if (stage.warm_up_epoch_count > 0 && start.alpha.size() == 0) {
      constexpr std::array outputs{0};
      const auto warm_up = make_coordinate_descent<double>(indices, starts, ProximalPreconditioner());
      for (int epoch = 0; epoch < stage.warm_up_epoch_count; ++epoch) warm_up->run_iteration(outputs);
      start = std::move(warm_up->get_iterates(outputs)[0]);
    }
    const LinearSolver linear_solver = stage.algorithm == Algorithm::newton_cholesky
                                           ? LinearSolver::cholesky
                                           : LinearSolver::conjugate_gradients;
    return std::make_unique<Newton<Loss, T>>(loss_, dataset, std::move(start), linear_solver,
                                             schedule_.target_gap);
  }

 private:
  using ProblemType = BinaryProblem<Loss, Penalty, T>;
  static constexpr bool supports_smo = SmoObjective<Loss, Penalty>;

  template <class Weight>
  [[nodiscard, gnu::noinline]] std::unique_ptr<IterativeSolver> make_coordinate_descent(
      std::span<const int> indices, std::span<const PrimalDualIterate> starts,
      ProximalPreconditioner preconditioner) const {
    return std::make_unique<DualCoordinateDescent<Loss, T, Weight>>(
        loss_, data_, targets_.select_columns(indices), starts, options_.seed, std::move(preconditioner));
  }

  /// False if the Gram matrix shows that no two rows are parallel, which is cheaper than hashing long rows.
  [[nodiscard]] bool may_have_duplicate_rows() const {
    if (!gram_) return true;
    constexpr double min_squared_cosine = 0.99;  // Allows for a single-precision Gram matrix.
    const Vector& norms = data_.squared_norms;
    for (Index i = 0; i < norms.size(); ++i) {
      const double* products = gram_->get_precomputed_row(i);
      for (Index j = 0; j < i; ++j) {
        if (!(products[j] * products[j] < min_squared_cosine * norms[i] * norms[j])) return true;
      }
    }
    return false;
  }

  void precompute_gram(Precision precision) {
    const bool is_float = precision == Precision::float32;
    gram_.emplace(data_.rows, /*budget_bytes=*/~std::size_t{0}, data_.threads);
    is_float ? gram_->template precompute_rows<float>() : gram_->precompute_rows();
    if constexpr (!supports_smo)
      gram_factor_data_ = make_gram_factor_data(
          data_, *gram_,
          is_float ? GramNewtonParameters::float_precision : GramNewtonParameters::double_precision);
  }

  Loss loss_;
  Penalty penalty_;
  const TrainingData<T>& data_;
  Targets targets_;
  SolveOptions options_;
  SolverSchedule schedule_;
  std::optional<GramCache<T>> gram_;
  std::optional<TrainingData<T>> gram_factor_data_;
};

}  // namespace halfspace::detail
