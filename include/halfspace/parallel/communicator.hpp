// Collective operations for training data that is partitioned by rows among processes.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <utility>

#include "halfspace/base/config.hpp"

namespace halfspace::detail {

/// The ranks that solve one problem. Each holds some rows, and all make the same calls in the same order.
/// The default is a single rank, for which a reduction leaves its arguments unchanged. mpi.hpp supplies the
/// implementation for several ranks.
class Communicator {
 public:
  enum class Reduction { sum, maximum };
  using AllReduce = std::function<void(std::span<double>, Reduction)>;
  using CollectiveRunner = std::function<void(const std::function<void()>&)>;

  Communicator() = default;
  Communicator(AllReduce all_reduce, CollectiveRunner runner)
      : all_reduce_(std::move(all_reduce)), runner_(std::move(runner)) {}

  [[nodiscard]] bool is_single_rank() const { return !all_reduce_; }

  /// Replaces each element of a contiguous array with its sum over the ranks.
  template <class Array>
    requires requires(Array& array) { array.data(); }
  void all_reduce_sum(Array& array) const {
    if (all_reduce_) all_reduce_({array.data(), to_size(array.size())}, Reduction::sum);
  }
  void all_reduce_sum(std::same_as<double> auto&... values) const {
    reduce_scalars(Reduction::sum, values...);
  }
  void all_reduce_max(std::same_as<double> auto&... values) const {
    reduce_scalars(Reduction::maximum, values...);
  }

  /// Runs `task`, which must not communicate, on every rank. If it throws on any rank, all ranks throw the
  /// same exception, so that none blocks in a later collective operation.
  void run_collectively(const std::function<void()>& task) const { runner_ ? runner_(task) : task(); }

 private:
  /// Reduces all the scalars in one operation.
  void reduce_scalars(Reduction reduction, std::same_as<double> auto&... values) const {
    if (!all_reduce_) return;
    std::array packed{values...};
    all_reduce_(packed, reduction);
    std::size_t index = 0;
    ((values = packed[index++]), ...);
  }

  AllReduce all_reduce_;
  CollectiveRunner runner_;
};

}  // namespace halfspace::detail
