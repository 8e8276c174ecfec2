// Hard margins that a few rows of wide sparse data make infeasible.
#include <halfspace/objective/witness_search.hpp>

#include "support/objectives.hpp"

namespace {

/// Linearly independent rows, so that every labeling is separable.
Dataset make_wide_dataset(int class_count) {
  return make_random_dataset({.rows = 600, .cols = 3000, .density = 0.005, .classes = class_count});
}

/// Requires `NotSeparable` with a valid witness, and returns the number of iterations before it was thrown.
template <class Matrix>
int count_iterations_until_witness(const Dataset& dataset, const Matrix& X, hs::SvmOptions options) {
  int iteration_count = 0;
  options.max_iterations = 2000;
  options.observer = [&](const hs::Progress&) { return ++iteration_count > 0; };
  try {
    std::ignore = fit_objective(Objective::hard, options, X, dataset.y);
    FAIL("expected NotSeparable");
  } catch (const hs::NotSeparable& error) {
    const hs::Witness& witness = error.witness;
    Eigen::VectorXd signed_coefficients = witness.coefficients;
    for (Index i = 0; i < signed_coefficients.size(); ++i)
      signed_coefficients[i] *= dataset.y[static_cast<std::size_t>(i)] == witness.positive_class ? 1 : -1;
    CHECK(witness.precision <= 1e-10);
    CHECK(witness.coefficients.minCoeff() >= 0);
    CHECK_THAT(witness.coefficients.sum(), WithinAbs(options.fit_bias ? 2 : 1, 1e-12));
    CHECK((dataset.X.transpose() * signed_coefficients).norm() < 1e-9);
    if (options.fit_bias) {
      CHECK_THAT(signed_coefficients.sum(), WithinAbs(0, 1e-12));
      CHECK((dataset.X.transpose() * witness.coefficients / 2 - witness.point).norm() < 1e-9);
    }
  }
  return iteration_count;
}

}  // namespace

TEST_CASE("Equal rows of different classes throw NotSeparable before the first iteration") {
  const int class_count = GENERATE(2, 7);
  const bool fit_bias = GENERATE(true, false);
  Dataset dataset = make_wide_dataset(class_count);
  dataset.X.row(599) = dataset.X.row(3);
  dataset.y[3] = class_count - 2;
  dataset.y[599] = class_count - 1;
  CHECK(count_iterations_until_witness(dataset, dataset.X, {.fit_bias = fit_bias}) == 0);
  hs::SparseRows<double> X = dataset.sparse();
  X.coeffRef(599, 0) += 0;  // An explicit zero does not distinguish two rows.
  CHECK(count_iterations_until_witness(dataset, X, {.fit_bias = fit_bias}) == 0);
}

TEST_CASE("Without a bias, a zero row or opposite rows of one class throw before the first iteration") {
  Dataset dataset = make_wide_dataset(GENERATE(2, 7));
  dataset.X.row(599) = GENERATE(0.0, -1.0) * dataset.X.row(3);
  dataset.y[599] = dataset.y[3];
  CHECK(count_iterations_until_witness(dataset, dataset.sparse(), {.fit_bias = false}) == 0);
}

TEST_CASE("Equal rows or a zero row throw before the first iteration of SMO on the Gram matrix") {
  Dataset dataset = make_random_dataset({.rows = 30, .cols = 600});
  const double scale = GENERATE(1.0, 0.0);
  dataset.X.row(29) = scale * dataset.X.row(3);
  dataset.y[29] = 1 - dataset.y[3];
  CHECK(count_iterations_until_witness(dataset, dataset.X, {.fit_bias = scale > 0}) == 0);
}

TEST_CASE("Duplicate rows with consistent labels are separable") {
  const bool fit_bias = GENERATE(true, false);
  Dataset dataset = make_wide_dataset(2);
  dataset.X.row(598) = dataset.X.row(3);
  dataset.y[598] = dataset.y[3];
  dataset.X.row(599) = -dataset.X.row(3);
  dataset.y[599] = 1 - dataset.y[3];
  const hs::SvmOptions options{.fit_bias = fit_bias};
  check_optimal(Objective::hard, dataset, options,
                fit_objective(Objective::hard, options, dataset.sparse(), dataset.y));
}

TEST_CASE("A convex combination of a few rows of the other class throws within a few hundred iterations") {
  const int term_count = GENERATE(2, 3, 8);
  const bool fit_bias = GENERATE(true, false);
  const hs::Solver solver = GENERATE(hs::Solver::automatic, hs::Solver::sweeps, hs::Solver::smo);
  CAPTURE(term_count, fit_bias, solver);
  Dataset dataset = make_wide_dataset(2);
  const Eigen::RowVectorXd coefficients = Eigen::RowVectorXd::LinSpaced(term_count, 1, 2);
  dataset.X.row(599) = coefficients * dataset.X.topRows(term_count) / coefficients.sum();
  std::fill_n(dataset.y.begin(), term_count, 0);
  dataset.y[599] = 1;
  CHECK(count_iterations_until_witness(dataset, dataset.sparse(), {.solver = solver, .fit_bias = fit_bias}) <
        300);
}

TEST_CASE("Distinct rows of small integers are not reported as duplicates") {
  constexpr int row_count = 1 << 14;
  Eigen::Matrix<double, Eigen::Dynamic, 7, Eigen::RowMajor> X(row_count, 7);
  for (int i = 0; i < row_count; ++i) {
    for (int j = 0; j < 7; ++j) X(i, j) = (i >> (2 * j)) & 3;  // The base-4 digits of i.
  }
  X.row(row_count - 1) = X.row(5);
  const auto pairs =
      find_duplicate_rows(hs::detail::TrainingData<double>{.rows = hs::detail::make_row_matrix(X)});
  REQUIRE(pairs.size() == 1);
  CHECK(pairs[0].first == 5);
  CHECK(pairs[0].second == row_count - 1);
}
