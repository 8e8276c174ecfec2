// `inspect`.
#include "commands/commands.hpp"
#include "commands/predictor.hpp"
#include "output/formatting.hpp"
#include "output/terminal.hpp"

namespace cli {
namespace {

std::string get_feature_name(const Predictor& model, Index column) {
  if (const auto& text = model.get_text()) return text->tfidf().term(column);
  const auto& names = model.get_file().input_names;
  return names.empty() ? std::to_string(column) : names[static_cast<std::size_t>(column)];
}

Json make_schema_json(const halfspace::TableSchema& schema) {
  constexpr std::array role_names{"ignored", "label", "text", "numeric"};
  Json json{{"delimiter", std::string{schema.delimiter}},
            {"quoted", schema.is_quoted},
            {"header", schema.has_header}};
  if (schema.decimal_mark) json["decimal_mark"] = std::string{*schema.decimal_mark};
  for (const auto& [position, name, role] : schema.columns)
    json["columns"].push_back(
        {{"number", position + 1}, {"name", name}, {"role", role_names[static_cast<std::size_t>(role)]}});
  return json;
}

Json make_summary(const Predictor& model) {
  const auto& linear = model.get_linear();
  const Predictor::File& file = model.get_file();
  Json summary{{"input", model.get_text() ? "text" : "numbers"},
               {"classes", linear.classes().size()},
               {"features", linear.features()},
               {"probabilities", linear.has_probabilities()}};
  if (file.tfidf) {
    const halfspace::Tokenizer& tokenizer = file.tfidf->options().tokenizer;
    summary.update({{"tokenizer", tokenizer.name()},
                    {"tokenizer_version", tokenizer.version()},
                    {"unicode_version", tokenizer.unicode_version()}});
    if (!file.tfidf->versions().icu.empty()) summary["icu_version"] = file.tfidf->versions().icu;
    const auto range = file.tfidf->options().char_ngrams.value_or(halfspace::CharNgrams::off());
    summary["char_ngrams"] =
        range.is_enabled() ? std::format("{}-{}", range.min_length, range.max_length) : "off";
  }
  if (file.libsvm_schema) summary["index_base"] = file.libsvm_schema->index_base;
  if (file.table_schema) summary["schema"] = make_schema_json(*file.table_schema);
  return summary;
}

/// The settings that turn a document into a row. The IDF includes the class scaling and the weight of
/// character n-grams.
void add_tfidf_json(const halfspace::TfidfModel<double>& tfidf, Json& summary) {
  constexpr std::array tf_names{"logarithmic", "raw", "binary"};
  constexpr std::array idf_names{"smoothed", "unsmoothed", "textbook", "none"};
  constexpr std::array norm_names{"l2", "l1", "none"};
  const halfspace::TfidfOptions& options = tfidf.options();
  Json& json = summary["tfidf"] = {{"min_ngram", options.min_ngram},
                                   {"max_ngram", options.max_ngram},
                                   {"stop_words", options.stop_words},
                                   {"tf", tf_names[static_cast<std::size_t>(options.tf)]},
                                   {"idf", idf_names[static_cast<std::size_t>(options.idf)]},
                                   {"norm", norm_names[static_cast<std::size_t>(options.norm)]},
                                   {"char_ngrams", nullptr}};
  if (const auto& range = options.char_ngrams; range && range->is_enabled())
    json["char_ngrams"] = {
        {"min_length", range->min_length}, {"max_length", range->max_length}, {"weight", range->weight}};
  summary["idf"] = std::vector(tfidf.idf().data(), tfidf.idf().data() + tfidf.size());
}

/// The weights are printed one scorer at a time: as one JSON value they would take several times the model's
/// memory.
void print_model_json(const Predictor& model) {
  const auto& linear = model.get_linear();
  Json summary = make_summary(model);
  summary["classes"] = linear.classes();
  for (Index k = 0; k < linear.scorers(); ++k) summary["bias"].push_back(linear.bias(k));
  constexpr std::array link_names{"none", "sigmoid", "softmax"};
  summary["link"] = {{"kind", link_names[static_cast<std::size_t>(linear.link().kind)]},
                     {"scale", linear.link().scale}};
  if (const auto& text = model.get_text()) add_tfidf_json(text->tfidf(), summary);
  if (model.get_text() || !model.get_file().input_names.empty()) {
    Json& names = summary[model.get_text() ? "terms" : "columns"];
    for (Index column = 0; column < linear.features(); ++column)
      names.push_back(get_feature_name(model, column));
  }
  const std::string line = format_json_line(summary);
  print_result(line.substr(0, line.rfind('}')) + ",\"weights\":[");
  for (Index k = 0; k < linear.scorers(); ++k) {
    const Eigen::VectorXd weights = linear.weights(k);
    print_result((k > 0 ? "," : "") + Json(std::vector(weights.begin(), weights.end())).dump());
  }
  print_result("]}\n");
}

std::vector<halfspace::WeightedTerm> list_strongest_features(const Predictor& model, const std::string& label,
                                                             Index count) {
  if (const auto& text = model.get_text()) return text->strongest_terms(label, count);
  std::vector<halfspace::WeightedTerm> features;
  for (const auto [column, weight] : strongest_features(model.get_linear(), label, count))
    features.push_back({get_feature_name(model, column), weight});
  return features;
}

void print_model_summary(const Predictor& model, Index feature_count) {
  const auto& linear = model.get_linear();
  const char* heading = model.get_text()                       ? "strongest terms"
                        : model.get_file().input_names.empty() ? "strongest features, numbered from 0"
                                                               : "strongest features";
  TextTable table{{"class", "bias", heading}};
  for (const std::string& label : linear.classes()) {
    std::string features;
    for (const auto& [name, weight] : list_strongest_features(model, label, feature_count))
      features += std::format("{}{} ({})", features.empty() ? "" : ", ", name, format_significant(weight, 3));
    table.push_back({label, format_significant(halfspace::ClassScorer(linear, label).bias(), 4), features});
  }
  print_result(format_summary(make_summary(model)) + '\n' + format_table(table, 3));
}

}  // namespace

ExitStatus run_inspect(const ModelArguments& arguments) {
  constexpr Index default_feature_count = 8;
  const Predictor model(arguments);
  arguments.json
      ? print_model_json(model)
      : print_model_summary(model, arguments.top_count > 0 ? arguments.top_count : default_feature_count);
  return ExitStatus::success;
}

}  // namespace cli
