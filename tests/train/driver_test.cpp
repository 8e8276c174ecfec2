// The iteration limit, the time limit, the observer and warm starts.
#include "support/objectives.hpp"

TEST_CASE("A fit that stops early reports the reason and valid bounds") {
  const Dataset dataset = make_random_dataset({.rows = 400, .cols = 30});
  const Objective objective = GENERATE(Objective::hinge, Objective::squared_hinge, Objective::logistic);
  hs::SvmOptions options{.C = 10,
                         .solver = GENERATE(hs::Solver::smo, hs::Solver::sweeps, hs::Solver::newton),
                         .tolerance = 1e-12};
  if (objective == Objective::logistic && options.solver == hs::Solver::smo) return;
  const hs::Status reason =
      GENERATE(hs::Status::iteration_limit, hs::Status::time_limit, hs::Status::cancelled);
  if (reason == hs::Status::iteration_limit) options.max_iterations = 1;
  if (reason == hs::Status::time_limit) options.time_limit = 0;
  if (reason == hs::Status::cancelled) options.observer = [](const hs::Progress&) { return false; };
  const auto fit = fit_objective(objective, options, dataset.X, dataset.y);
  CHECK(fit.report.status == reason);
  CHECK(fit.report.iterations == 1);
  check_bounds(objective, dataset, options, fit);
}

TEST_CASE("Cancellation stops every scorer, and returns a model with valid bounds") {
  const Dataset dataset = make_random_dataset({.classes = 4});
  int call_count = 0;
  const auto fit = hs::LinearSVM<double>({.observer = [&](const hs::Progress&) {
                     return ++call_count < 2;
                   }}).fit(dataset.X, dataset.y);
  CHECK(call_count == 2);
  CHECK(fit.report.status == hs::Status::cancelled);
  for (int k = 0; k < 4; ++k) {
    CAPTURE(k);
    Dataset binary = dataset;
    for (int& label : binary.y) label = label == k ? 1 : 0;
    const hs::Fit<double, int> scorer_fit{
        {{0, 1}, fit.model.weights(k), Eigen::VectorXd::Constant(1, fit.model.bias(k))},
        fit.reports[static_cast<std::size_t>(k)],
        {},
        {fit.alpha(k)}};
    check_bounds(Objective::hinge, binary, {}, scorer_fit);
  }
  CHECK(fit.model.predict(dataset.X).size() == 200);
}

TEST_CASE("The observer is called after every iteration, and its exception propagates") {
  const Dataset dataset = make_random_dataset({});
  std::vector<hs::Progress> history;
  const auto fit = hs::LinearSVM<double>({.observer = [&](const hs::Progress& progress) {
                     return history.push_back(progress), true;
                   }}).fit(dataset.X, dataset.y);
  REQUIRE(std::ssize(history) == fit.report.iterations);
  CHECK(history.back().iteration == fit.report.iterations);
  CHECK(history.back().estimated_gap < history.front().estimated_gap);
  const hs::LinearSVM<double> throwing_trainer(
      {.observer = [](const hs::Progress&) -> bool { throw std::logic_error("observer failure"); }});
  CHECK_THROWS_AS(throwing_trainer.fit(dataset.X, dataset.y), std::logic_error);
}

TEST_CASE("A tolerance below the model's precision gives Status::stalled and a small gap") {
  // The seed avoids nearly degenerate data, on which SMO could reach max_iterations first.
  const Dataset dataset = make_random_dataset({.cols = GENERATE(10, 500)}, 2);
  const hs::SvmOptions options{.solver = GENERATE(hs::Solver::automatic, hs::Solver::smo),
                               .tolerance = 1e-13};
  const auto fit = fit_objective<float>(Objective::hinge, options, dataset.X, dataset.y);
  CHECK(fit.report.status == hs::Status::stalled);
  CHECK(fit.report.relative_gap < 1e-5);
  check_bounds(Objective::hinge, dataset, options, fit);
}

TEST_CASE("A warm start reaches the same optimum, in fewer iterations if it is close") {
  const Dataset dataset = make_random_dataset({.rows = 300, .cols = 40});
  hs::SvmOptions options{.C = 0.1,
                         .solver = GENERATE(hs::Solver::smo, hs::Solver::sweeps, hs::Solver::newton),
                         .tolerance = 1e-6};
  const auto cold_fit = hs::LinearSVM<double>(options).fit(dataset.X, dataset.y);
  CHECK(hs::LinearSVM<double>(options).fit_from(cold_fit, dataset.X, dataset.y).report.iterations <
        cold_fit.report.iterations);
  options.C = GENERATE(0.01, 0.3);
  CAPTURE(options.solver, options.C);
  check_optimal(Objective::hinge, dataset, options,
                hs::LinearSVM<double>(options).fit_from(cold_fit, dataset.X, dataset.y));
  CHECK_THROWS_WITH(hs::LinearSVM<double>().fit_from(cold_fit, dataset.X.leftCols(3), dataset.y),
                    contains_text("40 features"));
}

TEST_CASE("Every scorer runs one iteration even if time_limit is zero") {
  const Dataset dataset = make_random_dataset({.classes = 4});
  const auto fit = hs::LinearSVM<double>({.time_limit = 0}).fit(dataset.X, dataset.y);
  for (const hs::Report& report : fit.reports) CHECK(report.iterations == 1);
  CHECK(hs::Perceptron<double>({.time_limit = 0}).fit(dataset.X, dataset.y).model.weight_matrix() ==
        hs::Perceptron<double>({.max_epochs = 1}).fit(dataset.X, dataset.y).model.weight_matrix());
}
