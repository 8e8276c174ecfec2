// SIMD vector types. They have the arithmetic, comparisons and `?:` of scalars, so one formula serves both: a
// template parameter `V` is either. A compiler without vector extensions gets a vector width of 1.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstring>
#include <utility>

#include "halfspace/base/config.hpp"

// NOLINTBEGIN(*-macro-*): simd/abi.hpp pastes the value into an identifier.
#if !defined(__GNUC__) || defined(HALFSPACE_NO_VECTOR_TYPES)
#define HALFSPACE_SIMD_BYTES 8
#elifdef __AVX512F__
#define HALFSPACE_SIMD_BYTES 64
#elifdef __AVX__
#define HALFSPACE_SIMD_BYTES 32
#else
#define HALFSPACE_SIMD_BYTES 16
#endif
// NOLINTEND(*-macro-*)

namespace halfspace::detail {

#if HALFSPACE_SIMD_BYTES > 8
#define HALFSPACE_VECTOR_TYPES
using SimdDouble = double __attribute__((vector_size(HALFSPACE_SIMD_BYTES)));
using SimdFloat = float __attribute__((vector_size(HALFSPACE_SIMD_BYTES)));
/// As many `float` elements as `SimdDouble` has.
using SimdNarrowFloat = float __attribute__((vector_size(HALFSPACE_SIMD_BYTES / 2)));
#else
using SimdDouble = double;
using SimdFloat = float;
#endif

/// The number of elements of `SimdDouble`.
inline constexpr Index simd_width = sizeof(SimdDouble) / sizeof(double);

/// An unaligned load, which converts `float` to `double` if `V` requires it.
template <class V, Real S>
V load(const S* source) {
  if constexpr (Real<V>) {
    return static_cast<V>(*source);
#ifdef HALFSPACE_VECTOR_TYPES
  } else if constexpr (std::same_as<V, SimdDouble> && std::same_as<S, float>) {
    return __builtin_convertvector(load<SimdNarrowFloat>(source), SimdDouble);
#endif
  } else {
    V value;
    std::memcpy(&value, source, sizeof value);
    return value;
  }
}

/// An unaligned store, which converts `double` to `float` if `S` requires it.
template <class V, Real S>
void store(S* destination, V value) {
  if constexpr (Real<V>) {
    *destination = static_cast<S>(value);
#ifdef HALFSPACE_VECTOR_TYPES
  } else if constexpr (std::same_as<V, SimdDouble> && std::same_as<S, float>) {
    store(destination, __builtin_convertvector(value, SimdNarrowFloat));
#endif
  } else {
    std::memcpy(destination, &value, sizeof value);
  }
}

/// Element k of a vector, or a scalar itself.
template <class V>
double get_element(V value, [[maybe_unused]] Index k) {
  if constexpr (Real<V>) {
    return value;
  } else {
    return value[k];
  }
}

// Element-wise. Either argument may be a scalar, which the subtraction broadcasts. As in `std::max` and
// `std::min`, a tie or a NaN selects `a`.
auto select_max(auto a, auto b) { return a < b ? b - decltype(a){} : a - decltype(b){}; }
auto select_min(auto a, auto b) { return b < a ? b - decltype(a){} : a - decltype(b){}; }
auto simd_abs(auto x) { return select_max(x, -x); }

/// `value` in the elements where `condition` is true, and zero in the others.
template <class V>
V select_or_zero(auto condition, V value) {
  return condition ? value : V{};
}

struct SumOperation {
  static auto operator()(auto a, auto b) { return a + b; }
};
struct MaxOperation {
  static auto operator()(auto a, auto b) { return select_max(a, b); }
};

/// A horizontal reduction, as a butterfly that combines the elements `Distance` apart in each stage.
template <class Operation, Index Distance = simd_width / 2, class V>
double reduce_elements(V value) {
  if constexpr (Real<V> || Distance == 0) {
    return get_element(value, 0);
  } else {
    const V shuffled = [&]<Index... K>(std::integer_sequence<Index, K...>) {
      return V{value[K ^ Distance]...};
    }(std::make_integer_sequence<Index, simd_width>{});
    return reduce_elements<Operation, Distance / 2>(Operation()(value, shuffled));
  }
}
double reduce_sum(auto value) { return reduce_elements<SumOperation>(value); }
double reduce_max(auto value) { return reduce_elements<MaxOperation>(value); }

/// Applies a function of an Eigen array to a vector, in order to use Eigen's vectorized math.
template <class V, class Function>
V apply_eigen_function(V value, const Function& function) {
  Eigen::Array<double, simd_width, 1> array;
  store(array.data(), value);
  array = function(array);
  return load<V>(array.data());
}

/// eˣ, for x ≤ 0. Results below about 1e-300 are flushed to zero, because subnormal numbers are slow.
template <class V>
V simd_exp(V x) {
  constexpr double min_exponent = -690;
  if constexpr (Real<V>) {
    return x < min_exponent ? 0 : std::exp(x);
  } else {
    return x < min_exponent
               ? V{}
               : apply_eigen_function(select_max(x, min_exponent), [](const auto& a) { return a.exp(); });
  }
}

template <class V>
V simd_log(V x) {
  if constexpr (Real<V>) {
    return std::log(x);
  } else {
    return apply_eigen_function(x, [](const auto& a) { return a.log(); });
  }
}

}  // namespace halfspace::detail
