// Training followed by probability calibration or a decision threshold.
#pragma once

#include <utility>

#include "halfspace/eval/postprocessing.hpp"

namespace halfspace {

/// A `Fit` or `TextFit` whose `model` has adjusted scores. Its report and dual variables certify
/// `certified_model`, and not `model`.
template <class BaseFit>
struct PostprocessedFit : BaseFit {
  decltype(BaseFit::model) certified_model;  ///< The trainer's result, before the adjustment.
  ScoreTransform transform;                  ///< From the scores of `certified_model` to those of `model`.
  /// Whether the squared hinge replaced the hinge, which gave some class a nearly constant score.
  bool is_loss_replaced = false;
};

/// Trains like `trainer.fit`, and folds the adjustment that `postprocessing` selects into the model.
/// `trainer` is any trainer with a matrix as `data`, or a `TextClassifier` with documents.
template <class Trainer, class Input, class Y = std::initializer_list<int>>
auto fit_postprocessed(const Trainer& trainer, const Input& data, const Y& y,
                       const Postprocessing& postprocessing, const FoldOptions& options = {}) {
  detail::check_postprocessing(postprocessing,
                               detail::PipelineTraits<Trainer>::get_trainer(trainer).options().fit_bias);
  const auto& samples = detail::make_multipass(data);
  const auto& labels = detail::make_multipass(y);
  detail::ScoreAdjustment adjustment;
  if (postprocessing.uses_folds()) {
    const auto runner = detail::make_fold_runner(trainer, samples, labels, options);
    adjustment = detail::learn_adjustment(detail::make_fold_trainer(trainer, runner.class_count()), runner,
                                          postprocessing);
  }
  auto fit = adjustment.configure_pipeline(trainer).fit(samples, labels, options.weights);
  if (adjustment.is_cancelled) fit.report.status = Status::cancelled;
  if (!postprocessing.uses_folds())
    adjustment = detail::make_fixed_adjustment(postprocessing, std::ssize(fit.model.classes()));
  auto certified_model = std::exchange(fit.model, adjustment.adjust_model(fit.model));
  return PostprocessedFit<decltype(fit)>{std::move(fit), std::move(certified_model),
                                         std::move(adjustment.transform), adjustment.uses_squared_hinge};
}

/// Gives the model probabilities: a softmax of its scores, with a scale and an offset for each scorer that
/// are fitted to held-out scores. They are folded into the model, so the predicted class is the most probable
/// one.
template <class Trainer, class Input, class Y = std::initializer_list<int>>
auto fit_calibrated(const Trainer& trainer, const Input& data, const Y& y, const FoldOptions& options = {}) {
  return fit_postprocessed(trainer, data, y, {.calibrate = true}, options);
}

}  // namespace halfspace
