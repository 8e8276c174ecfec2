// Vectorized loops and reductions over arrays. The order of the operations is fixed, so a result depends on
// neither the addresses of the arrays nor the thread that computes it.
#pragma once

#include <array>
#include <cstdint>

#include "halfspace/base/bits.hpp"
#include "halfspace/base/buffer.hpp"
#include "halfspace/simd/vector.hpp"

namespace halfspace::detail {

/// The loop index of a vectorized loop: `index(array)` loads a `V` from `array`, starting at element `first`.
template <class V>
struct SimdIndex {
  Index first;

  V operator()(const auto& array) const { return load<V>(array.data() + first); }
  void set(auto& array, V value) const { store(array.data() + first, value); }
  static V broadcast(double value) { return value - V{}; }
};

/// Calls `visit(index)` for each full vector in [0, count), and then for each remaining scalar.
template <class Visit>
[[gnu::flatten]] inline void for_each_simd(Index count, const Visit& visit) {
  Index k = 0;
  for (; k + simd_width <= count; k += simd_width) visit(SimdIndex<SimdDouble>{k});
  for (; k < count; ++k) visit(SimdIndex<double>{k});
}

/// Reduces a mix of vectors and scalars with `Operation`, starting from zero.
template <class Operation>
class Accumulator {
 public:
  template <class V>
  void update(V term) {
    if constexpr (Real<V>) {
      scalar_ = Operation()(scalar_, term);
    } else {
      vector_ = Operation()(vector_, term);
    }
  }
  void operator+=(auto term)
    requires std::same_as<Operation, SumOperation>
  {
    update(term);
  }

  /// The reduction of the scalars and of element k of the vectors.
  [[nodiscard]] double get_element(Index k) const {
    return Operation()(detail::get_element(vector_, k), scalar_);
  }
  [[nodiscard]] double reduce() const { return Operation()(reduce_elements<Operation>(vector_), scalar_); }

 private:
  SimdDouble vector_{};
  double scalar_ = 0;
};

using SumAccumulator = Accumulator<SumOperation>;
using MaxAccumulator = Accumulator<MaxOperation>;

/// Σ term(index) over [0, count).
template <class Term>
double compute_sum(Index count, const Term& term) {
  SumAccumulator sum;
  for_each_simd(count, [&](auto index) { sum += term(index); });
  return sum.reduce();
}

/// `find_indices` builds a bit mask as a sum of powers of two, which is exact in `double` up to 53 bits.
inline constexpr Index mask_bit_count = 48;
inline constexpr auto powers_of_two = [] {
  std::array<double, mask_bit_count> powers{};
  for (std::size_t k = 0; k < powers.size(); ++k) powers[k] = static_cast<double>(std::uint64_t{1} << k);
  return powers;
}();

/// Sets `indices` to the indices in [0, count) at which `predicate(index)` is true, ascending. It does not
/// branch on individual elements.
template <class Predicate>
void find_indices(Index count, const Predicate& predicate, Buffer<int>& indices) {
  constexpr int batch_size = 8;
  indices.resize(count + batch_size);
  int* output = indices.data();
  for (Index first = 0; first < count; first += mask_bit_count) {
    const double mask =
        compute_sum(std::min<Index>(mask_bit_count, count - first), [&]<class V>(SimdIndex<V> offset) {
          return select_or_zero(predicate(SimdIndex<V>{first + offset.first}), offset(powers_of_two));
        });
    output += extract_bit_indices<batch_size>(static_cast<std::uint64_t>(static_cast<std::int64_t>(mask)),
                                              static_cast<int>(first), output);
  }
  indices.resize(output - indices.data());
}

}  // namespace halfspace::detail
