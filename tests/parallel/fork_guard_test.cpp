// A forked child must not deadlock on the OpenMP thread pool of its parent.
#if defined(_OPENMP) && defined(__unix__)
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

/// Whether `predicate` returns true in a child process. The timeout turns a deadlock into a failure.
bool is_true_in_child_process(const std::function<bool()>& predicate) {
  const pid_t child = fork();
  if (child == 0) {
    constexpr unsigned timeout_seconds = 60;
    alarm(timeout_seconds);
    _exit(predicate() ? 0 : 1);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

TEST_CASE("fit and predict work in a child that is forked after OpenMP threads have started") {
  const Dataset set = make_random_dataset({.rows = 6000, .cols = 40, .classes = 3});
  const auto fit_and_predict = [&](int threads) {
    return hs::LinearSVM<double>({.threads = threads}).fit(set.X, set.y).model.predict(set.X, threads);
  };
  const std::vector<int> expected = fit_and_predict(1);
  const bool is_started_by_host = GENERATE(true, false);
  // A new thread has no pool from an earlier test.
  auto outcome = std::async(std::launch::async, [&] {
    if (is_started_by_host) {
#pragma omp parallel num_threads(2)
      {
#pragma omp barrier
      }
    } else {
      fit_and_predict(2);
    }
    const bool child_succeeded = is_true_in_child_process([&] { return fit_and_predict(2) == expected; });
    return std::pair(child_succeeded, hs::detail::get_thread_count(2));
  });
  const auto [child_succeeded, parent_thread_count] = outcome.get();
  CHECK(child_succeeded);
  CHECK(parent_thread_count == 2);
}
#endif
