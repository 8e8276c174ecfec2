#include <halfspace/matrix/design_matrix.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("The products of a DesignMatrix agree with Eigen") {
  const Dataset dataset = make_random_dataset({.rows = 37, .cols = 21, .density = GENERATE(0.3, 1.0)});
  const hs::SparseRows<double> sparse = dataset.sparse();
  const auto rows = hs::detail::make_row_matrix(sparse);
  const hs::detail::Communicator communicator;
  const hs::detail::DesignMatrix<double> X(rows, 1, communicator);
  const Eigen::VectorXd w = Eigen::VectorXd::LinSpaced(21, -1, 2);
  const Eigen::VectorXd v = Eigen::VectorXd::LinSpaced(37, 1, 3);
  const Eigen::VectorXd expected_scores = dataset.X * w;
  CHECK((X.multiply(w) - expected_scores).norm() < 1e-12);
  CHECK((X.multiply_transpose(v) - dataset.X.transpose() * v).norm() < 1e-12);

  hs::detail::Buffer<int> row_indices;
  for (const int i : {30, 2, 17}) row_indices.push_back(i);
  hs::detail::Buffer<int> visited;
  X.for_each_row(row_indices, [&](Index i, const auto& x) {
    visited.push_back(static_cast<int>(i));
    CHECK_THAT(x.dot(w.data()), WithinAbs(expected_scores[i], 1e-12));
  });
  CHECK(std::ranges::equal(visited, row_indices));

  Eigen::VectorXd w_and_bias(22);
  w_and_bias << w, 0.5;
  Eigen::VectorXd expected = Eigen::VectorXd::Zero(22);
  for (const int i : row_indices) {
    const double coefficient = 2 * v[i] * (expected_scores[i] + 0.5);
    expected.head(21) += coefficient * dataset.X.row(i).transpose();
    expected[21] += coefficient;
  }
  CHECK((X.multiply_normal(row_indices, v, 2, 1, w_and_bias) - expected).norm() < 1e-11);
}
