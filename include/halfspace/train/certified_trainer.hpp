// One-vs-rest training with a duality gap certificate, shared by the SVM and logistic regression.
#pragma once

#include <utility>
#include <vector>

#include "halfspace/train/solve.hpp"
#include "halfspace/train/trainer.hpp"

namespace halfspace::detail {

/// The derived class provides `get_preprocessing_options` and `get_loss`.
template <Real Scalar, class Options>
class CertifiedTrainer : public TrainerBase<Scalar, Options> {
 public:
  /// Like `fit`, with a warm start from an earlier fit to the same rows, such as one with another C. It
  /// reaches the same optimum, in fewer iterations if the two are close.
  template <FeatureMatrix M, LabelSequence Y = std::initializer_list<int>>
  [[nodiscard]] Fit<Scalar, LabelOf<Y>> fit_from(this const auto& self, const Fit<Scalar, LabelOf<Y>>& start,
                                                 const M& X, const Y& y, const RowWeights& weights = {}) {
    return TrainerAccess::fit_rows(self, make_row_matrix(X), encode_labels(y), weights, &start);
  }

 protected:
  /// `link` becomes the link function of the models.
  CertifiedTrainer(Options trainer_options, Link link)
      : TrainerBase<Scalar, Options>(std::move(trainer_options)), link_(link) {
    const Options& options = this->options();
    require_option(options.C > 0 && options.C < infinity, "C", "C must be positive and finite, got {}",
                   options.C);
    require_option(options.tolerance > 0 && options.tolerance < 1, "tolerance",
                   "tolerance must be in (0, 1), got {}", options.tolerance);
    require_option(options.max_iterations > 0, "max_iterations", "max_iterations must be positive, got {}",
                   options.max_iterations);
  }

 private:
  friend TrainerAccess;

  /// Trains on this rank's partition of the rows. `warm_start` may be null.
  template <class T, class Label>
  [[nodiscard]] Fit<Scalar, Label> fit_rows(
      this const auto& self, RowMatrix<T> rows, EncodedLabels<Label> labels, const RowWeights& weights,
      const std::type_identity_t<Fit<Scalar, Label>>* warm_start = nullptr,
      const Communicator& communicator = {}) {
    const Options& options = self.options();
    Monitor monitor(options.max_iterations, options.time_limit, options.observer, communicator);
    const TrainingSet<T, Label> set(std::move(rows), std::move(labels), weights,
                                    TrainerAccess::get_preprocessing_options(self), communicator);
    std::vector<int> positive_classes;
    std::vector<PrimalDualIterate> initial_iterates(to_size(set.scorer_count()));
    for (Index k = 0; k < set.scorer_count(); ++k) {
      positive_classes.push_back(get_positive_class(k, set.scorer_count()));
      if (warm_start == nullptr) continue;
      initial_iterates[to_size(k)] = set.make_iterate(warm_start->model, k);
      initial_iterates[to_size(k)].alpha = set.gather_from_input_rows(warm_start->alpha(k));
    }
    FitBuilder<Scalar, Label, Report> builder(set, set.classes());
    const SolveOptions solve_options{options.solver, options.tolerance, options.seed,
                                     std::same_as<Scalar, float>};
    try {
      solve(TrainerAccess::get_loss(self), set.data(), positive_classes, std::move(initial_iterates),
            solve_options, monitor, [&](Index k, const Solution& solution) {
              builder.add_scorer(k, solution.w, solution.bias, solution.alpha, solution.report);
            });
    } catch (const NotSeparable& error) {
      throw remap_to_input_indices(error.witness, set);
    }
    monitor.rethrow_observer_exception();
    return std::move(builder).build(static_cast<const CertifiedTrainer&>(self).link_);
  }

  template <class T, class Label>
  static NotSeparable remap_to_input_indices(Witness witness, const TrainingSet<T, Label>& set) {
    witness.coefficients = set.scatter_to_input_rows(witness.coefficients);
    witness.point = set.scatter_to_input_columns(witness.point);
    const std::string label = quote_text(format_label<Label>(set.classes()[to_size(witness.positive_class)]));
    return {
        std::format("no hyperplane{} separates class {} from the other rows, so the hard-margin problem is "
                    "infeasible; use a soft margin",
                    set.data().fit_bias ? "" : " through the origin", label),
        std::move(witness)};
  }

  Link link_;
};

}  // namespace halfspace::detail
