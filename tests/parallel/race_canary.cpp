// Contains a deliberate data race. ThreadSanitizer must report it, which shows that it sees the parallel
// loops.
#include <atomic>
#include <halfspace/parallel/threads.hpp>

int main() {
  if (halfspace::detail::get_thread_count(2) < 2) return 1;
  std::atomic<int> step = 0;
  const auto wait_until_step = [&](int expected) {
    while (step.load(std::memory_order_relaxed) < expected) {
    }
  };
  halfspace::Index unsynchronized_value = 0;
  // Relaxed operations keep both tasks running and separate their writes in time, without a happens-before
  // relation. ThreadSanitizer can miss writes that are simultaneous.
  halfspace::detail::parallel_for(2, 2, [&](halfspace::Index i) {
    const int rank = step.fetch_add(1, std::memory_order_relaxed);
    wait_until_step(2 + rank);
    unsynchronized_value += i;
    step.fetch_add(1, std::memory_order_relaxed);
    wait_until_step(4);
  });
  return static_cast<int>(unsynchronized_value);
}
