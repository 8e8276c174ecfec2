#include "commands/fitting.hpp"

#include <halfspace/eval/calibration.hpp>
#include <halfspace/logistic.hpp>

#include "commands/model_output.hpp"

namespace cli {
namespace {

/// `pipeline` is a trainer with a matrix as `input`, or a `TextClassifier` with documents.
template <class Pipeline, class Input>
void fit_or_validate(const Pipeline& pipeline, const Input& input, const TrainArguments& arguments,
                     const Dataset& dataset, const halfspace::FoldOptions& folds, TrainingResult& result) {
  if (arguments.output.empty()) {
    result.validation =
        halfspace::cross_validate(pipeline, input, dataset.y, folds, arguments.postprocessing);
    return;
  }
  const auto fit = halfspace::fit_postprocessed(pipeline, input, dataset.y, arguments.postprocessing, folds);
  result.report = fit.report;
  result.is_loss_replaced = fit.is_loss_replaced;
  if (!arguments.postprocessing.calibrate && !fit.transform.offsets.empty())
    result.threshold = -fit.transform.offsets[0];
  const auto store_model = [&]<class Scalar>(const halfspace::LinearModel<Scalar, int>& model,
                                             const auto& tfidf) {
    result.feature_count = model.features();
    if (arguments.svm.margin == halfspace::Margin::hard && model.scorers() == 1)
      result.margin = 2 / model.weights().norm();
    result.model_bytes = save_model<Scalar>(arguments, dataset, tfidf, model);
  };
  if constexpr (requires { fit.model.tfidf(); }) {
    result.recipe = fit.recipe;
    store_model(fit.model.linear(), fit.model.tfidf());
  } else {
    store_model(fit.model, std::nullopt);
  }
}

void print_search_progress(const halfspace::SearchProgress& progress) {
  if (!is_progress_due()) return;
  print_progress(std::format(
      "searching: C = {:.3g}, fold {} of {}{}", progress.C, progress.fold + 1, progress.fold_count,
      progress.remaining_seconds
          ? std::format(", about {:.0f} s left", std::ceil(*progress.remaining_seconds))
          : ""));
}

/// Copies the options that every trainer has.
template <class Options>
Options with_common_options(Options options, const halfspace::SvmOptions& common) {
  options.threads = common.threads;
  options.seed = common.seed;
  options.fit_bias = common.fit_bias;
  options.class_weights = common.class_weights;
  options.time_limit = common.time_limit;
  options.observer = common.observer;
  return options;
}

/// `make_pipeline(trainer)` returns what trains on `input`.
template <class Scalar, class MakePipeline, class Input>
TrainingResult run_selected_trainer(const MakePipeline& make_pipeline, const Input& input,
                                    const TrainArguments& arguments, const Dataset& dataset) {
  const halfspace::SvmOptions& svm = arguments.svm;
  const halfspace::FoldOptions folds{.folds = arguments.fold_count, .seed = svm.seed};
  TrainingResult result;
  // `make_trainer(options)` returns the trainer with the values of `options`.
  const auto run_convex_trainer = [&](const auto& make_trainer) {
    halfspace::SvmOptions options = svm;
    if (arguments.search_C) {
      halfspace::SvmOptions search_options = svm;
      search_options.observer = nullptr;  // The search has its own progress line.
      auto [search, validation] =
          halfspace::search_and_validate(make_pipeline(make_trainer(search_options)), input, dataset.y,
                                         {.folds = folds,
                                          .metric = arguments.metric.value_or(halfspace::Metric::accuracy),
                                          .on_progress = print_search_progress});
      options.C = search.C;
      result.search = std::move(search);
      if (arguments.output.empty() && !arguments.postprocessing.is_enabled())
        result.validation = std::move(validation);
    }
    result.C = options.C;
    if (!result.validation)
      fit_or_validate(make_pipeline(make_trainer(options)), input, arguments, dataset, folds, result);
  };
  if (arguments.trainer == TrainerKind::svm) {
    run_convex_trainer(
        [](const halfspace::SvmOptions& options) { return halfspace::LinearSVM<Scalar>(options); });
  } else if (arguments.trainer == TrainerKind::logistic) {
    run_convex_trainer([](const halfspace::SvmOptions& options) {
      const halfspace::LogisticOptions logistic{.C = options.C,
                                                .solver = options.solver,
                                                .tolerance = options.tolerance,
                                                .max_iterations = options.max_iterations};
      return halfspace::LogisticRegression<Scalar>(with_common_options(logistic, options));
    });
  } else {
    const halfspace::Perceptron<Scalar> perceptron(with_common_options(arguments.perceptron, svm));
    fit_or_validate(make_pipeline(perceptron), input, arguments, dataset, folds, result);
  }
  return result;
}

}  // namespace

TrainingResult fit_dataset(const TrainArguments& arguments, const Dataset& dataset) {
  if (dataset.kind == InputKind::numeric)
    return run_selected_trainer<double>([](const auto& trainer) { return trainer; }, dataset.X, arguments,
                                        dataset);
  const auto make_classifier = [&]<class Trainer>(const Trainer& trainer) {
    return halfspace::TextClassifier<float, Trainer>(arguments.text, trainer, arguments.automatic);
  };
  return run_selected_trainer<float>(make_classifier, dataset.documents, arguments, dataset);
}

}  // namespace cli
