// The weights of one feature for several outputs (one-vs-rest scorers), in one cache line.
#pragma once

#include <array>
#include <type_traits>

#include "halfspace/simd/vector.hpp"

namespace halfspace::detail {

/// A weight type for the row operations, with which one read of a row serves `width` outputs.
struct alignas(64) WeightBlock {
  static constexpr int width = 16;
  static constexpr std::size_t vector_count = width * sizeof(float) / sizeof(SimdFloat);

  std::array<SimdFloat, vector_count> vectors;

  WeightBlock& operator+=(const WeightBlock& other) {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < vector_count; ++k) vectors[k] += other.vectors[k];
    return *this;
  }
  WeightBlock operator+(const WeightBlock& other) const { return WeightBlock(*this) += other; }
  WeightBlock operator*(float factor) const {
    WeightBlock product;
#pragma GCC unroll 16
    for (std::size_t k = 0; k < vector_count; ++k) product.vectors[k] = vectors[k] * factor;
    return product;
  }
};

/// The number of outputs in a `Weight`, which is `WeightBlock`, or `double` for a single output.
template <class Weight>
inline constexpr int output_count_v = Real<Weight> ? 1 : WeightBlock::width;

template <class Weight>
using PerOutput = std::array<double, output_count_v<Weight>>;

/// The outputs that one instruction updates, and their number.
template <class Weight>
using OutputVector = std::conditional_t<Real<Weight>, double, SimdDouble>;
template <class Weight>
inline constexpr Index outputs_per_vector_v = Real<Weight> ? 1 : simd_width;

/// The weight as an array of `output_count_v` scalars.
inline double* get_output_data(double& weight) { return &weight; }
inline float* get_output_data(WeightBlock& weight) { return reinterpret_cast<float*>(weight.vectors.data()); }
inline const double* get_output_data(const double& weight) { return &weight; }
inline const float* get_output_data(const WeightBlock& weight) {
  return reinterpret_cast<const float*>(weight.vectors.data());
}

}  // namespace halfspace::detail
