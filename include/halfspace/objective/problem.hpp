// The interface through which the driver certifies an optimization problem.
#pragma once

#include <algorithm>

#include "halfspace/matrix/products.hpp"

namespace halfspace::detail {

/// A primal point (w, b) and a dual point α. The bias refers to the centered rows. In an initial iterate,
/// empty vectors stand for zero.
struct PrimalDualIterate {
  Vector alpha;
  Vector w;  ///< Empty if the solver does not store it, which stands for w(α).
  double b = 0;
  /// X w recomputed in double precision, if the solver can do that for several outputs in one pass.
  Vector scores{};
};

/// (primal − dual) / primal, or 1 if no feasible model is known.
inline double compute_relative_gap(double primal, double dual) {
  return primal == infinity ? 1 : std::max<double>(0, primal - dual) / primal;
}

/// A model, a feasible α and their objectives.
struct CertifiedModel {
  Vector w;
  double bias = 0;  ///< For the uncentered rows.
  Vector alpha;
  double primal = infinity;
  double dual = 0;
  double kkt_violation = 0;
};

/// A convex problem that bounds its optimum from both sides. It keeps the best bounds of all iterates, so an
/// early stop returns the best model so far.
class Problem {
 public:
  Problem() = default;
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  /// Moves a warm start's α into the feasible set of the dual.
  virtual void project_dual(Vector& alpha) const = 0;
  /// Updates the bounds from `iterate`, recomputing every sum from the data. Improvements beyond the relative
  /// gap `target_gap` may be skipped. Throws `NotSeparable` if it proves that the primal is infeasible.
  virtual void certify(PrimalDualIterate iterate, double target_gap) = 0;
  /// The initial iterate for another solver. Its α is feasible.
  [[nodiscard]] virtual PrimalDualIterate get_best_iterate() = 0;
  /// Moves the best model out of this object. `is_stalled` is true if rounding errors ended the optimization.
  [[nodiscard]] virtual CertifiedModel extract_model(double tolerance, bool is_stalled) = 0;

  [[nodiscard]] virtual double get_primal() const = 0;
  [[nodiscard]] virtual double get_dual() const = 0;
  [[nodiscard]] double get_relative_gap() const { return compute_relative_gap(get_primal(), get_dual()); }
};

}  // namespace halfspace::detail
