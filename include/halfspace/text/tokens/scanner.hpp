// The scanner of the built-in tokenizers.
//
// Normalization writes a role for each byte. The token boundaries then follow from adjacent roles by bit
// operations on 64 bytes at a time, so that the length of a word causes no branch misprediction.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "halfspace/text/tokens/token_list.hpp"
#include "halfspace/text/unicode/normalizer.hpp"

namespace halfspace::detail {

/// The role of a byte, as bit flags.
struct ByteRole {
  static constexpr std::uint8_t separator = 0;
  static constexpr std::uint8_t isolated = 1;      ///< Bit 0: in a token.
  static constexpr std::uint8_t word = 3;          ///< Bit 1: in the same token as an adjacent `word`.
  static constexpr std::uint8_t continuation = 4;  ///< Bit 2: never starts a token.
};

/// What distinguishes the built-in tokenizers.
struct ScanRules {
  std::uint8_t unspaced_role = ByteRole::isolated;
  std::uint8_t symbol_role = ByteRole::isolated;
  std::uint8_t underscore_role = ByteRole::isolated;
  /// Whether an apostrophe inside a word, and from version 2 a period or comma between digits, is part of it.
  bool joins_inner_punctuation = true;
  bool keeps_single_characters = true;
};

class Scanner {
 public:
  Scanner(const ScanRules& rules, CharacterTable table, TokenList& tokens)
      : rules_(rules),
        role_by_kind_{ByteRole::separator, ByteRole::word, rules.unspaced_role, rules.symbol_role},
        table_(table),
        tokens_(tokens) {}

  /// Replaces the tokens with those of `document`. Throws `InvalidInput` if it is not UTF-8.
  void scan(std::string_view document) {
    tokens_.clear();
    tokens_.reserve_bytes(std::ssize(document));
    tokens_.roles_[0] = ByteRole::separator;
    NfkcCasefoldNormalizer(table_, *this).normalize(document);
    std::memset(&tokens_.bytes_[tokens_.byte_count_], 0, TokenList::padding);
    std::memset(get_roles() + tokens_.byte_count_, ByteRole::separator, TokenList::padding);
    if (rules_.joins_inner_punctuation) join_inner_punctuation();
    find_boundaries();
    if (!rules_.keeps_single_characters && has_multibyte_characters_)
      tokens_.erase_runs([&](Index k) { return is_single_character(tokens_[k]) ? 1 : 0; });
  }

 private:
  friend class NfkcCasefoldNormalizer<Scanner>;

  /// The loops over this many bytes have no branches, so that the compiler vectorizes them.
  static constexpr std::size_t block_size = 32;
  using Block = std::array<std::uint8_t, block_size>;

  static Block load_block(const void* bytes) {
    Block block;
    std::memcpy(block.data(), bytes, block_size);
    return block;
  }
  static std::uint8_t to_mask(bool condition) { return condition ? 0xFF : 0; }
  static std::uint8_t get_digit_mask(std::uint8_t c) {
    return to_mask(static_cast<std::uint8_t>(c - '0') < 10);
  }
  static bool is_single_character(std::string_view token) {
    return token.size() == to_size(std::max<int>(1, std::countl_one(static_cast<unsigned char>(token[0]))));
  }
  std::uint8_t* get_roles() { return tokens_.roles_.data() + 1; }

  // The sink interface of NfkcCasefoldNormalizer.

  [[nodiscard]] std::string_view text() const {
    return {tokens_.bytes_.data(), to_size(tokens_.byte_count_)};
  }
  void remove_suffix(std::size_t count) { tokens_.byte_count_ -= static_cast<Index>(count); }

  void append_ascii(std::string_view ascii) {
    const Index count = std::ssize(ascii);
    tokens_.reserve_bytes(count);
    char* bytes = &tokens_.bytes_[tokens_.byte_count_];
    std::uint8_t* role = get_roles() + tokens_.byte_count_;
    std::memcpy(bytes, ascii.data(), ascii.size());
    std::memset(bytes + count, 0, block_size);
    const std::uint8_t symbol_role = rules_.symbol_role;
    const std::uint8_t underscore_role = rules_.underscore_role;
    for (Index offset = 0; offset < count; offset += block_size) {
      Block lowercase = load_block(bytes + offset);
      Block block_roles;
      for (std::size_t k = 0; k < block_size; ++k) {
        const std::uint8_t c = lowercase[k];
        const std::uint8_t is_letter = to_mask(static_cast<std::uint8_t>((c | 32U) - 'a') < 26);
        const std::uint8_t is_graphic = to_mask(static_cast<std::uint8_t>(c - '!') < 94);
        lowercase[k] = c | (is_letter & 32U);
        block_roles[k] =
            static_cast<std::uint8_t>(((is_letter | get_digit_mask(c)) & ByteRole::word) |
                                      (is_graphic & symbol_role) | (to_mask(c == '_') & underscore_role));
      }
      std::memcpy(bytes + offset, lowercase.data(), block_size);
      std::memcpy(role + offset, block_roles.data(), block_size);
    }
    tokens_.byte_count_ += count;
  }

  void append(Character character, std::string_view bytes) {
    tokens_.reserve_bytes(4);
    const std::uint32_t byte_roles =
        convert_little_endian(assign_role(character) * 0x01010101U | ByteRole::continuation * 0x01010100U);
    std::memcpy(&tokens_.bytes_[tokens_.byte_count_], bytes.data(), 4);
    std::memcpy(get_roles() + tokens_.byte_count_, &byte_roles, 4);
    tokens_.byte_count_ += std::ssize(bytes);
    has_multibyte_characters_ = true;
  }

  void append_han(std::string_view bytes) {
    constexpr std::uint64_t lead_bytes = 0x0001000001000001U;  // Those among the first 8 of 24 bytes.
    tokens_.reserve_bytes(std::ssize(bytes));
    char* destination = &tokens_.bytes_[tokens_.byte_count_];
    std::uint8_t* role = get_roles() + tokens_.byte_count_;
    const auto make_roles = [base = rules_.unspaced_role * byte_lsb_mask](std::uint64_t leads) {
      return convert_little_endian(base | (byte_lsb_mask ^ leads) * ByteRole::continuation);
    };
    const std::array pattern{make_roles(lead_bytes), make_roles(lead_bytes << 8U),
                             make_roles(lead_bytes << 16U)};
    static_assert(sizeof pattern == han_read_ahead);
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof pattern) {
      std::memcpy(destination + offset, bytes.data() + offset, sizeof pattern);
      for (std::size_t k = 0; k < 3; ++k) std::memcpy(role + offset + 8 * k, &pattern[k], 8);
    }
    tokens_.byte_count_ += std::ssize(bytes);
    has_multibyte_characters_ = true;
  }

  /// The role of the first byte of the character that is about to be appended.
  std::uint8_t assign_role(Character character) {
    const CharacterKind kind = character.get_kind();
    if (kind < CharacterKind::mark)
      return character.code_point == '_' ? rules_.underscore_role : role_by_kind_[std::to_underlying(kind)];
    if (kind != CharacterKind::mark) return get_emoji_role(kind);
    std::uint8_t& previous_role = get_roles()[tokens_.byte_count_ - 1];
    if ((previous_role & ByteRole::isolated) == 0) return ByteRole::word;
    constexpr char32_t enclosing_keycap = 0x20E3;  // It makes an emoji of the digit before it.
    if (character.code_point == enclosing_keycap && table_.version() >= 2 &&
        previous_role == ByteRole::word && rules_.symbol_role == ByteRole::isolated) {
      previous_role = ByteRole::isolated;
    }
    return previous_role | ByteRole::continuation;
  }

  [[gnu::noinline]] std::uint8_t get_emoji_role(CharacterKind kind) {
    if (rules_.symbol_role != ByteRole::isolated || text().empty()) return rules_.symbol_role;
    const auto [previous, length] = decode_last_utf8(text());
    const std::uint8_t previous_role = get_roles()[tokens_.byte_count_ - static_cast<Index>(length)];
    bool continues_sequence = previous == zero_width_joiner;
    if (kind == CharacterKind::emoji_extender) {
      continues_sequence = (previous_role & ByteRole::word) == ByteRole::isolated;
    } else if (kind == CharacterKind::regional_indicator) {
      continues_sequence = previous_role == ByteRole::isolated && table_.get_kind(previous) == kind;
    }
    return continues_sequence ? ByteRole::isolated | ByteRole::continuation : ByteRole::isolated;
  }

  void join_inner_punctuation() {
    const std::uint8_t joins_numbers = to_mask(table_.version() >= 2);
    const char* bytes = tokens_.bytes_.data();
    std::uint8_t* role = get_roles();
    // Loaded before the previous block is stored, which it overlaps by a byte; the reverse order would stall.
    Block previous_roles = load_block(role);
    for (Index offset = 1, end = tokens_.byte_count_; offset < end; offset += block_size) {
      const Block previous = load_block(bytes + offset - 1);
      const Block current = load_block(bytes + offset);
      const Block next = load_block(bytes + offset + 1);
      const Block next_roles = load_block(role + offset + 1);
      Block current_roles = load_block(role + offset);
      for (std::size_t k = 0; k < block_size; ++k) {
        const std::uint8_t is_inside_word = to_mask((previous_roles[k] & ByteRole::word) == ByteRole::word) &
                                            to_mask(next_roles[k] == ByteRole::word);
        const std::uint8_t is_inside_number = (to_mask(current[k] == '.') | to_mask(current[k] == ',')) &
                                              get_digit_mask(previous[k]) & get_digit_mask(next[k]) &
                                              joins_numbers;
        const std::uint8_t is_joiner = to_mask(current[k] == '\'') | is_inside_number;
        current_roles[k] |= static_cast<std::uint8_t>(is_inside_word & is_joiner & ByteRole::word);
      }
      previous_roles = load_block(role + offset + block_size - 1);
      std::memcpy(role + offset, current_roles.data(), block_size);
    }
  }

  /// For 64 bytes: a bit for each byte at which a token starts, and for each byte before which one ends.
  struct Boundaries {
    std::uint64_t starts = 0;
    std::uint64_t ends = 0;
  };

  Boundaries compute_boundaries(Index offset) {
    const auto extract = [&](unsigned bit) { return extract_bit_mask(get_roles() + offset, bit); };
    const std::uint64_t previous_role = get_roles()[offset - 1];
    const std::uint64_t in_token = extract(0);
    const std::uint64_t in_word = extract(1);
    const std::uint64_t follows_word = in_word << 1U | (previous_role >> 1U & 1U);
    const std::uint64_t starts = in_token & ~extract(2) & ~(in_word & follows_word);
    return {starts, (in_token << 1U | (previous_role & 1U)) & (~in_token | starts)};
  }

  void find_boundaries() {
    constexpr Index max_writes_per_block = 72;  // By extract_bit_indices<16, 8>.
    constexpr Index min_capacity = 256;
    Index start_count = 0;
    Index end_count = 0;
    Boundaries next = compute_boundaries(0);
    for (Index offset = 0; offset <= tokens_.byte_count_; offset += 64) {
      auto [starts, ends] = std::exchange(next, compute_boundaries(offset + 64));
      // One-byte tokens are erased here. `scan` erases the single multibyte characters.
      if (!rules_.keeps_single_characters) {
        const std::uint64_t single_bytes = starts & (ends >> 1U | next.ends << 63U);
        starts &= ~single_bytes;
        ends &= ~(single_bytes << 1U);
        next.ends &= ~(single_bytes >> 63U);
      }
      if (start_count + max_writes_per_block > tokens_.starts_.size()) {
        tokens_.starts_.resize(2 * start_count + min_capacity);
        tokens_.ends_.resize(tokens_.starts_.size());
      }
      start_count +=
          extract_bit_indices<16, 8>(starts, static_cast<int>(offset), &tokens_.starts_[start_count]);
      end_count += extract_bit_indices<16, 8>(ends, static_cast<int>(offset), &tokens_.ends_[end_count]);
    }
    tokens_.token_count_ = start_count;
  }

  ScanRules rules_;
  std::array<std::uint8_t, 4> role_by_kind_;
  CharacterTable table_;
  TokenList& tokens_;
  bool has_multibyte_characters_ = false;
};

}  // namespace halfspace::detail
