#include <map>
#include <ranges>
#include <set>
#include <sstream>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

using TermSet = std::set<std::string>;

TermSet learn_terms(const hs::TfidfOptions& options, const Strings& documents) {
  const auto model = hs::TfidfVectorizer<double>(options).fit(documents).model;
  TermSet terms;
  for (Index column = 0; column < model.size(); ++column) terms.insert(model.term(column));
  return terms;
}

/// Adds the character n-grams of a token, if it is an ASCII word.
void count_reference_char_ngrams(const std::string& token, const hs::CharNgrams& range,
                                 std::map<std::string, double>& counts) {
  if (std::isalnum(static_cast<unsigned char>(token[0])) == 0) return;
  const std::string padded = '<' + token + '>';
  for (int length = range.min_length; length <= range.max_length; ++length) {
    for (std::size_t start = 0; start + static_cast<std::size_t>(length) <= padded.size(); ++start) {
      std::string ngram = padded.substr(start, static_cast<std::size_t>(length));
      if (ngram == "<" || ngram == ">" || ngram == padded) continue;
      ngram.starts_with('<') ? ngram.erase(0, 1) : ngram.insert(0, "…");
      ++counts[ngram.ends_with('>') ? ngram.substr(0, ngram.size() - 1) : ngram + "…"];
    }
  }
}

std::map<std::string, double> count_reference_terms(const std::string& document,
                                                    const hs::TfidfOptions& options) {
  const Strings tokens = options.tokenizer(document);
  std::map<std::string, double> counts;
  for (std::size_t first = 0; first < tokens.size(); ++first) {
    std::string term;
    for (std::size_t length = 1;
         std::cmp_less_equal(length, options.max_ngram) && first + length <= tokens.size(); ++length) {
      term += (length > 1 ? " " : "") + tokens[first + length - 1];
      if (std::cmp_greater_equal(length, options.min_ngram)) ++counts[term];
    }
    if (options.char_ngrams) count_reference_char_ngrams(tokens[first], *options.char_ngrams, counts);
  }
  return counts;
}

}  // namespace

TEST_CASE("TF-IDF matches a reference implementation") {
  const auto [min_ngram, max_ngram] = GENERATE(std::pair{1, 1}, std::pair{1, 2}, std::pair{2, 3});
  hs::TfidfOptions options{.min_ngram = min_ngram, .max_ngram = max_ngram, .min_df = GENERATE(1, 3)};
  constexpr double char_weight = 0.5;
  if (GENERATE(false, true)) options.char_ngrams = hs::CharNgrams{min_ngram, 5 * max_ngram, char_weight};
  Strings documents = make_random_corpus(60, 3, 0.2).documents;
  documents.insert(
      documents.end(),
      {"", "alone",
       "a_very_long_token averyveryverylongtoken averyveryverylongtokem averyveryverylongtoken"});
  const auto fit = hs::TfidfVectorizer<double>(options).fit(documents);

  std::map<std::string, double> df;
  for (const std::string& document : documents) {
    for (const auto& entry : count_reference_terms(document, options)) ++df[entry.first];
  }
  std::erase_if(
      df, [&](const auto& entry) { return entry.second < static_cast<double>(options.min_df.value_or(0)); });
  REQUIRE(fit.model.size() == std::ssize(df));
  const auto compute_expected_row = [&](const std::string& document) {
    Eigen::RowVectorXd row = Eigen::RowVectorXd::Zero(fit.model.size());
    for (const auto& [term, tf] : count_reference_terms(document, options)) {
      if (!df.contains(term)) continue;
      const double idf = 1 + std::log(static_cast<double>(1 + documents.size()) / (1 + df[term]));
      row[fit.model.column(term).value()] = (1 + std::log(tf)) * idf * (term.contains("…") ? char_weight : 1);
    }
    return Eigen::RowVectorXd(row.normalized());
  };
  for (Index i = 0; i < std::ssize(documents); ++i) {
    const std::string& document = documents[static_cast<std::size_t>(i)];
    REQUIRE((Eigen::RowVectorXd(fit.features.row(i)) - compute_expected_row(document)).norm() < 1e-14);
    REQUIRE(Eigen::RowVectorXd(fit.model.transform({document})) == Eigen::RowVectorXd(fit.features.row(i)));
  }
  CHECK((fit.model.transform(documents) - fit.features).norm() == 0);
  const std::string unseen = "c1w1x c1w1x w77777 alonee";
  CHECK((Eigen::RowVectorXd(fit.model.transform({unseen})) - compute_expected_row(unseen)).norm() < 1e-14);
}

TEST_CASE("Chinese characters, English words and their bigrams are terms") {
  CHECK(learn_terms({}, {"好", "差"}) == TermSet{"好", "差"});
  CHECK(learn_terms({}, {"iPhone，很好"}) == TermSet{"iphone", ",", "很", "好", "iphone ,", ", 很", "很 好"});
}

TEST_CASE("Character n-grams follow the script") {
  const hs::TfidfOptions options{.max_ngram = 1, .char_ngrams = hs::CharNgrams{3, 3}};
  CHECK(learn_terms(options, {"Ёжик! 好 😀"}) ==
        TermSet{"ёжик", "ёж…", "…ёжи…", "…жик…", "…ик", "!", "好", "😀"});
  // Korean is split into jamo, and shown composed.
  CHECK(learn_terms(options, {"한"}) == TermSet{"한", "하…", "…한…", "…\u1161\u11AB"});
  // A Thai token is a letter, so its character n-grams are sequences of tokens.
  CHECK(learn_terms(options, {"กขค 1"}) == TermSet{"ก", "ข", "ค", "1", "ก ข", "ข ค", "ก ข ค"});

  const Strings documents{"한국 กขคง words", "국한 ขคง"};
  const auto fit = hs::TfidfVectorizer<double>(options).fit(documents);
  std::istringstream file(serialize_model(fit.model));
  const auto loaded = hs::load<hs::TfidfModel<double>>(file);
  CHECK((loaded.transform(documents) - fit.features).norm() == 0);
  CHECK(loaded.options().char_ngrams == options.char_ngrams);
  CHECK((loaded.versions().tokenizer == 2 && loaded.versions().unicode == "18.0.0" &&
         loaded.versions().icu.empty()));
  for (Index column = 0; column < loaded.size(); ++column)
    CHECK(loaded.column(loaded.term(column)) == column);
}

TEST_CASE("Invalid character n-gram options are rejected") {
  const auto invalid =
      GENERATE(hs::CharNgrams{0, 3}, hs::CharNgrams{3, 2}, hs::CharNgrams{1, 33}, hs::CharNgrams{1, 2, 0});
  CHECK_THROWS_WITH(hs::TfidfVectorizer<double>({.char_ngrams = invalid}), contains_text("char_ngrams"));
}

TEST_CASE("Stop words match in any spelling, and there are none by default") {
  CHECK(learn_terms({.stop_words = {"Don't"}}, {"don’t reboot"}) == TermSet{"reboot"});
  CHECK(learn_terms({.max_ngram = 1, .stop_words = {"我们", "the"}}, {"我们 the 我"}) == TermSet{"我"});
  CHECK(learn_terms({.max_ngram = 1}, {"the 的"}) == TermSet{"the", "的"});
  CHECK_THROWS_WITH(learn_terms({.stop_words = {"the"}}, {"The"}), contains_text("vocabulary is empty"));
}

TEST_CASE("The variants of tf, idf and norm") {
  const auto fit = [](hs::TfidfOptions options, const Strings& documents = {"aa bb", "aa"}) {
    options.max_ngram = 1;
    return hs::TfidfVectorizer<double>(options).fit(documents);
  };
  check_values(fit({}).model.idf(), {1, 1.405465}, 1e-6);
  check_values(fit({.idf = hs::Idf::unsmoothed}).model.idf(), {1, 1.693147}, 1e-6);
  const auto textbook_idf = fit({.idf = hs::Idf::textbook});
  check_values(textbook_idf.model.idf(), {0, std::numbers::ln2}, 1e-6);
  CHECK(Eigen::MatrixXd(textbook_idf.features) == Eigen::MatrixXd{{0, 1}, {0, 0}});
  CHECK(Eigen::MatrixXd(fit({.tf = hs::Tf::raw, .norm = hs::Norm::l1}, {"a a a b"}).features) ==
        Eigen::MatrixXd{{0.75, 0.25}});
  CHECK(Eigen::MatrixXd(fit({.tf = hs::Tf::binary, .norm = hs::Norm::none}, {"a a a b"}).features) ==
        Eigen::MatrixXd{{1, 1}});
}

TEST_CASE("The matrix with scikit-learn's defaults") {
  const auto fit = hs::TfidfVectorizer<double>(hs::TfidfOptions::scikit_learn())
                       .fit({"The cat, the HAT!", "a cat's nap_2"});
  const double rare_idf = 1 + std::log(1.5);
  const Eigen::MatrixXd expected =
      Eigen::MatrixXd{{2 * rare_idf, 1, rare_idf, 0}, {0, 1, 0, rare_idf}}.rowwise().normalized();
  CHECK(Eigen::MatrixXd(fit.features).isApprox(expected, 1e-15));
}

TEST_CASE("min_df, max_df and max_terms limit the vocabulary") {
  CHECK(learn_terms({.max_ngram = 1, .max_df = 0.7}, {"a b", "a c", "a b"}) == TermSet{"b", "c"});
  CHECK(learn_terms({.max_ngram = 1, .max_terms = 2}, {"pear fig", "plum date"}) == TermSet{"date", "fig"});
  CHECK(learn_terms({.max_ngram = 1, .max_terms = 2}, {"plum date", "pear fig"}) == TermSet{"date", "fig"});
  Strings documents(999, "common");
  documents[0] = "rare";
  CHECK(learn_terms({}, documents).contains("rare"));
  documents.emplace_back("common");
  CHECK_FALSE(learn_terms({}, documents).contains("rare"));
  CHECK_THROWS_WITH(learn_terms({.min_ngram = 3}, documents), contains_text("n-gram range"));
  CHECK_THROWS_WITH(learn_terms({}, {}), contains_text("no documents"));
}

TEST_CASE("Labels do not leak into the features without a Supervision argument") {
  const TextCorpus corpus = make_random_corpus(600, 2, 0);
  const hs::TfidfVectorizer<float> vectorizer;
  const auto cross_validate = [&](const hs::TfidfFit<float>& fit) {
    return hs::cross_validate(hs::LinearSVM<float>(), fit.features, corpus.labels).evaluation.accuracy;
  };
  const auto fit = vectorizer.fit(corpus.documents, corpus.labels);
  CHECK((fit.features - vectorizer.fit(corpus.documents).features).norm() == 0);
  CHECK_THAT(cross_validate(fit), WithinAbs(0.5, 0.07));
  CHECK(cross_validate(vectorizer.fit(corpus.documents, corpus.labels, {.class_scaling = true})) > 0.6);
}

TEST_CASE("Owning and single-pass ranges of documents give the model of their copies") {
  const hs::TfidfVectorizer<double> vectorizer;
  const std::string first = "a document that is too long for the small string optimization";
  const auto owning =
      std::views::single(first) | std::views::filter([](const std::string& text) { return !text.empty(); });
  CHECK(serialize_model(vectorizer.fit(owning).model) == serialize_model(vectorizer.fit({first}).model));
  std::istringstream stream("alpha beta gamma");
  CHECK(serialize_model(vectorizer.fit(std::views::istream<std::string>(stream)).model) ==
        serialize_model(vectorizer.fit({"alpha", "beta", "gamma"}).model));
}

TEST_CASE("TF-IDF does not depend on the thread count") {
  const TextCorpus corpus = make_random_corpus(3000, 3, 0.1);
  const auto fit_with = [&](int threads) {
    return hs::TfidfVectorizer<float>({.threads = threads, .char_ngrams = hs::CharNgrams{4, 4}})
        .fit(corpus.documents, corpus.labels, {.class_scaling = true});
  };
  const auto serial = fit_with(1);
  const auto parallel = fit_with(GENERATE(2, 8));
  CHECK(serialize_model(parallel.model) == serialize_model(serial.model));
  CHECK((parallel.features - serial.features).norm() == 0);
  CHECK((parallel.model.transform(corpus.documents) - serial.features).norm() == 0);
}
