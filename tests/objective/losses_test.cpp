#include <halfspace/objective/optimality.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

template <class Loss>
void check_conjugate(Loss loss) {
  using hs::detail::get_element;
  using hs::detail::SimdDouble;
  RandomGenerator generator(1);
  for (int trial = 0; trial < 300; ++trial) {
    const double C = generator.log_uniform(0.01, 100);
    const double start = C * generator.uniform();
    const double m = (trial % 10 == 0 ? 500 : 3) * generator.normal();
    const double q = generator.log_uniform(1e-3, 1e3);
    const double gap = compute_row_gap(loss, start, m, C);
    CHECK(gap >= -1e-12);
    const double optimal_alpha =
        loss.compute_proximal_step(start, m, loss.is_differentiable() ? 0 : 1e-12, C);
    CHECK_THAT(compute_row_gap(loss, optimal_alpha, m, C), WithinAbs(0, 1e-9 * (1 + m * m)));

    const auto compute_objective = [&](double alpha) {
      return loss.compute_dual(alpha, C) - alpha * m - q * (alpha - start) * (alpha - start) / 2;
    };
    const double step = loss.compute_proximal_step(start, m, q, C);
    for (const double other : {0.0, start, C, 0.99 * step, std::min(1.01 * step, C)})
      CHECK(compute_objective(step) >= compute_objective(other) - 1e-9);

    const auto broadcast = hs::detail::SimdIndex<SimdDouble>::broadcast;
    CHECK_THAT(get_element(compute_row_gap(loss, broadcast(start), broadcast(m), broadcast(C)), 0),
               WithinAbs(gap, 1e-12 * (C + gap)));
    std::array<double, 8> margins{m};  // The elements need different iteration counts.
    std::generate(margins.begin() + 1, margins.end(), [&] { return 10 * generator.normal(); });
    const SimdDouble steps = loss.compute_proximal_step(
        broadcast(start), hs::detail::load<SimdDouble>(margins.data()), q, broadcast(C));
    CHECK_THAT(get_element(steps, 0), WithinRel(step, 4e-3));
  }
}

}  // namespace

TEST_CASE("Each loss is consistent with its conjugate, on scalars and on SIMD vectors") {
  check_conjugate(hs::detail::Hinge{});
  check_conjugate(hs::detail::Hinge{.squared = true});
  check_conjugate(hs::detail::Logistic{});
}

TEST_CASE("The logistic proximal step is the same with a precomputed dual slope") {
  using hs::detail::Logistic;
  RandomGenerator generator(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const double C = generator.log_uniform(0.01, 1e15);
    const double alpha = C * hs::detail::sigmoid(20 * generator.normal());
    const double slope = Logistic::compute_dual_slope(alpha, C);
    const double m = slope + generator.normal();
    const double q = generator.log_uniform(1e-3, 1e3);
    CHECK_THAT(Logistic::compute_proximal_step(alpha, slope, m, q, C),
               WithinRel(Logistic::compute_proximal_step(alpha, m, q, C), 0.03));
  }
}
