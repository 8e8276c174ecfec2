// The options and the result of `solve`.
#pragma once

#include <cstdint>
#include <functional>

#include "halfspace/objective/problem.hpp"
#include "halfspace/train/report.hpp"

namespace halfspace::detail {

struct SolveOptions {
  Solver solver = Solver::automatic;
  double tolerance = 1e-4;  ///< On the relative duality gap.
  std::uint64_t seed = 1;
  bool single_precision = false;  ///< Whether the model is certified after rounding to `float`.
};

/// One trained scorer.
struct Solution {
  Vector w;
  double bias = 0;
  Vector alpha;
  Report report;
};

/// Receives each scorer when it is finished, possibly from several threads concurrently.
using SolutionCallback = std::function<void(Index scorer, const Solution&)>;

}  // namespace halfspace::detail
