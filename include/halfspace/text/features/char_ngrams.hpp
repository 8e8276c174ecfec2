// The character n-grams of a word. Fitting, transforming and explaining all use this extractor.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "halfspace/text/tokens/token_table.hpp"
#include "halfspace/text/unicode/characters.hpp"

namespace halfspace {

/// The character n-grams of each word, with a boundary marker at both ends that counts as a character. Korean
/// is split into jamo, because its suffixes change the last syllable of a stem.
struct CharNgrams {
  int min_length = 1;
  int max_length = 5;
  double weight = 0.6;  ///< Multiplies their IDF, because a word has many of them.

  static constexpr CharNgrams off() { return {.min_length = 0, .max_length = 0}; }
  [[nodiscard]] constexpr bool is_enabled() const { return max_length > 0; }
  bool operator==(const CharNgrams&) const = default;
};

namespace detail {

inline constexpr char word_boundary = ' ';

/// U+2026, which marks a side of a character n-gram that is not a word boundary. Normalization replaces it,
/// so no built-in tokenizer has it in a token.
inline constexpr std::string_view ellipsis = "\xE2\x80\xA6";

/// For example "ref…" for the start of a word, "…fun…" for an inner part and "…und" for the end.
inline std::string format_char_ngram(std::string_view ngram) {
  const bool is_prefix = ngram.starts_with(word_boundary);
  if (is_prefix) ngram.remove_prefix(1);
  const bool is_suffix = ngram.ends_with(word_boundary);
  if (is_suffix) ngram.remove_suffix(1);
  return std::string(is_prefix ? "" : ellipsis)
      .append(hangul::compose_text(ngram))
      .append(is_suffix ? "" : ellipsis);
}

/// The inverse of `format_char_ngram`. Returns nothing for a text without an ellipsis at either end.
inline std::optional<std::string> parse_char_ngram(std::string_view text) {
  std::string ngram = hangul::decompose_text(text);
  const bool is_prefix = !ngram.starts_with(ellipsis);
  if (!is_prefix) ngram.erase(0, ellipsis.size());
  const bool is_suffix = !ngram.ends_with(ellipsis);
  if (!is_suffix) ngram.resize(ngram.size() - ellipsis.size());
  if (is_prefix && is_suffix) return std::nullopt;
  if (is_prefix) ngram.insert(ngram.begin(), word_boundary);
  if (is_suffix) ngram.push_back(word_boundary);
  return ngram;
}

/// The n-grams of one word at a time, as a list for `TokenTable::find_all` and `add_all`. The boundary alone
/// and the whole word, which is a term already, are not n-grams.
class CharNgramExtractor {
 public:
  CharNgramExtractor(const CharNgrams& options, CharacterTable table) : options_(options), table_(table) {}

  /// A token that is not a word, such as a symbol or a single Han character, has no n-grams.
  void extract(std::string_view token) {
    ngram_count_ = 0;
    if (!is_word(token)) return;
    if (std::ranges::any_of(token, hangul::is_syllable_lead_byte))
      token = jamo_ = hangul::decompose_text(token);
    const Index byte_count = std::ssize(token) + 2;
    if (byte_count > capacity_) grow(byte_count);
    char* bytes = bytes_.data();
    bytes[0] = word_boundary;
    std::memcpy(bytes + 1, token.data(), token.size());
    bytes[byte_count - 1] = word_boundary;

    int* starts = character_starts_.data();
    Index character_count = 0;
    for (int offset = 0; offset < byte_count; ++offset) {
      starts[character_count] = offset;
      character_count += is_utf8_continuation(bytes[offset]) ? 0 : 1;
    }
    starts[character_count] = static_cast<int>(byte_count);

    ByteRange* next = ngrams_.data();
    const Index max_length = std::min<Index>(options_.max_length, character_count - 1);
    for (Index length = options_.min_length; length <= max_length; ++length) {
      const Index skipped = length == 1 ? 1 : 0;  // The boundaries.
      for (Index k = skipped; k + length + skipped <= character_count; ++k)
        *next++ = {starts[k], starts[k + length]};
    }
    ngram_count_ = next - ngrams_.data();
  }

  [[nodiscard]] Index size() const { return ngram_count_; }
  std::string_view operator[](Index k) const {
    return {&bytes_[ngrams_[k].start], to_size(ngrams_[k].end - ngrams_[k].start)};
  }

 private:
  struct ByteRange {
    int start;
    int end;
  };

  /// Whether the token has a letter or digit of a script with spaces, or two letters of one without.
  [[nodiscard]] bool is_word(std::string_view token) const {
    for (int unspaced_count = 0; !token.empty();) {
      const auto [code_point, length] = decode_utf8(token);
      if (length == 0) return false;  // A custom tokenizer split a character.
      const CharacterKind kind = table_.get_kind(code_point);
      if (kind == CharacterKind::word || (kind == CharacterKind::unspaced && ++unspaced_count == 2))
        return true;
      token.remove_prefix(length);
    }
    return false;
  }

  [[gnu::noinline]] void grow(Index byte_count) {
    constexpr Index min_capacity = 24;  // Enough for most words.
    capacity_ = std::max<Index>(byte_count + byte_count / 2, min_capacity);
    bytes_ = Buffer<char>(capacity_ + token_read_length, 0);
    character_starts_.resize(capacity_ + 1);
    ngrams_.resize(capacity_ * (options_.max_length - options_.min_length + 1));
  }

  CharNgrams options_;
  CharacterTable table_;
  Index capacity_ = 0;  // In bytes of a word with its boundaries.
  std::string jamo_;
  Buffer<char> bytes_;
  Buffer<int> character_starts_;
  Buffer<ByteRange> ngrams_;
  Index ngram_count_ = 0;
};

/// The term ids of the character n-grams of each word in a `TokenTable`, so that a word is extracted once
/// however often it occurs.
class CharNgramIndex {
 public:
  CharNgramIndex(const CharNgrams& options, CharacterTable table) : extractor_(options, table) {}

  /// Extracts the words that are not indexed yet. `look_up(ngrams, ids)` writes the id of each n-gram of a
  /// list, or 0, and `id_offset` turns a nonzero one into a term id.
  template <class LookUp>
  void update(const TokenTable& words, Index id_offset, const LookUp& look_up) {
    for (Index word = ends_.size(); word < words.size(); ++word) {
      extractor_.extract(words[word]);
      const Index start = ends_.back();
      ends_.push_back(start + extractor_.size());
      if (ends_.back() > terms_.size()) terms_.resize(2 * ends_.back() + min_term_capacity);
      look_up(extractor_, terms_.data() + start);
      for (int& id : std::span(terms_.data() + start, to_size(extractor_.size())))
        id += id != 0 ? static_cast<int>(id_offset) : 0;
    }
  }

  std::span<const int> operator[](Index word) const {
    return {terms_.data() + ends_[word - 1], terms_.data() + ends_[word]};
  }

 private:
  static constexpr Index min_term_capacity = 200;  // The n-grams of a short document.

  CharNgramExtractor extractor_;
  Buffer<int> terms_;
  Buffer<Index> ends_ = Buffer<Index>(1, 0);
};

}  // namespace detail
}  // namespace halfspace
