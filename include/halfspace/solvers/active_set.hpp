// Shrinking and adaptive coordinate frequencies: which rows a dual solver updates, and how often.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "halfspace/base/random.hpp"
#include "halfspace/simd/loops.hpp"

namespace halfspace::detail {

struct ActiveSetParameters {
  /// The drift per epoch, in units of the RMS violation. Repeated updates of a row move the margins further.
  static constexpr double uniform_drift_factor = 1.5;
  static constexpr double adaptive_drift_factor = 2;
  /// All rows are unshrunk after this many updates per row. The interval then grows by half.
  static constexpr Index initial_unshrink_interval = 16;
  /// Scanning this many rows for the active ones counts as one update.
  static constexpr Index rows_scanned_per_update = 64;
  /// A row's frequency is multiplied by √(`violation_gain` × violation / RMS violation), with the ratio
  /// clamped.
  static constexpr double violation_gain = 1.4;
  static constexpr float min_violation_ratio = 0.25F;
  static constexpr float max_violation_ratio = 4;
  /// The range of a frequency, in updates per epoch.
  static constexpr float min_frequency = 0.25F;
  static constexpr float max_frequency = 32;
  /// An epoch is divided into this many buckets, which are shuffled separately.
  static constexpr int bucket_count = 8;
  /// The number of distinct initial phases.
  static constexpr int phase_count = 1024;
  /// Violations and their inverses are limited to this value, so that they fit in a `float`.
  static constexpr double max_violation = 1e30;
};

/// Shrinking: a row with α at a bound and KKT slack s > 0 is inactive until `drift_`, the estimated
/// cumulative change of a margin, has increased by s. The drift converges with the solver, so rows with a
/// large slack are not read again. All rows are unshrunk periodically, because the drift is only an estimate.
///
/// Adaptive frequencies: an active row's update frequency rises while its KKT violation is above the RMS
/// violation, and falls otherwise. This concentrates the updates on the few rows, such as near-duplicates,
/// that limit convergence (Glasmachers and Dogan, "Accelerated coordinate descent with adaptive coordinate
/// frequencies", 2013).
class ActiveSet {
 public:
  static constexpr Index always_uniform = max_int;

  /// The first `uniform_epoch_count` epochs update each active row once. Early violations are large for all
  /// rows, and do not predict later ones.
  [[gnu::noinline]] ActiveSet(Index row_count, std::uint64_t seed, Index uniform_epoch_count)
      : rows_(row_count, RowState{}),
        unshrink_drifts_(row_count, 0),
        random_(seed),
        uniform_epoch_count_(uniform_epoch_count) {
    if (uniform_epoch_count == always_uniform) return;
    // Random phases keep rows of equal frequency from being scheduled together.
    for (RowState& row : rows_)
      row.phase =
          static_cast<float>(random_.uniform_index(Parameters::phase_count)) / Parameters::phase_count;
  }

  /// Returns the shuffled row indices of the next epoch.
  [[gnu::noinline]] const Buffer<int>& start_epoch() {
    if (violation_count_ > 0) {
      rms_violation_ = std::sqrt(squared_violation_sum_ / violation_count_);
      drift_ += rms_violation_ * (uniform_epoch_count_ == always_uniform ? Parameters::uniform_drift_factor
                                                                         : Parameters::adaptive_drift_factor);
    }
    violation_count_ = squared_violation_sum_ = 0;
    if (update_count_ > unshrink_interval_ * rows_.size()) {
      unshrink_interval_ += unshrink_interval_ / 2;
      unshrink_all();
    }
    find_indices(rows_.size(), [&](auto at) { return at(unshrink_drifts_) <= drift_; }, active_rows_);
    if (++epoch_count_ > uniform_epoch_count_) {
      schedule_updates(adapt_frequencies());
      shuffle_buckets();
    } else {
      order_.swap(active_rows_);
      random_.shuffle(order_);
    }
    update_count_ += order_.size() + rows_.size() / Parameters::rows_scanned_per_update;
    return order_;
  }

  /// Records the KKT violation of row i before its update. A negative value is the negated slack.
  void record_violation(Index i, double violation) {
    RowState& row = rows_[i];
    unshrink_drifts_[i] = drift_ - violation;
    const double clamped = std::min<double>(std::max<double>(violation, 0), Parameters::max_violation);
    const float decay = epoch_count_ > uniform_epoch_count_ ? row.was_updated / 2 : 0;
    row.violation = decay * row.violation + (1 - decay) * static_cast<float>(clamped);
    row.was_updated = 1;
    violation_count_ += static_cast<double>(violation > 0);
    squared_violation_sum_ += clamped * clamped;
  }

  void prefetch_row(Index i) const {
    prefetch(&rows_[i]);
    prefetch(&unshrink_drifts_[i]);
  }

  /// The weight of one update of row i in a sum over the epoch: the inverse of its frequency.
  [[nodiscard]] double get_sampling_weight(Index i) const { return 1 / rows_[i].frequency; }

  /// Ensures that the next epoch contains every row.
  [[gnu::noinline]] void unshrink_all() {
    for (RowState& row : rows_) row.phase = std::clamp<float>(1 - row.frequency, row.phase, 1);
    std::fill(unshrink_drifts_.begin(), unshrink_drifts_.end(), 0);
    update_count_ = 0;
  }

 private:
  using Parameters = ActiveSetParameters;

  struct RowState {
    float frequency = 1;
    float phase = 0;        // Grows by `frequency` in each epoch. Its integer part counts the updates.
    float violation = 0;    // A moving average over the latest updates.
    float was_updated = 0;  // 1 if the row was updated since its frequency last changed, otherwise 0.
  };
  struct ScheduledUpdate {
    int row;
    int bucket;
  };

  /// Returns the factor that limits the mean frequency to 1, and so the epoch to one update per active row.
  float adapt_frequencies() {
    const auto gain = static_cast<float>(Parameters::violation_gain /
                                         std::max<double>(rms_violation_, 1 / Parameters::max_violation));
    float frequency_sum = 0;
    for (const int i : active_rows_) {
      RowState& row = rows_[i];
      const float ratio =
          std::min<float>(std::max<float>(row.violation * gain, Parameters::min_violation_ratio),
                          Parameters::max_violation_ratio);
      row.frequency *= 1 + row.was_updated * (std::sqrt(ratio) - 1);
      row.was_updated = 0;
      frequency_sum += row.frequency;
    }
    return std::min<float>(1, static_cast<float>(active_rows_.size()) / frequency_sum);
  }

  /// Spaces each row's updates evenly, also across epochs, since the second of two close updates gains
  /// little.
  void schedule_updates(float frequency_scale) {
    updates_.resize(3 * active_rows_.size() + 2);  // An upper bound, given a mean frequency of at most 1.
    Index count = 0;
    for (const int i : active_rows_) {
      RowState& row = rows_[i];
      row.frequency =
          std::min<float>(std::max<float>(row.frequency * frequency_scale, Parameters::min_frequency),
                          Parameters::max_frequency);
      const auto write_update = [&, spacing = Parameters::bucket_count / row.frequency,
                                 phase = row.phase](int k) {
        const auto bucket = static_cast<int>((static_cast<float>(k + 1) - phase) * spacing);
        updates_[count + k] = {i, std::min<int>(bucket, Parameters::bucket_count - 1)};
      };
      const auto row_update_count = static_cast<int>(row.phase += row.frequency);
      row.phase -= static_cast<float>(row_update_count);
      write_update(0);  // Most rows have at most two updates, so writing two unconditionally avoids a branch.
      write_update(1);
      for (int k = 2; k < row_update_count; ++k) write_update(k);
      count += row_update_count;
    }
    updates_.resize(count);
  }

  /// A counting sort by bucket, combined with a Fisher–Yates shuffle of each bucket.
  void shuffle_buckets() {
    std::array<Index, Parameters::bucket_count> offsets{};
    for (const ScheduledUpdate& update : updates_) ++offsets[to_size(update.bucket)];
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), Index{0});
    std::array<Index, Parameters::bucket_count> sizes{};
    order_.resize(updates_.size());
    for (const auto [row, bucket] : updates_) {
      int* first = &order_[offsets[to_size(bucket)]];
      const Index last = sizes[to_size(bucket)]++;
      first[last] = row;
      std::swap(first[last], first[random_.uniform_index(last + 1)]);
    }
  }

  Buffer<RowState> rows_;
  Buffer<double> unshrink_drifts_;  // The drift from which each row is active.
  Buffer<int> active_rows_;
  Buffer<ScheduledUpdate> updates_;
  Buffer<int> order_;
  Random random_;
  Index uniform_epoch_count_;
  double drift_ = 0;
  double rms_violation_ = 1;
  double violation_count_ = 0;  // In the current epoch.
  double squared_violation_sum_ = 0;
  Index epoch_count_ = 0;
  Index update_count_ = 0;  // Since all rows were last unshrunk.
  Index unshrink_interval_ = Parameters::initial_unshrink_interval;
};

}  // namespace halfspace::detail
