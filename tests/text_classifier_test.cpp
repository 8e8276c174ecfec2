#include <ranges>
#include <sstream>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

/// `document_count` documents of `token_count` tokens, with the classes assigned round-robin.
TextCorpus make_uniform_corpus(int document_count, int token_count, int class_count) {
  TextCorpus corpus;
  for (int i = 0; i < document_count; ++i) {
    corpus.labels.push_back(std::to_string(i % class_count));
    std::string& document = corpus.documents.emplace_back();
    for (int k = 0; k < token_count; ++k) document += "w" + corpus.labels.back() + ' ';
  }
  return corpus;
}

hs::TextRecipe learn_recipe(const hs::TextClassifier<float>& classifier, const TextCorpus& corpus) {
  return classifier.fit(corpus.documents, corpus.labels).recipe;
}

}  // namespace

TEST_CASE("A text model predicts a label for every document") {
  const auto model =
      hs::TextClassifier<float>()
          .fit({"很好吃", "lovely soup", "太难吃", "cold soup"}, {"good", "good", "poor", "poor"})
          .model;
  static_assert(std::same_as<decltype(model), const hs::TextModel<float, std::string>>);
  CHECK(model.predict("好") == "good");
  const Strings predictions = model.predict(Strings{"COLD", "", "zzz"});
  REQUIRE(predictions.size() == 3);
  CHECK((predictions[0] == "poor" && predictions[1] == predictions[2]));
  CHECK(model.predict({"lovely", "cold"}) == Strings{"good", "poor"});
  CHECK(model.predict({"lovley", "colld"}) == Strings{"good", "poor"});
  const Strings lines{"lovely", "", "cold"};
  auto nonempty = lines | std::views::filter([](const std::string& line) { return !line.empty(); });
  CHECK(model.predict(nonempty) == Strings{"good", "poor"});
  CHECK(model.predict(nonempty | std::views::transform([](const std::string& line) {
                        return line + " 1234 1234 1234 1234";
                      })) == Strings{"good", "poor"});
  CHECK_THROWS_WITH(hs::TextClassifier<float>().fit({"a", "b"}, {"x"}),
                    contains_text("2 documents but 1 labels"));
}

TEST_CASE("A text classifier reads single-pass documents and labels") {
  std::istringstream documents("good poor");
  std::istringstream labels("yes no");
  const hs::TextClassifier<float> classifier;
  CHECK(serialize_model(
            classifier
                .fit(std::views::istream<std::string>(documents), std::views::istream<std::string>(labels))
                .model) == serialize_model(classifier.fit({"good", "poor"}, {"yes", "no"}).model));
}

TEMPLATE_TEST_CASE("A text classifier works with every trainer", "", hs::LinearSVM<float>,
                   hs::LogisticRegression<float>, hs::Perceptron<float>) {
  const TextCorpus training = make_random_corpus(600, 6, 0.3);
  const TextCorpus test = make_random_corpus(300, 6, 0.3, 2);
  const auto fit = hs::TextClassifier<float, TestType>().fit(training.documents, training.labels);
  CHECK(fit.report.status == hs::Status::converged);
  CHECK(hs::evaluate(test.labels, fit.model.predict(test.documents)).accuracy > 0.9);
  for (const auto& [term, weight] : fit.model.strongest_terms("c4", 3)) {
    CAPTURE(term);
    CHECK(((term.contains("c4") || term.contains("4w")) && weight > 0));
  }
}

TEST_CASE("The recipe follows the document length, the corpus size and the class count") {
  const hs::TextClassifier<float> classifier;
  CHECK(to_string(learn_recipe(classifier, make_uniform_corpus(4, 100, 2))) ==
        "character 1-5-grams (weight 1), min_df 1, class scaling, hinge loss");
  CHECK(to_string(learn_recipe(classifier, make_uniform_corpus(40, 101, 40))) ==
        "no character n-grams, min_df 1, class scaling (exponent 0.5), squared hinge loss, "
        "balanced class weights (exponent 0.5)");
  const hs::TextRecipe recipe = learn_recipe(classifier, make_uniform_corpus(2000, 1, 20));
  CHECK((recipe.document_count == 2000 && recipe.class_count == 20 && recipe.mean_token_count == 1));
  CHECK((recipe.min_df == 2 && recipe.class_scaling_exponent == 0.5));
  CHECK_THAT(recipe.char_ngrams.weight, WithinRel(std::pow(0.5, 0.25), 1e-12));
}

TEST_CASE("The recipe overrides no option that is set") {
  const TextCorpus corpus = make_uniform_corpus(60, 2, 30);
  const hs::TextOptions options{.terms = {.min_df = 2, .char_ngrams = hs::CharNgrams{2, 3}},
                                .supervision = {.class_scaling_exponent = 1}};
  CHECK(to_string(learn_recipe({options, hs::LinearSVM<float>()}, corpus)) ==
        "character 2-3-grams (weight 0.6), min_df 2, class scaling, hinge loss");
  const hs::TextOptions scikit_learn{hs::TfidfOptions::scikit_learn(), {.class_scaling = false}};
  CHECK(to_string(learn_recipe({scikit_learn, hs::LinearSVM<float>(), {.loss = true}}, corpus)) ==
        "no character n-grams, min_df 1, no class scaling, squared hinge loss");
  const hs::Tokenizer custom("custom", [](std::string_view text) { return hs::Tokenizer()(text); });
  CHECK_FALSE(learn_recipe(hs::TextClassifier<float>({.terms = {.tokenizer = custom}}), corpus)
                  .char_ngrams.is_enabled());
}

TEST_CASE("Each fold learns its own recipe") {
  // One long document makes the corpus long on average, except for the fold that holds it out.
  TextCorpus corpus;
  for (int i = 0; i < 30; ++i) {
    corpus.labels.emplace_back(i % 2 == 0 ? "a" : "b");
    corpus.documents.push_back(std::format("{}{}", i % 2 == 0 ? "alpha" : "omicron", i));
  }
  corpus.documents[0] += ' ' + std::string(10'000, '!');
  const auto result =
      hs::cross_validate(hs::TextClassifier<float>(), corpus.documents, corpus.labels, {.folds = 3});
  for (int fold = 0; fold < 3; ++fold) {  // Every word is unique, so only character n-grams generalize.
    const double accuracy = result.fold_accuracy[static_cast<std::size_t>(fold)];
    CHECK((fold == result.fold_of[0] ? accuracy >= 0.9 : accuracy == 0.5));
  }
}

TEST_CASE("The contributions in an explanation sum to the lead") {
  const TextCorpus corpus = make_random_corpus(200, GENERATE(2, 4), 0.3);
  const hs::TextOptions options{.terms = {.char_ngrams = GENERATE(hs::CharNgrams::off(), hs::CharNgrams{})}};
  const auto model = hs::TextClassifier<double>(options).fit(corpus.documents, corpus.labels).model;
  for (const std::string& document : make_random_corpus(10, 2, 0.3, 2).documents) {
    const auto explanation = model.explain(document, 1000);
    const auto top = model.top_classes(document, 2);
    CHECK((explanation.label == model.predict(document) && explanation.label == top[0].label &&
           explanation.runner_up == top[1].label));
    double sum = explanation.bias;
    for (const auto& term : explanation.terms) sum += term.weight;
    CHECK_THAT(sum, WithinAbs(explanation.lead, 1e-12));
    CHECK(std::abs(explanation.terms.front().weight) >= std::abs(explanation.terms.back().weight));
  }
}

TEST_CASE("Character n-grams are attributed to their words") {
  const auto model = hs::TextClassifier<double>().fit({"refund", "limit"}, {"a", "b"}).model;
  const auto explanation = model.explain("refnud", 100);
  REQUIRE(explanation.terms.size() == 1);
  CHECK(explanation.terms[0].term == "refnud");
  double sum = 0;
  for (const auto& [ngram, word, weight] : explanation.char_ngrams) sum += word == "refnud" ? weight : 0;
  CHECK_THAT(sum, WithinRel(explanation.terms[0].weight, 1e-12));
  CHECK(std::ranges::count(explanation.char_ngrams, "ref…", &hs::CharNgramContribution::ngram) == 1);
  const auto strongest = model.strongest_terms("a", 100);
  REQUIRE(strongest.size() == 1);
  CHECK(strongest[0].term == "refund");

  // A suffix that outweighs each of its words is a term of its own.
  const hs::TextOptions trigrams{.terms = {.char_ngrams = hs::CharNgrams{3, 3, 1}}};
  const auto names = hs::TextClassifier<double>(trigrams).fit(
      {"aov", "bov", "cov", "dov", "eov", "aez", "bez", "cez", "dez", "eez"},
      std::vector{1, 1, 1, 1, 1, 2, 2, 2, 2, 2});
  CHECK(names.model.strongest_terms(1, 1).at(0).term == "…ov");
}

TEST_CASE("A document of weight 0 does not affect the model") {
  const hs::TextClassifier<double> classifier;
  const auto model = classifier.fit({"good", "secret good", "poor"}, {"a", "b", "b"}, {1, 0, 1}).model;
  CHECK(serialize_model(model) == serialize_model(classifier.fit({"good", "poor"}, {"a", "b"}).model));
}

TEST_CASE("Partially balanced class weights preserve the total weight") {
  const std::vector<double> factors =
      hs::detail::compute_class_factors(hs::ClassWeights::balanced(0.5), std::vector{0, 1, 2}, {9, 1, 0});
  check_values(Eigen::VectorXd::Map(factors.data(), std::ssize(factors)), {2.5 / 3, 2.5, 0});
  CHECK_THROWS_WITH(hs::ClassWeights::balanced(0), contains_text("exponent"));
}
