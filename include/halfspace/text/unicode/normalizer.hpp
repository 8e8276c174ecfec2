// NFKC_Casefold normalization (the Unicode Standard, sections 3.11 to 3.13), which maps the spellings of a
// word to the same bytes. docs/text.md lists the additional mappings of each tokenizer version.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "halfspace/base/error.hpp"
#include "halfspace/text/unicode/characters.hpp"

namespace halfspace::detail {

inline constexpr char32_t zero_width_joiner = 0x200D;

/// The number of bytes that a sink may read past the end of the argument of `append_han`.
inline constexpr std::size_t han_read_ahead = 24;

/// The last code point of non-empty, valid UTF-8.
inline auto decode_last_utf8(std::string_view text) {
  std::size_t start = text.size() - 1;
  while (is_utf8_continuation(text[start])) --start;
  return decode_utf8(text.substr(start));
}

/// Sorts each run of marks in a decomposed segment by combining class, stably.
inline void reorder_canonically(std::vector<Character>& segment) {
  const auto is_starter = [](const Character& c) { return c.get_combining_class() == 0; };
  for (auto first = segment.begin(); first != segment.end();) {
    first = std::find_if_not(first, segment.end(), is_starter);
    const auto last = std::find_if(first, segment.end(), is_starter);
    if (last - first > 1) std::ranges::stable_sort(first, last, {}, &Character::get_combining_class);
    first = last;
  }
}

/// Composes a segment that is in canonical order. A composite keeps the kind of its starter.
inline void compose_canonically(const CharacterTable& table, std::vector<Character>& segment) {
  std::size_t size = 0;
  Character* starter = nullptr;
  for (const Character next : segment) {
    if (starter != nullptr && next.composes_backward() &&
        (starter == &segment[size - 1] ||
         segment[size - 1].get_combining_class() < next.get_combining_class())) {
      if (const char32_t composite = table.compose(starter->code_point, next.code_point); composite != 0) {
        starter->code_point = composite;
        continue;
      }
    }
    segment[size++] = next;
    if (next.get_combining_class() == 0) starter = &segment[size - 1];
  }
  segment.resize(size);
}

/// Writes normalized text to a sink, which has these members:
///
///   append(character, bytes)  Appends one character. `bytes` is its UTF-8, and 4 bytes are readable.
///   append_ascii(bytes)       Appends a run of ASCII, which the sink converts to lowercase.
///   append_han(bytes)         Appends a run of 3-byte characters of the kind `unspaced`. `han_read_ahead`
///                             bytes past its end are readable.
///   text()                    Returns everything that has been appended.
///   remove_suffix(count)      Removes the last `count` bytes.
///
/// A character is appended immediately, and removed again in the rare case that a combining mark follows it.
template <class Sink>
class NfkcCasefoldNormalizer {
 public:
  NfkcCasefoldNormalizer(CharacterTable table, Sink& sink) : table_(table), sink_(sink) {}

  /// Throws `InvalidInput` if the text is not UTF-8.
  [[gnu::flatten]] void normalize(std::string_view text) {
    for (std::size_t offset = 0; offset < text.size();) {
      const std::string_view rest(text.data() + offset, text.size() - offset);
      if (static_cast<unsigned char>(rest[0]) < 0x80) {
        const std::size_t length = get_ascii_prefix_length(rest);
        flush();
        sink_.append_ascii({rest.data(), length});
        offset += length;
        continue;
      }
      if (const std::size_t length = get_han_prefix_length(rest); length > 0) {
        flush();
        sink_.append_han({rest.data(), length});
        offset += length;
        continue;
      }
      const auto [code_point, length] = decode_utf8(rest);
      if (length == 0) throw_invalid_utf8(offset);
      if (const auto character = table_.find_character(code_point); !character) {
        const std::u32string_view mapping = table_.get_mapping(code_point);
        for (const char32_t part : mapping) add(table_.get_character(part));
        if (mapping.empty()) keep_if_in_emoji_sequence(code_point, rest.substr(length));
      } else if (character->starts_segment() && rest.size() >= 4) {
        flush();
        sink_.append(*character, rest.substr(0, length));
      } else {
        add(*character);
      }
      offset += length;
    }
    flush();
  }

 private:
  [[gnu::noinline]] static void throw_invalid_utf8(std::size_t offset) {
    require(false, "byte {} is not valid UTF-8", offset);
  }

  static std::size_t get_ascii_prefix_length(std::string_view text) {
    std::size_t length = 0;
    for (; length + 8 <= text.size(); length += 8) {
      const std::uint64_t high_bits = load_little_endian(&text[length]) & byte_lsb_mask * 0x80;
      if (high_bits != 0) return length + to_size(std::countr_zero(high_bits) / 8);
    }
    while (length < text.size() && static_cast<unsigned char>(text[length]) < 0x80) ++length;
    return length;
  }

  /// The length in bytes of the prefix in U+4E00 to U+9FFF. Normalization does not change those ideographs,
  /// and they are most of a Chinese text.
  static std::size_t get_han_prefix_length(std::string_view text) {
    std::size_t length = 0;
    for (; length + 3 + han_read_ahead <= text.size(); length += 3) {
      const auto bytes = load_little_endian<std::uint32_t>(&text[length]);
      const std::uint32_t first_two = (bytes << 8U & 0xFF00U) | (bytes >> 8U & 0xFFU);
      if ((bytes & 0xC0C000U) != 0x808000U || first_two - 0xE4B8U > 0xE9BFU - 0xE4B8U) break;
    }
    return length;
  }

  /// Joiners and tags are default-ignorable, but inside an emoji sequence (UTS #51) they select the emoji.
  /// Version 1 has no character of the kind `pictograph`, so it keeps none.
  [[gnu::noinline]] void keep_if_in_emoji_sequence(char32_t code_point, std::string_view rest) {
    constexpr char32_t black_flag = 0x1F3F4;
    const auto is_tag = [](char32_t c) { return c >= 0xE0020 && c <= 0xE007F; };
    if (table_.version() < 2 || !segment_.empty() || sink_.text().empty()) return;
    const auto [previous, previous_length] = decode_last_utf8(sink_.text());
    bool is_kept = is_tag(code_point) && (previous == black_flag || is_tag(previous));
    if (code_point == zero_width_joiner && !rest.empty()) {
      const auto [next, next_length] = decode_utf8(rest);
      const CharacterKind previous_kind = table_.get_kind(previous);
      is_kept =
          table_.get_kind(next) == CharacterKind::pictograph &&
          (previous_kind == CharacterKind::pictograph || previous_kind == CharacterKind::emoji_extender);
    }
    if (is_kept) append({code_point, static_cast<unsigned>(CharacterKind::emoji_extender)});
  }

  void add(Character next) {
    if (!next.starts_segment()) return extend_segment(next);
    flush();
    append(next);
  }

  void append(Character character) {
    std::array<char, 4> bytes{};
    sink_.append(character, {bytes.data(), to_size(encode_utf8(character.code_point, bytes.data()))});
  }

  [[gnu::noinline]] void extend_segment(Character next) {
    if (segment_.empty() && !sink_.text().empty()) {
      const auto [previous, length] = decode_last_utf8(sink_.text());
      // Only an emoji joiner or tag reaches the sink although it is mapped.
      segment_.push_back(table_.find_character(previous).value_or(
          Character{previous, static_cast<unsigned>(CharacterKind::emoji_extender)}));
      sink_.remove_suffix(length);
    }
    segment_.push_back(next);
  }

  void flush() {
    if (!segment_.empty()) flush_segment();
  }

  [[gnu::noinline]] void flush_segment() {
    reorder_canonically(segment_);
    compose_canonically(table_, segment_);
    for (const Character character : segment_) append(character);
    segment_.clear();
  }

  CharacterTable table_;
  Sink& sink_;
  std::vector<Character> segment_;  // The last starter and the characters that may combine with it.
};

/// The sink that only collects the text.
struct StringSink {
  std::string output;

  void append(Character /*character*/, std::string_view bytes) { output += bytes; }
  void append_ascii(std::string_view bytes) {
    for (const char c : bytes) output += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  void append_han(std::string_view bytes) { output += bytes; }
  [[nodiscard]] std::string_view text() const { return output; }
  void remove_suffix(std::size_t count) { output.resize(output.size() - count); }
};

}  // namespace halfspace::detail
