#include "support/objectives.hpp"

TEST_CASE("The capacity of the textbook hard-margin SVM has its known values") {
  const Dataset set = make_textbook_dataset();
  const hs::Capacity bound = hs::capacity(fit_objective(Objective::hard, {}, set.X, set.y), set.X);
  CHECK_THAT(bound.margin, WithinRel(std::sqrt(8.0), 1e-12));
  CHECK(bound.radius >= std::sqrt(13.0) / 2 - 1e-12);
  CHECK(bound.radius <= 1.01 * std::sqrt(13.0) / 2);
  CHECK_THAT(bound.radius_margin, WithinRel(13.0 / 8, 0.021));
  CHECK(bound.vc_dimension == 3);
  CHECK_THAT(bound.leave_one_out, WithinRel(2.0 / 3, 1e-15));
}

TEST_CASE("The enclosing ball is determined by the extreme rows") {
  Eigen::MatrixXd X = make_random_dataset({}).X * 0.1;
  X.topRows(2).setZero();
  X(0, 0) = 19;
  X(1, 0) = -1;
  CHECK_THAT(hs::enclosing_radius((X.array() + 1e7).matrix()), WithinAbs(10.05, 0.0501));
}

TEST_CASE("The support vectors bound the leave-one-out error") {
  const Dataset set = make_random_dataset({.rows = 60, .cols = 3});
  const hs::LinearSVM<double> trainer;
  double errors = 0;
  for (Index i = 0; i < 60; ++i) {
    const Eigen::VectorXd weights = Eigen::VectorXd::Ones(60) - Eigen::VectorXd::Unit(60, i);
    errors += trainer.fit(set.X, set.y, weights).model.score_one(set.X.row(i)) * set.sign(i) <= 0 ? 1 : 0;
  }
  CHECK(errors > 0);
  CHECK(errors / 60 <= hs::capacity(trainer.fit(set.X, set.y), set.X).leave_one_out);
}

TEST_CASE("Rows of weight 0 do not affect the capacity") {
  const Dataset set = make_textbook_dataset();
  Eigen::MatrixXd padded_X = Eigen::MatrixXd::Constant(100, 2, 50);
  padded_X.middleRows(40, 3) = set.X;
  std::vector<int> padded_y(100, 1);
  padded_y[42] = -1;
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(100);
  weights.segment(40, 3).setOnes();
  const hs::LinearSVM<double> svm;
  const hs::Capacity padded = hs::capacity(svm.fit(padded_X, padded_y, weights), padded_X);
  CHECK_THAT(padded.leave_one_out, WithinRel(2.0 / 3, 1e-15));
  CHECK(padded.radius == hs::capacity(svm.fit(set.X, set.y), set.X).radius);
}
