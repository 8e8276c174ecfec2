// Each invalid argument must produce a compile error that names the expected type.
#include <halfspace/halfspace.hpp>

void train() {
#if defined(INVALID_X)
  halfspace::LinearSVM<double>().fit(std::vector<std::vector<double>>{}, {1, 2});
#elif defined(INVALID_Y)
  halfspace::Perceptron<double>().fit(Eigen::MatrixXd(), 3);
#elif defined(INVALID_DOCUMENTS)
  halfspace::TextClassifier<float>().fit(std::string("one document"), {"label"});
#endif
}
