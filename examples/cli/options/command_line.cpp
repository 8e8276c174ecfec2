#include "options/command_line.hpp"

#include <halfspace/io/files.hpp>
#include <halfspace/version.hpp>

#include "commands/commands.hpp"
#include "options/flags.hpp"
#include "options/training_flags.hpp"
#include "output/terminal.hpp"

namespace cli {
namespace {

constexpr const char* overview = R"(
DATA is label<TAB>text lines, a CSV or TSV table of text or numbers, a LIBSVM
file, fastText's __label__ lines, or a directory with one for each class.

Examples:
  halfspace train reviews.csv -o reviews.hs
  halfspace evaluate reviews.hs new-reviews.csv --errors 10
  echo 'the soup was cold' | halfspace predict reviews.hs --explain 3
  halfspace validate reviews.csv --model logistic

Exit status: 0 success, 1 invalid input, 2 invalid usage, 3 not separable,
4 not converged (the best model is saved).)";

constexpr const char* train_examples = R"(
Examples:
  halfspace train reviews.tsv -o model.hs -C auto --probabilities
  halfspace train news/ -o model.hs --encoding gb18030 --terms 5000
  halfspace train iris.csv -o model.hs --label-column species --model logistic
  halfspace train points.svm -o model.hs --model perceptron --form dual)";

constexpr const char* predict_examples = R"(
Examples:
  halfspace predict model.hs test.csv > labels.txt
  halfspace predict model.hs inbox/ --places
  halfspace predict model.hs --top 3 < documents.txt)";

constexpr const char* errors_help = "List N misclassified records, the most confident first";

ExitStatus run_subcommand(int argc, char** argv) {
  CLI::App app("Linear classifiers for text and numbers, with a certificate of optimality.", "halfspace");
  app.set_version_flag("--version", std::format("halfspace {}", halfspace::version));
  app.footer(overview)->require_subcommand(0, 1);

  TrainArguments training;
  CLI::App& train_command = *app.add_subcommand("train", "Train a model and save it")->footer(train_examples);
  add_path_flag(train_command, "-o,--output", training.output,
                "Where to save the model; - for standard output")
      ->required();
  add_training_flags(train_command, training);

  TrainArguments validation;
  CLI::App& validate_command =
      *app.add_subcommand("validate", "Cross-validate a choice of model and options")->footer("");
  add_number_flag(validate_command, "--errors", validation.listed_error_count, 1, 1e9, errors_help);
  add_training_flags(validate_command, validation);

  ModelArguments arguments;
  const auto add_model_subcommand = [&](const char* name, const char* help, const char* footer) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help)->footer(footer);
    add_path_flag(command, "MODEL", arguments.model, "A saved model")->required();
    command.add_flag("--json", arguments.json, "Print JSON");
    return command;
  };
  CLI::App& predict_command =
      add_model_subcommand("predict", "Print a label for each record", predict_examples);
  add_path_flag(predict_command, "DATA", arguments.data,
                "As for training, or a directory of documents; without it, bare lines on standard input");
  add_number_flag(predict_command, "--top", arguments.top_count, 1, 1e9,
                  "The best N classes, each with its probability or else its score");
  add_number_flag(predict_command, "--explain", arguments.explained_term_count, 1, 1e9,
                  "The N terms that contributed most");
  add_number_flag(predict_command, "--min-probability", arguments.min_probability, 0, 1,
                  "Abstain, with an empty label, if the best class has a lower probability");
  predict_command.add_flag("--places", arguments.prints_locations,
                           "Start each prediction with its record's file and line");
  CLI::App& evaluate_command = add_model_subcommand("evaluate", "Score a model on labeled data", "");
  add_path_flag(evaluate_command, "DATA", arguments.data, "In the form of training data")->required();
  add_number_flag(evaluate_command, "--errors", arguments.listed_error_count, 1, 1e9, errors_help);
  for (CLI::App* command : {&predict_command, &evaluate_command}) {
    add_number_flag(*command, "--threads", arguments.thread_count, 0, 1024, "(default 0: all)");
    add_input_flags(*command, arguments.input);
  }
  CLI::App& inspect_command = add_model_subcommand("inspect", "Show what a model holds", "");
  add_number_flag(inspect_command, "--top", arguments.top_count, 1, 1e9,
                  "The N strongest terms of each class (default 8)")
      ->excludes("--json");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return static_cast<ExitStatus>(app.exit(request));
  } catch (const CLI::ParseError& error) {
    throw UsageError(halfspace::printable(error.what()));
  }
  if (predict_command.parsed()) return run_predict(arguments);
  if (evaluate_command.parsed()) return run_evaluate(arguments);
  if (inspect_command.parsed()) return run_inspect(arguments);
  if (!train_command.parsed() && !validate_command.parsed())
    throw UsageError("expected a subcommand: train, validate, predict, evaluate or inspect");
  TrainArguments& selected = train_command.parsed() ? training : validation;
  check_training_flags(train_command.parsed() ? train_command : validate_command, selected);
  return run_train(selected);
}

/// The flag that sets the library's option `parameter`.
std::string get_flag_name(std::string_view parameter) {
  if (parameter == "C") return "-C";
  if (parameter == "class_weights") return "--class-weight";
  std::string flag = std::format("--{}", parameter);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::string format_error(const std::exception& error) {
  const auto* details = dynamic_cast<const halfspace::ErrorDetails*>(&error);
  if (details == nullptr || details->parameter().empty()) return error.what();
  return std::format("{} (see {})", error.what(), get_flag_name(details->parameter()));
}

}  // namespace

ExitStatus run_command_line(int argc, char** argv) {
  try {
    return run_subcommand(argc, argv);
  } catch (const UsageError& error) {
    print_note(std::format("{}\nRun with --help for the options.", error.what()));
    return ExitStatus::invalid_usage;
  } catch (const std::bad_alloc&) {
    print_note("out of memory");
  } catch (const std::filesystem::filesystem_error& error) {
    print_note(
        std::format("cannot read {}: {}", halfspace::format_path(error.path1()), error.code().message()));
  } catch (const std::exception& error) {
    print_note(format_error(error));
  }
  return ExitStatus::invalid_input;
}

}  // namespace cli
