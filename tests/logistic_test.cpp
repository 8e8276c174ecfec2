#include "support/objectives.hpp"

TEST_CASE("Logistic regression does not regularize the bias") {
  const Dataset offset_set = make_1d_dataset({999, 1001}, {-1, 1});
  const auto fit = hs::LogisticRegression<double>().fit(offset_set.X, offset_set.y);
  const double w = fit.model.weights()[0];
  CHECK_THAT(w, WithinAbs(0.674832, 1e-6));
  CHECK_THAT(w, WithinAbs(2 / (1 + std::exp(w)), 1e-13));
  CHECK_THAT(fit.model.bias(), WithinAbs(-1000 * w, 1e-10));

  const Dataset zero_feature_set = make_1d_dataset({0, 0, 0, 0}, {1, 1, 1, -1});
  const auto prior = hs::LogisticRegression<double>().fit(zero_feature_set.X, zero_feature_set.y);
  check_hyperplane(prior.model, {0}, std::log(3));
  check_values(prior.model.predict_proba(zero_feature_set.X).row(0), {0.25, 0.75});
}

TEST_CASE("The predicted class has the highest probability, even where rounding would tie") {
  const Dataset set = make_random_dataset({.classes = GENERATE(2, 4)});
  const auto model = hs::LogisticRegression<float>().fit(set.X, set.y).model;
  const Eigen::MatrixXd queries = set.X * GENERATE(1e-12, 1.0, 1e6);
  const Eigen::MatrixXf probabilities = model.predict_proba(queries);
  const std::vector<int> labels = model.predict(queries);
  for (Index i = 0; i < queries.rows(); ++i) {
    Index best_class = 0;
    probabilities.row(i).maxCoeff(&best_class);
    CHECK(best_class == labels[static_cast<std::size_t>(i)]);
    CHECK_THAT(probabilities.row(i).sum(), WithinAbs(1, 1e-5));
  }
}

TEST_CASE("Logistic regression rejects SMO") {
  CHECK_THROWS_WITH(hs::LogisticRegression<double>({.solver = hs::Solver::smo}), contains_text("SMO"));
}
