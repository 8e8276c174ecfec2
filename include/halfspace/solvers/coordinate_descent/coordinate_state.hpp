// The variables of dual coordinate descent. They do not depend on the loss.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "halfspace/objective/penalties.hpp"
#include "halfspace/objective/problem.hpp"
#include "halfspace/objective/targets.hpp"
#include "halfspace/simd/weight_block.hpp"
#include "halfspace/solvers/coordinate_descent/proximal_preconditioner.hpp"

namespace halfspace::detail {

/// α, w = Σ α y x, b and Σ α y, with the outputs of each row and column stored contiguously. `Weight` is
/// `double` for one output and `WeightBlock` for several.
template <class T, class Weight>
class CoordinateState {
 public:
  using V = OutputVector<Weight>;

  /// Output k starts from the α and b of `starts[k]`.
  [[gnu::noinline]] CoordinateState(const TrainingData<T>& data, Targets targets,
                                    std::span<const PrimalDualIterate> starts,
                                    ProximalPreconditioner preconditioner)
      : X_(data.get_design_matrix()),
        thread_count_(data.threads),
        targets_(std::move(targets)),
        stride_((std::ssize(starts) + vector_size - 1) / vector_size * vector_size),
        preconditioner_(std::move(preconditioner)),
        squared_norms_(preconditioner_.is_identity() ? data.squared_norms : preconditioner_.squared_norms),
        alpha_(X_.get_row_count() * stride_, 0),
        w_(X_.get_column_count(), Weight{}) {
    bool is_warm_start = false;
    for (std::size_t k = 0; k < starts.size(); ++k) {
      b[k] = starts[k].b;
      is_warm_start |= starts[k].alpha.size() > 0;
      for (Index i = 0; i < starts[k].alpha.size(); ++i) get_alpha(i)[k] = starts[k].alpha[i];
    }
    for (Index i = 0; is_warm_start && i < X_.get_row_count(); ++i) {
      Weight coefficients{};
      for (SimdIndex<V> at{0}; at.first < get_stride(); at.first += vector_size)
        record_change(at, targets_.get_signs(i, at) * load<V>(get_alpha(i) + at.first), coefficients);
      add_with_column_scales(X_[i], coefficients, nullptr);
    }
    for (const int j : preconditioner_.scaled_columns) proximal_center_.push_back(w_[j]);
  }
  [[gnu::noinline]] ~CoordinateState() = default;
  CoordinateState(const CoordinateState&) = delete;
  CoordinateState& operator=(const CoordinateState&) = delete;

  /// The number of outputs, rounded up to whole SIMD vectors.
  [[nodiscard]] Index get_stride() const { return Real<Weight> ? 1 : stride_; }
  [[nodiscard]] double* get_alpha(Index i) { return alpha_.data() + i * get_stride(); }
  [[nodiscard]] const Buffer<Weight>& get_weights() const { return w_; }
  [[nodiscard]] const Targets& get_targets() const { return targets_; }
  /// ‖x‖² of each row, after preconditioning.
  [[nodiscard]] const Vector& get_squared_norms() const { return squared_norms_; }

  void prefetch_row(Index i) {
    prefetch(get_alpha(i));
    if constexpr (!Real<Weight>) prefetch(get_alpha(i) + stride_ - 1);
    prefetch(squared_norms_.data() + i);
    targets_.prefetch_row(i);
  }

  /// Adds `change` = y Δα to the constraint residual, and stores it in `coefficients` for `update_weights`.
  void record_change(SimdIndex<V> at, V change, Weight& coefficients) {
    at.set(constraint_residual, at(constraint_residual) + change);
    store(get_output_data(coefficients) + at.first, change);
  }

  /// w += coefficients × xᵢ.
  void update_weights(Index i, const Weight& coefficients) {
    if (!preconditioner_.is_identity())
      return add_with_column_scales(X_[i], coefficients, preconditioner_.column_scales.data());
    add_scaled(X_[i], coefficients, w_.data());
  }

  /// Moves the proximal center to the current weights, and adds ½‖w − w(α)‖² to `gaps`.
  [[gnu::noinline]] void update_proximal_center(std::span<const int> outputs, PerOutput<Weight>& gaps) {
    for (Index index = 0; index < proximal_center_.size(); ++index) {
      const int j = preconditioner_.scaled_columns[index];
      const double scale = preconditioner_.column_scales[j];
      for (const int k : outputs) {
        Factor& weight = get_output_data(w_[j])[k];
        const double change = weight - std::exchange(get_output_data(proximal_center_[index])[k], weight);
        weight += static_cast<Factor>((1 - scale) * change);
        const double error = change * (1 - scale) / scale;
        gaps[to_size(k)] += L2Penalty::compute_from_squared_norm(error * error);
      }
    }
  }

  [[nodiscard, gnu::noinline]] std::vector<PrimalDualIterate> get_iterates(
      std::span<const int> outputs) const {
    const Index row_count = X_.get_row_count();
    std::vector<PrimalDualIterate> iterates;
    for (const int k : outputs)
      iterates.push_back(
          {Vector(row_count), Vector(w_.size()), b[to_size(k)], Vector(Real<Weight> ? 0 : row_count)});
    const auto scatter_outputs = [&](const auto* values, Vector PrimalDualIterate::* member, Index index) {
      for (std::size_t k = 0; k < outputs.size(); ++k) (iterates[k].*member)[index] = values[outputs[k]];
    };
    for (Index i = 0; i < row_count; ++i) scatter_outputs(&alpha_[i * stride_], &PrimalDualIterate::alpha, i);
    parallel_for_ranges(w_.size(), static_cast<double>(w_.size() * get_stride()), thread_count_,
                        [&](Index first, Index last) {
                          for (Index j = first; j < last; ++j)
                            scatter_outputs(get_output_data(w_[j]), &PrimalDualIterate::w, j);
                        });
    if constexpr (!Real<Weight>) {
      const Factor* W = w_.empty() ? nullptr : get_output_data(w_[0]);
      X_.template multiply_block<output_count_v<Weight>>(W, stride_, [&](Index i, const double* scores) {
        scatter_outputs(scores, &PrimalDualIterate::scores, i);
      });
    }
    return iterates;
  }

  PerOutput<Weight> b{};
  PerOutput<Weight> constraint_residual{};  ///< Σ α y.

 private:
  using Factor = FactorOf<Weight>;
  static constexpr Index vector_size = outputs_per_vector_v<Weight>;

  /// wⱼ += coefficients × xⱼ × column_scales[j]. A null `column_scales` stands for all ones.
  [[gnu::noinline]] void add_with_column_scales(const RowView<T>& x, const Weight& coefficients,
                                                const double* column_scales) {
    for_each_entry(x, [&](Index j, double value) {
      w_[j] +=
          coefficients * static_cast<Factor>(column_scales != nullptr ? value * column_scales[j] : value);
    });
  }

  DesignMatrix<T> X_;
  int thread_count_;
  Targets targets_;
  Index stride_;
  ProximalPreconditioner preconditioner_;
  const Vector& squared_norms_;
  Buffer<double> alpha_;
  Buffer<Weight> w_;
  Buffer<Weight> proximal_center_;  // One for each scaled column.
};

}  // namespace halfspace::detail
