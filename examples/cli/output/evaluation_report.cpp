#include "output/evaluation_report.hpp"

namespace cli {
namespace {

using halfspace::Index;
using Evaluation = halfspace::Evaluation<int>;

const std::string& get_class_name(const Evaluation& evaluation, const std::vector<std::string>& names,
                                  Index k) {
  return names[static_cast<std::size_t>(evaluation.classes[static_cast<std::size_t>(k)])];
}

/// The whole matrix if it fits a terminal, and otherwise its largest off-diagonal entries.
std::string format_confusion(const Evaluation& evaluation, const std::vector<std::string>& names) {
  constexpr Index max_matrix_classes = 12;
  constexpr std::size_t max_listed_pairs = 10;
  const Index size = evaluation.confusion.rows();
  if (size <= max_matrix_classes) {
    TextTable table{{"true \\ predicted"}};
    for (Index i = 0; i < size; ++i) {
      table[0].push_back(get_class_name(evaluation, names, i));
      table.push_back({get_class_name(evaluation, names, i)});
      for (Index j = 0; j < size; ++j) table.back().push_back(std::to_string(evaluation.confusion(i, j)));
    }
    return format_table(table);
  }
  auto errors = evaluation.confusion;
  errors.diagonal().setZero();
  TextTable table{{"true", "predicted", "rows"}};
  for (Index i = 0, j = 0; table.size() <= max_listed_pairs && errors.maxCoeff(&i, &j) > 0;
       errors(i, j) = 0) {
    table.push_back({get_class_name(evaluation, names, i), get_class_name(evaluation, names, j),
                     std::to_string(errors(i, j))});
  }
  return format_table(table, 2);
}

std::string get_confidence_name(const EvaluationResult& result) {
  return result.confidence.log_loss ? "probability" : "lead";
}

std::string format_coverage(const EvaluationResult& result) {
  TextTable table{{"minimum " + get_confidence_name(result), "coverage", "precision", "rows"}};
  for (const auto& [min_confidence, coverage, precision, row_count] : result.confidence.coverage)
    table.push_back({format_significant(min_confidence), format_percent(coverage), format_percent(precision),
                     std::to_string(row_count)});
  return format_table(table, 0);
}

std::string format_errors(const EvaluationResult& result) {
  if (!result.errors || result.errors->empty()) return {};
  TextTable table{{"location", "true", "predicted", get_confidence_name(result)}};
  for (const auto& [location, label, predicted, confidence, text] : *result.errors)
    table.push_back({location, label, predicted, std::format("{:.4f}", confidence),
                     text ? halfspace::quote_text(*text) : ""});
  return '\n' + format_table(table, 5);
}

void add_confidence_json(const EvaluationResult& result, Json& json) {
  const std::string confidence_name = get_confidence_name(result);
  if (result.roc_auc) json["roc_auc"] = *result.roc_auc;
  if (result.confidence.log_loss) json["log_loss"] = *result.confidence.log_loss;
  for (const auto& [min_confidence, coverage, precision, row_count] : result.confidence.coverage)
    json["coverage"].push_back({{"min_" + confidence_name, min_confidence},
                                {"coverage", coverage},
                                {"precision", precision},
                                {"rows", row_count}});
  if (!result.errors) return;
  Json& errors = json["errors"] = Json::array();
  for (const auto& [location, label, predicted, confidence, text] : *result.errors) {
    errors.push_back(
        {{"place", location}, {"label", label}, {"predicted", predicted}, {confidence_name, confidence}});
    if (text) errors.back()["text"] = *text;
  }
}

}  // namespace

Json make_evaluation_json(const EvaluationResult& result, const std::vector<std::string>& names) {
  const Evaluation& evaluation = result.evaluation;
  Json json{{"samples", evaluation.samples},
            {"accuracy", evaluation.accuracy},
            {"macro_precision", evaluation.macro.precision},
            {"macro_recall", evaluation.macro.recall},
            {"macro_f1", evaluation.macro.f1},
            {"micro_f1", evaluation.micro.f1},
            {"balanced_accuracy", evaluation.balanced_accuracy()}};
  for (Index k = 0; k < evaluation.confusion.rows(); ++k) {
    const halfspace::Scores& scores = evaluation.per_class[static_cast<std::size_t>(k)];
    json["per_class"].push_back({{"class", get_class_name(evaluation, names, k)},
                                 {"precision", scores.precision},
                                 {"recall", scores.recall},
                                 {"f1", scores.f1},
                                 {"support", scores.support}});
    const auto row = evaluation.confusion.row(k);
    json["confusion"].push_back(std::vector<std::int64_t>(row.begin(), row.end()));
  }
  add_confidence_json(result, json);
  return json;
}

std::string format_evaluation(const EvaluationResult& result, const std::vector<std::string>& names) {
  const Evaluation& evaluation = result.evaluation;
  TextTable table{{"class", "precision", "recall", "F1", "rows"}};
  const auto add_row = [&](const std::string& name, const halfspace::Scores& scores) {
    table.push_back({name, format_percent(scores.precision), format_percent(scores.recall),
                     format_percent(scores.f1), std::to_string(scores.support)});
  };
  for (Index k = 0; k < evaluation.confusion.rows(); ++k)
    add_row(get_class_name(evaluation, names, k), evaluation.per_class[static_cast<std::size_t>(k)]);
  add_row("macro mean", evaluation.macro);
  std::string summary = std::format("accuracy {} ({} of {})\nbalanced accuracy {}\n",
                                    format_percent(evaluation.accuracy), evaluation.confusion.trace(),
                                    evaluation.samples, format_percent(evaluation.balanced_accuracy()));
  if (result.confidence.log_loss) summary += std::format("log-loss {:.4f}\n", *result.confidence.log_loss);
  if (result.roc_auc) summary += std::format("ROC AUC {:.4f}\n", *result.roc_auc);
  return std::format("{}\n{}\n{}\n{}{}", summary, format_table(table), format_confusion(evaluation, names),
                     format_coverage(result), format_errors(result));
}

}  // namespace cli
