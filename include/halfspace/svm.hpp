// The linear support vector machine.
#pragma once

#include <cstdint>
#include <utility>

#include "halfspace/train/certified_trainer.hpp"

namespace halfspace {

enum class Loss { hinge, squared_hinge };
enum class Margin { soft, hard };

struct SvmOptions {
  double C = 1;  ///< The weight of the loss: the inverse of the regularization strength.
  Loss loss = Loss::hinge;
  /// A hard margin ignores `C`, `loss` and the magnitudes of positive weights.
  Margin margin = Margin::soft;
  Solver solver = Solver::automatic;
  double tolerance = 1e-4;  ///< On the relative duality gap.
  int threads = 0;          ///< 0 uses all threads that OpenMP provides. The model does not depend on it.
  std::uint64_t seed = 1;
  bool fit_bias = true;
  ClassWeights class_weights{};
  /// For each scorer. An iteration is an epoch of coordinate descent, a round of SMO or a Newton step.
  std::int64_t max_iterations = 100'000;
  double time_limit = detail::infinity;  ///< In seconds, checked after each iteration.
  Observer observer{};
};

/// Minimizes ½‖w‖² + C Σ s loss(y (w·x + b)), where s is the row weight times the class weight. The bias b is
/// not regularized. With a hard margin it minimizes ½‖w‖² subject to y (w·x + b) ≥ 1, or throws
/// `NotSeparable`.
///
/// `Scalar` is the scalar type of the model. `fit` is declared in train/trainer.hpp, and `fit_from` in
/// train/certified_trainer.hpp.
template <Real Scalar = double>
class LinearSVM : public detail::CertifiedTrainer<Scalar, SvmOptions> {
 public:
  /// Throws `InvalidInput` if an option is out of range.
  explicit LinearSVM(SvmOptions options = {}) : LinearSVM::CertifiedTrainer(std::move(options), Link{}) {}

 private:
  friend detail::TrainerAccess;

  [[nodiscard]] detail::PreprocessingOptions get_preprocessing_options() const {
    const SvmOptions& options = this->options();
    return {.C = options.margin == Margin::hard ? detail::infinity : options.C,
            .fit_bias = options.fit_bias,
            .threads = options.threads,
            .class_weights = options.class_weights};
  }
  [[nodiscard]] detail::Hinge get_loss() const {
    return {.squared = this->options().loss == Loss::squared_hinge && this->options().margin == Margin::soft};
  }
};

}  // namespace halfspace
