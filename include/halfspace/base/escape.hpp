// Escaping of untrusted text for terminals and error messages.
#pragma once

#include <algorithm>
#include <format>
#include <string>
#include <string_view>

#include "halfspace/base/utf8.hpp"

namespace halfspace {

/// Whether a code point can control a terminal or reorder the surrounding text: a C0 or C1 control, DEL, a
/// line or paragraph separator, or a bidirectional embedding, override or isolate.
constexpr bool is_unsafe_to_display(char32_t code_point) {
  return code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0) ||
         (code_point >= 0x2028 && code_point <= 0x202E) || (code_point >= 0x2066 && code_point <= 0x2069);
}

/// Replaces invalid UTF-8 bytes, and the code points that `is_unsafe_to_display`, with `\xNN` or `\uNNNN`.
inline std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [point, length] = detail::decode_utf8(text);
    const unsigned code = length == 0 ? static_cast<unsigned char>(text[0]) : point;
    if (length > 0 && !is_unsafe_to_display(point)) {
      result += text.substr(0, length);
    } else {
      result += code < 0x100 ? std::format("\\x{:02x}", code) : std::format("\\u{:04x}", code);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

/// `printable(text)` in single quotes, truncated at a character boundary if it is long.
inline std::string quote_text(std::string_view text) {
  constexpr std::size_t max_bytes = 60;
  if (text.size() <= max_bytes) return std::format("'{}'", printable(text));
  std::size_t length = max_bytes;
  while (length > 0 && detail::is_utf8_continuation(text[length])) --length;
  return std::format("'{}...'", printable(text.substr(0, length)));
}

}  // namespace halfspace
