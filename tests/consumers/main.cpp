// A minimal program that uses the library.
#include <halfspace/halfspace.hpp>

int main() {
  const Eigen::MatrixXd X{{3, 3}, {4, 3}, {1, 1}};
  const std::vector y{1, 1, -1};
  return halfspace::LinearSVM<double>().fit(X, y).model.predict(X) == y ? 0 : 1;
}
