// Byte order conversion and word-parallel bit operations.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __AVX512F__
#include <immintrin.h>
#elifdef __SSE2__
#include <emmintrin.h>
#endif

#include "halfspace/base/config.hpp"

namespace halfspace::detail {

/// Converts an integer or a floating-point number between native and little-endian byte order, in either
/// direction.
template <class T>
T convert_little_endian(T value) {
  if constexpr (std::endian::native == std::endian::little) {
    return value;
  } else if constexpr (Real<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<T>(std::byteswap(std::bit_cast<Bits>(value)));
  } else {
    return std::byteswap(value);
  }
}

/// Loads a little-endian value from an address of any alignment.
template <class T = std::uint64_t>
T load_little_endian(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return convert_little_endian(value);
}

/// The least significant bit of each byte of a word.
inline constexpr std::uint64_t byte_lsb_mask = 0x0101010101010101U;

/// Bit k of the result is bit `bit_index` of `bytes[k]`, for k in [0, 64).
inline std::uint64_t extract_bit_mask(const std::uint8_t* bytes, unsigned bit_index) {
  std::uint64_t mask = 0;
#ifdef __SSE2__
  for (unsigned offset = 0; offset < 64; offset += 16) {
    const __m128i shifted =
        _mm_slli_epi16(load_little_endian<__m128i>(bytes + offset), static_cast<int>(7 - bit_index));
    mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(shifted)) << offset;
  }
#else
  constexpr std::uint64_t gather_multiplier = 0x0102040810204080U;  // Moves the 8 LSBs into the top byte.
  for (unsigned offset = 0; offset < 64; offset += 8) {
    const std::uint64_t lsbs = load_little_endian(bytes + offset) >> bit_index & byte_lsb_mask;
    mask |= (lsbs * gather_multiplier >> 56U) << offset;
  }
#endif
  return mask;
}

/// Writes `base_index` plus the index of each set bit of `mask`, in ascending order, and returns their count.
///
/// To keep the trip count predictable, it writes `FirstBatch` elements and then `NextBatch` at a time, so the
/// elements past the count are overwritten with unspecified values. If `FirstBatch` is 16 or more, `output`
/// must have space for 64 elements.
template <int FirstBatch, int NextBatch = FirstBatch>
int extract_bit_indices(std::uint64_t mask, int base_index, int* output) {
  const int count = std::popcount(mask);
#ifdef __AVX512F__
  if constexpr (FirstBatch >= 16) {
    const __m512i iota = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#pragma GCC unroll 4
    for (int offset = 0; offset < 64; offset += 16, mask >>= 16U) {
      const auto chunk = static_cast<std::uint16_t>(mask);
      const __m512i indices = _mm512_add_epi32(iota, _mm512_set1_epi32(base_index + offset));
      _mm512_storeu_si512(output, _mm512_maskz_compress_epi32(chunk, indices));
      output += std::popcount(chunk);
    }
    return count;
  }
#endif
  const auto write_batch = [&](int batch_size) {
#pragma GCC unroll 16
    for (int k = 0; k < batch_size; ++k, mask &= mask - 1) *output++ = base_index + std::countr_zero(mask);
  };
  write_batch(FirstBatch);
  while (mask != 0) write_batch(NextBatch);  // NOLINT(bugprone-infinite-loop): `write_batch` clears bits.
  return count;
}

}  // namespace halfspace::detail
