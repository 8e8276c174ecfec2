// Reusable storage for the tokens of one document.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "halfspace/base/buffer.hpp"
#include "halfspace/base/error.hpp"

namespace halfspace::detail {

/// `TokenTable` reads this many bytes from the start of a token, whatever its length.
inline constexpr Index token_read_length = 16;

class TokenList {
 public:
  [[nodiscard]] Index size() const { return token_count_; }
  std::string_view operator[](Index k) const { return {&bytes_[starts_[k]], to_size(ends_[k] - starts_[k])}; }

  void clear() { token_count_ = byte_count_ = 0; }

  /// Ignores an empty token.
  void push_back(std::string_view token) {
    if (token.empty()) return;
    reserve_bytes(std::ssize(token));
    starts_.grow_to(token_count_ + 1);
    ends_.grow_to(token_count_ + 1);
    std::memcpy(&bytes_[byte_count_], token.data(), token.size());
    starts_[token_count_] = static_cast<int>(byte_count_);
    ends_[token_count_++] = static_cast<int>(byte_count_ += std::ssize(token));
    std::memset(&bytes_[byte_count_], 0, token_read_length);
  }

  /// `get_erase_count(k)` returns the number of tokens to erase from index k on, or 0 to keep token k.
  template <class GetEraseCount>
  void erase_runs(const GetEraseCount& get_erase_count) {
    Index kept_count = 0;
    for (Index k = 0; k < token_count_;) {
      const Index erase_count = get_erase_count(k);
      starts_[kept_count] = starts_[k];
      ends_[kept_count] = ends_[k];
      kept_count += erase_count == 0 ? 1 : 0;
      k += std::max<Index>(erase_count, 1);
    }
    token_count_ = kept_count;
  }

 private:
  friend class Scanner;

  /// Bytes past the end of the text, which the scanner's last two blocks of 64 read.
  static constexpr Index padding = 128;

  void reserve_bytes(Index count) {
    if (byte_count_ + count + padding > bytes_.size()) grow(count);
  }
  [[gnu::noinline]] void grow(Index count) {
    require(byte_count_ + count < max_int - 2 * padding, "the text exceeds the limit of 2 GiB");
    bytes_.resize(byte_count_ + byte_count_ / 2 + count + padding);
    roles_.resize(bytes_.size() + 1);
  }

  Buffer<char> bytes_;
  Buffer<std::uint8_t> roles_;  // The role of byte i is at i + 1, so that byte 0 has a predecessor.
  Buffer<int> starts_;
  Buffer<int> ends_;
  Index byte_count_ = 0;
  Index token_count_ = 0;
};

}  // namespace halfspace::detail
