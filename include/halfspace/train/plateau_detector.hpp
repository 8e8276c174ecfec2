// Early stopping for the perceptron.
#pragma once

#include <cstdint>
#include <utility>

namespace halfspace::detail {

/// Compares the epochs 16, 32, 64, ... each with the previous such checkpoint. The mistake count alone does
/// not identify a plateau, because on separable data it can be flat for hundreds of epochs. There, however,
/// the weights keep growing (Novikoff), whereas on overlapping classes they are bounded (Block and Levin,
/// 1970).
class PlateauDetector {
 public:
  /// Call after each epoch. `compute_norm()` returns the norm of the averaged weights, and is called only at
  /// checkpoints.
  bool detect_plateau(std::int64_t mistake_count, const auto& compute_norm) {
    mistake_count_ += mistake_count;
    if (++epoch_ < next_checkpoint_) return false;
    const Checkpoint current{
        epoch_,
        static_cast<double>(std::exchange(mistake_count_, 0)) / static_cast<double>(epoch_ - previous_.epoch),
        compute_norm()};
    const Checkpoint previous = std::exchange(previous_, current);
    next_checkpoint_ *= 2;
    return previous.epoch > 0 && current.mistake_rate >= min_mistake_ratio * previous.mistake_rate &&
           current.norm <= max_norm_ratio * previous.norm;
  }

 private:
  struct Checkpoint {
    std::int64_t epoch = 0;
    double mistake_rate = 0;  ///< Per epoch, since the previous checkpoint.
    double norm = 0;
  };

  static constexpr std::int64_t first_checkpoint = 8;
  static constexpr double min_mistake_ratio = 0.9;
  /// On separable data the norm grows at least about as the cube root of the epoch: 1.26 times per
  /// checkpoint.
  static constexpr double max_norm_ratio = 1.1;

  std::int64_t epoch_ = 0;
  std::int64_t next_checkpoint_ = first_checkpoint;
  std::int64_t mistake_count_ = 0;
  Checkpoint previous_;
};

}  // namespace halfspace::detail
