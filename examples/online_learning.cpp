// Online learning: a perceptron is updated one batch at a time and adapts to concept drift.
#include <halfspace/eval/metrics.hpp>
#include <halfspace/perceptron.hpp>
#include <iostream>

namespace hs = halfspace;

int main() {
  const hs::Perceptron<double> perceptron;
  auto model = hs::LinearModel<double, int>::zero({0, 1}, 3);

  constexpr int drift_batch = 7;
  for (int batch = 1; batch <= 12; ++batch) {
    const Eigen::Vector3d true_weights =
        batch < drift_batch ? Eigen::Vector3d(1, 2, 0) : Eigen::Vector3d(0, -1, 2);
    const Eigen::MatrixXd X = Eigen::MatrixXd::Random(100, 3);
    const Eigen::VectorXi y = ((X * true_weights).array() > 0).cast<int>();

    // Prequential evaluation: each batch is predicted before it is trained on.
    const double accuracy = hs::evaluate(y, model.predict(X)).accuracy;
    const auto fit = perceptron.update(model, X, y);
    model = fit.model;
    std::cout << "batch " << batch << ": " << 100 * accuracy << "% accuracy, then " << fit.report.updates
              << " updates" << (batch == drift_batch ? "  (concept drift)\n" : "\n");
  }
}
