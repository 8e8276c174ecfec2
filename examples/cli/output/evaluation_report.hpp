// An evaluation as tables and as JSON.
#pragma once

#include <halfspace/eval/confidence.hpp>
#include <halfspace/eval/metrics.hpp>

#include "output/formatting.hpp"

namespace cli {

struct ListedError {
  std::string location;
  std::string label;
  std::string predicted;
  double confidence;
  std::optional<std::string> text;
};

struct EvaluationResult {
  halfspace::Evaluation<int> evaluation;
  halfspace::ConfidenceReport confidence;
  std::optional<double> roc_auc;
  std::optional<std::vector<ListedError>> errors{};  ///< Present with `--errors`.
};

/// The evaluation's classes are indices into `names`.
Json make_evaluation_json(const EvaluationResult& result, const std::vector<std::string>& names);
std::string format_evaluation(const EvaluationResult& result, const std::vector<std::string>& names);

}  // namespace cli
