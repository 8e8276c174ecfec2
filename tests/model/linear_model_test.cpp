#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("All prediction functions agree") {
  const Dataset set = make_random_dataset({.rows = 40, .density = 0.5, .classes = 5});
  const auto model = hs::LinearSVM<double>().fit(set.X, set.y).model;
  const auto sparse = set.sparse();
  const Eigen::MatrixXd scores = model.decision_function(set.X);
  const std::vector<int> labels = model.predict(sparse);
  for (Index i = 0; i < 40; ++i) {
    const int label = labels[static_cast<std::size_t>(i)];
    const Eigen::VectorXd dense = set.X.row(i);
    const Eigen::SparseVector<double> column = dense.sparseView();
    CHECK(scores(i, label) == scores.row(i).maxCoeff());
    CHECK_THAT(scores(i, 2), WithinAbs(model.weights(2).dot(dense) + model.bias(2), 1e-12));
    CHECK_THAT(model.score_one(column, 2), WithinAbs(scores(i, 2), 1e-12));
    CHECK((model.predict_one(dense) == label && model.predict_one(set.X.row(i)) == label));
    CHECK((model.predict_one(column) == label && model.predict_one(sparse.row(i)) == label));
    const auto top = model.top_classes(dense, 3);
    REQUIRE(top.size() == 3);
    CHECK((top[0].label == label && top[1].score >= top[2].score && !top[0].probability));
  }
}

TEST_CASE("Prediction rejects invalid input") {
  const Dataset set = make_textbook_dataset();
  const auto model = hs::LinearSVM<double>().fit(set.X, set.y).model;
  CHECK_THROWS_WITH(model.predict(Eigen::MatrixXd::Zero(1, 3)), contains_text("trained on 2 features"));
  CHECK_THROWS_WITH(model.predict_one(Eigen::SparseVector<double>(1)),
                    contains_text("trained on 2 features"));
  CHECK_THROWS_WITH(model.predict_one(set.X), contains_text("must be a vector"));
  CHECK_THROWS_WITH(model.predict(Eigen::MatrixXd{{1, 1}, {std::nan(""), 1}}),
                    contains_text("NaN at row 1, column 0"));
  CHECK_THROWS_WITH(model.predict_proba(set.X), contains_text("no probabilities"));
}

TEST_CASE("The constructor rejects inconsistent classes, weights and biases") {
  using Model = hs::LinearModel<double, int>;
  CHECK_THROWS_WITH(Model({1, 1}, Eigen::Vector2d(1, 2), Eigen::VectorXd::Zero(1)), contains_text("twice"));
  CHECK_THROWS_WITH(Model({1, 2, 3}, Eigen::Vector2d(1, 2), Eigen::VectorXd::Zero(1)),
                    contains_text("3 scorer"));
  CHECK_THROWS_WITH(Model({1, 2}, Eigen::Vector2d(1, std::nan("")), Eigen::VectorXd::Zero(1)),
                    contains_text("out of the range"));
}

TEST_CASE("Each of two classes has its own strongest features") {
  const hs::LinearModel<double, int> model({0, 1}, Eigen::Vector4d(1, -2, 3, 0), Eigen::VectorXd::Zero(1));
  const auto positive = hs::strongest_features(model, 1, 9);
  REQUIRE(positive.size() == 2);
  CHECK((positive[0].column == 2 && positive[1].column == 0));
  CHECK(hs::strongest_features(model, 0, 1)[0].weight == 2);
}

TEST_CASE("With two classes, class indices 0 and 1 select the shared scorer") {
  const Dataset set = make_textbook_dataset();
  const auto fit = hs::LinearSVM<double>().fit(set.X, set.y);
  const Index class_index = GENERATE(0, 1);
  check_values(fit.model.weights(class_index), {0.5, 0.5});
  CHECK(fit.model.bias(class_index) == fit.model.bias());
  CHECK(fit.model.score_one(set.X.row(0), class_index) == fit.model.score_one(set.X.row(0)));
  CHECK(fit.alpha(class_index) == fit.alpha());
  CHECK(fit.support(class_index) == fit.support());
  check_invalid_option("class_index", [&] { return fit.model.bias(2); });
  check_invalid_option("class_index", [&] { return fit.model.bias(-1); });
}

TEST_CASE("ClassScorer gives the score that top_classes reports") {
  const Dataset set = make_random_dataset({.cols = 3, .classes = GENERATE(2, 3)});
  const auto model = hs::LinearSVM<double>().fit(set.X, set.y).model;
  for (const auto& ranked : model.top_classes(Eigen::Vector3d(0, 2, 0), 3)) {
    const hs::ClassScorer scorer(model, ranked.label);
    CHECK_THAT(2 * scorer.weight(1) + scorer.bias(), WithinAbs(ranked.score, 1e-12));
  }
  check_invalid_option("label", [&] { return hs::ClassScorer(model, 9).bias(); });
}

TEST_CASE("Accessors of a temporary return copies") {
  using Model = hs::LinearModel<double, int>;
  using Fit = hs::Fit<double, int>;
  STATIC_REQUIRE(std::same_as<decltype(std::declval<Model&>().weights()), Model::WeightView>);
  STATIC_REQUIRE(std::same_as<decltype(std::declval<Model>().weights()), Model::Vector>);
  STATIC_REQUIRE(std::same_as<decltype(std::declval<Model&>().classes()), const std::vector<int>&>);
  STATIC_REQUIRE(std::same_as<decltype(std::declval<const Model>().classes()), std::vector<int>>);
  STATIC_REQUIRE(std::same_as<decltype(std::declval<const Fit&>().alpha()), const Eigen::VectorXd&>);
  STATIC_REQUIRE(std::same_as<decltype(std::declval<Fit>().alpha()), Eigen::VectorXd>);
}
