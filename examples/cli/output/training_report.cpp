#include "output/training_report.hpp"

#include "output/evaluation_report.hpp"

namespace cli {
namespace {

void add_report(const halfspace::Report& report, Json& summary) {
  summary.update({{"primal", report.primal},
                  {"dual", report.dual},
                  {"relative_gap", report.relative_gap},
                  {"kkt_violation", report.kkt_violation},
                  {"iterations", report.iterations},
                  {"solver", to_string(report.solver)}});
}

void add_report(const halfspace::PerceptronReport& report, Json& summary) {
  summary.update({{"epochs", report.epochs}, {"updates", report.updates}});
  if (report.cache.bytes == 0) return;
  summary.update({{"cache_hits", report.cache.hits},
                  {"cache_misses", report.cache.misses},
                  {"cache_bytes", report.cache.bytes}});
}

std::string format_search(const halfspace::Search& search, const TrainArguments& arguments) {
  const halfspace::Metric metric = arguments.metric.value_or(halfspace::Metric::accuracy);
  std::string heading = std::format("held-out {}", to_string(metric));
  std::ranges::replace(heading, '_', '-');
  if (arguments.postprocessing.is_enabled() && halfspace::is_label_metric(metric))
    heading += arguments.postprocessing.calibrate ? " before calibration" : " at threshold 0";
  TextTable table{{"C", heading}};
  for (const halfspace::Trial& trial : search.trials) {
    table.push_back({format_significant(trial.C),
                     halfspace::is_label_metric(metric) ? format_percent(trial.metric_value)
                                                        : std::format("{:.4f}", trial.metric_value),
                     trial.C == search.C ? "chosen" : ""});
  }
  return format_table(table, 0) + '\n';
}

std::vector<ListedError> list_errors(const halfspace::CrossValidation<int>& validation,
                                     const Dataset& dataset, Index max_count) {
  std::vector<ListedError> errors;
  for (const Index row : validation.misclassified_rows) {
    if (std::ssize(errors) == max_count) break;
    const auto index = static_cast<std::size_t>(row);
    errors.push_back(
        {std::format("record {}", row + 1), dataset.classes[static_cast<std::size_t>(dataset.y[index])],
         dataset.classes[static_cast<std::size_t>(validation.predicted[index])], validation.confidence[index],
         dataset.documents.empty() ? std::nullopt : std::optional(dataset.documents[index])});
  }
  return errors;
}

}  // namespace

std::string format_training_report(const TrainArguments& arguments, const Dataset& dataset,
                                   const TrainingResult& result) {
  Json summary{{"status", to_string(result.get_status())},
               {"samples", dataset.y.size()},
               {"classes", dataset.classes.size()}};
  if (arguments.trainer != TrainerKind::perceptron && arguments.svm.margin == halfspace::Margin::soft)
    summary["C"] = result.C;
  if (result.margin) summary["margin"] = *result.margin;
  if (result.validation) {
    summary.update({{"folds", result.validation->fold_accuracy.size()},
                    {"fold_accuracy", result.validation->fold_accuracy}});
  } else {
    summary["features"] = result.feature_count;
    if (result.recipe) summary["recipe"] = to_string(*result.recipe);
    std::visit([&](const auto& report) { add_report(report, summary); }, result.report);
    if (result.is_loss_replaced) summary["loss"] = "squared-hinge";
    if (result.threshold) summary["threshold"] = *result.threshold + 0.0;  // Adding zero turns −0 into 0.
    if (arguments.postprocessing.is_enabled() && arguments.trainer != TrainerKind::perceptron)
      summary["certificate"] = result.threshold ? "before the threshold" : "before calibration";
    summary.update(
        {{"model_bytes", result.model_bytes}, {"seconds", std::round(1000 * result.seconds) / 1000}});
  }
  std::optional<EvaluationResult> evaluation;
  if (const auto& validation = result.validation) {
    evaluation.emplace(validation->evaluation, validation->confidence_report, std::nullopt);
    if (arguments.listed_error_count > 0)
      evaluation->errors = list_errors(*validation, dataset, arguments.listed_error_count);
  }
  if (!arguments.json) {
    return (result.search ? format_search(*result.search, arguments) : "") + format_summary(summary) +
           (evaluation ? '\n' + format_evaluation(*evaluation, dataset.classes) : "");
  }
  if (evaluation) {
    Json json = make_evaluation_json(*evaluation, dataset.classes);
    json.erase("samples");
    summary.update(json);
  }
  if (result.search) {
    const std::string metric_name(to_string(arguments.metric.value_or(halfspace::Metric::accuracy)));
    for (const halfspace::Trial& trial : result.search->trials) {
      summary["search"].push_back({{"C", trial.C}, {"accuracy", trial.accuracy}});
      summary["search"].back()[metric_name] = trial.metric_value;
    }
  }
  summary["rows"] = make_row_counts_json(dataset.row_counts);
  return format_json_line(summary);
}

}  // namespace cli
