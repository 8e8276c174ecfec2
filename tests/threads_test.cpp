// The tests that also run under ThreadSanitizer.
#include <atomic>
#include <future>
#include <thread>

#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("A model depends on neither the number of threads nor concurrent fits") {
  const Dataset set = make_random_dataset(
      GENERATE(DatasetSpec{.rows = 6000, .cols = 40}, DatasetSpec{.rows = 900, .cols = 200},
               DatasetSpec{.rows = 600, .cols = 900, .density = 0.02, .classes = 20},
               DatasetSpec{.rows = 60, .cols = 4000, .classes = 3},
               DatasetSpec{.rows = 300, .cols = 5000, .density = 0.13, .classes = 6}));
  const auto X = set.sparse();
  const bool is_logistic = GENERATE(false, true);
  const auto fit_with_threads = [&](int threads) {
    if (is_logistic)
      return serialize_model(hs::LogisticRegression<double>({.threads = threads}).fit(X, set.y).model);
    return serialize_model(hs::LinearSVM<double>({.C = 0.05, .threads = threads}).fit(X, set.y).model);
  };
  const std::string serial = fit_with_threads(1);
  CHECK(fit_with_threads(2) == serial);
  CHECK(fit_with_threads(8) == serial);
  std::vector<std::future<std::string>> concurrent_fits(3);
  for (auto& fit : concurrent_fits) fit = std::async(std::launch::async, fit_with_threads, 1);
  for (auto& fit : concurrent_fits) CHECK(fit.get() == serial);
}

TEST_CASE("One text model can predict on many threads concurrently") {
  const TextCorpus corpus = make_random_corpus(300, 3, 0.3);
  const auto model = hs::TextClassifier<float>().fit(corpus.documents, corpus.labels).model;
  std::vector<std::future<Strings>> predictions(8);
  for (auto& prediction : predictions)
    prediction = std::async(std::launch::async, [&] { return model.predict(corpus.documents, 1); });
  for (auto& prediction : predictions) CHECK(prediction.get() == corpus.labels);
}

TEST_CASE("Scores do not depend on how the rows are partitioned among threads") {
  const Dataset set = make_random_dataset({.rows = 3001, .cols = 301, .density = GENERATE(0.4, 1.0)});
  const auto X = set.sparse();
  const auto rows = hs::detail::make_row_matrix(X);
  const Eigen::VectorXd w = set.X.row(0) / 3;
  Eigen::MatrixXd scores(X.rows(), 2);
  multiply(rows, w.data(), scores.col(0).data(), 1);
  multiply(rows, w.data(), scores.col(1).data(), 3);
  CHECK(scores.col(0) == scores.col(1));
}

TEST_CASE("parallel_for runs each task once and rethrows the exception with the lowest index") {
  std::vector<int> run_counts(50);
  const auto task = [&](Index i) {
    ++run_counts[static_cast<std::size_t>(i)];
    if (i >= 48) throw std::runtime_error(std::to_string(i));
  };
  hs::detail::parallel_for(48, 3, task);
  CHECK(std::ranges::count(run_counts, 1) == 48);
  CHECK_THROWS_WITH(hs::detail::parallel_for(50, 3, task), "48");
}

TEST_CASE("The text pipeline, the folds and the perceptron do not depend on the number of threads") {
  const TextCorpus corpus = make_random_corpus(4000, 3, 0.1);
  const auto run_with_threads = [&](int threads) {
    std::int64_t observer_call_count = 0;
    const hs::TextClassifier<double> classifier(
        {.terms = {.threads = threads}, .supervision = {.selection = hs::Selection{.keep = 2000}}},
        hs::LinearSVM<double>({.threads = threads,
                               .observer = [&](const hs::Progress&) { return ++observer_call_count > 0; }}));
    const auto model = hs::fit_calibrated(classifier, corpus.documents, corpus.labels, {.folds = 3}).model;
    const auto X = model.tfidf().transform(corpus.documents, threads);
    const hs::Search search = hs::search_C(classifier.trainer(), X, corpus.labels, {.grid = {0.1, 1}});
    const auto perceptron =
        hs::Perceptron<double>({.max_epochs = 3, .threads = threads}).fit(X, corpus.labels);
    return std::tuple(serialize_model(model), model.predict(corpus.documents, threads), search.accuracy,
                      serialize_model(perceptron.model), observer_call_count);
  };
  CHECK((run_with_threads(3) == run_with_threads(1)));
}
