// The row operations, the products and the Gram cache, checked against Eigen.
#include "support/catch.hpp"
#include "support/data.hpp"

TEMPLATE_TEST_CASE("Row operations agree with Eigen at every length", "", float, double) {
  const Index cols = GENERATE(1, 3, 4, 8, 15, 16, 17, 32, 33, 100);
  const Eigen::MatrixX<TestType> X =
      make_random_dataset({.rows = 5, .cols = cols, .density = GENERATE(0.4, 1.0)})
          .X.template cast<TestType>();
  const hs::SparseRows<TestType> sparse = X.sparseView();
  const Eigen::MatrixXd& reference = X.template cast<double>();
  const Eigen::MatrixXd weight_vectors = make_random_dataset({.rows = 23, .cols = cols}, 2).X;
  const Eigen::VectorXd w = weight_vectors.row(0);
  for (const auto& rows : {hs::detail::make_row_matrix(X), hs::detail::make_row_matrix(sparse)}) {
    for (Index i = 0; i < 5; ++i) {
      CHECK_THAT(dot(rows[i], w.data()), WithinAbs(reference.row(i).dot(w), 1e-12));
      CHECK_THAT(squared_norm(rows[i]), WithinAbs(reference.row(i).squaredNorm(), 1e-12));
      Eigen::VectorXd sum = w;
      add_scaled(rows[i], 0.5, sum.data());
      CHECK(sum.isApprox(w + 0.5 * reference.row(i).transpose()));
      sum.setZero();
      scatter(rows[i], 2, sum.data());
      CHECK(sum == 2 * reference.row(i).transpose());
      for (const Index count : {1, 3, 8, 23}) {
        Eigen::VectorXd products(count);
        dot_multiple(rows[i], weight_vectors.data(), 23, count, products.data(),
                     hs::detail::PrefetchTarget(rows[4 - i]));
        CHECK((products - weight_vectors.topRows(count) * reference.row(i).transpose()).norm() < 1e-12);
      }
    }
  }
}

TEST_CASE("The Gram cache gives the same rows at any budget") {
  const Dataset set = make_random_dataset({.rows = 70, .cols = 300, .density = GENERATE(0.05, 0.5, 1.0)});
  const auto sparse = set.sparse();
  const auto rows = hs::detail::make_row_matrix(sparse);
  const Eigen::MatrixXd gram = set.X * set.X.transpose();
  hs::detail::GramCache cache(rows, GENERATE(0U, 5000U, 60000U, 1U << 30U), 2);
  RandomGenerator generator(1);
  for (int request = 0; request < 200; ++request) {
    const Index i = generator.uniform_index(70);
    CHECK(Eigen::Map<const Eigen::VectorXd>(cache.get_row(i), 70).isApprox(gram.col(i)));
  }
}

TEMPLATE_TEST_CASE("Matrix-vector products agree with Eigen, with and without an origin", "", float, double) {
  const DatasetSpec spec{
      .rows = GENERATE(1, 4, 7, 13), .cols = GENERATE(1, 7, 8, 9, 600), .density = GENERATE(0.5, 1.0)};
  const hs::SparseRows<TestType> X = make_random_dataset(spec).sparse().cast<TestType>();
  Eigen::MatrixXd reference = X.template cast<double>();
  auto rows = hs::detail::make_row_matrix(X);
  if (GENERATE(false, true) && spec.density == 1) {
    rows.set_origin(hs::detail::Buffer<double>(spec.cols, 0.25));
    reference.array() -= 0.25;
  }
  const Eigen::VectorXd w = make_random_dataset({.rows = spec.cols, .cols = 1}, 2).X;
  const Eigen::VectorXd factors = make_random_dataset({.rows = spec.rows, .cols = 1, .density = 0.8}, 3).X;
  Eigen::VectorXd scores(spec.rows);
  multiply(rows, w.data(), scores.data(), 1);
  CHECK((scores - reference * w).norm() < 1e-12);
  CHECK((sum_weighted_rows(rows, factors, 1) - reference.transpose() * factors).norm() < 1e-12);
}
