#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("Early stopping ends both forms of the perceptron on overlapping classes") {
  const Dataset set = make_random_dataset({.rows = 300}, GENERATE(range(0, 5)));
  const auto fit = hs::Perceptron<double>({.early_stopping = true}).fit(set.X, set.y);
  CHECK(fit.report.status == hs::Status::plateau);
  CHECK(fit.report.epochs <= 64);
  CHECK(hs::Perceptron<double>({.form = hs::Form::dual, .early_stopping = true})
            .fit(set.X, set.y)
            .report.epochs == fit.report.epochs);
  const auto full_fit = hs::Perceptron<double>().fit(set.X, set.y);
  CHECK(full_fit.report.epochs == 1000);
  CHECK_THAT(hs::evaluate(set.y, fit.model.predict(set.X)).accuracy,
             WithinAbs(hs::evaluate(set.y, full_fit.model.predict(set.X)).accuracy, 0.02));
}

TEST_CASE("Early stopping does not end a perceptron that converges") {
  int slow_fit_count = 0;
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Dataset set = make_random_dataset({.rows = 150, .cols = 2 + seed % 6, .noise = 0}, seed);
    if (seed % 3 == 1) set.X.col(0) *= 5;
    if (seed % 3 == 2) set.X.array() += 2;
    const auto expected = hs::Perceptron<double>().fit(set.X, set.y).report;
    if (expected.status != hs::Status::converged) continue;
    slow_fit_count += expected.epochs > 64 ? 1 : 0;
    CHECK(hs::Perceptron<double>({.early_stopping = true}).fit(set.X, set.y).report.epochs ==
          expected.epochs);
  }
  CHECK(slow_fit_count >= 10);
}
