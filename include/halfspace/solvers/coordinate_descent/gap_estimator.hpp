// Estimates each output's duality gap from the margins that coordinate descent computes anyway.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "halfspace/simd/weight_block.hpp"
#include "halfspace/solvers/coordinate_descent/parameters.hpp"
#include "halfspace/solvers/gap_accumulator.hpp"

namespace halfspace::detail {

template <LossFunction Loss, class Weight>
class CoordinateGapEstimator {
 public:
  using V = OutputVector<Weight>;

  explicit CoordinateGapEstimator(Loss loss) : loss_(loss) {}

  void start_epoch() {
    row_gaps_ = {};
    max_violations_ = {};
  }

  /// Records a step on a row with margin m, whose gap has the weight `sampling_weight` in the epoch's sum.
  void record_step(SimdIndex<V> at, V old_alpha, V new_alpha, V m, V violation, double q, V C,
                   double sampling_weight) {
    at.set(max_violations_, select_max(at(max_violations_), violation));
    GapAccumulator& gaps = row_gaps_[to_size(at.first / vector_size)];
    if constexpr (Loss::has_quadratic_dual) {
      gaps.add_row(loss_, old_alpha, m, C, select_or_zero(violation > 0, at.broadcast(sampling_weight)));
    } else {
      const V midpoint = (old_alpha + new_alpha) / 2;
      const V error = (new_alpha - old_alpha) * (1 + q * loss_.compute_curvature(midpoint, 0, C));
      gaps.add_gap(approximate_row_gap(loss_, midpoint, error, C));
    }
  }

  /// Updates the estimates. `multiplier_gaps` are the gaps due to the updates of the bias and of the proximal
  /// center, and `duals` are approximate dual objectives. Returns the fraction of the former in the total
  /// gap.
  double finish_epoch(std::span<const int> outputs, const PerOutput<Weight>& multiplier_gaps,
                      const PerOutput<Weight>& duals) {
    const double min_remaining_gap = get_coordinate_descent_tuning(loss_).min_remaining_gap;
    double multiplier_gap_sum = 0;
    double gap_sum = Parameters::min_denominator;
    for (const int output : outputs) {
      // Each row's gap was recorded before its step, when it is largest. For a differentiable loss, much less
      // remains after the epoch: about the ratio of this epoch's sum to the previous one's.
      const std::size_t k = to_size(output);
      const double recorded = row_gaps_[to_size(output / vector_size)].get_element(loss_.is_differentiable(),
                                                                                   output % vector_size);
      const double contraction =
          recorded / (std::exchange(recorded_gaps_[k], recorded) + Parameters::min_denominator);
      const double remaining = std::clamp(Parameters::contraction_safety_factor * contraction,
                                          min_remaining_gap, Parameters::max_remaining_gap);
      const double gap = multiplier_gaps[k] + (loss_.is_differentiable() ? recorded * remaining : recorded);
      estimates_[k] = estimate_relative_gap(gap, duals[k]);
      multiplier_gap_sum += multiplier_gaps[k];
      gap_sum += gap;
    }
    return multiplier_gap_sum / gap_sum;
  }

  [[nodiscard]] double get_estimate(int output) const { return estimates_[to_size(output)]; }
  [[nodiscard]] bool is_stalled(int output) const {
    return get_estimate(output) <
               (Real<Weight> ? Parameters::double_stall_threshold : Parameters::float_stall_gap) ||
           max_violations_[to_size(output)] <
               (Real<Weight> ? Parameters::double_stall_threshold : Parameters::float_stall_violation);
  }

 private:
  using Parameters = CoordinateDescentParameters;
  static constexpr Index vector_size = outputs_per_vector_v<Weight>;

  std::array<GapAccumulator, output_count_v<Weight> / vector_size> row_gaps_{};
  PerOutput<Weight> max_violations_{};  // In the current epoch.
  PerOutput<Weight> recorded_gaps_{};   // In the last finished epoch.
  PerOutput<Weight> estimates_{};
  Loss loss_;
};

}  // namespace halfspace::detail
