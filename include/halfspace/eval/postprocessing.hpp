// Learns a calibration or a decision threshold from held-out scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "halfspace/eval/fold_runner.hpp"
#include "halfspace/eval/tuning_metric.hpp"

namespace halfspace {

/// How the scores of a trained model are adjusted. At most one member may be set: a threshold would
/// contradict calibrated probabilities, under which the most probable class is predicted.
struct Postprocessing {
  bool calibrate = false;  ///< Fits probabilities to held-out scores.
  /// For two classes: tunes the decision threshold on held-out scores, for this metric.
  std::optional<Metric> threshold_metric{};
  std::optional<double> threshold{};  ///< For two classes: the score above which `classes()[1]` is predicted.

  [[nodiscard]] bool is_enabled() const { return uses_folds() || threshold.has_value(); }
  /// Whether it needs a cross-validation.
  [[nodiscard]] bool uses_folds() const { return calibrate || threshold_metric.has_value(); }
};

namespace detail {

struct ScoreAdjustment {
  ScoreTransform transform{};
  std::optional<Link> link{};
  bool uses_squared_hinge = false;
  bool is_cancelled = false;

  template <class Model>
  [[nodiscard]] Model adjust_model(const Model& model) const {
    const Model transformed = model.with_transform(transform);
    return link ? transformed.with_link(*link) : transformed;
  }

  /// The pipeline whose model the adjustment is for. After a cancellation, its fit stops at once.
  template <class Pipeline>
  [[nodiscard]] Pipeline configure_pipeline(const Pipeline& pipeline) const {
    return with_options(pipeline, [&](auto& options) {
      if (is_cancelled) options.observer = [](const Progress& /*progress*/) { return false; };
      if constexpr (requires { options.loss; }) {
        if (uses_squared_hinge) options.loss = decltype(options.loss)::squared_hinge;
      }
    });
  }
};

inline void check_postprocessing(const Postprocessing& options, bool fit_bias) {
  const bool has_threshold = options.threshold || options.threshold_metric;
  require_option(!(options.threshold && options.threshold_metric), "threshold",
                 "threshold and threshold_metric cannot both be set");
  require_option(!(has_threshold && options.calibrate), "threshold",
                 "a threshold cannot be combined with calibrate, which predicts the most probable class");
  require_option(!has_threshold || fit_bias, "threshold",
                 "a threshold is stored in the bias, so it needs fit_bias");
  require_option(std::isfinite(options.threshold.value_or(0)), "threshold",
                 "threshold must be finite, got {}", options.threshold.value_or(0));
  const Metric metric = options.threshold_metric.value_or(Metric::accuracy);
  require_option(is_label_metric(metric), "metric",
                 "a threshold cannot be tuned for the metric {}, which ignores the predicted labels",
                 to_string(metric));
}

inline void check_threshold_classes(Index class_count) {
  require_option(class_count == 2, "threshold", "a threshold needs exactly 2 classes, got {}", class_count);
}

/// Whether some scorer gives its positive and its negative rows nearly the same mean score.
inline bool has_constant_scorer(const HeldOutScores& samples) {
  constexpr double min_mean_difference = 0.1;  // The margins of an SVM are 2 apart.
  for (Index k = 0; k < samples.scorer_count; ++k) {
    std::array<double, 2> sums{};
    std::array<double, 2> counts{};
    for (Index i = 0; i < samples.get_row_count(); ++i) {
      const std::size_t side = samples.is_positive(i, k) ? 1 : 0;
      sums[side] += samples.get_score(i, k);
      ++counts[side];
    }
    if (counts[0] > 0 && counts[1] > 0 && sums[1] / counts[1] - sums[0] / counts[0] < min_mean_difference)
      return true;
  }
  return false;
}

/// `trainer` is from `make_fold_trainer`, and `options.uses_folds()`.
template <Trainer LinearTrainer, class T, class Label>
ScoreAdjustment learn_adjustment(const LinearTrainer& trainer, const FoldRunner<T, Label>& runner,
                                 const Postprocessing& options) {
  constexpr double min_fold_tolerance = 1e-3;  // A few parameters need only approximate scores.
  if (options.threshold_metric) check_threshold_classes(runner.class_count());
  bool has_hinge_loss = false;
  const LinearTrainer approximate_trainer = with_options(trainer, [&](auto& fold_options) {
    if constexpr (ConvexTrainer<LinearTrainer>) {
      fold_options.tolerance = std::max<double>(fold_options.tolerance, min_fold_tolerance);
      // With the same C × rows as the final fit, the scores of the folds have the same scale.
      fold_options.C *=
          static_cast<double>(runner.fold_count()) / static_cast<double>(runner.fold_count() - 1);
    }
    if constexpr (requires { fold_options.loss; }) {
      has_hinge_loss = fold_options.loss == decltype(fold_options.loss)::hinge &&
                       fold_options.margin == decltype(fold_options.margin)::soft;
    }
  });
  ScoreAdjustment adjustment;
  const auto compute_scores = [&] {
    const HeldOutPredictions predictions =
        runner.predict_held_out_rows(adjustment.configure_pipeline(approximate_trainer), {.scores = true});
    adjustment.is_cancelled = is_cancelled(predictions);
    return HeldOutScores(predictions, runner.weights());
  };
  HeldOutScores samples = compute_scores();
  // The hinge optimum is w = 0 if a class is nowhere in the majority, and no adjustment can then rank the
  // rows. The optimum of the squared hinge estimates 2 P(y = 1 | x) − 1 instead.
  if (has_hinge_loss && !adjustment.is_cancelled && has_constant_scorer(samples)) {
    adjustment.uses_squared_hinge = true;
    samples = compute_scores();
  }
  if (options.threshold_metric) {
    adjustment.transform.offsets = {-find_best_threshold(*options.threshold_metric, samples)};
  } else {
    Calibration calibration = SoftmaxCalibrator(samples, trainer.options().fit_bias).fit();
    adjustment.transform = std::move(calibration.transform);
    adjustment.link = calibration.link;
  }
  return adjustment;
}

/// For `options` that do not use folds, and a model with `class_count` classes.
inline ScoreAdjustment make_fixed_adjustment(const Postprocessing& options, Index class_count) {
  if (!options.threshold) return {};
  check_threshold_classes(class_count);
  return {.transform = {.offsets = {-*options.threshold}}};
}

}  // namespace detail
}  // namespace halfspace
