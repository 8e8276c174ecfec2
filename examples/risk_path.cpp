// Structural risk minimization: along a regularization path, a larger C lowers the training error and raises
// the capacity. Each fit is a warm start from the previous one.
//
// Usage: risk_path [TRAIN.svm TEST.svm]
// The default is a small noisy data set in which 120 of the 150 features are uninformative.
#include <halfspace/halfspace.hpp>
#include <iomanip>
#include <iostream>

namespace hs = halfspace;

namespace {

hs::LibsvmData<double> generate_noisy_data(hs::Index row_count) {
  Eigen::MatrixXd X = Eigen::MatrixXd::Random(row_count, 150);
  const Eigen::VectorX<std::int64_t> y = (Eigen::ArrayXd::Random(row_count) > 0).cast<std::int64_t>();
  X.leftCols(30).colwise() += 0.3 * y.cast<double>();
  return {X.sparseView(), {y.begin(), y.end()}};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 1 && argc != 3) throw std::runtime_error("usage: risk_path [TRAIN.svm TEST.svm]");
  const auto train = argc == 3 ? hs::read_libsvm(argv[1]) : generate_noisy_data(300);
  const auto test =
      argc == 3 ? hs::read_libsvm(argv[2], {.features = train.X.cols()}) : generate_noisy_data(5000);
  const double radius = hs::enclosing_radius(train.X);

  std::cout << "         C  train error  test error      margin   R^2 |w|^2  leave-one-out bound\n"
            << std::setprecision(3);
  std::optional<hs::Fit<double, std::int64_t>> fit;
  for (int exponent = -2; exponent <= 7; ++exponent) {
    const hs::LinearSVM<double> svm({.C = std::pow(3, exponent) / (radius * radius)});
    fit = fit ? svm.fit_from(*fit, train.X, train.y) : svm.fit(train.X, train.y);
    const auto compute_error_rate = [&](const auto& data) {
      return 1 - hs::evaluate(data.y, fit->model.predict(data.X)).accuracy;
    };
    const hs::Capacity bound = hs::capacity(*fit, radius, 0);  // Class 0 if there are more than two.
    std::cout << std::setw(10) << svm.options().C << std::setw(13) << compute_error_rate(train)
              << std::setw(12) << compute_error_rate(test) << std::setw(12) << bound.margin << std::setw(12)
              << bound.radius_margin << std::setw(21) << bound.leave_one_out << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
