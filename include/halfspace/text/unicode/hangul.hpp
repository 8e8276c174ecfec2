// Conversion between Hangul syllables and jamo, by the arithmetic of the Unicode Standard, section 3.12.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "halfspace/base/utf8.hpp"

namespace halfspace::detail::hangul {

inline constexpr char32_t syllable_base = 0xAC00;
inline constexpr char32_t initial_base = 0x1100;
inline constexpr char32_t vowel_base = 0x1161;
inline constexpr char32_t final_base = 0x11A7;
inline constexpr char32_t initial_count = 19;
inline constexpr char32_t vowel_count = 21;
inline constexpr char32_t final_count = 28;  ///< Including 0 for no final consonant.

// The unsigned differences below wrap around, so each comparison tests a range.

constexpr bool is_syllable(char32_t code_point) {
  return code_point - syllable_base < initial_count * vowel_count * final_count;
}

/// The syllable of an initial and a vowel, or of a syllable and a final consonant; otherwise 0.
constexpr char32_t compose(char32_t first, char32_t second) {
  if (first - initial_base < initial_count && second - vowel_base < vowel_count)
    return syllable_base + ((first - initial_base) * vowel_count + second - vowel_base) * final_count;
  const bool lacks_final = is_syllable(first) && (first - syllable_base) % final_count == 0;
  return lacks_final && second - final_base - 1 < final_count - 1 ? first + second - final_base : 0;
}

/// Whether a byte can start the UTF-8 of a syllable.
constexpr bool is_syllable_lead_byte(char byte) { return static_cast<unsigned char>(byte) - 0xEAU < 4; }

inline void append_code_point(std::string& text, char32_t code_point) {
  std::array<char, 4> bytes{};
  text.append(bytes.data(), to_size(encode_utf8(code_point, bytes.data())));
}

/// Replaces each syllable with its two or three jamo.
inline std::string decompose_text(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code_point, length] = decode_utf8(text);
    if (length == 0 || !is_syllable(code_point)) {
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    const char32_t index = code_point - syllable_base;
    append_code_point(result, initial_base + index / (vowel_count * final_count));
    append_code_point(result, vowel_base + index / final_count % vowel_count);
    if (index % final_count != 0) append_code_point(result, final_base + index % final_count);
    text.remove_prefix(length);
  }
  return result;
}

/// The inverse of `decompose_text`. Jamo that form no syllable remain.
inline std::string compose_text(std::string_view text) {
  constexpr std::size_t utf8_length = 3;  // Of a jamo and of a syllable.
  std::string result;
  for (char32_t previous = 0; !text.empty();) {
    const auto [code_point, length] = decode_utf8(text);
    const std::string_view bytes = text.substr(0, length == 0 ? 1 : length);
    if (const char32_t syllable = compose(previous, code_point); syllable != 0) {
      result.resize(result.size() - utf8_length);
      append_code_point(result, previous = syllable);
    } else {
      result += bytes;
      previous = code_point;
    }
    text.remove_prefix(bytes.size());
  }
  return result;
}

}  // namespace halfspace::detail::hangul
