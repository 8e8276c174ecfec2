#include "options/training_flags.hpp"

#include "options/flags.hpp"

namespace cli {
namespace {

namespace hs = halfspace;

constexpr const char* model_group = "Any model";
constexpr const char* certified_group = "SVM and logistic regression";
constexpr const char* perceptron_group = "Perceptron";
constexpr const char* text_group = "Text";
constexpr double max_count = 1e15;

void add_model_flags(CLI::App& app, TrainArguments& arguments) {
  const auto add_class_weight = [&arguments](const std::string& entry) {
    const std::size_t equals = entry.rfind('=');
    arguments.has_balanced_weights = arguments.has_balanced_weights || entry == "balanced";
    arguments.has_uniform_weights = arguments.has_uniform_weights || entry == "none";
    arguments.automatic.class_weights = false;
    if (equals != std::string::npos) {
      arguments.class_weights.emplace_back(
          entry.substr(0, equals),
          parse_flag_number("--class-weight", entry.substr(equals + 1), 1e-12, 1e12, false));
    }
    if ((equals == std::string::npos && entry != "balanced" && entry != "none") ||
        int{arguments.has_balanced_weights} + int{arguments.has_uniform_weights} +
                int{!arguments.class_weights.empty()} >
            1)
      throw UsageError(std::format("--class-weight takes LABEL=WEIGHT, or balanced or none alone, not {}",
                                   hs::quote_text(entry)));
  };
  set_help_group(
      model_group,
      {
          add_choice_flag(app, "--model", arguments.trainer,
                          {{"svm", TrainerKind::svm},
                           {"perceptron", TrainerKind::perceptron},
                           {"logistic", TrainerKind::logistic}},
                          "(default svm)"),
          add_repeatable_flag(app, "--class-weight", "LABEL=W|balanced|none",
                              "May be repeated. Text with 3 or more classes is partially balanced by default",
                              add_class_weight),
          app.add_flag_callback(
              "--no-bias", [&arguments] { arguments.svm.fit_bias = false; },
              "A hyperplane through the origin"),
          add_number_flag(app, "--folds", arguments.fold_count, 2, 1e6, "For cross-validation (default 5)"),
          add_number_flag(app, "--time-limit", arguments.svm.time_limit, 0, 1e9, "In seconds, for each fit"),
          add_number_flag(app, "--seed", arguments.svm.seed, 0, max_count, "(default 1)"),
          add_number_flag(app, "--threads", arguments.svm.threads, 0, 1024,
                          "(default 0: all). The model does not depend on it"),
      });
  set_help_group(
      input_group,
      {
          add_choice_flag(app, "--similar-labels", arguments.input.similar_labels,
                          {{"merge", SimilarLabels::merge}, {"keep", SimilarLabels::keep}},
                          "Whether Spam and spam are one class"),
          add_number_flag(app, "--max-classes", arguments.input.max_classes, 2, 1e9, "(default 2000)"),
      });
}

void add_decision_flags(CLI::App& app, TrainArguments& arguments) {
  const auto set_threshold = [&arguments](const std::string& text) {
    arguments.has_automatic_threshold = text == "auto";
    if (!arguments.has_automatic_threshold)
      arguments.postprocessing.threshold = parse_flag_number("--threshold", text, -1e30, 1e30, false);
  };
  set_help_group(
      model_group,
      {
          app.add_flag("--probabilities", arguments.postprocessing.calibrate,
                       "Calibrate probabilities on held-out scores"),
          add_choice_flag<std::optional<hs::Metric>>(app, "--metric", arguments.metric,
                                                     {{"accuracy", hs::Metric::accuracy},
                                                      {"macro-f1", hs::Metric::macro_f1},
                                                      {"micro-f1", hs::Metric::micro_f1},
                                                      {"balanced-accuracy", hs::Metric::balanced_accuracy},
                                                      {"roc-auc", hs::Metric::roc_auc},
                                                      {"log-loss", hs::Metric::log_loss}},
                                                     "What -C auto optimizes (default accuracy). With two "
                                                     "classes, the first four also tune the threshold"),
          add_value_flag(
              app, "--threshold", "auto|SCORE",
              "For two classes: the score above which the second is predicted; auto cross-validates",
              set_threshold)
              ->excludes("--probabilities")
              ->excludes("--no-bias"),
      });
}

void add_certified_flags(CLI::App& app, TrainArguments& arguments) {
  const auto set_C = [&arguments](const std::string& text) {
    arguments.search_C = text == "auto";
    if (!arguments.search_C) arguments.svm.C = parse_flag_number("-C", text, 1e-50, 1e50, false);
  };
  set_help_group(
      certified_group,
      {
          add_value_flag(app, "-C", "NUMBER|auto",
                         "The inverse regularization strength (default 1); auto cross-validates", set_C),
          add_choice_flag(app, "--loss", arguments.svm.loss,
                          {{"hinge", hs::Loss::hinge}, {"squared-hinge", hs::Loss::squared_hinge}},
                          "The SVM's (default hinge; squared-hinge for text with 3 or more classes)"),
          app.add_flag_callback(
              "--hard-margin", [&arguments] { arguments.svm.margin = hs::Margin::hard; },
              "An SVM with no row inside its margin"),
          add_choice_flag(app, "--solver", arguments.svm.solver,
                          {{"auto", hs::Solver::automatic},
                           {"smo", hs::Solver::smo},
                           {"sweeps", hs::Solver::sweeps},
                           {"newton", hs::Solver::newton}},
                          "(default auto)"),
          add_number_flag(app, "--tolerance", arguments.svm.tolerance, 1e-16, 0.99,
                          "On the relative duality gap (default 1e-4)"),
          add_number_flag(app, "--max-iterations", arguments.svm.max_iterations, 1, max_count,
                          "(default 100000)"),
      });
}

void add_perceptron_flags(CLI::App& app, hs::PerceptronOptions& options) {
  set_help_group(
      perceptron_group,
      {
          add_choice_flag(app, "--form", options.form,
                          {{"primal", hs::Form::primal}, {"dual", hs::Form::dual}}, "(default primal)"),
          add_number_flag(app, "--max-epochs", options.max_epochs, 1, max_count,
                          "Also disables early stopping (default: up to 1000, or until a plateau)"),
          add_number_flag(app, "--learning-rate", options.learning_rate, 1e-20, 1e20, "(default 1)"),
          app.add_flag_callback(
              "--no-shuffle", [&options] { options.shuffle = false; }, "Visit the rows in file order"),
          add_choice_flag(
              app, "--keep", options.keep,
              {{"last", hs::Keep::last}, {"averaged", hs::Keep::averaged}, {"pocket", hs::Keep::pocket}},
              "Which weights (default: last if they separate, else averaged)"),
          add_number_flag(app, "--cache-bytes", options.cache_bytes, 0, max_count,
                          "The dual form's Gram cache (default 256 MiB)"),
      });
}

/// Returns nothing for "auto".
std::optional<hs::CharNgrams> parse_char_ngrams(const std::string& text) {
  if (text == "auto") return std::nullopt;
  if (text == "off") return hs::CharNgrams::off();
  const auto parse_length = [](const std::string& number) {
    return static_cast<int>(parse_flag_number("--char-ngrams", number, 1, 32, true));
  };
  if (const std::size_t dash = text.find('-'); dash != std::string::npos) {
    const hs::CharNgrams range{parse_length(text.substr(0, dash)), parse_length(text.substr(dash + 1))};
    if (range.min_length <= range.max_length) return range;
  }
  throw UsageError(
      std::format("--char-ngrams takes auto, off or MIN-MAX with MIN <= MAX, not {}", hs::quote_text(text)));
}

void add_text_flags(CLI::App& app, TrainArguments& arguments) {
  hs::TfidfOptions& terms = arguments.text.terms;
  hs::Selection& selection = arguments.text.supervision.selection.emplace();
  set_help_group(
      text_group,
      {
          add_choice_flag<std::string>(app, "--tokenizer", arguments.tokenizer,
                                       {{"standard", "standard"},
                                        {"words", "words"},
                                        {"whitespace", "whitespace"},
                                        {"icu-words", "icu-words"}},
                                       "(default standard); whitespace is for segmented text"),
          add_number_flag(app, "--max-ngram", terms.max_ngram, 1, 32, "The longest word n-gram (default 2)"),
          add_value_flag(app, "--char-ngrams", "auto|off|MIN-MAX",
                         "Character n-grams of each word (default auto: 1-5 for short documents)",
                         [&terms](const std::string& text) { terms.char_ngrams = parse_char_ngrams(text); }),
          add_number_flag(app, "--min-df", terms.min_df, 1, max_count,
                          "The minimum document frequency (default 2; 1 under 1000 documents)"),
          add_number_flag(app, "--max-df", terms.max_df, 1e-9, 1,
                          "The maximum document frequency, as a fraction (default 1)"),
          add_path_flag(app, "--stop-words", arguments.stop_words,
                        "A file with one on each line, in the encoding of DATA"),
          add_number_flag(app, "--terms", selection.keep, 1, max_count,
                          "Keep only this many, chosen by --select"),
          add_choice_flag(app, "--select", selection.by,
                          {{"chi-square", hs::Selector::chi_square},
                           {"information-gain", hs::Selector::information_gain},
                           {"mutual-information", hs::Selector::mutual_information},
                           {"frequency", hs::Selector::document_frequency}},
                          "(default information-gain)")
              ->needs("--terms"),
          add_choice_flag(app, "--combine", selection.combine,
                          {{"maximum", hs::Combine::maximum},
                           {"mean", hs::Combine::weighted_mean},
                           {"quota", hs::Combine::quota}},
                          "A term's scores for the classes (default mean)")
              ->needs("--terms"),
          app.add_flag_callback(
              "--no-class-scaling", [&arguments] { arguments.text.supervision.class_scaling = false; },
              "Plain TF-IDF"),
      });
}

}  // namespace

void add_training_flags(CLI::App& app, TrainArguments& arguments) {
  add_path_flag(app, "DATA", arguments.data, "A file or directory of labeled text or numbers")->required();
  app.add_flag("--json", arguments.json, "Print the result as JSON");
  add_model_flags(app, arguments);
  add_decision_flags(app, arguments);
  add_certified_flags(app, arguments);
  add_perceptron_flags(app, arguments.perceptron);
  add_text_flags(app, arguments);
  add_input_flags(app, arguments.input);
}

void check_training_flags(const CLI::App& app, TrainArguments& arguments) {
  const auto reject_if = [&](bool is_inapplicable, std::initializer_list<const char*> flags,
                             std::string_view target) {
    for (const char* flag : flags) {
      if (is_inapplicable && app.count(flag) > 0)
        throw UsageError(std::format("{} does not apply {}", flag, target));
    }
  };
  const bool is_perceptron = arguments.trainer == TrainerKind::perceptron;
  for (const CLI::Option* option :
       app.get_options([](const CLI::Option* given) { return given->count() > 0; })) {
    const std::string flag = option->get_name();
    if (option->get_group() == (is_perceptron ? certified_group : perceptron_group)) {
      throw UsageError(std::format(
          "{}{}", flag,
          is_perceptron ? " does not apply to the perceptron" : " applies only with --model perceptron"));
    }
    if (option->get_group() == text_group) arguments.text_flag = flag;
  }
  reject_if(arguments.trainer == TrainerKind::logistic, {"--loss", "--hard-margin"},
            "to logistic regression");
  reject_if(arguments.trainer == TrainerKind::logistic && arguments.svm.solver == hs::Solver::smo,
            {"--solver"}, "as smo to logistic regression");
  reject_if(arguments.svm.margin == hs::Margin::hard, {"-C", "--loss", "--class-weight"}, "to a hard margin");
  reject_if(arguments.perceptron.form == hs::Form::primal, {"--cache-bytes"}, "to the primal form");
  const bool uses_folds = arguments.search_C || arguments.postprocessing.calibrate || arguments.metric ||
                          arguments.has_automatic_threshold || arguments.output.empty();
  reject_if(!uses_folds, {"--folds"}, "without -C auto, --probabilities, --metric or --threshold auto");
  reject_if(arguments.has_automatic_threshold &&
                !hs::is_label_metric(arguments.metric.value_or(hs::Metric::accuracy)),
            {"--threshold"}, "as auto to --metric roc-auc or log-loss, which ignore the predicted labels");
  arguments.perceptron.early_stopping = app.count("--max-epochs") == 0;
  arguments.automatic.loss = app.count("--loss") == 0;
  if (app.count("--terms") == 0) arguments.text.supervision.selection.reset();
}

}  // namespace cli
