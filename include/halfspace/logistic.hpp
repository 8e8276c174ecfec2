// Logistic regression.
#pragma once

#include <cstdint>
#include <utility>

#include "halfspace/train/certified_trainer.hpp"

namespace halfspace {

/// The members have the same meaning as in `SvmOptions`.
struct LogisticOptions {
  double C = 1;
  Solver solver = Solver::automatic;  ///< Any except `smo`.
  double tolerance = 1e-4;
  int threads = 0;
  std::uint64_t seed = 1;
  bool fit_bias = true;
  ClassWeights class_weights{};
  std::int64_t max_iterations = 100'000;
  double time_limit = detail::infinity;
  Observer observer{};
};

/// Minimizes ½‖w‖² + C Σ s ln(1 + exp(−y (w·x + b))), where s is the row weight times the class weight. The
/// bias b is not regularized. Its models have probabilities.
///
/// `Scalar` is the scalar type of the model. `fit` is declared in train/trainer.hpp, and `fit_from` in
/// train/certified_trainer.hpp.
template <Real Scalar = double>
class LogisticRegression : public detail::CertifiedTrainer<Scalar, LogisticOptions> {
 public:
  /// Throws `InvalidInput` if an option is out of range.
  explicit LogisticRegression(LogisticOptions options = {})
      : LogisticRegression::CertifiedTrainer(std::move(options), Link{Link::Kind::sigmoid}) {
    detail::require_option(this->options().solver != Solver::smo, "solver",
                           "solver smo is not available for logistic regression: SMO solves only the SVM");
  }

 private:
  friend detail::TrainerAccess;

  [[nodiscard]] detail::PreprocessingOptions get_preprocessing_options() const {
    const LogisticOptions& options = this->options();
    return {.C = options.C,
            .fit_bias = options.fit_bias,
            .threads = options.threads,
            .class_weights = options.class_weights};
  }
  [[nodiscard]] detail::Logistic get_loss() const { return {}; }
};

}  // namespace halfspace
