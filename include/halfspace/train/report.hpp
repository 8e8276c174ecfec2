// The progress and the result of a fit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>

#include "halfspace/base/config.hpp"

namespace halfspace {

/// Why a fit stopped, ordered from best to worst.
enum class Status {
  converged,        ///< The gap is within the tolerance. For the perceptron, an epoch had no mistake.
  plateau,          ///< The perceptron's `early_stopping` found no more progress.
  iteration_limit,  ///< For the perceptron, this does not imply that the classes are not separable.
  time_limit,
  cancelled,  ///< The observer returned false.
  stalled,    ///< Rounding errors keep the gap above the tolerance.
};

enum class Solver {
  automatic,  ///< Selects a solver by estimated cost, and switches if it converges too slowly.
  smo,        ///< Sequential minimal optimization only.
  sweeps,     ///< Dual coordinate descent only.
  newton,     ///< Newton's method only.
};

constexpr std::string_view to_string(Status status) {
  switch (status) {
    case Status::converged:
      return "converged";
    case Status::plateau:
      return "plateau";
    case Status::iteration_limit:
      return "iteration_limit";
    case Status::time_limit:
      return "time_limit";
    case Status::cancelled:
      return "cancelled";
    case Status::stalled:
      break;
  }
  return "stalled";
}

constexpr std::string_view to_string(Solver solver) {
  switch (solver) {
    case Solver::automatic:
      return "automatic";
    case Solver::smo:
      return "smo";
    case Solver::sweeps:
      return "sweeps";
    case Solver::newton:
      break;
  }
  return "newton";
}

/// The certificate of an SVM or logistic regression fit, computed from the returned model and α.
struct Report {
  Status status = Status::converged;
  double primal = 0;         ///< The objective of the model: an upper bound on the optimum.
  double dual = 0;           ///< The dual objective of α: a lower bound on the optimum.
  double relative_gap = 0;   ///< (primal − dual) / primal.
  double kkt_violation = 0;  ///< The maximum over the rows, in units of the margin.
  std::int64_t iterations = 0;
  Solver solver = Solver::automatic;  ///< The solver that ran last.

  /// Merges another scorer's report. The objectives are summed, and each other field takes the worse value.
  void merge(const Report& other) {
    if (other.relative_gap >= relative_gap) solver = other.solver;
    status = std::max<Status>(status, other.status);
    primal += other.primal;
    dual += other.dual;
    relative_gap = std::max<double>(relative_gap, other.relative_gap);
    kkt_violation = std::max<double>(kkt_violation, other.kkt_violation);
    iterations = std::max<std::int64_t>(iterations, other.iterations);
  }
};

/// The argument of an observer, after each iteration of each scorer.
struct Progress {
  Index scorer = 0;
  Index scorers = 1;
  std::int64_t iteration = 0;  ///< One-based. For the perceptron, an iteration is an epoch.
  double seconds = 0;          ///< Since the start of the fit.
  Solver solver = Solver::automatic;
  double estimated_gap = 1;          ///< The solver's estimate of the relative gap, which is not certified.
  double primal = detail::infinity;  ///< The best certified bounds so far.
  double dual = 0;
  std::int64_t mistakes = 0;  ///< In this epoch of the perceptron, which does not set the four fields above.
};

/// Returns false to cancel the fit. It may be called from any thread of the fit, but never concurrently.
using Observer = std::function<bool(const Progress&)>;

}  // namespace halfspace
