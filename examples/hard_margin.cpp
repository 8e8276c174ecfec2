// Fits a hard-margin SVM and prints its KKT conditions, then prints the proof that XOR is not separable.
#include <halfspace/kkt.hpp>
#include <iomanip>
#include <iostream>

namespace hs = halfspace;

int main() {
  const Eigen::MatrixXd X{{1, 2}, {2, 3}, {3, 3}, {2, 1}, {3, 2}};
  const std::vector y{1, 1, 1, -1, -1};
  const hs::LinearSVM<double> svm({.margin = hs::Margin::hard});

  const auto fit = svm.fit(X, y);
  std::cout << "w = " << fit.model.weights().transpose() << ", b = " << fit.model.bias()
            << ", margin = " << fit.margin() << "\nprimal = " << fit.report.primal
            << ", dual = " << fit.report.dual << "\n\n"
            << "row  alpha  y f(x)  alpha (y f(x) - 1)\n"
            << std::fixed << std::setprecision(3);
  for (const hs::KktRow& row : hs::check_kkt(svm, fit.model, fit.alpha(), X, y).rows) {
    std::cout << std::setw(3) << row.row << std::setw(7) << row.alpha << std::setw(8) << row.margin
              << std::setw(20) << std::abs(row.alpha * (row.margin - 1))
              << (row.alpha > 0 ? "  support vector\n" : "\n");
  }

  const Eigen::MatrixXd xor_points{{0, 0}, {1, 1}, {0, 1}, {1, 0}};
  try {
    std::cout << svm.fit(xor_points, {0, 0, 1, 1}).margin() << '\n';
  } catch (const hs::NotSeparable& error) {
    std::cout << "\nXOR: " << error.what() << "\nBoth convex hulls contain the point "
              << error.witness.point.transpose() << '\n';
  }
}
