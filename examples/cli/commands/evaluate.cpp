// `evaluate`.
#include "commands/commands.hpp"
#include "commands/predictor.hpp"
#include "input/labels.hpp"
#include "output/evaluation_report.hpp"
#include "output/terminal.hpp"

namespace cli {
namespace {

class Evaluator {
 public:
  Evaluator(const Predictor& model, const ModelArguments& arguments)
      : arguments_(arguments),
        names_(model.get_linear().classes()),
        class_count_(static_cast<int>(names_.size())),
        model_(model.get_linear()),
        classes_(names_),
        confidence_tally_(model_.has_probabilities()),
        errors_(arguments.listed_error_count) {}

  void add_batch(const Batch& batch) {
    const Eigen::MatrixXd scores = model_.decision_function(*batch.features, arguments_.thread_count);
    std::vector<double> row_scores(static_cast<std::size_t>(scores.cols()));
    for (std::size_t row = 0; row < batch.labels.size(); ++row) {
      for (Index k = 0; k < scores.cols(); ++k)
        row_scores[static_cast<std::size_t>(k)] = scores(static_cast<Index>(row), k);
      const int actual = get_class_index(batch.labels[row]);
      const halfspace::Assessment assessment =
          halfspace::assess_prediction(model_.link(), row_scores, actual);
      tally_.add(actual, static_cast<int>(assessment.predicted_class));
      confidence_tally_.add(assessment);
      if (class_count_ == 2 && actual < 2) {
        binary_labels_.push_back(actual);
        binary_scores_.push_back(row_scores[0]);
      }
      errors_.add(assessment, [&] {
        return ListedError{batch.locations[row], batch.labels[row],
                           names_[static_cast<std::size_t>(assessment.predicted_class)],
                           assessment.confidence,
                           batch.documents.empty() ? std::nullopt : std::optional(batch.documents[row])};
      });
    }
  }

  void print_report(const RowCounts& counts) const {
    check_labels(counts.records);
    EvaluationResult result{tally_.evaluation(), confidence_tally_.make_report(), std::nullopt};
    const Index positive_count = std::ranges::count(binary_labels_, 1);
    if (positive_count > 0 && positive_count < std::ssize(binary_labels_))
      result.roc_auc = halfspace::roc_auc(binary_labels_, binary_scores_);
    if (arguments_.listed_error_count > 0) result.errors = errors_.list_errors();
    if (!arguments_.json) return print_result(format_evaluation(result, names_));
    Json json = make_evaluation_json(result, names_);
    json["rows"] = make_row_counts_json(counts);
    print_result(format_json_line(json));
  }

 private:
  int get_class_index(const std::string& label) {
    if (const auto index = classes_.find_index(label)) return *index;
    ++unknown_row_count_;
    const auto [entry, is_new] = unknown_indices_.emplace(label, static_cast<int>(names_.size()));
    if (is_new) names_.push_back(label);
    if (std::ssize(unknown_indices_) > arguments_.input.max_classes) {
      throw FileError(
          std::format("{} has more than {} labels that are not classes of the model. Check the label column "
                      "(see --label-column)",
                      format_data_name(arguments_.data), arguments_.input.max_classes));
    }
    return entry->second;
  }

  void check_labels(Index record_count) const {
    const std::string name = format_data_name(arguments_.data);
    if (record_count == 0) throw FileError(name + " has no rows of data");
    if (unknown_row_count_ == 0) return;
    const std::string cause =
        std::format("{} row(s) have a label that is not a class of the model, such as {}", unknown_row_count_,
                    quote_text(names_[static_cast<std::size_t>(class_count_)]));
    if (unknown_row_count_ == record_count)
      throw FileError(std::format("{}: all {} (see --label-column)", name, cause));
    print_note(cause + "; they count as errors");
  }

  const ModelArguments& arguments_;
  std::vector<std::string> names_;  // The model's classes, then the other labels of the data.
  int class_count_;
  const halfspace::LinearModel<double, std::string>& model_;
  ClassLookup classes_;
  std::map<std::string, int> unknown_indices_;
  Index unknown_row_count_ = 0;
  halfspace::Tally<int> tally_;
  halfspace::ConfidenceTally confidence_tally_;
  halfspace::ErrorRanking<ListedError> errors_;
  std::vector<int> binary_labels_;
  std::vector<double> binary_scores_;
};

}  // namespace

ExitStatus run_evaluate(const ModelArguments& arguments) {
  const Predictor model(arguments);
  Evaluator evaluator(model, arguments);
  evaluator.print_report(
      model.for_each_batch(/*needs_labels=*/true, [&](const Batch& batch) { evaluator.add_batch(batch); }));
  return ExitStatus::success;
}

}  // namespace cli
