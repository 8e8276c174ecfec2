// The progress of a search for C.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "halfspace/eval/pipeline_traits.hpp"
#include "halfspace/train/report.hpp"

namespace halfspace {

struct SearchProgress {
  double C = 0;
  Index fold = 0;  ///< Zero-based.
  Index fold_count = 0;
  Index finished_fit_count = 0;
  Index fit_count = 0;  ///< It increases if the grid is extended or a second value is confirmed.
  double seconds = 0;   ///< Since the first fit started.
  /// Extrapolated from the mean time of the finished fits, if there are any.
  std::optional<double> remaining_seconds{};
};

namespace detail {

/// Thread-safe.
class SearchProgressReporter {
 public:
  using Callback = std::function<void(const SearchProgress&)>;

  /// `callback` may be empty, and must outlive the reporter.
  SearchProgressReporter(const Callback& callback, Index fold_count)
      : callback_(callback), fold_count_(fold_count) {}

  /// Call when no fit runs, with the number of values of C that are known to remain.
  void plan_trials(Index trial_count) { fit_count_ = finished_fit_count_ + trial_count * fold_count_; }

  void count_finished_fit() {
    const std::scoped_lock lock(mutex_);
    ++finished_fit_count_;
  }

  /// A copy of `trainer` that also reports each of its iterations as progress in that fold.
  template <class LinearTrainer>
  [[nodiscard]] LinearTrainer attach_to_trainer(const LinearTrainer& trainer, Index fold_index) {
    return with_options(trainer, [&](auto& options) {
      if (callback_) options.observer = make_observer(options.observer, options.C, fold_index);
    });
  }

 private:
  using Clock = std::chrono::steady_clock;

  Observer make_observer(const Observer& observer, double C, Index fold_index) {
    return [this, observer, C, fold_index](const Progress& progress) {
      const std::scoped_lock lock(mutex_);
      SearchProgress state{C,           fold_index,
                           fold_count_, finished_fit_count_,
                           fit_count_,  std::chrono::duration<double>(Clock::now() - start_time_).count()};
      if (finished_fit_count_ > 0)
        state.remaining_seconds = state.seconds * static_cast<double>(fit_count_ - finished_fit_count_) /
                                  static_cast<double>(finished_fit_count_);
      callback_(state);
      return !observer || observer(progress);
    };
  }

  const Callback& callback_;
  Index fold_count_;
  Clock::time_point start_time_ = Clock::now();
  std::mutex mutex_;
  Index fit_count_ = 0;
  Index finished_fit_count_ = 0;
};

}  // namespace detail
}  // namespace halfspace
