// Prints every perceptron update on a three-point textbook data set, in the primal and dual forms.
#include <halfspace/perceptron.hpp>
#include <iomanip>
#include <iostream>

namespace hs = halfspace;

int main() {
  const Eigen::MatrixXd X{{3, 3}, {4, 3}, {1, 1}};
  const std::vector y{1, 1, -1};

  for (const hs::Form form : {hs::Form::primal, hs::Form::dual}) {
    const bool is_primal = form == hs::Form::primal;
    std::cout << (is_primal ? "Primal form\n" : "Dual form\n") << "epoch  mistake  margin   b  "
              << (is_primal ? "w" : "alpha") << '\n';

    hs::PerceptronOptions options{.form = form, .learning_rate = 1, .shuffle = false};
    options.on_update = [&](const hs::Update& update) {
      std::cout << std::setw(5) << update.epoch << "       x" << update.row + 1 << std::setw(8)
                << update.margin << std::setw(4) << update.bias << "  "
                << (is_primal ? update.weights : update.alpha).transpose() << '\n';
    };
    const auto fit = hs::Perceptron<double>(options).fit(X, y);

    std::cout << fit.report.updates << " updates give w = " << fit.model.weights().transpose()
              << " and b = " << fit.model.bias() << "\n\n";
  }
}
