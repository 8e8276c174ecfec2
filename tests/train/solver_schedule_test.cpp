// Which solvers `Solver::automatic` selects.
#include <halfspace/train/convergence_rate_monitor.hpp>
#include <halfspace/train/solver_schedule.hpp>

#include "support/objectives.hpp"

namespace {

using hs::detail::Algorithm;

struct ScheduleCase {
  std::string name;
  Objective objective;
  double row_count;
  Index column_count;
  double row_size;
  std::vector<Algorithm> expected;
  double squared_norm = 1;
  Index output_count = 1;
  bool is_distributed = false;
  hs::detail::SolveOptions options{};
};

hs::detail::SolverSchedule make_case_schedule(const ScheduleCase& input) {
  const bool is_svm = input.objective != Objective::logistic;
  return hs::detail::make_schedule(
      {.row_count = input.row_count,
       .column_count = input.column_count,
       .entry_count = input.row_count * input.row_size,
       .squared_row_size_sum = input.row_count * input.row_size * input.row_size,
       .mean_squared_norm = input.squared_norm,
       .mean_cost = input.objective == Objective::hard ? hs::detail::infinity : 1},
      {.is_differentiable = !is_svm || input.objective == Objective::squared_hinge,
       .has_sparse_dual = is_svm,
       .supports_smo = is_svm,
       .output_count = input.output_count,
       .is_distributed = input.is_distributed},
      input.options);
}

}  // namespace

TEST_CASE("The stages depend on the size, density and scale of the data") {
  using enum Algorithm;
  using enum Objective;
  const hs::detail::SolveOptions sweeps{.solver = hs::Solver::sweeps};
  const hs::detail::SolveOptions precise_sweeps{.solver = hs::Solver::sweeps, .tolerance = 1e-9};
  const std::vector<ScheduleCase> cases{
      {"tiny", hinge, 3, 2, 2, {newton_cholesky}},
      {"tall, unscaled", hinge, 1e4, 50, 50, {newton_cholesky}, 1e4},
      {"tall, unscaled", logistic, 1e4, 50, 50, {newton_cholesky}, 1e4},
      {"tall, hard margin", hard, 1e4, 50, 50, {newton_cholesky}},
      {"tall, normalized", hinge, 1e5, 500, 500, {coordinate_descent, smo, newton_cholesky}},
      {"tall, sparse, unscaled", squared_hinge, 1e5, 10'000, 50, {newton_cg}, 100},
      {"wide, sparse", hinge, 2e4, 100'000, 100, {coordinate_descent, smo, newton_cg}},
      {"wide, sparse", hard, 2e4, 100'000, 100, {coordinate_descent, smo, newton_cg}},
      {"wide, sparse", squared_hinge, 2e4, 100'000, 100, {coordinate_descent, newton_cg}},
      {"wide, sparse", logistic, 2e4, 100'000, 100, {coordinate_descent, newton_cg}},
      {"4 outputs", logistic, 2e4, 100'000, 100, {coordinate_descent, newton_cg}, 1, 4},
      {"5 outputs", logistic, 2e4, 100'000, 100, {blocked_coordinate_descent, newton_cg}, 1, 5},
      {"beyond the range of float", hinge, 2e4, 100'000, 100, {newton_cg}, 1e30, 5},
      {"distributed", hinge, 2e4, 100'000, 100, {newton_cg}, 1, 1, true},
      {"few dense rows", hinge, 100, 10'000, 10'000, {gram_smo, newton_cg}},
      {"few dense rows", logistic, 100, 10'000, 10'000, {gram_newton, newton_cg}},
      {"1000 dense rows", hinge, 1000, 10'000, 10'000, {coordinate_descent, smo, newton_cg}},
      {"1000 dense rows, 3 outputs", hinge, 1000, 10'000, 10'000, {gram_smo, newton_cg}, 1, 3},
      {"forced SMO", hinge, 100, 10'000, 10'000, {gram_smo}, 1, 1, false, {.solver = hs::Solver::smo}},
      {"forced SMO", hinge, 1e4, 50, 50, {smo}, 1, 1, false, {.solver = hs::Solver::smo}},
      {"forced Newton", hinge, 2e4, 100'000, 100, {newton_cg}, 1, 1, false, {.solver = hs::Solver::newton}},
      {"forced sweeps",
       hinge,
       1e4,
       50,
       50,
       {blocked_coordinate_descent, coordinate_descent},
       1,
       5,
       false,
       sweeps},
      {"forced precise sweeps", hinge, 1e4, 50, 50, {coordinate_descent}, 1, 5, false, precise_sweeps}};
  for (const ScheduleCase& input : cases) {
    CAPTURE(input.name, input.objective);
    const hs::detail::SolverSchedule schedule = make_case_schedule(input);
    std::vector<Algorithm> algorithms;
    algorithms.reserve(schedule.stages.size());
    for (const hs::detail::Stage& stage : schedule.stages) algorithms.push_back(stage.algorithm);
    CHECK(algorithms == input.expected);
    CHECK(schedule.stages.back().fallback_cost == hs::detail::infinity);
    CHECK(schedule.target_gap == (input.name == "tiny" ? 0 : input.options.tolerance));
  }
}

TEST_CASE("A fit starts with the solver that the schedule selects") {
  struct FitCase {
    DatasetSpec spec;
    Objective objective;
    hs::Solver expected;
  };
  const DatasetSpec tall{.rows = 500, .cols = 10};
  const DatasetSpec sparse{.rows = 300, .cols = 900, .density = 0.02};
  const DatasetSpec wide{.rows = 30, .cols = 600};
  for (const FitCase& input : {FitCase{tall, Objective::hinge, hs::Solver::newton},
                               {tall, Objective::logistic, hs::Solver::newton},
                               {sparse, Objective::hinge, hs::Solver::sweeps},
                               {sparse, Objective::logistic, hs::Solver::sweeps},
                               {wide, Objective::hinge, hs::Solver::smo},
                               {wide, Objective::logistic, hs::Solver::newton}}) {
    CAPTURE(input.spec.rows, input.objective);
    const Dataset dataset = make_random_dataset(input.spec);
    CHECK(fit_objective(input.objective, {.max_iterations = 1}, dataset.sparse(), dataset.y).report.solver ==
          input.expected);
  }
}

TEST_CASE("A solver is replaced only if its convergence rate predicts more than the fallback cost") {
  const auto is_replaced = [](double contraction, double fallback_cost) {
    hs::detail::ConvergenceRateMonitor monitor(1e-6, fallback_cost);
    double cost = 0;
    double gap = 1;
    while (gap > 1e-6) {
      if (monitor.should_switch_solver(++cost, gap)) return true;
      gap *= contraction;
    }
    return false;
  };
  // A contraction of 0.9 reaches 1e-6 in 132 iterations, and one of 0.99 in 1375.
  CHECK_FALSE(is_replaced(0.9, 200));
  CHECK(is_replaced(0.9, 100));
  CHECK(is_replaced(0.99, 200));
  CHECK_FALSE(is_replaced(0.99, hs::detail::infinity));
}
