// A hash table that assigns consecutive ids to tokens.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "halfspace/text/tokens/flat_id_map.hpp"
#include "halfspace/text/tokens/token_list.hpp"

namespace halfspace::detail {

/// Ids start at 1, in order of insertion; 0 means absent. A token of up to 11 bytes is its own key, so a
/// lookup reads one slot. A longer token is keyed by a hash and then compared.
///
/// `find` and `add` read `token_read_length` bytes from the start of a token, whatever its length. The tokens
/// of a `TokenList` and of this class allow that.
class TokenTable {
 public:
  /// The highest id plus 1.
  [[nodiscard]] Index size() const { return ends_.size(); }
  std::string_view operator[](Index id) const {
    return {&bytes_[ends_[id - 1]], to_size(ends_[id] - ends_[id - 1])};
  }

  /// Avoids rehashing while the first `count` tokens are added. The table must be empty.
  void reserve(Index count) {
    ids_ = FlatIdMap(count);
    ends_.reserve(count + 1);
  }

  [[nodiscard]] int find(std::string_view token) const { return find(token, make_key(token)); }

  /// The id of the token, which is inserted if it is absent.
  int add(std::string_view token) {
    const FlatIdMap::Key key = make_key(token);
    const int id = find(token, key);
    return id != 0 ? id : insert(token, key);
  }

  /// `add` for a token without readable bytes after it.
  int add_unpadded(std::string_view token) {
    std::string padded(token.size() + token_read_length, '\0');
    token.copy(padded.data(), token.size());
    return add({padded.data(), token.size()});
  }

  /// Write the result of `find` or `add` for each token of a list to `ids`.
  template <class Tokens>
  void find_all(const Tokens& tokens, int* ids) const {
    look_up_all(tokens, ids, [&](std::string_view token) { return find(token); });
  }
  template <class Tokens>
  void add_all(const Tokens& tokens, int* ids) {
    look_up_all(tokens, ids, [&](std::string_view token) { return add(token); });
  }

 private:
  static constexpr std::size_t max_inline_length = 11;

  /// Most tokens are in their home slot. Those are found without branches, so that their cache misses
  /// overlap. The others go to `look_up(token)` in order.
  template <class Tokens, class LookUp>
  void look_up_all(const Tokens& tokens, int* ids, const LookUp& look_up) const {
    constexpr Index batch_size = 64;  // The width of a bit mask.
    const Index token_count = tokens.size();
    for (Index first = 0; first < token_count; first += batch_size) {
      const Index count = std::min<Index>(batch_size, token_count - first);
      std::array<FlatIdMap::Probe, batch_size> probes;
      for (Index k = 0; k < count; ++k)
        probes[to_size(k)] = ids_.start_probe(make_inline_key(tokens[first + k]));
      std::array<std::uint8_t, batch_size> is_miss{};
      for (Index k = 0; k < count; ++k) {
        const int id = ids[first + k] = probes[to_size(k)].get_home_id();
        is_miss[to_size(k)] = id == 0 ? 1 : 0;
      }
      for (std::uint64_t misses = extract_bit_mask(is_miss.data(), 0); misses != 0; misses &= misses - 1) {
        const Index k = first + std::countr_zero(misses);
        ids[k] = look_up(tokens[k]);
      }
    }
  }

  [[nodiscard]] int find(std::string_view token, FlatIdMap::Key key) const {
    return ids_.find(key, [&](int id) { return token.size() <= max_inline_length || (*this)[id] == token; });
  }

  static FlatIdMap::Key make_key(std::string_view token) {
    if (token.size() > max_inline_length) [[unlikely]] {
      std::uint64_t hash = token.size();
      for (std::size_t offset = 0; offset < token.size(); offset += 8) {
        const std::uint64_t word =
            load_little_endian(&token[std::min<std::size_t>(offset, token.size() - 8)]);
        hash = std::rotl((hash ^ word) * FlatIdMap::hash_multiplier, 29);
      }
      return {hash, 0xFFFFFFFFU};
    }
    return make_inline_key(token);
  }

  /// The token's bytes, zero-padded to 11, then its length. A longer token gets a key that is in no table.
  static FlatIdMap::Key make_inline_key(std::string_view token) {
    struct Layout {
      std::uint64_t low_mask;
      std::uint32_t high_mask;
      std::uint32_t length_byte;
    };
    static constexpr auto layouts = [] {
      std::array<Layout, max_inline_length + 2> table{};
      for (unsigned length = 1; length <= max_inline_length; ++length) {
        table[length] = table[length - 1];
        if (length <= 8) table[length].low_mask = table[length].low_mask << 8U | 0xFFU;
        if (length > 8) table[length].high_mask = table[length].high_mask << 8U | 0xFFU;
        table[length].length_byte = length << 24U;
      }
      table.back().length_byte = 0xFEU << 24U;
      return table;
    }();
    const Layout& layout = layouts[std::min<std::size_t>(token.size(), max_inline_length + 1)];
    return {load_little_endian(token.data()) & layout.low_mask,
            (load_little_endian<std::uint32_t>(token.data() + 8) & layout.high_mask) | layout.length_byte};
  }

  int insert(std::string_view token, FlatIdMap::Key key) {
    const auto id = static_cast<int>(size());
    const Index start = ends_.back();
    ends_.push_back(start + std::ssize(token));
    bytes_.resize(ends_.back() + token_read_length);
    std::memcpy(&bytes_[start], token.data(), token.size());
    std::memset(&bytes_[ends_.back()], 0, token_read_length);
    ids_.insert(key, id);
    return id;
  }

  FlatIdMap ids_;
  Buffer<char> bytes_;
  Buffer<Index> ends_ = Buffer<Index>(1, 0);
};

}  // namespace halfspace::detail
