// Labels, weights and input validation.
#include <list>

#include "support/objectives.hpp"

TEST_CASE("Row weights scale the loss") {
  const Dataset set = make_1d_dataset({0, 2}, {-1, 1});
  check_values(hs::LinearSVM<double>({.C = 0.1}).fit(set.X, set.y, {2, 2}).model.weights(), {0.4});
}

TEST_CASE("A row of weight 0 does not shift the row indices") {
  const Dataset set = make_1d_dataset({1.5, 0, 2}, {-1, -1, 1});
  const auto fit = hs::LinearSVM<double>().fit(set.X, set.y, Eigen::Vector3f(0, 1, 1));
  check_hyperplane(fit.model, {1}, -1);
  CHECK(fit.support() == std::vector<Index>{1, 2});
  CHECK(fit.excluded_rows == std::vector<Index>{0});
}

TEST_CASE("Balanced class weights account for row weights") {
  const Eigen::Vector2d X(0, 2);
  CHECK(hs::detail::compute_class_factors(hs::ClassWeights::balanced(), Strings{"A", "B"}, {3, 1}) ==
        std::vector{2.0 / 3, 2.0});
  const auto fit = hs::LinearSVM<double>({.C = 0.01, .class_weights = hs::ClassWeights::balanced()})
                       .fit(X, Strings{"A", "B"}, {3, 1});
  check_values(fit.alpha(), {0.02, 0.02});
  check_values(hs::LinearSVM<double>({.C = 0.01, .class_weights = {{"A", 5}, {"B", 3}}})
                   .fit(X, Strings{"A", "B"})
                   .alpha(),
               {0.03, 0.03});
  CHECK_THROWS_WITH(hs::LinearSVM<double>({.class_weights = {{"Z", 5}}}).fit(X, Strings{"A", "B"}),
                    contains_text("'Z'"));
}

TEST_CASE("The larger label is positive, whichever row comes first") {
  const auto [low, high] = GENERATE(std::pair{0, 1}, std::pair{-1, 1}, std::pair{2, 10});
  for (const Dataset& set : {make_1d_dataset({0, 2}, {low, high}), make_1d_dataset({2, 0}, {high, low})}) {
    check_hyperplane(hs::LinearSVM<double>().fit(set.X, set.y).model, {1}, -1);
  }
}

TEST_CASE("Every supported label type round-trips through fit and predict") {
  enum class Color : char { red, green };
  const Eigen::Vector2d X(0, 2);
  const hs::LinearSVM<double> svm;
  CHECK(svm.fit(X, std::array{Color::green, Color::red}).model.predict(X) ==
        std::vector{Color::green, Color::red});
  CHECK(svm.fit(X, std::list{"no", "yes"}).model.predict(X) == Strings{"no", "yes"});
  CHECK(svm.fit(X, std::vector<std::string_view>{"好", "差"}).model.predict_one(X.row(0)) == "好");
  CHECK(svm.fit(X, std::vector{true, false}).model.predict(X) == std::vector{true, false});
  CHECK(svm.fit(X, X * 3).model.classes() == std::vector{0.0, 6.0});
  CHECK(svm.fit(X, Eigen::RowVector2i(7, 3)).model.classes() == std::vector{3, 7});
}

TEST_CASE("Invalid training data is rejected with the cause and the row index") {
  const hs::LinearSVM<double> svm;
  Eigen::MatrixXd X = make_textbook_dataset().X;
  CHECK_THROWS_WITH(svm.fit(X, {1, 1, 1}), contains_text("at least two classes"));
  CHECK_THROWS_WITH(svm.fit(X, {1, 1, 2}, {1, 1, 0}), contains_text("at least two classes"));
  CHECK_THROWS_WITH(svm.fit(Eigen::MatrixXd(0, 2), std::vector<int>{}), contains_text("no rows"));
  CHECK_THROWS_WITH(svm.fit(X, {1, 2}), contains_text("3 rows but y has 2"));
  CHECK_THROWS_WITH(svm.fit(X, std::vector{0.2, 0.7, 0.9}), contains_text("row 0 is 0.2"));
  CHECK_THROWS_WITH(svm.fit(X, std::vector{0.0, 1.0, std::nan("")}), contains_text("row 2"));
  CHECK_THROWS_WITH(svm.fit(X, {1, 1, 2}, {1, -1, 1}), contains_text("weight of row 1"));
  CHECK_THROWS_WITH(svm.fit(X, {1, 1, 2}, {1, 1}), contains_text("2 weights"));
  X(1, 1) = std::nan("");
  CHECK_THROWS_WITH(svm.fit(X, {1, 1, 2}), contains_text("NaN at row 1, column 1"));
  X(1, 1) = std::numeric_limits<double>::infinity();
  CHECK_THROWS_WITH(hs::Perceptron<double>().fit(X, {1, 1, 2}), contains_text("infinity at row 1, column 1"));
}

TEST_CASE("One-vs-rest has a scorer for each class") {
  const Dataset set = make_random_dataset({.classes = 3});
  const auto fit = hs::LinearSVM<double>().fit(set.X, set.y);
  CHECK_THROWS_WITH(fit.model.weights(), contains_text("3 classes"));
  CHECK_THROWS(fit.model.bias());
  CHECK_THROWS(fit.alpha());
  CHECK_THROWS(fit.support(3));
  CHECK_THAT(fit.report.primal,
             WithinRel(fit.reports[0].primal + fit.reports[1].primal + fit.reports[2].primal, 1e-15));
  CHECK(fit.report.relative_gap ==
        std::max({fit.reports[0].relative_gap, fit.reports[1].relative_gap, fit.reports[2].relative_gap}));
}

TEST_CASE("Training accepts empty columns and zero columns") {
  hs::SparseRows<double> X(2, 3'000'000);
  X.insert(1, 2'999'999) = 2;
  const auto model = hs::LinearSVM<double>().fit(X, {-1, 1}).model;
  CHECK_THAT(model.weights()[2'999'999], WithinAbs(1, 1e-12));
  CHECK_THAT(model.weights().cwiseAbs().sum(), WithinAbs(1, 1e-12));
  CHECK(hs::LinearSVM<double>().fit(Eigen::MatrixXd(3, 0), {1, 1, 2}).model.predict(Eigen::MatrixXd(1, 0)) ==
        std::vector{1});
}

TEST_CASE("A class weight applies to the rows of that class in every one-vs-rest scorer") {
  const Dataset set = make_random_dataset({.classes = 3});
  std::vector<double> row_weights;
  row_weights.reserve(set.y.size());
  for (const int label : set.y) row_weights.push_back(label == 1 ? 4 : 1);
  CHECK(serialize_model(hs::LinearSVM<double>({.class_weights = {{1, 4}}}).fit(set.X, set.y).model) ==
        serialize_model(hs::LinearSVM<double>().fit(set.X, set.y, row_weights).model));
}
