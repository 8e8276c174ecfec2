// `train` and `validate`.
#include <chrono>
#include <halfspace/icu_tokenizer.hpp>

#include "commands/commands.hpp"
#include "commands/fitting.hpp"
#include "commands/model_output.hpp"
#include "input/decoder.hpp"
#include "input/labels.hpp"
#include "input/strings.hpp"
#include "output/formatting.hpp"

namespace cli {
namespace {

Dataset read_dataset(const TrainArguments& arguments, const std::string& name) {
  const ReadRequest request{arguments.input};
  const auto reader = open_records(arguments.data, request);
  if (const std::string layout = reader->describe_layout(); !layout.empty())
    print_note(std::format("{}: {}", name, layout));
  if (reader->get_kind() == InputKind::numeric && !arguments.text_flag.empty())
    throw UsageError(std::format("{} applies only to text, and {} holds numbers", arguments.text_flag, name));
  return {*reader, name, arguments.input};
}

/// A model stores a weight for every column and scorer, so one large index in sparse data can exhaust the
/// memory.
void check_weight_count(const Dataset& dataset, const std::string& name, const InputOptions& options) {
  const Index weight_count = dataset.X.cols() * std::ssize(dataset.classes);
  if (weight_count <= 2 * (options.get_max_index() + 1) || dataset.X.cols() <= dataset.X.nonZeros()) return;
  throw FileError(std::format(
      "{}: index {} and {} classes need {} weights, more than twice the index limit (see --max-index)", name,
      dataset.X.cols() - 1, dataset.classes.size(), weight_count));
}

std::vector<std::string> read_stop_words(const std::filesystem::path& path, const InputOptions& options) {
  LineReader lines(open_decoded(path, options), format_path(path), options.max_line_bytes);
  std::vector<std::string> words;
  while (const auto line = lines.read_line()) {
    if (!trim(*line).empty()) words.emplace_back(trim(*line));
  }
  return words;
}

halfspace::ClassWeights make_class_weights(const TrainArguments& arguments, const Dataset& dataset) {
  if (arguments.has_balanced_weights) return halfspace::ClassWeights::balanced();
  std::vector<halfspace::ClassWeights::Entry> entries;
  for (const auto& [label, weight] : arguments.class_weights) {
    const auto index = ClassLookup(dataset.classes).find_index(label);
    if (!index)
      throw UsageError(
          std::format("--class-weight names {}, which is not a class of the data", quote_text(label)));
    entries.emplace_back(*index, weight);
  }
  return halfspace::ClassWeights(std::move(entries));
}

halfspace::Observer make_progress_observer(bool is_perceptron) {
  return [is_perceptron](const halfspace::Progress& progress) {
    if (!is_progress_due()) return true;
    const std::string scorer =
        progress.scorers > 1 ? std::format("class {} of {}, ", progress.scorer + 1, progress.scorers) : "";
    print_progress(is_perceptron ? std::format("training: {}epoch {}, {} mistakes", scorer,
                                               progress.iteration, progress.mistakes)
                                 : std::format("training: {}iteration {}, estimated gap {:.2g}", scorer,
                                               progress.iteration, progress.estimated_gap));
    return true;
  };
}

/// Why `--metric` does not imply `--threshold auto`. Empty if it does.
std::string_view find_threshold_conflict(const TrainArguments& arguments, const Dataset& dataset) {
  if (!halfspace::is_label_metric(*arguments.metric)) return "roc-auc and log-loss ignore the threshold";
  if (dataset.classes.size() != 2) return "a threshold needs exactly 2 classes";
  if (arguments.postprocessing.threshold) return "--threshold is fixed";
  if (arguments.postprocessing.calibrate) return "--probabilities predicts the most probable class";
  if (!arguments.svm.fit_bias) return "--no-bias leaves no bias to store a threshold in";
  return {};
}

halfspace::Postprocessing resolve_postprocessing(const TrainArguments& arguments, const Dataset& dataset) {
  halfspace::Postprocessing postprocessing = arguments.postprocessing;
  if ((arguments.has_automatic_threshold || postprocessing.threshold) && dataset.classes.size() != 2)
    throw UsageError(
        std::format("--threshold needs exactly 2 classes, and the data has {}", dataset.classes.size()));
  if (arguments.has_automatic_threshold) postprocessing.threshold_metric = halfspace::Metric::accuracy;
  if (!arguments.metric) return postprocessing;
  const std::string_view conflict = find_threshold_conflict(arguments, dataset);
  if (conflict.empty()) postprocessing.threshold_metric = arguments.metric;
  if (!conflict.empty() && !arguments.search_C)
    throw UsageError(std::format("--metric has nothing to tune without -C auto, because {}", conflict));
  return postprocessing;
}

/// Sets the options that depend on the data or on other files.
TrainArguments resolve_options(TrainArguments arguments, const Dataset& dataset) {
  arguments.svm.class_weights = make_class_weights(arguments, dataset);
  arguments.postprocessing = resolve_postprocessing(arguments, dataset);
  arguments.svm.observer = make_progress_observer(arguments.trainer == TrainerKind::perceptron);
  arguments.text.terms.threads = arguments.svm.threads;
  arguments.text.terms.tokenizer = find_tokenizer(arguments.tokenizer).value();
  if (!arguments.stop_words.empty())
    arguments.text.terms.stop_words = read_stop_words(arguments.stop_words, arguments.input);
  return arguments;
}

ExitStatus report_result(const TrainArguments& arguments, const Dataset& dataset,
                         const TrainingResult& result) {
  const std::string report = format_training_report(arguments, dataset, result);
  const bool may_share_standard_output = !result.validation && arguments.output != "/dev/null" &&
                                         halfspace::is_written_in_place(get_output_path(arguments));
  may_share_standard_output ? print_to_standard_error(report) : print_result(report);

  if (result.is_loss_replaced)
    print_note("the hinge loss gave some class a nearly constant score, so the squared hinge was used");
  if (arguments.trainer == TrainerKind::logistic && result.threshold.value_or(0) != 0)
    print_note("the threshold is part of the bias, so it shifts the probabilities as class weights would");
  if (result.get_status() == halfspace::Status::converged) return ExitStatus::success;
  if (arguments.trainer == TrainerKind::perceptron) {
    print_note(std::format(
        "the perceptron stopped before it found a separating hyperplane; there may be none{}",
        result.get_status() == halfspace::Status::plateau ? ". --max-epochs disables early stopping" : ""));
    return ExitStatus::success;
  }
  print_note(std::format("{}{}",
                         result.get_status() == halfspace::Status::stalled
                             ? "rounding errors kept the duality gap above the tolerance"
                             : "a limit was reached before the tolerance",
                         result.validation ? "" : "; the best model so far was saved"));
  return ExitStatus::not_converged;
}

}  // namespace

std::optional<halfspace::Tokenizer> find_tokenizer(std::string_view name) {
  return name == "icu-words" ? halfspace::icu_tokenizer() : halfspace::Tokenizer::built_in(name);
}

ExitStatus run_train(const TrainArguments& arguments) {
  const auto start_time = std::chrono::steady_clock::now();
  if (!arguments.output.empty()) check_output_path(arguments);
  const std::string name = format_data_name(arguments.data);
  const Dataset dataset = read_dataset(arguments, name);
  print_row_counts(name, dataset.row_counts);
  for (const std::string& note : dataset.notes) print_note(note);
  check_weight_count(dataset, name, arguments.input);
  const TrainArguments resolved = resolve_options(arguments, dataset);
  if (!arguments.output.empty()) halfspace::check_model_output(get_output_path(arguments));
  try {
    TrainingResult result = fit_dataset(resolved, dataset);
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time).count();
    return report_result(resolved, dataset, result);
  } catch (const halfspace::NotSeparable& error) {
    print_note(std::format(
        "{}: no hyperplane separates the class {} from the other rows. Remove --hard-margin", name,
        quote_text(dataset.classes[static_cast<std::size_t>(error.witness.positive_class)])));
    return ExitStatus::not_separable;
  } catch (const halfspace::InvalidInput& error) {
    if (error.code() == halfspace::ErrorCode::empty_vocabulary)
      throw FileError(name +
                      ": the vocabulary is empty: the texts have no token, or --min-df, --max-df and "
                      "--stop-words exclude all");
    throw halfspace::add_location(FileError(error.what(), error.code(), error.parameter().data()), name);
  }
}

}  // namespace cli
