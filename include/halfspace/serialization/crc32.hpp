// CRC-32 as in zlib and PNG.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "halfspace/base/bits.hpp"

namespace halfspace::detail {

/// Slicing-by-16. `crc` is the result for the preceding bytes.
inline std::uint32_t compute_crc32(std::string_view bytes, std::uint32_t crc = 0) {
  static const auto tables = [] {
    constexpr std::uint32_t polynomial = 0xEDB88320U;
    std::array<std::array<std::uint32_t, 256>, 16> result{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t value = byte;
      for (auto& table : result) {
        for (int bit = 0; bit < 8; ++bit) value = (value >> 1U) ^ ((value & 1U) != 0 ? polynomial : 0);
        table[byte] = value;
      }
    }
    return result;
  }();
  crc = ~crc;
  for (; bytes.size() >= 16; bytes.remove_prefix(16)) {
    const std::uint64_t low = load_little_endian(bytes.data()) ^ crc;
    const std::uint64_t high = load_little_endian(bytes.data() + 8);
    crc = 0;
    for (unsigned k = 0; k < 8; ++k) crc ^= tables[7 - k][high >> (8 * k) & 255U];
    for (unsigned k = 8; k-- > 0;) crc ^= tables[15 - k][low >> (8 * k) & 255U];
  }
  for (const char byte : bytes)
    crc = (crc >> 8U) ^ tables[0][(crc ^ static_cast<unsigned char>(byte)) & 255U];
  return ~crc;
}

}  // namespace halfspace::detail
