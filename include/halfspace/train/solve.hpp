// The entry point of the convex solvers, which dominate the compile time.
//
// By default, each translation unit that trains instantiates them. With HALFSPACE_COMPILED defined, it sees
// only the declaration. One translation unit without that macro then contains
// `HALFSPACE_COMPILE_SOLVERS(float)`, `HALFSPACE_COMPILE_SOLVERS(double)` or both, by the scalar type of X.
// The CMake target halfspace::compiled does this.
#pragma once

#include <utility>
#include <vector>

#include "halfspace/objective/losses.hpp"
#include "halfspace/objective/not_separable.hpp"
#include "halfspace/objective/training_data.hpp"
#include "halfspace/simd/abi.hpp"
#include "halfspace/train/monitor.hpp"
#include "halfspace/train/solve_options.hpp"

#ifndef HALFSPACE_COMPILED
#include "halfspace/train/binary_problem_factory.hpp"
#include "halfspace/train/driver.hpp"
#endif

namespace halfspace::detail::inline HALFSPACE_ABI_NAMESPACE {

/// Trains scorer k one-vs-rest for `positive_classes[k]`, from `starts[k]`, with the L2 penalty.
template <class Loss, class T>
void solve(Loss loss, const TrainingData<T>& data, const std::vector<int>& positive_classes,
           std::vector<PrimalDualIterate> starts, const SolveOptions& options, Monitor& monitor,
           const SolutionCallback& on_solution);

#ifndef HALFSPACE_COMPILED
template <class Loss, class T>
void solve(Loss loss, const TrainingData<T>& data, const std::vector<int>& positive_classes,
           std::vector<PrimalDualIterate> starts, const SolveOptions& options, Monitor& monitor,
           const SolutionCallback& on_solution) {
  const BinaryProblemFactory<Loss, L2Penalty, T> factory(loss, {}, data,
                                                         Targets(data.labels, positive_classes), options);
  // All ranks must issue their collective operations in the same order, so distributed scorers run serially.
  const int thread_count = data.communicator.is_single_rank() ? data.threads : 1;
  Driver(factory, factory.get_schedule(), options.tolerance, thread_count, monitor)
      .solve_all(std::move(starts), on_solution);
}
#endif

}  // namespace halfspace::detail::inline HALFSPACE_ABI_NAMESPACE

// NOLINTBEGIN(*-macro-*): only a macro can list the instantiations once for their declaration and definition.
#define HALFSPACE_SOLVER(prefix, Loss, T)                                                    \
  prefix template void halfspace::detail::solve<halfspace::detail::Loss, T>(                 \
      Loss, const TrainingData<T>&, const std::vector<int>&, std::vector<PrimalDualIterate>, \
      const SolveOptions&, Monitor&, const SolutionCallback&);
#define HALFSPACE_SOLVERS(prefix, T) \
  HALFSPACE_SOLVER(prefix, Hinge, T) \
  HALFSPACE_SOLVER(prefix, Logistic, T)

#ifdef HALFSPACE_COMPILED
HALFSPACE_SOLVERS(extern, float)
HALFSPACE_SOLVERS(extern, double)
#define HALFSPACE_COMPILE_SOLVERS(T) \
  static_assert(                     \
      false, "HALFSPACE_COMPILE_SOLVERS needs a translation unit that does not define HALFSPACE_COMPILED");
#else
#define HALFSPACE_COMPILE_SOLVERS(T) HALFSPACE_SOLVERS(, T)
#endif
// NOLINTEND(*-macro-*)
