// The loop around all solvers. It decides when to certify, when to switch solvers and when to stop.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "halfspace/simd/weight_block.hpp"
#include "halfspace/train/convergence_rate_monitor.hpp"
#include "halfspace/train/monitor.hpp"
#include "halfspace/train/problem_factory.hpp"

namespace halfspace::detail {

struct DriverParameters {
  /// While other outputs of a solver continue, an output continues to this fraction of its threshold. That
  /// costs little, and makes a second certificate unlikely.
  static constexpr double overshoot_factor = 0.3;
  /// Below this estimate, rounding errors can make later iterates worse, so each reduction by
  /// `checkpoint_reduction` is certified.
  static constexpr double checkpoint_gap = 1e-9;
  static constexpr double checkpoint_reduction = 10;
  /// After a certificate misses the target, the next threshold is the estimate times target / gap, clamped.
  static constexpr double min_threshold_factor = 0.1;
  static constexpr double max_threshold_factor = 0.7;
  /// A certificate is stagnant unless its gap is below this fraction of the previous one.
  static constexpr double stagnant_gap_ratio = 0.99;
  static constexpr int max_stagnant_certificate_count = 12;
  /// The fraction of a blocked solver's outputs that are expected to need the fallback.
  static constexpr double fallback_output_fraction = 0.5;
};

class Driver {
 public:
  /// All arguments must outlive the driver.
  Driver(const ProblemFactory& factory, const SolverSchedule& schedule, double tolerance, int thread_count,
         Monitor& monitor)
      : factory_(factory),
        schedule_(schedule),
        tolerance_(tolerance),
        thread_count_(thread_count),
        monitor_(monitor) {}

  /// Solves problem k from `starts[k]` for each k, and passes the results to `on_solution`.
  [[gnu::noinline]] void solve_all(std::vector<PrimalDualIterate> starts,
                                   const SolutionCallback& on_solution) {
    problem_count_ = std::ssize(starts);
    // The groups do not depend on the thread count, so neither does the model.
    const Index max_group_size = is_blocked(schedule_.stages.front()) ? WeightBlock::width : 1;
    const Index group_count = (problem_count_ + max_group_size - 1) / max_group_size;
    parallel_for(group_count, thread_count_, [&](Index group) {
      const Index first = get_partition_start(problem_count_, group_count, group);
      const Index size = get_partition_start(problem_count_, group_count, group + 1) - first;
      solve_group(static_cast<int>(first), std::span(starts).subspan(to_size(first), to_size(size)),
                  on_solution);
    });
  }

 private:
  using Parameters = DriverParameters;

  /// The state of one problem across all stages.
  struct Task {
    int index = 0;
    std::unique_ptr<Problem> problem;
    PrimalDualIterate start;  // For the first stage.
    Report report{.status = Status::stalled};
    bool is_finished = false;

    void finish(Status status) {
      report.status = status;
      is_finished = true;
    }
  };

  /// The state of one problem in the current stage.
  struct StageProgress {
    Task* task;
    ConvergenceRateMonitor rate_monitor;
    double estimate_threshold;  // A certificate is due at this gap estimate,
    double cost_threshold;      // or at this cost.
    double min_certified_estimate = 1;
    double last_certified_gap = 1;
    int stagnant_certificate_count = 0;  // Consecutive.
    bool is_stage_finished = false;
  };

  static bool is_blocked(const Stage& stage) {
    return stage.algorithm == Algorithm::blocked_coordinate_descent;
  }

  [[gnu::noinline]] void solve_group(int first_index, std::span<PrimalDualIterate> starts,
                                     const SolutionCallback& on_solution) const {
    std::vector<Task> tasks(starts.size());
    for (std::size_t k = 0; k < tasks.size(); ++k) {
      Task& task = tasks[k];
      task.index = first_index + static_cast<int>(k);
      task.problem = factory_.make_problem(task.index);
      task.start = std::move(starts[k]);
      if (task.start.alpha.size() > 0) task.problem->project_dual(task.start.alpha);
    }
    for (const Stage& stage : schedule_.stages) {
      std::vector<Task*> pending;
      for (Task& task : tasks) {
        if (monitor_.is_cancelled() && !task.is_finished) task.finish(Status::cancelled);
        if (!task.is_finished && !(task.problem->get_relative_gap() >= stage.max_initial_gap))
          pending.push_back(&task);
      }
      const std::size_t batch_size = is_blocked(stage) ? pending.size() : 1;
      for (std::size_t first = 0; first < pending.size(); first += batch_size)
        run_stage(stage, std::span(pending).subspan(first, batch_size));
    }
    for (Task& task : tasks) on_solution(task.index, extract_solution(task));
  }

  [[nodiscard]] std::unique_ptr<IterativeSolver> make_solver(const Stage& stage,
                                                             std::span<Task* const> tasks) const {
    std::vector<int> indices(tasks.size());
    std::vector<PrimalDualIterate> starts(tasks.size());
    for (std::size_t k = 0; k < tasks.size(); ++k) {
      Task& task = *tasks[k];
      indices[k] = task.index;
      starts[k] = task.report.iterations > 0 ? task.problem->get_best_iterate() : std::move(task.start);
      task.report.solver = get_solver(stage.algorithm);
    }
    return factory_.make_solver(stage, indices, *tasks[0]->problem, starts);
  }

  /// Runs one solver until each of `tasks` is finished or needs the next stage.
  [[gnu::noinline]] void run_stage(const Stage& stage, std::span<Task* const> tasks) const {
    const std::unique_ptr<IterativeSolver> solver = make_solver(stage, tasks);
    const double fallback_cost =
        stage.fallback_cost *
        std::max<double>(1, Parameters::fallback_output_fraction * static_cast<double>(tasks.size()));
    std::vector<StageProgress> progress;
    for (Task* task : tasks)
      progress.push_back({task,
                          {schedule_.target_gap, fallback_cost},
                          schedule_.target_gap,
                          schedule_.first_certificate_cost});
    std::vector<int> outputs(tasks.size());
    std::iota(outputs.begin(), outputs.end(), 0);
    while (!outputs.empty()) {
      iterate_until_certificate(*solver, outputs, progress);
      std::vector<PrimalDualIterate> iterates = solver->get_iterates(outputs);
      parallel_for(std::ssize(outputs), thread_count_, [&](Index k) {
        tasks[to_size(outputs[to_size(k)])]->problem->certify(std::move(iterates[to_size(k)]),
                                                              schedule_.target_gap);
      });
      bool has_reached_threshold = false;
      remove_outputs(outputs, [&](int output) {
        StageProgress& state = progress[to_size(output)];
        const double estimate = solver->get_gap_estimate(output);
        has_reached_threshold |= estimate <= state.estimate_threshold;
        process_certificate(state, estimate, solver->get_cost());
        return state.task->is_finished || state.is_stage_finished;
      });
      if (has_reached_threshold && !outputs.empty()) solver->reset_approximations();
    }
  }

  /// `std::erase_if` with a single call site of the predicate, which libstdc++ would otherwise inline many
  /// times.
  static void remove_outputs(std::vector<int>& outputs, const auto& should_remove) {
    std::size_t size = 0;
    for (const int output : outputs) {
      if (!should_remove(output)) outputs[size++] = output;
    }
    outputs.resize(size);
  }

  /// Iterates until every one of `outputs` is due for a certificate.
  void iterate_until_certificate(IterativeSolver& solver, std::vector<int> outputs,
                                 std::span<StageProgress> progress) const {
    for (bool are_all_due = false; !are_all_due;) {
      solver.run_iteration(outputs);
      are_all_due = true;
      remove_outputs(outputs, [&](int output) {
        StageProgress& state = progress[to_size(output)];
        const double estimate = solver.get_gap_estimate(output);
        if (process_iteration(state, estimate, solver.get_cost(), solver.is_stalled(output))) return true;
        are_all_due &= estimate <= state.estimate_threshold;
        return estimate <= Parameters::overshoot_factor * state.estimate_threshold;
      });
    }
  }

  /// Reports an iteration. Returns whether a certificate is due, independently of the estimate's threshold.
  bool process_iteration(StageProgress& state, double estimate, double cost, bool is_stalled) const {
    Task& task = *state.task;
    const auto stop_reason = monitor_.report_iteration({.scorer = task.index,
                                                        .scorers = problem_count_,
                                                        .iteration = ++task.report.iterations,
                                                        .solver = task.report.solver,
                                                        .estimated_gap = estimate,
                                                        .primal = task.problem->get_primal(),
                                                        .dual = task.problem->get_dual()});
    if (stop_reason) task.finish(*stop_reason);
    state.is_stage_finished = is_stalled || (estimate > state.estimate_threshold &&
                                             state.rate_monitor.should_switch_solver(cost, estimate));
    const bool is_checkpoint = estimate < Parameters::checkpoint_gap &&
                               estimate < state.min_certified_estimate / Parameters::checkpoint_reduction;
    return task.is_finished || state.is_stage_finished || is_checkpoint || cost >= state.cost_threshold;
  }

  /// Tests for convergence and stagnation, and sets the thresholds of the next certificate.
  void process_certificate(StageProgress& state, double estimate, double cost) const {
    const double target = schedule_.target_gap;
    const double gap = state.task->problem->get_relative_gap();
    if (target > 0 && gap <= target) state.task->finish(Status::converged);
    if (estimate <= state.estimate_threshold) {
      state.estimate_threshold =
          estimate * (target > 0 ? std::clamp(target / gap, Parameters::min_threshold_factor,
                                              Parameters::max_threshold_factor)
                                 : 0);
      const bool has_progress = gap < Parameters::stagnant_gap_ratio * state.last_certified_gap;
      state.stagnant_certificate_count = has_progress ? 0 : state.stagnant_certificate_count + 1;
      state.is_stage_finished |=
          state.stagnant_certificate_count > Parameters::max_stagnant_certificate_count;
    }
    state.last_certified_gap = gap;
    state.min_certified_estimate = std::min<double>(state.min_certified_estimate, estimate);
    state.cost_threshold = std::max<double>(state.cost_threshold, schedule_.certificate_cost_growth * cost);
  }

  /// A model within the tolerance has converged, whatever stopped the solver.
  [[nodiscard]] Solution extract_solution(Task& task) const {
    Report report = task.report;
    CertifiedModel model = task.problem->extract_model(tolerance_, report.status == Status::stalled);
    report.primal = model.primal;
    report.dual =
        std::min<double>(model.dual, model.primal);  // At the optimum, rounding can reverse their order.
    report.relative_gap = compute_relative_gap(model.primal, model.dual);
    report.kkt_violation = model.kkt_violation;
    if (report.relative_gap <= tolerance_) report.status = Status::converged;
    return {std::move(model.w), model.bias, std::move(model.alpha), report};
  }

  const ProblemFactory& factory_;
  const SolverSchedule& schedule_;
  double tolerance_;
  int thread_count_;
  Monitor& monitor_;
  Index problem_count_ = 0;
};

}  // namespace halfspace::detail
