// Properties of the optimum and of the certificate, on random data.
#include "support/objectives.hpp"

namespace {

Objective generate_soft_objective() {
  return GENERATE(Objective::hinge, Objective::squared_hinge, Objective::logistic);
}

/// Random size and density, column scales from 1e-4 to 1e4, offsets, duplicate rows and imbalanced classes.
Dataset make_ill_conditioned_dataset(RandomGenerator& generator, int seed) {
  const bool is_dense = generator.bernoulli(0.5);
  Dataset dataset = make_random_dataset({.rows = static_cast<Index>(generator.log_uniform(4, 300)),
                                         .cols = static_cast<Index>(generator.log_uniform(1, 120)),
                                         .density = is_dense ? 1 : generator.log_uniform(0.02, 1),
                                         .noise = generator.bernoulli(0.3) ? 0 : generator.uniform(),
                                         .first_class_fraction = generator.log_uniform(0.02, 0.5)},
                                        seed);
  const bool is_scaled = generator.bernoulli(0.7);
  const double offset = is_dense && generator.bernoulli(0.5) ? generator.log_uniform(1, 1e4) : 0;
  for (auto column : dataset.X.colwise()) {
    column *= is_scaled ? generator.log_uniform(1e-4, 1e4) : 1;
    column.array() += offset * generator.normal();
  }
  for (Index duplicate_count = generator.bernoulli(0.4) ? dataset.X.rows() / 4 : 0; duplicate_count > 0;
       --duplicate_count) {
    const Index target = generator.uniform_index(dataset.X.rows());
    dataset.X.row(target) = dataset.X.row(generator.uniform_index(dataset.X.rows())).eval();
  }
  return dataset;
}

}  // namespace

TEST_CASE("Every fit converges with valid bounds, on dense and sparse input") {
  const int seed = GENERATE(range(0, 80));
  const Objective objective = generate_soft_objective();
  CAPTURE(seed, objective);
  RandomGenerator generator(seed + 1000);
  const Dataset dataset = make_ill_conditioned_dataset(generator, seed);
  const hs::SvmOptions options{.C = generator.log_uniform(0.01, 100),
                               .tolerance = seed % 2 == 0 ? 1e-4 : 1e-6,
                               .fit_bias = seed % 7 != 0};
  const auto dense = fit_objective(objective, options, dataset.X, dataset.y);
  const auto sparse = fit_objective(objective, options, dataset.sparse(), dataset.y);
  check_optimal(objective, dataset, options, dense);
  check_optimal(objective, dataset, options, sparse);
  CHECK_THAT(sparse.report.primal, WithinRel(dense.report.primal, options.tolerance));
}

TEST_CASE("A hard-margin fit returns a separating hyperplane or throws with a witness") {
  const int seed = GENERATE(range(0, 60));
  CAPTURE(seed);
  RandomGenerator generator(seed + 2000);
  const Dataset dataset = make_ill_conditioned_dataset(generator, seed);
  try {
    const auto fit = fit_objective(Objective::hard, {}, dataset.X, dataset.y);
    CHECK(fit.report.status == hs::Status::converged);
    CHECK(fit.model.predict(dataset.X) == dataset.y);
  } catch (const hs::NotSeparable& error) {
    Eigen::RowVectorXd mean_difference = Eigen::RowVectorXd::Zero(dataset.X.cols());
    for (Index i = 0; i < dataset.X.rows(); ++i)
      mean_difference +=
          error.witness.coefficients[i] * dataset.sign(i) * (dataset.X.row(i) - dataset.X.row(0));
    CHECK((mean_difference.array().abs() <=
           1e-6 * (dataset.X.colwise().maxCoeff() - dataset.X.colwise().minCoeff()).array())
              .all());
  }
}

TEST_CASE("Each solver reaches the same optimum as Solver::automatic") {
  const DatasetSpec spec =
      GENERATE(DatasetSpec{}, DatasetSpec{.rows = 30, .cols = 200},
               DatasetSpec{.rows = 300, .cols = 900, .density = 0.02},
               DatasetSpec{.rows = 400, .cols = 30, .density = 0.2, .first_class_fraction = 0.1});
  const Objective objective = generate_soft_objective();
  const Dataset dataset = make_random_dataset(spec);
  hs::SvmOptions options{.C = 0.3, .tolerance = 1e-7, .fit_bias = GENERATE(true, false)};
  const double optimum = fit_objective(objective, options, dataset.sparse(), dataset.y).report.primal;
  for (const hs::Solver solver : {hs::Solver::smo, hs::Solver::sweeps, hs::Solver::newton}) {
    if (solver == hs::Solver::smo && objective == Objective::logistic) continue;
    CAPTURE(spec.rows, objective, solver, options.fit_bias);
    options.solver = solver;
    const auto fit = fit_objective(objective, options, dataset.sparse(), dataset.y);
    check_optimal(objective, dataset, options, fit);
    CHECK(fit.report.solver == solver);
    CHECK_THAT(fit.report.primal, WithinRel(optimum, 1e-7));
  }
}

TEST_CASE("Sampled Hessians and single-precision Gram matrices reach the optimum") {
  const DatasetSpec spec =
      GENERATE(DatasetSpec{.rows = 3000, .cols = 60}, DatasetSpec{.rows = 40, .cols = 700});
  const Objective objective = generate_soft_objective();
  Dataset dataset = make_random_dataset(spec);
  if (GENERATE(false, true)) {  // Duplicate large-scale columns exceed the precision of `float`.
    dataset.X.col(0) *= 1e5;
    dataset.X.col(1) = dataset.X.col(0);
  }
  const hs::SvmOptions options{.tolerance = GENERATE(1e-4, 1e-8)};
  CAPTURE(spec.rows, objective, dataset.X(0, 0), options.tolerance);
  check_optimal(objective, dataset, options, fit_objective(objective, options, dataset.X, dataset.y));
}

TEST_CASE("A weight of two equals a duplicated row") {
  const int seed = GENERATE(range(0, 8));
  const Objective objective = generate_soft_objective();
  RandomGenerator generator(seed + 3000);
  const Dataset dataset = make_ill_conditioned_dataset(generator, seed);
  const Index duplicate_count = dataset.X.rows() / 2;
  Dataset duplicated{Eigen::MatrixXd(dataset.X.rows() + duplicate_count, dataset.X.cols()), dataset.y};
  duplicated.X << dataset.X, dataset.X.topRows(duplicate_count);
  duplicated.y.insert(duplicated.y.end(), dataset.y.begin(), dataset.y.begin() + duplicate_count);
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(dataset.X.rows());
  weights.head(duplicate_count) *= 2;
  const hs::SvmOptions options{.tolerance = 1e-6};
  CHECK_THAT(fit_objective(objective, options, dataset.X, dataset.y, weights).report.primal,
             WithinRel(fit_objective(objective, options, duplicated.X, duplicated.y).report.primal, 1e-6));
}

TEST_CASE("Rows sorted by class give the same optimum") {
  const Dataset dataset = make_random_dataset({.rows = 500, .cols = 800, .density = 0.02});
  std::vector<int> order(500);
  std::iota(order.begin(), order.end(), 0);
  std::partition(order.begin(), order.end(), [&](int i) { return dataset.sign(i) < 0; });
  Dataset sorted{dataset.X(order, Eigen::seqN(0, 800)), dataset.y};
  std::sort(sorted.y.begin(), sorted.y.end());
  const hs::LinearSVM<double> trainer(
      {.solver = GENERATE(hs::Solver::automatic, hs::Solver::smo), .tolerance = 1e-6});
  CHECK_THAT(trainer.fit(sorted.sparse(), sorted.y).report.primal,
             WithinRel(trainer.fit(dataset.sparse(), dataset.y).report.primal, 1e-6));
}

TEST_CASE("Blocked coordinate descent reaches the optimum of each one-vs-rest problem") {
  const Dataset dataset = make_random_dataset({.rows = 400, .cols = 1500, .density = 0.01, .classes = 19});
  const Objective objective = generate_soft_objective();
  const hs::SvmOptions options{.C = 0.2, .tolerance = GENERATE(1e-4, 1e-9)};
  const auto fit = fit_objective(objective, options, dataset.sparse(), dataset.y);
  CHECK(fit.report.status == hs::Status::converged);
  for (const int k : {0, 9, 18}) {
    Dataset binary = dataset;
    for (int& label : binary.y) label = label == k ? 1 : 0;
    const hs::LinearModel<double, int> scorer({0, 1}, fit.model.weights(k),
                                              Eigen::VectorXd::Constant(1, fit.model.bias(k)));
    CHECK(compute_reference_dual(objective, binary, options.C, fit.alpha(k), true) >=
          compute_reference_primal(objective, binary, options.C, scorer) * (1 - 1.01 * options.tolerance));
  }
}

TEST_CASE("Raw term counts, which are wide and badly scaled, converge") {
  const TextCorpus corpus = make_random_corpus(1200, 2, 0.03);
  auto counts = hs::TfidfVectorizer<double>({.tf = hs::Tf::raw, .idf = hs::Idf::none, .norm = hs::Norm::none})
                    .fit(corpus.documents);
  CHECK(hs::LinearSVM<double>().fit(counts.features, corpus.labels).report.status == hs::Status::converged);
}

TEMPLATE_TEST_CASE("The certificate applies to the model after rounding to its scalar type", "", float,
                   double) {
  Dataset dataset = make_random_dataset({.rows = 300, .cols = GENERATE(10, 600)});
  const Eigen::MatrixXf float_X = dataset.X.cast<float>();
  dataset.X = float_X.cast<double>();
  const Objective objective = generate_soft_objective();
  check_optimal(objective, dataset, {}, fit_objective<TestType>(objective, {}, float_X, dataset.y));
}

TEST_CASE("The certificate includes the rounding error of the margins if C far exceeds the objective") {
  Dataset dataset = make_random_dataset({.rows = 7, .cols = 35}, GENERATE(range(0, 200)));
  dataset.X *= 1e8;
  const auto fit = hs::LinearSVM<double>().fit(dataset.X, dataset.y);
  const auto w = fit.model.weights().cast<long double>().eval();
  long double primal = w.squaredNorm() / 2;
  for (Index i = 0; i < dataset.X.rows(); ++i)
    primal += std::max<long double>(
        0, 1 - dataset.sign(i) * (dataset.X.row(i).cast<long double>().dot(w) + fit.model.bias()));
  CHECK(fit.report.status == hs::Status::converged);
  CHECK(primal <= fit.report.primal * (1 + 1e-9));
}

TEST_CASE("A stage with cheap iterations does not exhaust max_iterations") {
  Dataset dataset = make_random_dataset({.rows = 6, .cols = 60'000});
  dataset.X.array() += 1000;
  CHECK(fit_objective(Objective::hinge, {.fit_bias = false}, dataset.X, dataset.y).report.status ==
        hs::Status::converged);
}

TEST_CASE("Coordinate descent fits the bias of a matrix without columns") {
  const Dataset dataset = make_random_dataset({.rows = 60, .cols = 9}, GENERATE(range(0, 20)));
  const auto fit =
      fit_objective(Objective::logistic, {.solver = hs::Solver::sweeps}, Eigen::MatrixXd(60, 0), dataset.y);
  CHECK(fit.report.status == hs::Status::converged);
}

TEST_CASE("Coordinate descent reports valid bounds if an entry exceeds the range of float") {
  Dataset dataset = make_random_dataset({.rows = 60, .cols = 9}, GENERATE(range(0, 20)));
  dataset.X(3, 2) = 1e45;
  const hs::SvmOptions options{.solver = hs::Solver::sweeps, .fit_bias = false, .max_iterations = 200};
  check_bounds(Objective::hinge, dataset, options,
               fit_objective(Objective::hinge, options, dataset.X, dataset.y));
}

TEST_CASE("Logistic regression converges from a warm start at which every sigmoid is saturated") {
  Dataset dataset = make_random_dataset({.rows = 120, .cols = GENERATE(20, 400)}, GENERATE(range(0, 4)));
  RandomGenerator generator(5);
  for (auto column : dataset.X.colwise()) column *= generator.log_uniform(1e-4, 1e4);
  const hs::LogisticRegression<double> trainer;
  auto start = trainer.fit(dataset.X, dataset.y);
  check_optimal(Objective::logistic, dataset, {}, start);
  start.model = {{0, 1}, -1e3 * start.model.weights(), Eigen::VectorXd::Zero(1)};
  check_optimal(Objective::logistic, dataset, {}, trainer.fit_from(start, dataset.X, dataset.y));
}

TEST_CASE("Coordinate descent on five classes converges beyond single precision") {
  Dataset dataset = make_random_dataset({.rows = 200, .cols = 600, .density = 0.03, .classes = 5});
  const Objective objective = generate_soft_objective();
  const double scale = GENERATE(1.0, 1e25);  // The squares of the second scale overflow `float`.
  dataset.X *= scale;
  const hs::SvmOptions options{
      .C = 0.2 / (scale * scale), .solver = hs::Solver::sweeps, .tolerance = GENERATE(1e-6, 1e-9)};
  CAPTURE(objective, scale, options.tolerance);
  const auto fit = fit_objective(objective, options, dataset.sparse(), dataset.y);
  CHECK(fit.report.status == hs::Status::converged);
  CHECK(fit.report.solver == hs::Solver::sweeps);
}
