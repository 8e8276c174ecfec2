// The interface between the driver and a solver. The driver owns the loop and the stopping rule.
#pragma once

#include <span>
#include <vector>

#include "halfspace/objective/problem.hpp"

namespace halfspace::detail {

/// A solver for one or more problems on the same rows. Each problem is an output, indexed from 0.
class IterativeSolver {
 public:
  IterativeSolver() = default;
  IterativeSolver(const IterativeSolver&) = delete;
  IterativeSolver& operator=(const IterativeSolver&) = delete;
  virtual ~IterativeSolver() = default;

  virtual void run_iteration(std::span<const int> outputs) = 0;
  /// A cheap, uncertified estimate of the relative duality gap. It only decides when to compute a
  /// certificate.
  [[nodiscard]] virtual double get_gap_estimate(int output) const = 0;
  /// Whether rounding errors prevent further progress.
  [[nodiscard]] virtual bool is_stalled(int output) const = 0;
  [[nodiscard]] virtual std::vector<PrimalDualIterate> get_iterates(std::span<const int> outputs) const = 0;
  /// Called when a certificate was worse than the estimate. Undoes shrinking and recomputes incremental sums.
  virtual void reset_approximations() = 0;

  /// The cost so far, in matrix entries read. Decisions use it instead of the clock, so fits are
  /// deterministic.
  [[nodiscard]] double get_cost() const { return cost_; }

 protected:
  void add_cost(double cost) { cost_ += cost; }

 private:
  double cost_ = 0;
};

}  // namespace halfspace::detail
