#include <halfspace/objective/breakpoints.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("The minimizer of a piecewise quadratic is at least as good as a grid search") {
  RandomGenerator generator(GENERATE(range(0, 20)));
  const double curvature = GENERATE(0.0, 2.0);
  std::vector<hs::detail::Breakpoint> breakpoints(static_cast<std::size_t>(2 + generator.uniform_index(60)));
  for (auto& breakpoint : breakpoints)
    breakpoint = {std::round(8 * generator.normal()) / 4, 1 + generator.uniform()};
  const double slope = -generator.uniform() * static_cast<double>(breakpoints.size());
  const auto compute_value = [&](double t) {
    double sum = slope * t + curvature * t * t / 2;
    for (const auto& breakpoint : breakpoints)
      sum += breakpoint.slope_increase * std::max(0.0, t - breakpoint.position);
    return sum;
  };
  const double minimum =
      compute_value(hs::detail::minimize_piecewise_quadratic(breakpoints, slope, curvature, {}));
  for (int step = -800; step <= 800; ++step) REQUIRE(minimum <= compute_value(step / 80.0) + 1e-12);
}
