// Compiled with another Eigen alignment than the precompiled solvers, as another -march would cause. It must
// not link.
#include <halfspace/svm.hpp>

int main() {
  return halfspace::LinearSVM<double>().fit(Eigen::Vector2d(0, 1), {0, 1}).model.bias() < 0 ? 0 : 1;
}
