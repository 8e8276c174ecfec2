// Parallel loops: the only code that starts threads. Without OpenMP they are serial loops.
#pragma once

#include <algorithm>
#include <exception>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "halfspace/base/error.hpp"
#include "halfspace/parallel/fork_guard.hpp"

namespace halfspace::detail {

inline void check_thread_count(int threads) {
  require_option(threads >= 0, "threads", "threads must be 0 (all available) or positive, got {}", threads);
}

/// The number of threads that a loop may use for the option value `threads`, where 0 means all available.
/// It is 1 inside a parallel region, and where `has_stale_thread_pool`.
inline int get_thread_count([[maybe_unused]] int threads) {
#ifdef _OPENMP
  constexpr int max_thread_count = 1024;  // The OpenMP runtime aborts if it cannot create a thread.
  if (has_stale_thread_pool || omp_in_parallel() != 0) return 1;
  return threads > 0 ? std::min<int>(threads, max_thread_count) : omp_get_max_threads();
#else
  return 1;
#endif
}

/// `parallel_for` with a type-erased task, so that the loop and each task are compiled once.
[[gnu::noinline]] inline void run_tasks(Index count, int threads, void (*run_task)(const void*, Index),
                                        const void* task) {
  const auto worker_count = static_cast<int>(std::min<Index>(get_thread_count(threads), count));
  if (worker_count <= 1) {
    for (Index i = 0; i < count; ++i) run_task(task, i);
    return;
  }
  std::vector<std::exception_ptr> errors(to_size(count));
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(worker_count)
#endif
  for (Index i = 0; i < count; ++i) {
    try {
      run_task(task, i);
    } catch (...) {
      errors[to_size(i)] = std::current_exception();
    }
  }
  for (const auto& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

/// Calls `task(i)` for each i in [0, count). If tasks throw, the exception with the lowest i is rethrown.
template <class Task>
void parallel_for(Index count, int threads, const Task& task) {
  run_tasks(
      count, threads, [](const void* erased, Index i) { (*static_cast<const Task*>(erased))(i); }, &task);
}

/// The first index of part `part` when [0, count) is partitioned into `part_count` ranges of equal size.
constexpr Index get_partition_start(Index count, Index part_count, Index part) {
  return count * part / part_count;
}

/// The smallest cost, in matrix entries read, that amortizes the wake-up of a thread.
inline constexpr double min_cost_per_thread = 1e5;

/// Calls `task(first, last)` on ranges that partition [0, count): one for each thread that the total `cost`
/// justifies.
template <class Task>
void parallel_for_ranges(Index count, double cost, int threads, const Task& task) {
  const auto part_count =
      static_cast<Index>(std::clamp<double>(cost / min_cost_per_thread, 1, get_thread_count(threads)));
  parallel_for(part_count, threads, [&](Index part) {
    task(get_partition_start(count, part_count, part), get_partition_start(count, part_count, part + 1));
  });
}

}  // namespace halfspace::detail
