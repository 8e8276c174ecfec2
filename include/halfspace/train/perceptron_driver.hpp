// The perceptron's loop over epochs: shuffling, stopping, the trace and the choice of the returned weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "halfspace/base/random.hpp"
#include "halfspace/matrix/gram_cache.hpp"
#include "halfspace/solvers/perceptron/perceptron_solver.hpp"
#include "halfspace/train/monitor.hpp"
#include "halfspace/train/plateau_detector.hpp"

namespace halfspace {

/// Which weights a perceptron returns.
enum class Keep {
  automatic,  ///< `last` if they separate the classes, otherwise `averaged`.
  last,
  averaged,  ///< The mean of the weights after each processed row.
  pocket,    ///< The end-of-epoch weights with the lowest weighted training error.
};

struct Epoch {
  std::int64_t mistakes = 0;
  double loss = 0;     ///< −Σ m over the mistakes, with each margin m taken before its update.
  double seconds = 0;  ///< Since the start of the fit.
};

struct PerceptronReport {
  Status status = Status::converged;
  std::int64_t updates = 0;
  std::int64_t epochs = 0;  ///< Includes the final epoch without a mistake, if the fit converged.
  CacheReport cache{};      ///< Zero unless the dual form computes the Gram matrix itself.
  std::vector<Epoch> trace{};

  /// Merges another scorer's report. Counts are summed, per epoch in `trace`; each other field takes the
  /// worse value.
  void merge(const PerceptronReport& other) {
    status = std::max<Status>(status, other.status);
    updates += other.updates;
    epochs = std::max<std::int64_t>(epochs, other.epochs);
    cache = {cache.hits + other.cache.hits, cache.misses + other.cache.misses,
             std::max<std::size_t>(cache.bytes, other.cache.bytes)};
    trace.resize(detail::to_size(epochs));
    for (std::size_t k = 0; k < other.trace.size(); ++k) {
      trace[k] = {trace[k].mistakes + other.trace[k].mistakes, trace[k].loss + other.trace[k].loss,
                  std::max<double>(trace[k].seconds, other.trace[k].seconds)};
    }
  }
};

/// One mistake, and the state after its update.
struct Update {
  Index scorer = 0;
  std::int64_t epoch = 0;  ///< One-based.
  Index row = 0;           ///< Zero-based.
  double margin = 0;       ///< y (w·x + b) before the update.
  Eigen::VectorXd weights;
  double bias = 0;
  Eigen::VectorXd alpha;
};

namespace detail {

struct EpochSettings {
  Index scorer = 0;
  Index scorer_count = 1;
  double learning_rate = 1;
  bool shuffle = true;
  std::uint64_t seed = 1;
  Keep keep = Keep::automatic;
  bool early_stopping = false;
  std::function<void(Update)> on_update{};
};

/// Trains one scorer.
template <class T, class Form>
class PerceptronDriver {
 public:
  /// `form` is a `PrimalForm` or a `DualForm`, constructed from `start.w`.
  PerceptronDriver(const BinaryDataset<T>& dataset, Form form, PrimalDualIterate start,
                   EpochSettings settings)
      : solver_(dataset, std::move(form), std::move(start), settings.learning_rate),
        settings_(std::move(settings)),
        order_(dataset.get_row_count()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  /// Runs epochs until one has no mistake, progress reaches a plateau, or `monitor` stops the fit.
  PerceptronReport run_epochs(Monitor& monitor) {
    PerceptronReport report;
    Random random(settings_.seed);
    PlateauDetector detector;
    const auto compute_norm = [&] { return solver_.compute_averaged_distance(); };
    std::optional<Status> stop_reason;
    if (monitor.is_cancelled()) stop_reason = Status::cancelled;
    while (!stop_reason) {
      if (settings_.shuffle) random.shuffle(order_);
      Epoch epoch = run_epoch();
      require(std::isfinite(epoch.loss), "the perceptron's scores are out of the range of double in epoch {}",
              epoch_count_);
      epoch.seconds = monitor.get_elapsed_seconds();
      report.trace.push_back(epoch);
      report.updates += epoch.mistakes;
      if (settings_.keep == Keep::pocket) update_pocket();
      stop_reason = monitor.report_iteration({.scorer = settings_.scorer,
                                              .scorers = settings_.scorer_count,
                                              .iteration = epoch_count_,
                                              .mistakes = epoch.mistakes});
      if (epoch.mistakes == 0 && solver_.verify_convergence(order_)) stop_reason = Status::converged;
      if (!stop_reason && settings_.early_stopping && detector.detect_plateau(epoch.mistakes, compute_norm))
        stop_reason = Status::plateau;
    }
    report.epochs = epoch_count_;
    report.status = *stop_reason;
    return report;
  }

  /// The weights that `keep` selects, and their α. `status` is that of `run_epochs`.
  [[nodiscard]] PrimalDualIterate get_result(Status status) const {
    const Keep keep = settings_.keep;
    if (keep == Keep::pocket && pocket_alpha_.size() > 0) return solver_.make_iterate(pocket_alpha_);
    const bool is_averaged =
        keep == Keep::averaged || (keep == Keep::automatic && status != Status::converged &&
                                   solver_.compute_weighted_error(order_) > 0);
    return is_averaged && epoch_count_ > 0 ? solver_.compute_averaged_iterate() : solver_.get_last_iterate();
  }

 private:
  Epoch run_epoch() {
    ++epoch_count_;
    Epoch epoch;
    solver_.run_epoch(order_, [&](Index i, double margin) {
      ++epoch.mistakes;
      epoch.loss -= margin;
      if (settings_.on_update) report_update(i, margin);
    });
    return epoch;
  }

  [[gnu::noinline]] void report_update(Index i, double margin) const {
    PrimalDualIterate iterate = solver_.make_iterate(solver_.get_alpha());
    // Adding zero turns −0 into 0.
    settings_.on_update({settings_.scorer, epoch_count_, i, margin + 0.0, std::move(iterate.w), iterate.b,
                         std::move(iterate.alpha)});
  }

  /// Gallant's pocket algorithm, evaluated once per epoch.
  void update_pocket() {
    if (const double error = solver_.compute_weighted_error(order_); error < pocket_error_) {
      pocket_error_ = error;
      pocket_alpha_ = solver_.get_alpha();
    }
  }

  PerceptronSolver<T, Form> solver_;
  EpochSettings settings_;
  Buffer<int> order_;
  std::int64_t epoch_count_ = 0;
  Vector pocket_alpha_;
  double pocket_error_ = infinity;
};

}  // namespace detail
}  // namespace halfspace
