// The ids of terms: tokens, word n-grams and character n-grams.
#pragma once

#include <string>

#include "halfspace/text/features/char_ngrams.hpp"
#include "halfspace/text/tokens/token_table.hpp"

namespace halfspace::detail {

/// A sequence of two or more tokens, as the ids of its prefix and of its last token.
struct Ngram {
  int prefix;
  int token;
};

/// Id 0 is no term. The tokens come first, then the word n-grams in order of their prefixes, then the
/// character n-grams.
struct TermDictionary {
  TokenTable tokens;
  Buffer<Ngram> word_ngrams;
  TokenTable char_ngrams;

  /// The highest id plus 1.
  [[nodiscard]] Index size() const { return get_char_ngram_offset() + char_ngrams.size(); }
  /// The term id of a character n-gram minus its id in `char_ngrams`.
  [[nodiscard]] Index get_char_ngram_offset() const { return tokens.size() + word_ngrams.size() - 1; }

  [[nodiscard]] bool has_char_ngrams() const { return char_ngrams.size() > 1; }
  [[nodiscard]] bool is_token(Index term) const { return term < tokens.size(); }
  [[nodiscard]] bool is_char_ngram(Index term) const { return term > get_char_ngram_offset(); }
  [[nodiscard]] const Ngram& get_word_ngram(Index term) const { return word_ngrams[term - tokens.size()]; }

  /// The number of tokens in the longest word n-gram, or 1 if there is none.
  [[nodiscard]] int get_max_ngram_length() const {
    int length = 1;
    for (Index term = get_char_ngram_offset(); !is_token(term); term = get_word_ngram(term).prefix) ++length;
    return length;
  }

  /// The term's tokens separated by spaces, or the result of `format_char_ngram`.
  [[nodiscard]] std::string format_term(Index term) const {
    if (is_char_ngram(term)) return format_char_ngram(char_ngrams[term - get_char_ngram_offset()]);
    if (is_token(term)) return std::string(tokens[term]);
    return format_term(get_word_ngram(term).prefix).append(" ").append(tokens[get_word_ngram(term).token]);
  }
};

}  // namespace halfspace::detail
