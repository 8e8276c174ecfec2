// The solvers' running estimate of the duality gap.
#pragma once

#include <algorithm>
#include <cmath>

#include "halfspace/objective/optimality.hpp"
#include "halfspace/parallel/communicator.hpp"
#include "halfspace/simd/loops.hpp"

namespace halfspace::detail {

/// Sums the rows' terms of the duality gap.
///
/// For the hinge loss, the certificate may scale (w, b) up until no row with α < C has slack, which leaves a
/// much smaller gap at a large C. So this class also sums the gap after such a rescaling.
class GapAccumulator {
 public:
  /// Adds `weight` times the row gap.
  template <LossFunction Loss, class V>
  void add_row(Loss loss, V alpha, V m, V C, V weight) {
    const V row_gap = weight * compute_row_gap(loss, alpha, m, C);
    add_gap(row_gap);
    if (loss.is_differentiable()) return;
    const auto is_below_bound = alpha < C;
    slack_free_gap_ += is_below_bound ? weight * alpha * (m - 1) : row_gap;
    alpha_sum_ +=
        is_below_bound ? weight * alpha : select_or_zero(m > 1 - max_rescaled_slack, weight * alpha);
    max_slack_.update(select_or_zero(is_below_bound, 1 - m));
  }
  void add_gap(auto row_gap) { gap_ += row_gap; }

  /// The sum over all ranks, if each SIMD vector held several rows of one output.
  [[nodiscard]] double reduce(bool is_differentiable, const Communicator& communicator) const {
    Sums sums{gap_.reduce(), slack_free_gap_.reduce(), alpha_sum_.reduce(), max_slack_.reduce()};
    communicator.all_reduce_sum(sums.gap, sums.slack_free_gap, sums.alpha_sum);
    if (!is_differentiable) communicator.all_reduce_max(sums.max_slack);
    return combine_sums(is_differentiable, sums);
  }
  /// The sum of element k, if each SIMD vector held several outputs of one row.
  [[nodiscard]] double get_element(bool is_differentiable, Index k) const {
    return combine_sums(is_differentiable, {gap_.get_element(k), slack_free_gap_.get_element(k),
                                            alpha_sum_.get_element(k), max_slack_.get_element(k)});
  }

 private:
  /// Rescaling is modeled only if every slack is below this value.
  static constexpr double max_rescaled_slack = 0.1;

  struct Sums {
    double gap;
    double slack_free_gap;
    double alpha_sum;
    double max_slack;
  };

  static double combine_sums(bool is_differentiable, const Sums& sums) {
    const double slack = sums.max_slack;
    if (is_differentiable || !(slack < max_rescaled_slack)) return std::max<double>(sums.gap, 0);
    return std::clamp<double>(sums.slack_free_gap + slack * (1 + slack) * sums.alpha_sum, 0,
                              std::abs(sums.gap));
  }

  SumAccumulator gap_;
  SumAccumulator slack_free_gap_;  // Without the loss of the rows with α < C.
  SumAccumulator alpha_sum_;       // Of the rows whose gap grows with the scale.
  MaxAccumulator max_slack_;       // Of the rows with α < C.
};

/// An absolute gap as a fraction of the primal objective, or 1 if either argument is not yet meaningful.
inline double estimate_relative_gap(double gap, double dual) {
  return gap < infinity && dual > 0 ? gap / (dual + gap) : 1;
}

}  // namespace halfspace::detail
