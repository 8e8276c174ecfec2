// Solves for the Newton direction: by Cholesky factorization for few features, otherwise by conjugate
// gradients.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "halfspace/base/select_largest.hpp"
#include "halfspace/solvers/newton/hessian_block.hpp"
#include "halfspace/solvers/newton/hessian_sampler.hpp"

namespace halfspace::detail {

enum class LinearSolver {
  cholesky,             ///< The full Hessian is factorized from the first step.
  conjugate_gradients,  ///< The preconditioner starts as the diagonal.
};

struct NewtonSystemParameters {
  static constexpr double max_cg_iterations = 1000;
  /// While the block can grow, CG gets this many iterations plus `cg_budget_factor` times the larger block's
  /// cost.
  static constexpr double base_cg_iterations = 10;
  static constexpr double cg_budget_factor = 2;
  /// CG stops at this relative squared residual, in the norm of the preconditioner.
  static constexpr double cg_exact_residual = 1e-12;
  /// It also stops at this residual if the last decrease of the quadratic model is below `cg_min_decrease`
  /// times the mean decrease.
  static constexpr double cg_inexact_residual = 0.1;
  static constexpr double cg_min_decrease = 0.3;
  /// The number of CG iterations that are expected to remain with a larger block.
  static constexpr int expected_cg_iterations = 6;
  /// The block also grows once CG has cost this multiple of one iteration with the larger block.
  static constexpr double max_accumulated_cost_ratio = 200;
  static constexpr Index min_block_size = 32;
  /// The fraction of the rows whose curvature is expected to change in a step.
  static constexpr double changed_row_fraction = 0.2;
};

/// Conjugate gradients (CG) read only the rows with nonzero curvature. Their preconditioner is the exact
/// Hessian on the largest-norm columns, which cause most of the ill-conditioning. That block doubles whenever
/// the iterations cost more than it would, up to the full Hessian.
template <class T>
class NewtonSystem {
 public:
  /// `allows_approximation` permits a sampled, single-precision Hessian.
  [[gnu::noinline]] NewtonSystem(const TrainingData<T>& data, LinearSolver solver, bool allows_approximation)
      : data_(data),
        column_count_(data.rows.cols()),
        allows_approximation_(allows_approximation),
        sampler_(data) {
    resize_block(solver == LinearSolver::cholesky ? column_count_ : 0);
  }

  /// −H⁻¹ `gradient`, for H = I + `scale` Σ curvature x̃ x̃ᵀ. The last entry of each vector belongs to the
  /// bias.
  [[gnu::noinline]] Vector compute_direction(const Vector& gradient, const Vector& curvatures, double scale) {
    if (requested_block_size_ > block_->get_column_count()) resize_block(requested_block_size_);
    const bool is_sampled = allows_approximation_ && block_->is_full();
    last_cost_ = block_->update(is_sampled ? sampler_.sample_curvatures(curvatures) : curvatures, scale) +
                 get_solve_cost();
    const Vector right_hand_side = -gradient;
    if (block_->is_full()) return block_->solve(right_hand_side);

    find_indices(curvatures.size(), [&](auto at) { return at(curvatures) > 0; }, active_rows_);
    double product_cost =
        NewtonCosts::product_pass_count * data_.statistics.get_row_cost(active_rows_.size());
    data_.communicator.all_reduce_sum(product_cost);
    if (product_cost == 0) return block_->solve(right_hand_side);
    const double growth_cost = estimate_block_growth_cost(product_cost);
    double max_iterations = Parameters::max_cg_iterations;
    if (get_next_block_size() > block_->get_column_count())
      max_iterations = std::min<double>(
          Parameters::base_cg_iterations + Parameters::cg_budget_factor * growth_cost / product_cost,
          max_iterations);
    auto [direction, iteration_count] =
        run_conjugate_gradients(right_hand_side, curvatures, scale, max_iterations);

    const double cg_cost =
        iteration_count * (product_cost + get_solve_cost() + 2 * static_cast<double>(column_count_));
    last_cost_ += cg_cost;
    accumulated_cg_cost_ += cg_cost;
    if ((iteration_count - Parameters::expected_cg_iterations) * product_cost > growth_cost ||
        accumulated_cg_cost_ > Parameters::max_accumulated_cost_ratio * (growth_cost + product_cost))
      try_grow_block();
    return std::move(direction);
  }

  /// Doubles the block for the next direction. Returns false if it has its maximum size.
  bool try_grow_block() {
    requested_block_size_ = get_next_block_size();
    return requested_block_size_ > block_->get_column_count();
  }

  /// The curvatures for which the last direction solved the system exactly, or null after CG.
  [[nodiscard]] const Vector* get_exact_curvatures() const {
    return block_->is_full() ? &block_->get_curvatures() : nullptr;
  }

  /// The cost of the last direction.
  [[nodiscard]] double get_last_cost() const { return last_cost_; }

 private:
  using Parameters = NewtonSystemParameters;

  [[nodiscard]] double get_solve_cost() const {
    return static_cast<double>(block_->get_column_count() * block_->get_column_count());
  }

  /// Returns the approximate solution and the iteration count.
  [[nodiscard]] std::pair<Vector, int> run_conjugate_gradients(Vector residual, const Vector& curvatures,
                                                               double scale, double max_iterations) const {
    Vector solution = Vector::Zero(column_count_ + 1);
    Vector search_direction = block_->solve(residual);
    double squared_residual = dot(residual, search_direction);
    const double initial_squared_residual = squared_residual;
    double total_decrease = 0;  // Twice the decrease of the quadratic model.
    int iteration_count = 0;
    while (iteration_count < max_iterations) {
      Vector product = data_.get_design_matrix().multiply_normal(active_rows_, curvatures, scale,
                                                                 data_.fit_bias ? 1 : 0, search_direction);
      for (Index j = 0; j < column_count_; ++j) product[j] += search_direction[j];
      const double step = squared_residual / dot(search_direction, product);
      if (!(step > 0 && step < infinity)) break;
      ++iteration_count;
      solution += step * search_direction;
      total_decrease += step * squared_residual;
      residual -= step * product;
      const Vector preconditioned = block_->solve(residual);
      const double previous = std::exchange(squared_residual, dot(residual, preconditioned));
      if (squared_residual < Parameters::cg_exact_residual * initial_squared_residual) break;
      if (squared_residual < Parameters::cg_inexact_residual * initial_squared_residual &&
          iteration_count * step * previous < Parameters::cg_min_decrease * total_decrease)
        break;
      search_direction = preconditioned + (squared_residual / previous) * search_direction;
    }
    return {std::move(iteration_count > 0 ? solution : search_direction), iteration_count};
  }

  /// Twice the current size, or all columns if that would exceed two thirds of them.
  [[nodiscard]] Index get_next_block_size() const {
    const Index doubled = std::max<Index>(2 * block_->get_column_count(), Parameters::min_block_size);
    return std::min<Index>(3 * doubled > 2 * column_count_ ? column_count_ : doubled,
                           NewtonCosts::max_block_size);
  }

  /// The cost per step of the next larger block, given the cost of a Hessian-vector product.
  [[nodiscard]] double estimate_block_growth_cost(double product_cost) const {
    const Index block_size = get_next_block_size();
    const auto size = static_cast<double>(block_size);
    const double row_size = data_.statistics.entry_count / data_.statistics.row_count;
    const double row_cost =
        estimate_outer_product_cost(std::min<double>(row_size, size), size, allows_approximation_);
    return estimate_factorization_cost(block_size) +
           Parameters::changed_row_fraction * row_cost * product_cost / estimate_read_cost(1, row_size);
  }

  [[gnu::noinline]] void resize_block(Index size) {
    Buffer<int> columns(size > 0 ? column_count_ : 0);
    std::iota(columns.begin(), columns.end(), 0);
    if (size < columns.size()) {
      if (column_norms_.empty()) column_norms_ = data_.get_design_matrix().compute_column_squared_norms();
      select_largest(columns, size, column_norms_.data());
      std::sort(columns.begin(), columns.end());
    }
    accumulated_cg_cost_ = 0;
    block_.reset();  // Frees the old block first, which lowers the peak memory.
    block_ = std::make_unique<HessianBlock<T>>(data_, std::move(columns), allows_approximation_);
  }

  const TrainingData<T>& data_;
  Index column_count_;
  bool allows_approximation_;
  HessianSampler<T> sampler_;
  std::unique_ptr<HessianBlock<T>> block_;
  Index requested_block_size_ = 0;
  Buffer<double> column_norms_;     // Squared. Computed on first use.
  Buffer<int> active_rows_;         // The rows with nonzero curvature.
  double accumulated_cg_cost_ = 0;  // Since the block last grew.
  double last_cost_ = 0;
};

}  // namespace halfspace::detail
