// `predict`.
#include "commands/commands.hpp"
#include "commands/predictor.hpp"
#include "output/formatting.hpp"
#include "output/terminal.hpp"

namespace cli {
namespace {

using halfspace::printable;

struct Prediction {
  const std::string* location;  // Null without --places.
  std::vector<halfspace::RankedClass<std::string>> ranking;
  std::optional<halfspace::Explanation<std::string>> explanation;
  bool abstains;
};

std::string format_prediction_json(const Prediction& prediction) {
  Json json{{"label", prediction.abstains ? Json() : Json(prediction.ranking[0].label)}};
  if (prediction.location != nullptr) json["place"] = *prediction.location;
  for (const auto& [label, score, probability] : prediction.ranking) {
    json["top"].push_back({{"label", label}, {"score", score}});
    if (probability) json["top"].back()["probability"] = *probability;
  }
  if (const auto& explanation = prediction.explanation) {
    json.update({{"runner_up", explanation->runner_up},
                 {"lead", explanation->lead},
                 {"bias", explanation->bias},
                 {"terms", Json::array()}});
    for (const auto& [term, weight] : explanation->terms)
      json["terms"].push_back({{"term", term}, {"weight", weight}});
    for (const auto& [ngram, word, weight] : explanation->char_ngrams)
      json["char_ngrams"].push_back({{"ngram", ngram}, {"word", word}, {"weight", weight}});
  }
  return format_json_line(json);
}

/// Tab-separated: the location; the label, or the ranked classes with their probabilities or scores; and the
/// terms. An abstention has an empty label and no further field.
std::string format_prediction_line(const Prediction& prediction, bool prints_scores) {
  std::string line = prediction.location != nullptr ? '\t' + *prediction.location : "";
  if (prediction.abstains) return (line + '\t').substr(1) + '\n';
  for (const auto& [label, score, probability] : prediction.ranking) {
    line += '\t' + printable(label);
    if (prints_scores) line += std::format("\t{:.4f}", probability.value_or(score));
  }
  if (prediction.explanation) {
    for (const auto& [term, weight] : prediction.explanation->terms)
      line += std::format("\t{} {:+.3f}", printable(term), weight);
  }
  return line.substr(1) + '\n';
}

std::string format_batch(const Predictor& model, const Batch& batch, const ModelArguments& arguments) {
  std::string text;
  if (arguments.top_count == 0 && arguments.explained_term_count == 0 && !arguments.prints_locations &&
      !arguments.json && !arguments.min_probability) {
    for (const std::string& label : model.get_linear().predict(*batch.features, arguments.thread_count))
      text += printable(label) + '\n';
    return text;
  }
  std::vector<std::optional<std::string>> confident_labels;
  if (arguments.min_probability)
    confident_labels = model.get_linear().predict_or_abstain(*batch.features, *arguments.min_probability,
                                                             arguments.thread_count);
  for (std::size_t row = 0; row < batch.labels.size(); ++row) {
    Prediction prediction{arguments.prints_locations ? &batch.locations[row] : nullptr,
                          model.get_linear().top_classes(batch.features->row(static_cast<Index>(row)),
                                                         std::max<Index>(arguments.top_count, 1)),
                          std::nullopt, arguments.min_probability && !confident_labels[row]};
    if (arguments.explained_term_count > 0)
      prediction.explanation =
          model.get_text()->explain(batch.documents[row], arguments.explained_term_count);
    text += arguments.json ? format_prediction_json(prediction)
                           : format_prediction_line(prediction, arguments.top_count > 0);
  }
  return text;
}

}  // namespace

ExitStatus run_predict(const ModelArguments& arguments) {
  const Predictor model(arguments);
  if (arguments.explained_term_count > 0 && !model.get_text())
    throw UsageError("--explain applies only to a text model");
  if (arguments.min_probability && !model.get_linear().has_probabilities())
    throw UsageError(
        "--min-probability needs a model that was trained with --probabilities or --model logistic");
  model.for_each_batch(/*needs_labels=*/false,
                       [&](const Batch& batch) { print_result(format_batch(model, batch, arguments)); });
  return ExitStatus::success;
}

}  // namespace cli
