// A seeded generator whose shuffles are the same under every standard library, unlike `std::shuffle`.
#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

#include "halfspace/base/config.hpp"

namespace halfspace::detail {

/// SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014).
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  /// A uniformly distributed integer in [0, bound), for `bound` < 2³².
  Index uniform_index(Index bound) {
    return static_cast<Index>(((next() >> 32U) * static_cast<std::uint64_t>(bound)) >> 32U);
  }

  /// The Fisher–Yates shuffle.
  template <class Range>
  void shuffle(Range& range) {
    const auto first = range.begin();
    for (Index remaining = std::ssize(range); remaining > 1; --remaining)
      std::swap(first[remaining - 1], first[uniform_index(remaining)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace halfspace::detail
