// The interface through which the driver obtains problems and their solvers.
#pragma once

#include <memory>
#include <span>

#include "halfspace/solvers/iterative_solver.hpp"
#include "halfspace/train/solver_schedule.hpp"

namespace halfspace::detail {

/// Independent problems on the same rows, indexed from 0. Both functions may be called concurrently.
class ProblemFactory {
 public:
  ProblemFactory() = default;
  ProblemFactory(const ProblemFactory&) = delete;
  ProblemFactory& operator=(const ProblemFactory&) = delete;
  virtual ~ProblemFactory() = default;

  [[nodiscard]] virtual std::unique_ptr<Problem> make_problem(int index) const = 0;

  /// Returns a solver whose output k is the problem `indices[k]`, started from `starts[k]`. `first_problem`
  /// is the result of `make_problem(indices[0])`. Only a blocked stage has more than one output.
  [[nodiscard]] virtual std::unique_ptr<IterativeSolver> make_solver(
      const Stage& stage, std::span<const int> indices, const Problem& first_problem,
      std::span<PrimalDualIterate> starts) const = 0;
};

}  // namespace halfspace::detail
