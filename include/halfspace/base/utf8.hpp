// UTF-8 decoding, encoding and validation.
#pragma once

#include <string_view>

#include "halfspace/base/bits.hpp"

namespace halfspace::detail {

constexpr bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

struct DecodedCodePoint {
  char32_t point = 0;
  std::size_t length = 0;  ///< In bytes; 0 if the sequence is invalid.
};

/// Decodes the first code point of a non-empty `text`. Overlong forms and surrogates are invalid.
inline DecodedCodePoint decode_utf8(std::string_view text) {
  const auto get_bits = [&](std::size_t offset, unsigned mask) {
    return static_cast<unsigned char>(text[offset]) & mask;
  };
  const auto has_continuation = [&](std::size_t offset) {
    return offset < text.size() && is_utf8_continuation(text[offset]);
  };
  const unsigned lead_byte = get_bits(0, 0xFF);
  if (lead_byte < 0x80) return {lead_byte, 1};
  if (lead_byte < 0xC2 || !has_continuation(1)) return {};
  if (lead_byte < 0xE0) return {get_bits(0, 0x1F) << 6U | get_bits(1, 0x3F), 2};
  if (!has_continuation(2)) return {};
  char32_t point = get_bits(0, 0x0F) << 12U | get_bits(1, 0x3F) << 6U | get_bits(2, 0x3F);
  if (lead_byte < 0xF0) {
    const bool is_surrogate = point >> 11U == 0xD800U >> 11U;
    return point < 0x800 || is_surrogate ? DecodedCodePoint{} : DecodedCodePoint{point, 3};
  }
  if (lead_byte > 0xF4 || !has_continuation(3)) return {};
  point = point << 6U | get_bits(3, 0x3F);
  return point < 0x10000 || point > 0x10FFFF ? DecodedCodePoint{} : DecodedCodePoint{point, 4};
}

/// Writes the encoding of `point`, at most four bytes, and returns its length.
inline Index encode_utf8(char32_t point, char* output) {
  const Index length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  for (Index offset = length - 1; offset > 0; --offset, point >>= 6U)
    output[offset] = static_cast<char>(0x80U | (point & 0x3FU));
  output[0] = static_cast<char>(length == 1 ? point : (0xFF00U >> length) | point);
  return length;
}

/// The length in bytes of the longest prefix of `text` that is valid UTF-8.
inline std::size_t get_valid_utf8_length(std::string_view text) {
  constexpr std::uint64_t non_ascii_mask = byte_lsb_mask * 0x80;
  std::size_t offset = 0;
  while (offset < text.size()) {
    while (offset + 8 < text.size() && (load_little_endian(&text[offset]) & non_ascii_mask) == 0) offset += 8;
    const std::size_t length = decode_utf8(text.substr(offset)).length;
    if (length == 0) break;
    offset += length;
  }
  return offset;
}

}  // namespace halfspace::detail
