// Character properties and canonical composition (the Unicode Standard, section 3.11), by tokenizer version.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

#include "halfspace/base/config.hpp"
#include "halfspace/text/unicode/hangul.hpp"
#include "halfspace/text/unicode/tables.hpp"

namespace halfspace::detail {

inline constexpr int latest_tokenizer_version = static_cast<int>(std::size(unicode::versions));

enum class CharacterKind : std::uint8_t {
  space,     ///< A separator, control or format character.
  word,      ///< A digit, or a letter of a script that separates words by spaces.
  unspaced,  ///< A letter of a script that is written without spaces.
  symbol,
  mark,
  // Version 1 does not have the remaining kinds.
  pictograph,
  emoji_extender,      ///< A skin tone, or a joiner or tag inside an emoji sequence.
  regional_indicator,  ///< Half of a flag.
};

/// A code point that normalization maps to itself, and its bits from `unicode::properties`.
struct Character {
  char32_t code_point = 0;
  unsigned properties = 0;

  [[nodiscard]] CharacterKind get_kind() const { return static_cast<CharacterKind>(properties & 7U); }
  [[nodiscard]] unsigned get_combining_class() const { return properties >> 8U; }
  [[nodiscard]] bool composes_backward() const { return (properties & 8U) != 0; }
  /// Whether no earlier character can reorder or compose with this one or with a later one.
  [[nodiscard]] bool starts_segment() const { return properties < 8; }
};

/// The character data of one tokenizer version.
class CharacterTable {
 public:
  /// `tokenizer_version` is in [1, latest_tokenizer_version].
  explicit CharacterTable(int tokenizer_version)
      : version_(tokenizer_version),
        block_indices_(&unicode::block_indices[to_size(tokenizer_version - 1) * unicode::block_count]) {}

  [[nodiscard]] int version() const { return version_; }

  /// The character, or nothing if normalization maps `code_point` to something else.
  [[nodiscard]] std::optional<Character> find_character(char32_t code_point) const {
    const unsigned entry = get_entry(code_point);
    if (entry >= unicode::first_mapping) return std::nullopt;
    return Character{code_point, unicode::properties[entry]};
  }

  /// The decomposed normalization of a code point for which `find_character` returns nothing. May be empty.
  [[nodiscard]] std::u32string_view get_mapping(char32_t code_point) const {
    const char32_t* length = &unicode::mappings[get_entry(code_point) - unicode::first_mapping];
    return {length + 1, *length};
  }

  /// The properties of any code point. A mapped one, such as a composite, takes those of the first character
  /// of its mapping.
  [[nodiscard]] Character get_character(char32_t code_point) const {
    unsigned entry = get_entry(code_point);
    if (entry >= unicode::first_mapping) {
      const std::u32string_view mapping = get_mapping(code_point);
      entry = get_entry(mapping.empty() ? U' ' : mapping.front());
    }
    return {code_point, unicode::properties[entry]};
  }
  [[nodiscard]] CharacterKind get_kind(char32_t code_point) const {
    return get_character(code_point).get_kind();
  }

  /// The composite of two characters, or 0 if there is none.
  [[nodiscard]] char32_t compose(char32_t first, char32_t second) const {
    if (const char32_t syllable = hangul::compose(first, second); syllable != 0) return syllable;
    // A Turkish İ that was decomposed or lowercased elsewhere.
    if (version_ >= 2 && first == 'i' && second == U'\u0307') return 'i';
    constexpr unsigned code_point_bits = 21;
    const std::uint64_t pair = std::uint64_t{first} << code_point_bits | second;
    const auto* found = std::ranges::lower_bound(unicode::compositions, pair << code_point_bits);
    if (found == std::end(unicode::compositions) || *found >> code_point_bits != pair) return 0;
    const auto composite = static_cast<char32_t>(*found & ((1U << code_point_bits) - 1));
    // The versions share the list. A composite that is newer than this version has no decomposition in it.
    return find_character(composite) ? 0 : composite;
  }

 private:
  [[nodiscard]] unsigned get_entry(char32_t code_point) const {
    return unicode::entries[block_indices_[code_point / unicode::block_size] * unicode::block_size +
                            code_point % unicode::block_size];
  }

  int version_;
  const std::uint16_t* block_indices_;
};

}  // namespace halfspace::detail
