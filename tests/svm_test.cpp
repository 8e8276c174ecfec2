// SVM problems with known exact solutions.
#include "support/objectives.hpp"

namespace {
hs::Solver generate_solver() { return GENERATE(hs::Solver::automatic, hs::Solver::smo); }
}  // namespace

TEST_CASE("The textbook hard-margin problems are solved exactly") {
  const hs::SvmOptions options{.solver = generate_solver()};
  const Dataset three_points = make_textbook_dataset();
  const auto fit = fit_objective(Objective::hard, options, three_points.X, three_points.y);
  check_hyperplane(fit.model, {0.5, 0.5}, -2);
  check_values(fit.alpha(), {0.25, 0, 0.25});
  CHECK(fit.support() == std::vector<Index>{0, 2});
  CHECK_THAT(fit.margin(), WithinRel(2 * std::sqrt(2.0), 1e-12));
  CHECK(fit.report.kkt_violation < 1e-12);

  const Dataset five_points{Eigen::MatrixXd{{1, 2}, {2, 3}, {3, 3}, {2, 1}, {3, 2}}, {1, 1, 1, -1, -1}};
  const auto five_point_fit = fit_objective(Objective::hard, options, five_points.X, five_points.y);
  check_hyperplane(five_point_fit.model, {-1, 2}, -2);
  check_values(five_point_fit.alpha(), {0.5, 0, 2, 0, 2.5}, 1e-11);
}

TEST_CASE("Without a free support vector the bias is the midpoint of its optimal interval") {
  const Dataset set = make_textbook_dataset();
  check_hyperplane(hs::LinearSVM<double>({.C = 0.1, .solver = generate_solver()}).fit(set.X, set.y).model,
                   {0.2, 0.2}, -0.3);
}

TEST_CASE("The bias is the midpoint of a narrow optimal interval with many rows") {
  // Every α is at C, so w = 0.995, and the bias can lie between −0.005 and 0.005.
  Dataset set{Eigen::MatrixXd::Zero(20'002, 1), {}};
  for (int i = 0; i < set.X.rows(); ++i) set.y.push_back(i % 2);
  set.X(0, 0) = -1;
  set.X(1, 0) = 1;
  check_hyperplane(hs::LinearSVM<double>({.C = 0.4975, .tolerance = 1e-12}).fit(set.X, set.y).model, {0.995},
                   0, 1e-4);
}

TEST_CASE("A hard margin on overlapping classes throws NotSeparable with a valid witness") {
  const Dataset set = GENERATE(make_1d_dataset({0, 1, 2}, {-1, 1, -1}), make_1d_dataset({1, 1}, {-1, 1}),
                               make_random_dataset({.rows = 300, .cols = 4}));
  const hs::Solver solver = generate_solver();
  try {
    std::ignore = fit_objective(Objective::hard, {.solver = solver}, set.X, set.y);
    FAIL("no exception");
  } catch (const hs::NotSeparable& error) {
    CHECK_THAT(error.what(), contains_text("no hyperplane separates class '1'"));
    const hs::Witness& witness = error.witness;
    CHECK(witness.coefficients.minCoeff() >= 0);
    CHECK(witness.precision <= 1e-10);
    for (const double side : {1.0, -1.0}) {
      Eigen::VectorXd class_coefficients = witness.coefficients;
      for (Index i = 0; i < class_coefficients.size(); ++i)
        class_coefficients[i] *= set.sign(i) == side ? 1 : 0;
      CHECK_THAT(class_coefficients.sum(), WithinAbs(1, 1e-12));
      CHECK((set.X.transpose() * class_coefficients - witness.point).norm() < 1e-8);
    }
  }
}

TEST_CASE("Classes that differ only in a tiny feature are separable") {
  const Dataset set{Eigen::MatrixXd{{1e4, 0}, {-1e4, 0}, {1e4, 1e-6}, {-1e4, 1e-6}}, {-1, -1, 1, 1}};
  const auto fit = fit_objective(Objective::hard, {}, set.X, set.y);
  CHECK(fit.report.status == hs::Status::converged);
  CHECK_THAT(fit.margin(), WithinRel(1e-6, 1e-4));
}

TEST_CASE("An outlier does not make separable classes appear to overlap") {
  const Dataset set = make_1d_dataset({0, 1, 1e10}, {-1, 1, 1});
  check_hyperplane(fit_objective(Objective::hard, {}, set.X, set.y).model, {2}, -1);
}

TEST_CASE("Large feature values converge in few iterations") {
  const double s = GENERATE(1.0, 300.0, 1e6);
  const Dataset set = make_1d_dataset({0, s, 2 * s}, {-1, 1, -1});
  const auto fit = hs::LinearSVM<double>().fit(set.X, set.y);
  check_hyperplane(fit.model, {0}, -1);
  CHECK_THAT(fit.report.primal, WithinAbs(2, 1e-12));
  CHECK(fit.report.status == hs::Status::converged);
  CHECK(fit.report.iterations < 500);
}

TEST_CASE("Close points far from the origin lose no precision to cancellation") {
  const Dataset set = make_1d_dataset({10000.1, 10000.2}, {-1, 1});
  check_hyperplane(fit_objective(Objective::hard, {.solver = generate_solver()}, set.X, set.y).model, {20},
                   -200003, 1e-8);
}

TEST_CASE("Values near overflow give the correct model or a range error") {
  const Dataset huge = make_1d_dataset({-1e200, 1e200}, {-1, 1});
  CHECK_THROWS_WITH(hs::LinearSVM<double>().fit(huge.X, huge.y), contains_text("out of range"));
  const double s = GENERATE(1e20, 1e90);
  const Dataset large = make_1d_dataset({-s, s}, {-1, 1});
  const auto fit = hs::LinearSVM<double>().fit(large.X, large.y);
  CHECK(fit.report.status == hs::Status::converged);
  CHECK_THAT(fit.model.weights()[0], WithinRel(1 / s, 1e-12));
}

TEST_CASE("One outlier does not stall the fit") {
  const Dataset set{Eigen::MatrixXd{{2.5, 0, 0}, {0, 1, 0}, {27, -3, 0}, {0, 0, 1.2e10}}, {1, 2, 3, 4}};
  CHECK(hs::LinearSVM<double>({.solver = generate_solver()}).fit(set.sparse(), set.y).report.status ==
        hs::Status::converged);
}

TEST_CASE("The bias is not regularized") {
  const double shift = GENERATE(0.0, 100.0, -1e6);
  const Dataset set = make_1d_dataset({shift, shift + 2}, {-1, 1});
  check_hyperplane(hs::LinearSVM<double>({.solver = generate_solver()}).fit(set.X, set.y).model, {1},
                   -1 - shift,
                   1e-12 + 1e-16 * std::abs(shift));  // The bias itself is rounded by this much.
}

TEST_CASE("The squared hinge is exact on two points") {
  const Dataset set = make_1d_dataset({0, 2}, {-1, 1});
  const auto fit = fit_objective(Objective::squared_hinge, {.solver = generate_solver()}, set.X, set.y);
  check_hyperplane(fit.model, {0.8}, -0.8);
  check_values(fit.alpha(), {0.4, 0.4});
}

TEST_CASE("Without a bias the hyperplane goes through the origin") {
  const Dataset set = make_1d_dataset({-1, 3}, {-1, 1});
  const auto fit =
      hs::LinearSVM<double>({.C = 10, .solver = generate_solver(), .fit_bias = false}).fit(set.X, set.y);
  check_hyperplane(fit.model, {1}, 0);
  check_values(fit.alpha(), {1, 0});
  const Dataset same_side = make_1d_dataset({1, 3}, {-1, 1});
  CHECK_THROWS_AS(fit_objective(Objective::hard, {.fit_bias = false}, same_side.X, same_side.y),
                  hs::NotSeparable);
}

TEST_CASE("Out-of-range options are rejected") {
  using Svm = hs::LinearSVM<double>;
  CHECK_THROWS_WITH(Svm({.C = 0}), contains_text("C must be positive"));
  CHECK_THROWS_WITH(Svm({.C = std::nan("")}), contains_text("C must be positive"));
  CHECK_THROWS_WITH(Svm({.tolerance = 0}), contains_text("tolerance"));
  CHECK_THROWS_WITH(Svm({.threads = -1}), contains_text("threads"));
  CHECK_THROWS_WITH(Svm({.max_iterations = 0}), contains_text("max_iterations"));
  CHECK_THROWS_WITH(Svm({.time_limit = -1}), contains_text("time_limit"));
}

TEMPLATE_TEST_CASE("When empty rows tie the biases, an empty row is assigned to the largest class", "", float,
                   double) {
  std::vector<int> y(3, 0);
  y.insert(y.end(), 10, 1);
  y.insert(y.end(), 24, 2);
  y.insert(y.end(), 10, 3);
  y.insert(y.end(), 13, 4);
  Eigen::MatrixXd X = Eigen::MatrixXd::Zero(60, 300);
  for (Index i = 0; i < 60; i += 2) X(i, i) = 1;
  const auto fit = hs::LinearSVM<TestType>().fit(X, y);
  CHECK(fit.report.status == hs::Status::converged);
  CHECK(fit.model.predict_one(Eigen::VectorXd::Zero(300)) == 2);
}
