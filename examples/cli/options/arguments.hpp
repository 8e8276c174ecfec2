// The parsed command line of each subcommand.
#pragma once

#include <filesystem>
#include <halfspace/eval/postprocessing.hpp>
#include <halfspace/perceptron.hpp>
#include <halfspace/text_classifier.hpp>

#include "options/input_options.hpp"

namespace cli {

enum class TrainerKind { svm, perceptron, logistic };

/// For `train` and `validate`.
struct TrainArguments {
  std::filesystem::path data;
  std::filesystem::path output;  ///< Empty for `validate`.
  InputOptions input;
  TrainerKind trainer = TrainerKind::svm;
  halfspace::SvmOptions svm;  ///< Also holds the options that the other trainers share with the SVM.
  halfspace::PerceptronOptions perceptron;
  bool search_C = false;
  std::optional<halfspace::Metric> metric;
  halfspace::Postprocessing postprocessing;
  bool has_automatic_threshold = false;  ///< `--threshold auto`.
  Index listed_error_count = 0;
  int fold_count = 5;
  bool has_balanced_weights = false;
  bool has_uniform_weights = false;
  std::vector<std::pair<std::string, double>> class_weights;
  halfspace::TextOptions text;
  halfspace::AutomaticOptions automatic{
      .loss = true, .class_weights = true};  ///< The SVM options that no flag sets, for text.
  std::string tokenizer = "standard";
  std::filesystem::path stop_words;
  std::string text_flag;  ///< One of the given flags that apply only to text, if there is any.
  bool json = false;
};

/// For `predict`, `evaluate` and `inspect`.
struct ModelArguments {
  std::filesystem::path model;
  std::filesystem::path data;
  InputOptions input;
  int thread_count = 0;
  Index top_count = 0;
  Index explained_term_count = 0;
  Index listed_error_count = 0;
  std::optional<double> min_probability;
  bool prints_locations = false;
  bool json = false;
};

}  // namespace cli
