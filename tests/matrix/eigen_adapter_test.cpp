#include "support/objectives.hpp"

namespace {
template <class M>
std::string fit_and_serialize(const M& X, const std::vector<int>& y) {
  return serialize_model(hs::LinearSVM<double>().fit(X, y).model);
}
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
}  // namespace

TEST_CASE("Every dense layout gives the model of its row-major copy") {
  const Dataset set = make_random_dataset({.rows = 50, .cols = 37});
  const std::string expected = fit_and_serialize(RowMajor(set.X), set.y);
  CHECK(fit_and_serialize(set.X, set.y) == expected);
  CHECK(fit_and_serialize(set.X.array(), set.y) == expected);
  CHECK(fit_and_serialize(2 * (set.X / 2).eval(), set.y) == expected);
  CHECK(fit_and_serialize(set.X * Eigen::MatrixXd::Identity(37, 37), set.y) == expected);
  CHECK(fit_and_serialize(Eigen::MatrixXd(set.X.transpose()).transpose(), set.y) == expected);
  RowMajor enclosing = RowMajor::Constant(53, 80, std::nan(""));
  enclosing.block(2, 3, 50, 37) = set.X;
  CHECK(fit_and_serialize(enclosing.block(2, 3, 50, 37), set.y) == expected);
  Eigen::Map<RowMajor, 0, Eigen::Stride<80, 2>> strided(enclosing.data(), 50, 37);
  strided = set.X;
  CHECK(fit_and_serialize(strided, set.y) == expected);
}

TEST_CASE("Every sparse layout gives the same model, and is not modified") {
  const Dataset set = make_random_dataset({.rows = 50, .cols = 37, .density = 0.3});
  const hs::SparseRows<double> X = set.sparse();
  const std::string expected = fit_and_serialize(X, set.y);
  CHECK(fit_and_serialize(Eigen::SparseMatrix<double>(X), set.y) == expected);
  CHECK(fit_and_serialize(Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>(X), set.y) == expected);
  CHECK(fit_and_serialize(X * 1.0, set.y) == expected);
  CHECK(fit_and_serialize(set.X.sparseView(), set.y) == expected);
  CHECK(fit_and_serialize(X.middleRows(10, 30), {set.y.begin() + 10, set.y.begin() + 40}) ==
        fit_and_serialize(hs::SparseRows<double>(X.middleRows(10, 30)),
                          {set.y.begin() + 10, set.y.begin() + 40}));
  CHECK(fit_and_serialize(X.leftCols(20), set.y) ==
        fit_and_serialize(hs::SparseRows<double>(X.leftCols(20)), set.y));

  Eigen::PermutationMatrix<Eigen::Dynamic> identity(50);
  identity.setIdentity();
  CHECK(fit_and_serialize(identity * X, set.y) == expected);
  CHECK(fit_and_serialize(identity * Eigen::SparseMatrix<double>(X), set.y) == expected);

  hs::SparseRows<double> uncompressed = X;
  uncompressed.reserve(Eigen::VectorXi::Constant(50, 3));
  REQUIRE_FALSE(uncompressed.isCompressed());
  CHECK(fit_and_serialize(uncompressed, set.y) == expected);
  CHECK_FALSE(uncompressed.isCompressed());

  hs::SparseRows<double> unsorted = X;
  std::swap(unsorted.innerIndexPtr()[0], unsorted.innerIndexPtr()[1]);
  std::swap(unsorted.valuePtr()[0], unsorted.valuePtr()[1]);
  CHECK(fit_and_serialize(unsorted, set.y) == expected);
  unsorted.innerIndexPtr()[0] = 37;
  CHECK_THROWS_WITH(fit_and_serialize(unsorted, set.y), contains_text("out of bounds"));
}

TEST_CASE("A model keeps no reference to its training data") {
  const auto model = [] {
    const Dataset set = make_textbook_dataset();
    return hs::LinearSVM<double>().fit(2 * set.X, set.y).model;
  }();
  check_hyperplane(model, {0.25, 0.25}, -2);
}

TEST_CASE("Indexed views give the model and the predictions of their copies") {
  const Dataset set = make_random_dataset({.rows = 6, .cols = 4});
  const RowMajor row_major = set.X;
  const std::vector y{0, 1, 0};
  const auto rows = Eigen::seq(0, 5, 2);
  const auto all = Eigen::indexing::all;
  const RowMajor copy = set.X(rows, all);
  const std::string expected = fit_and_serialize(copy, y);
  CHECK(fit_and_serialize(set.X(rows, all), y) == expected);
  CHECK(fit_and_serialize(row_major(rows, all), y) == expected);
  CHECK(fit_and_serialize(row_major(rows, all).array(), y) == expected);
  CHECK(fit_and_serialize(row_major(std::vector{0, 2, 4}, all), y) == expected);
  CHECK(fit_and_serialize(set.X.transpose()(all, rows).transpose(), y) == expected);
  CHECK(fit_and_serialize(row_major(Eigen::seq(4, 0, -2), all), y) ==
        fit_and_serialize(RowMajor(copy.colwise().reverse()), y));

  const auto model = hs::LinearSVM<double>().fit(copy, y).model;
  const Eigen::VectorXd vector = Eigen::VectorXd::LinSpaced(8, 1, 8);
  CHECK(model.score_one(vector(Eigen::seq(0, 7, 2))) == model.score_one(Eigen::Vector4d(1, 3, 5, 7)));
}
