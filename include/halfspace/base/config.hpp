// Compiler requirements, and the basic types and constants that all layers share.
#pragma once

#if defined(__clang__) && !defined(__apple_build_version__) && __clang_major__ < 22
#error "halfspace requires Clang 22 or later, or GCC 16 or later"
#elif defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 16
#error "halfspace requires GCC 16 or later, or Clang 22 or later"
#elif __cplusplus <= 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG > 202002L)
#error "halfspace requires C++23: compile with -std=c++23"
#endif

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "halfspace needs NaN and infinity to check its input: compile this file without -ffast-math or -Ofast"
#endif

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace halfspace {

using Index = std::ptrdiff_t;

/// The scalar types of data and models.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

namespace detail {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr int max_int = (std::numeric_limits<int>::max)();

/// Converts one of Eigen's signed sizes or indices for use with a standard container.
constexpr std::size_t to_size(std::integral auto value) { return static_cast<std::size_t>(value); }

/// The values are the locality argument of `__builtin_prefetch`.
enum class CacheLevel { l1 = 3, l2 = 2 };

/// Prefetches the cache line that contains `address`, for reading.
template <CacheLevel Level = CacheLevel::l1>
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, static_cast<int>(Level));
  asm volatile("");  // Otherwise GCC eliminates a loop or a function whose only effect is a prefetch.
#endif
}

}  // namespace detail
}  // namespace halfspace
