// The trainer concepts, and the validation of options.
#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("The trainers satisfy their concepts") {
  STATIC_REQUIRE(hs::detail::ConvexTrainer<hs::LinearSVM<float>>);
  STATIC_REQUIRE(hs::detail::ConvexTrainer<hs::LogisticRegression<double>>);
  STATIC_REQUIRE(hs::detail::Trainer<hs::Perceptron<double>>);
  STATIC_REQUIRE_FALSE(hs::detail::ConvexTrainer<hs::Perceptron<double>>);
  STATIC_REQUIRE_FALSE(hs::detail::Trainer<hs::TextClassifier<float>>);
}

TEST_CASE("An invalid option is reported with its error code and parameter name") {
  using Svm = hs::LinearSVM<double>;
  using Perceptron = hs::Perceptron<double>;
  const Dataset set = make_random_dataset({.rows = 20});
  check_invalid_option("C", [] { Svm({.C = 0}); });
  check_invalid_option("C", [] { Svm({.C = std::nan("")}); });
  check_invalid_option("tolerance", [] { Svm({.tolerance = 0}); });
  check_invalid_option("threads", [] { Svm({.threads = -1}); });
  check_invalid_option("max_iterations", [] { Svm({.max_iterations = 0}); });
  check_invalid_option("time_limit", [] { Svm({.time_limit = -1}); });
  check_invalid_option("solver", [] { hs::LogisticRegression<double>({.solver = hs::Solver::smo}); });
  check_invalid_option("learning_rate", [] { Perceptron({.learning_rate = 0}); });
  check_invalid_option("max_epochs", [] { Perceptron({.max_epochs = 0}); });
  check_invalid_option("class_weights", [&] { return Svm({.class_weights = {{7, 1}}}).fit(set.X, set.y); });
  check_invalid_option("class_weights", [&] { return Svm({.class_weights = {{1, -1}}}).fit(set.X, set.y); });
  check_invalid_option("folds", [&] { return hs::stratified_folds(set.y, {.folds = 1}); });
  check_invalid_option("grid", [&] { return hs::search_C(Svm(), set.X, set.y, {.grid = {-1}}); });
  check_invalid_option("tolerance", [&] { return hs::search_C(Svm(), set.X, set.y, {.tolerance = 2}); });
  check_invalid_option("margin",
                       [&] { return hs::search_C(Svm({.margin = hs::Margin::hard}), set.X, set.y); });
}
