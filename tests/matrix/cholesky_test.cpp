// The symmetric rank-k update and the Cholesky factorization, checked against Eigen.
#include <halfspace/matrix/cholesky.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

template <class S>
auto as_eigen_map(hs::detail::PaddedMatrix<S>& matrix, Index cols) {
  using View = Eigen::Map<Eigen::MatrixX<S>, Eigen::Unaligned, Eigen::OuterStride<>>;
  return View(matrix.data(), matrix.rows(), cols, Eigen::OuterStride<>(matrix.stride()));
}

}  // namespace

TEMPLATE_TEST_CASE("Outer products fill the lower triangle at every size", "", float, double) {
  const Index n = GENERATE(1, 5, 8, 16, 17, 32, 33, 49, 100);
  const Eigen::MatrixXd P =
      make_random_dataset({.rows = n + 2, .cols = 37, .integer_values = true}).X.topRows(n);
  hs::detail::PaddedMatrix<TestType> panel(n, 37);
  as_eigen_map(panel, 37) = P.cast<TestType>();
  hs::detail::PaddedMatrix<double> sum(n, n);
  hs::detail::add_outer_products<TestType>({panel.data(), panel.stride(), 37}, -1, 0, sum, 2);
  const Eigen::MatrixXd difference = as_eigen_map(sum, n) + P.lazyProduct(P.transpose());
  for (Index j = 0; j < n; ++j) CHECK(difference.col(j).tail(n - j).isZero(0));
}

TEST_CASE("A Cholesky factor solves, supports rank-one updates and rejects an indefinite matrix") {
  const Index n = GENERATE(2, 7, 48, 49, 130);
  const Eigen::MatrixXd P = make_random_dataset({.rows = n, .cols = 20}).X;
  Eigen::MatrixXd A = P.lazyProduct(P.transpose()) + Eigen::MatrixXd::Identity(n, n);
  hs::detail::Cholesky factor(n);
  as_eigen_map(factor.get_matrix(), n) = A;
  REQUIRE(factor.factorize(1) > 0);
  for (const double weight : {0.0, 3.0, -3.5}) {
    Eigen::VectorXd x = P.col(0);
    A += weight * x * x.transpose();
    REQUIRE(factor.rank_one_update(weight, x.data()));
    x = P.col(1);
    factor.solve(x.data());
    CHECK((A * x - P.col(1)).norm() < 1e-10);
  }
  Eigen::VectorXd x = P.col(0);
  CHECK_FALSE(factor.rank_one_update(-1e4, x.data()));
  as_eigen_map(factor.get_matrix(), n) = -A;
  CHECK(factor.factorize(1) == 0);
}
