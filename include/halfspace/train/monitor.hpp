// The iteration limit, the time limit and the observer of one fit.
#pragma once

#include <algorithm>
#include <chrono>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "halfspace/base/error.hpp"
#include "halfspace/parallel/communicator.hpp"
#include "halfspace/train/report.hpp"

namespace halfspace::detail {

/// Shared by all scorers of a fit, and thread-safe. The clock starts at construction.
class Monitor {
 public:
  Monitor(std::int64_t max_iterations, double time_limit, Observer observer, Communicator communicator = {})
      : max_iterations_(max_iterations),
        time_limit_(time_limit),
        observer_(std::move(observer)),
        communicator_(std::move(communicator)) {}

  [[nodiscard]] double get_elapsed_seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_time_).count();
  }

  /// Calls the observer and checks the limits. Returns the reason to stop `progress.scorer`, if there is one.
  std::optional<Status> report_iteration(Progress progress) {
    const std::scoped_lock lock(mutex_);
    if (is_cancelled_) return Status::cancelled;
    progress.seconds = observer_ || time_limit_ < infinity ? get_elapsed_seconds() : 0;
    started_scorer_count_ = std::max<Index>(started_scorer_count_, progress.scorer + 1);
    const double time_fraction = 1 - reserved_time_fraction +
                                 reserved_time_fraction * static_cast<double>(started_scorer_count_) /
                                     static_cast<double>(progress.scorers);
    double timeout_flag = progress.seconds >= time_fraction * time_limit_ ? 1 : 0;
    double cancel_flag = call_observer(progress) ? 0 : 1;
    communicator_.all_reduce_max(timeout_flag, cancel_flag);
    is_cancelled_ = cancel_flag > 0;
    if (is_cancelled_) return Status::cancelled;
    if (timeout_flag > 0) return Status::time_limit;
    if (progress.iteration >= max_iterations_) return Status::iteration_limit;
    return std::nullopt;
  }

  /// Whether the observer has cancelled the fit, which applies to all scorers.
  bool is_cancelled() {
    const std::scoped_lock lock(mutex_);
    return is_cancelled_;
  }

  /// An exception from the observer cancels the fit. This function rethrows it on all ranks.
  void rethrow_observer_exception() const {
    communicator_.run_collectively([&] {
      if (observer_exception_) std::rethrow_exception(observer_exception_);
    });
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// This fraction of the time limit is divided equally among the scorers, and released as each starts.
  static constexpr double reserved_time_fraction = 0.5;

  bool call_observer(const Progress& progress) {
    try {
      return !observer_ || observer_(progress);
    } catch (...) {
      observer_exception_ = std::current_exception();
      return false;
    }
  }

  Clock::time_point start_time_ = Clock::now();
  std::int64_t max_iterations_;
  double time_limit_;
  Observer observer_;
  Communicator communicator_;
  std::mutex mutex_;
  Index started_scorer_count_ = 0;
  bool is_cancelled_ = false;
  std::exception_ptr observer_exception_;
};

}  // namespace halfspace::detail
