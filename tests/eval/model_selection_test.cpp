#include <atomic>
#include <ranges>
#include <sstream>

#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("Folds are stratified and seeded, even if the rows are sorted by class") {
  std::vector<int> y(100, 0);
  y.insert(y.end(), 20, 1);
  y.insert(y.end(), {2, 2, 3});
  const std::vector<int> folds = hs::stratified_folds(y);
  for (int fold = 0; fold < 5; ++fold) {
    CHECK(std::count(folds.begin(), folds.begin() + 100, fold) == 20);
    CHECK(std::count(folds.begin() + 100, folds.begin() + 120, fold) == 4);
  }
  CHECK((folds[120] != folds[121] && folds[122] == -1));
  CHECK(hs::stratified_folds(y) == folds);
  CHECK(hs::stratified_folds(y, {.seed = 2}) != folds);
}

TEST_CASE("Held-out predictions equal those of a classifier trained without the fold") {
  const TextCorpus corpus = make_random_corpus(150, 3, 0.05);
  const hs::TextClassifier<double> classifier(
      {.terms = {.min_df = 2}, .supervision = {.selection = hs::Selection{.keep = 100}}},
      hs::LinearSVM<double>({.tolerance = 1e-10}));
  const auto result = hs::cross_validate(classifier, corpus.documents, corpus.labels, {.folds = 3});
  for (int fold = 0; fold < 3; ++fold) {
    TextCorpus training_corpus;
    for (std::size_t i = 0; i < 150; ++i) {
      if (result.fold_of[i] == fold) continue;
      training_corpus.documents.push_back(corpus.documents[i]);
      training_corpus.labels.push_back(corpus.labels[i]);
    }
    const auto model = classifier.fit(training_corpus.documents, training_corpus.labels).model;
    for (std::size_t i = 0; i < 150; ++i)
      CHECK((result.fold_of[i] != fold || model.predict(corpus.documents[i]) == result.predicted[i]));
  }
}

TEST_CASE("Feature selection inside cross-validation gives chance accuracy on random labels") {
  const TextCorpus corpus = make_random_corpus(600, 2, 0);
  const hs::TextClassifier<float> classifier({.supervision = {.selection = hs::Selection{.keep = 300}}});
  CHECK_THAT(hs::cross_validate(classifier, corpus.documents, corpus.labels).evaluation.accuracy,
             WithinAbs(0.5, 0.07));
  const auto leaked =
      hs::TfidfVectorizer<float>().fit(corpus.documents, corpus.labels, classifier.options().supervision);
  CHECK(hs::cross_validate(classifier.trainer(), leaked.features, corpus.labels).evaluation.accuracy > 0.62);
}

TEST_CASE("A search tokenizes each document once") {
  const TextCorpus corpus = make_random_corpus(100, 2, 0.1);
  std::atomic<int> call_count = 0;
  const hs::Tokenizer counting_tokenizer(
      "counting", [&](std::string_view text) { return ++call_count, hs::Tokenizer()(text); });
  const auto search = hs::search_C(hs::TextClassifier<float>({.terms = {.tokenizer = counting_tokenizer}}),
                                   corpus.documents, corpus.labels);
  CHECK(search.trials.size() >= 7);
  CHECK(call_count == 100);
}

TEST_CASE("The default grid for C follows the scale of the data") {
  const Dataset set = make_random_dataset({.first_class_fraction = 0.2});
  const hs::LinearSVM<double> svm;
  const hs::Search unscaled = hs::search_C(svm, set.X, set.y);
  const hs::Search scaled = hs::search_C(svm, (set.X / 1024).eval(), set.y);
  CHECK(unscaled.accuracy > 0.85);
  CHECK(scaled.trials[0].C == unscaled.trials[0].C * 1024 * 1024);
  CHECK_THAT(scaled.accuracy, WithinAbs(unscaled.accuracy, 0.02));
}

TEST_CASE("The default grid is extended when a small-scale feature needs a large C") {
  Dataset set = make_random_dataset({.cols = 2, .noise = 0});
  set.X.col(0) = make_random_dataset({.cols = 1}, 2).X;
  for (Index i = 0; i < set.X.rows(); ++i) set.X(i, 1) = 1e-3 * set.sign(i);
  const hs::Search search = hs::search_C(hs::LinearSVM<double>(), set.X, set.y);
  CHECK(search.trials.size() > 7);
  CHECK(search.accuracy == 1);
}

TEST_CASE("A search accepts an explicit grid, and classes with fewer rows than folds") {
  const Dataset set = make_1d_dataset({0, 1, 5, 6, 7, 20}, {0, 0, 1, 1, 1, 2});
  const hs::Search search =
      hs::search_C(hs::LogisticRegression<double>(), set.X, set.y, {.grid = {10, 1e-6}});
  REQUIRE(search.trials.size() == 2);
  CHECK(search.C == 10);
  CHECK_THROWS_WITH(hs::search_C(hs::LinearSVM<double>({.margin = hs::Margin::hard}), set.X, set.y),
                    contains_text("hard margin"));
  CHECK_THROWS_WITH(hs::cross_validate(hs::Perceptron<double>(), set.X.topRows(2), {0, 1}),
                    contains_text("at least two rows"));
}

TEST_CASE("A flat search returns the central C, and a cancelled one has no trials") {
  const Dataset set = make_1d_dataset(std::vector<double>(12, 1), {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1});
  CHECK(hs::search_C(hs::LogisticRegression<double>(), set.X, set.y).C == 4);
  const Dataset random_set = make_random_dataset({});
  const hs::Search cancelled_search =
      hs::search_C(hs::LinearSVM<double>({.observer = [](const hs::Progress&) { return false; }}),
                   random_set.X, random_set.y);
  CHECK((cancelled_search.cancelled && cancelled_search.trials.empty()));
}

TEST_CASE("Cross-validation does not depend on the number of threads") {
  const Dataset set = make_random_dataset({.classes = 3});
  const auto predict_with_threads = [&](int threads) {
    return hs::cross_validate(hs::LinearSVM<double>({.threads = threads}), set.X, set.y).predicted;
  };
  CHECK(predict_with_threads(2) == predict_with_threads(1));
}

TEST_CASE("Calibrated probabilities match the accuracy and agree with the predicted class") {
  const int classes = GENERATE(2, 5);
  const TextCorpus training_corpus = make_random_corpus(900, classes, 0.06);
  const TextCorpus test_corpus = make_random_corpus(2000, classes, 0.06, 2);
  const auto model =
      hs::fit_calibrated(hs::TextClassifier<float>(), training_corpus.documents, training_corpus.labels)
          .model;
  const Eigen::MatrixXf probabilities = model.predict_proba(test_corpus.documents);
  const Strings predicted = model.predict(test_corpus.documents);
  for (Index i = 0; i < 2000; ++i) {
    Index best_class = 0;
    probabilities.row(i).maxCoeff(&best_class);
    REQUIRE(model.classes()[static_cast<std::size_t>(best_class)] == predicted[static_cast<std::size_t>(i)]);
  }
  CHECK_THAT(probabilities.rowwise().maxCoeff().mean(),
             WithinAbs(hs::evaluate(test_corpus.labels, predicted).accuracy, 0.05));
}

TEST_CASE("Calibration on a few separable rows does not give probability 1") {
  const Dataset set = make_1d_dataset({0, 1, 2, 8, 9, 10}, {0, 0, 0, 1, 1, 1});
  const double confidence =
      hs::fit_calibrated(hs::LinearSVM<double>(), set.X, set.y).model.predict_proba(set.X)(4, 1);
  CHECK((confidence > 0.7 && confidence < 0.95));
}

TEST_CASE("The search finds a good C despite a high-variance noise column or an outlier") {
  Dataset set = make_random_dataset({.cols = 5, .noise = 0});
  Dataset noisy = set;
  noisy.X.conservativeResize(Eigen::NoChange, 6);
  noisy.X.col(5) = 1e4 * make_random_dataset({.cols = 1}, 2).X;
  noisy.X *= GENERATE(1.0, 1e-5);
  CHECK(hs::search_C(hs::LinearSVM<double>(), noisy.X, noisy.y).accuracy > 0.9);
  set.X.row(7) *= 1e10;
  CHECK(hs::search_C(hs::LinearSVM<double>(), set.X, set.y).accuracy > 0.9);
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(set.X.rows());
  weights[7] = 0;
  CHECK(hs::search_C(hs::LinearSVM<double>(), set.X, set.y, {.folds = {.weights = weights}}).trials[0].C >
        1e-4);
}

TEST_CASE("Cancelling a calibration fold cancels the final fit") {
  const TextCorpus corpus = make_random_corpus(200, 2, 0.1);
  int call_count = 0;
  const hs::TextClassifier<float> classifier(
      {}, hs::LinearSVM<float>({.observer = [&](const hs::Progress&) { return ++call_count != 2; }}));
  CHECK(hs::fit_calibrated(classifier, corpus.documents, corpus.labels).report.status ==
        hs::Status::cancelled);
  CHECK(call_count == 2);
}

TEST_CASE("The accuracy of the chosen C is the maximum, and equals that of cross_validate") {
  const int seed = GENERATE(range(0, 8));
  const Dataset set =
      make_random_dataset({.rows = 600, .cols = 6, .noise = 1, .first_class_fraction = 0.1}, seed);
  const hs::LinearSVM<double> svm({.class_weights = hs::ClassWeights::balanced()});
  const hs::FoldOptions folds{.folds = 4, .seed = 3};
  const std::vector<double> grid = seed % 2 == 0 ? std::vector<double>() : std::vector{0.001, 0.03, 1.0};
  const hs::Search search = hs::search_C(svm, set.X, set.y, {.grid = grid, .folds = folds});
  CHECK(search.accuracy ==
        hs::cross_validate(hs::with_C(svm, search.C), set.X, set.y, folds).evaluation.accuracy);
  for (const auto [C, accuracy] : search.trials)
    CHECK((C == search.C ? accuracy == search.accuracy : accuracy <= search.accuracy));
}

TEST_CASE("with_C changes only C") {
  const hs::TextClassifier<float> classifier({.terms = {.max_ngram = 3}},
                                             hs::LinearSVM<float>({.tolerance = 0.5}));
  const auto copy = hs::with_C(classifier, 7);
  CHECK(copy.trainer().options().C == 7);
  CHECK(copy.trainer().options().tolerance == 0.5);
  CHECK(copy.options().terms.max_ngram == 3);
  CHECK_THROWS_AS(hs::with_C(classifier, 0), hs::InvalidInput);
}

TEST_CASE("Single-pass ranges give the result of their copies") {
  const Dataset set = make_1d_dataset({0, 1, 2, 8, 9, 10}, {0, 0, 0, 1, 1, 1});
  const Strings documents{"cold", "cold", "stale", "warm", "warm", "fresh"};
  std::istringstream label_stream("0 0 0 1 1 1");
  std::istringstream document_stream("cold cold stale warm warm fresh");
  const auto labels = std::views::istream<int>(label_stream);
  const hs::LinearSVM<double> svm;
  const hs::TextClassifier<float> classifier;
  SECTION("fit") {
    CHECK(serialize_model(svm.fit(set.X, labels).model) == serialize_model(svm.fit(set.X, set.y).model));
  }
  SECTION("cross_validate") { CHECK(hs::cross_validate(svm, set.X, labels).predicted == set.y); }
  SECTION("fit_calibrated") {
    CHECK(serialize_model(hs::fit_calibrated(svm, set.X, labels).model) ==
          serialize_model(hs::fit_calibrated(svm, set.X, set.y).model));
  }
  SECTION("fit_calibrated on documents") {
    CHECK(serialize_model(
              hs::fit_calibrated(classifier, std::views::istream<std::string>(document_stream), labels)
                  .model) == serialize_model(hs::fit_calibrated(classifier, documents, set.y).model));
  }
}
