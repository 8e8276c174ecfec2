// Dual coordinate descent, for any loss and for up to 16 outputs at once.
//
// Objective: maximize Σ d(α) − ½‖w(α)‖² over the box, subject to Σ α y = 0. The constraint is enforced by an
//            augmented Lagrangian whose multiplier is the bias: it adds −b Σ α y − ½ ρ (Σ α y)².
// Step:      maximizes over one α, for the cost of reading its row twice.
// Stopping:  the driver stops at a certified duality gap. A `WeightBlock` stores w in single precision, which
//            halves the memory traffic and reaches a relative gap of about 1e-6. For a smaller tolerance,
//            the next stage continues in double precision.
// Paper:     Hsieh, Chang, Lin, Keerthi and Sundararajan, "A dual coordinate descent method for large-scale
//            linear SVM", ICML 2008.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "halfspace/objective/dual_bound.hpp"
#include "halfspace/solvers/coordinate_descent/coordinate_state.hpp"
#include "halfspace/solvers/coordinate_descent/gap_estimator.hpp"
#include "halfspace/solvers/iterative_solver.hpp"

namespace halfspace::detail {

template <class Loss, class Penalty>
concept CoordinateDescentObjective = LossFunction<Loss> && QuadraticPenalty<Penalty> &&
                                     requires(Loss loss) { get_coordinate_descent_tuning(loss); };

/// `Weight` is `double` for one output and `WeightBlock` for several.
template <LossFunction Loss, class T, class Weight>
class DualCoordinateDescent final : public IterativeSolver {
  using V = OutputVector<Weight>;
  using Parameters = CoordinateDescentParameters;

  /// Updates αᵢ and w for each active output.
  void update_row(Index i, const CurrentRow<T>& x) {
    const V C = SimdIndex<V>::broadcast(data_.costs[i]);
    const double q = (state_.get_squared_norms()[i] + rho_) * damping_ + Parameters::min_denominator;
    const double sampling_weight = active_set_.get_sampling_weight(i);
    const Weight scores = x.dot(state_.get_weights().data());
    Weight changes{};
    V max_violations = SimdIndex<V>::broadcast(-infinity);
    for (SimdIndex<V> at{0}; at.first < state_.get_stride(); at.first += outputs_per_vector_v<Weight>) {
      const V y = state_.get_targets().get_signs(i, at);
      const V m = y * (load<V>(get_output_data(scores) + at.first) + at(state_.b) +
                       rho_ * at(state_.constraint_residual));
      const V old_alpha = load<V>(state_.get_alpha(i) + at.first);
      // Without a sparse dual no α stays at a bound, so every row is updated.
      const V row_violation =
          Loss::has_sparse_dual ? compute_kkt_violation(loss_, old_alpha, m, C) : at.broadcast(1);
      const V violation = at(active_mask_) > 0 ? row_violation : at.broadcast(-infinity);
      max_violations = select_max(max_violations, violation);
      if (Real<Weight> && get_element(violation, 0) <= 0) break;
      const V new_alpha =
          violation > 0 ? select_min(compute_step(i, old_alpha, m, q, C), Parameters::max_alpha) : old_alpha;
      store(state_.get_alpha(i) + at.first, new_alpha);
      state_.record_change(at, y * (new_alpha - old_alpha), changes);
      gap_estimator_.record_step(at, old_alpha, new_alpha, m, violation, q, C, sampling_weight);
    }
    const double max_violation = reduce_max(max_violations);
    active_set_.record_violation(i, max_violation);
    if (max_violation > 0) state_.update_weights(i, changes);
  }

 public:
  /// Output k has column k of `targets`, and starts from `starts[k]`.
  DualCoordinateDescent(Loss loss, const TrainingData<T>& data, Targets targets,
                        std::span<const PrimalDualIterate> starts, std::uint64_t seed,
                        ProximalPreconditioner preconditioner)
      : gap_estimator_(loss),
        state_(data, std::move(targets), starts, std::move(preconditioner)),
        data_(data),
        tuning_(get_coordinate_descent_tuning(loss)),
        active_set_(data.rows.size(), seed, tuning_.uniform_epoch_count),
        damping_(tuning_.first_epoch_damping),
        loss_(loss) {
    if (!data.fit_bias) return;
    const double row_count = data.statistics.row_count;
    rho_scale_ =
        std::max<double>(state_.get_squared_norms().sum(), 1 / data.statistics.mean_cost) / row_count +
        Parameters::min_rho_scale;
    rho_ = rho_scale_ * std::clamp(Parameters::initial_rho_rows / row_count, tuning_.min_initial_rho,
                                   Parameters::max_initial_rho);
  }

  /// One epoch over the active set, followed by the multiplier update of the bias.
  void run_iteration(std::span<const int> outputs) override {
    gap_estimator_.start_epoch();
    active_mask_ = {};
    for (const int k : outputs) active_mask_[to_size(k)] = 1;
    const Buffer<int>& order = active_set_.start_epoch();
    run_epoch(order);

    PerOutput<Weight> multiplier_gaps{};
    for (const int k : outputs) {
      const double residual = state_.constraint_residual[to_size(k)];
      state_.b[to_size(k)] += rho_ * residual;
      multiplier_gaps[to_size(k)] =
          std::max<double>(rho_, Parameters::min_estimated_rho * rho_scale_) * residual * residual;
    }
    state_.update_proximal_center(outputs, multiplier_gaps);
    damping_ = 1 / tuning_.over_relaxation;
    add_cost(data_.statistics.get_row_cost(order.size()) *
                 (Real<Weight> ? 1 : Parameters::block_cost_factor) +
             static_cast<double>(data_.rows.size()));
    if (get_cost() > Parameters::dual_refresh_growth * dual_refresh_cost_) update_dual_objectives();
    const double multiplier_fraction = gap_estimator_.finish_epoch(outputs, multiplier_gaps, duals_);
    if (multiplier_fraction > Parameters::max_multiplier_gap_fraction &&
        rho_ < Parameters::max_growing_rho * rho_scale_)
      rho_ *= 2;
  }

  [[nodiscard]] double get_gap_estimate(int output) const override {
    return gap_estimator_.get_estimate(output);
  }
  [[nodiscard]] bool is_stalled(int output) const override { return gap_estimator_.is_stalled(output); }
  [[nodiscard]] std::vector<PrimalDualIterate> get_iterates(std::span<const int> outputs) const override {
    return state_.get_iterates(outputs);
  }
  void reset_approximations() override { active_set_.unshrink_all(); }

 private:
  /// If the loss has a faster step given d′(α), all slopes are computed with SIMD before the epoch. They stay
  /// valid because such a loss is tuned to update each row once per epoch.
  static constexpr bool caches_dual_slopes =
      Real<Weight> && requires(Loss loss, double x) { loss.compute_proximal_step(x, x, x, x, x); };

  [[nodiscard]] V compute_step([[maybe_unused]] Index i, V alpha, V m, double q, V C) const {
    if constexpr (caches_dual_slopes) {
      return loss_.compute_proximal_step(alpha, dual_slopes_[i], m, q, C);
    } else {
      return loss_.compute_proximal_step(alpha, m, q, C);
    }
  }

  void run_epoch(const Buffer<int>& order) {
    if constexpr (caches_dual_slopes) {
      dual_slopes_.resize(data_.rows.size());
      const std::span<const double> alpha(state_.get_alpha(0), to_size(dual_slopes_.size()));
      for_each_simd(dual_slopes_.size(), [&](auto at) {
        at.set(dual_slopes_, loss_.compute_dual_slope(at(alpha), at(data_.costs)));
      });
    }
    Index ahead = Parameters::prefetch_distance;
    data_.get_design_matrix().template for_each_row<Weight>(order, [&](Index i, const CurrentRow<T>& x) {
      if (ahead < order.size()) prefetch_row(order[ahead]);
      ++ahead;
      update_row(i, x);
    });
  }

  void prefetch_row(Index i) {
    state_.prefetch_row(i);
    if constexpr (caches_dual_slopes) prefetch(&dual_slopes_[i]);
    prefetch(data_.costs.data() + i);
    active_set_.prefetch_row(i);
  }

  [[gnu::flatten]] void update_dual_objectives() {
    dual_refresh_cost_ = get_cost();
    const Buffer<Weight>& w = state_.get_weights();
    if constexpr (Real<Weight>) {
      const double conjugate = L2Penalty::compute_from_squared_norm(dot(as_row_view(w), w.data()));
      duals_[0] = compute_dual_objective(loss_, data_, state_.get_alpha(0), conjugate);
    } else {
      std::array<V, output_count_v<Weight> / simd_width> sums{};
      const auto add_terms = [&](const auto& compute_term) {
#pragma GCC unroll 16
        for (std::size_t index = 0; index < sums.size(); ++index) {
          if (const Index k = static_cast<Index>(index) * simd_width; k < state_.get_stride())
            sums[index] += compute_term(k);
        }
      };
      for (Index i = 0; i < data_.rows.size(); ++i) {
        const V C = SimdIndex<V>::broadcast(data_.costs[i]);
        add_terms([&](Index k) { return loss_.compute_dual(load<V>(state_.get_alpha(i) + k), C); });
      }
      for (const Weight& block : w) {
        add_terms([&](Index k) {
          const V weights = load<V>(get_output_data(block) + k);
          return -L2Penalty::compute_from_squared_norm(weights * weights);
        });
      }
      duals_ = std::bit_cast<PerOutput<Weight>>(sums);
    }
  }

  CoordinateGapEstimator<Loss, Weight> gap_estimator_;
  CoordinateState<T, Weight> state_;
  const TrainingData<T>& data_;
  CoordinateDescentTuning tuning_;
  ActiveSet active_set_;
  Buffer<double> dual_slopes_;  // d′(α) at the start of the epoch.
  double rho_scale_ = 0;        // The mean ‖x‖², or zero without a bias.
  double rho_ = 0;
  double damping_;                   // A step is the exact step divided by this factor.
  double dual_refresh_cost_ = 0;     // The cost at which `duals_` was computed.
  PerOutput<Weight> active_mask_{};  // 1 for each output that is being solved, otherwise 0.
  PerOutput<Weight> duals_{};
  Loss loss_;
};

}  // namespace halfspace::detail
