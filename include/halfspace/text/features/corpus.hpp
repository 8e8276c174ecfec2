// Finds and counts the terms of a tokenized corpus.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "halfspace/text/features/ngram_finder.hpp"

namespace halfspace::detail {

struct Corpus {
  TermDictionary terms;
  DocumentCounts counts;
};

struct CountOptions {
  int min_ngram;
  int max_ngram;
  CharNgrams char_ngrams;
  CharacterTable character_table;
  Index min_count;  ///< A word n-gram with fewer occurrences gets no id.
  int threads;
};

/// In Thai, Lao, Khmer and Burmese a token is one letter with its marks, so their character n-grams are
/// sequences of tokens. They have up to this many; longer ones did not raise the cross-validated accuracy.
inline constexpr int max_letter_ngram_length = 3;

/// The length of the longest sequence of tokens that can be a term.
inline int get_max_token_ngram(int max_ngram, const CharNgrams& char_ngrams) {
  return std::max<int>(max_ngram, std::min<int>(char_ngrams.max_length, max_letter_ngram_length));
}

/// For each position, the token if it is a letter of an alphabet that is written without spaces, and
/// otherwise 0. Empty if there is no such token.
inline Buffer<int> select_unspaced_letters(const TokenTable& tokens, const Buffer<int>& token_ids,
                                           CharacterTable table) {
  constexpr char32_t first_cjk_code_point = 0x2E80;
  Buffer<int> selected_ids(tokens.size(), 0);
  for (int id = 1; id < tokens.size(); ++id) {
    const auto [code_point, length] = decode_utf8(tokens[id]);
    if (code_point < first_cjk_code_point && table.get_kind(code_point) == CharacterKind::unspaced)
      selected_ids[id] = id;
  }
  if (*std::ranges::max_element(selected_ids) == 0) return {};
  Buffer<int> result = token_ids;
  for (int& id : result) id = selected_ids[id];
  return result;
}

/// Adds the word n-grams to `terms`. Element n − 2 of the result has the n-gram that starts at each position,
/// or 0.
inline Buffer<Buffer<int>> find_word_ngrams(const Buffer<int>& token_ids, const CountOptions& options,
                                            TermDictionary& terms) {
  Buffer<Buffer<int>> ngrams;
  const auto extend = [&](const Buffer<int>& prefixes, const Buffer<int>& last_tokens) {
    ngrams.push_back(NgramFinder(prefixes, last_tokens, ngrams.size() + 1, terms, options.threads)
                         .find(options.min_count));
  };
  const auto get_longest = [&]() -> const Buffer<int>& { return ngrams.empty() ? token_ids : ngrams.back(); };
  while (ngrams.size() + 1 < options.max_ngram) extend(get_longest(), token_ids);

  const int max_length = get_max_token_ngram(options.max_ngram, options.char_ngrams);
  if (max_length == options.max_ngram) return ngrams;
  const Buffer<int> letters = select_unspaced_letters(terms.tokens, token_ids, options.character_table);
  while (!letters.empty() && ngrams.size() + 1 < max_length) {
    Buffer<int> prefixes = get_longest();
    for (Index offset = 0; offset <= ngrams.size(); ++offset) {
      for (Index position = 0; position + offset < letters.size(); ++position)
        prefixes[position] = letters[position + offset] != 0 ? prefixes[position] : 0;
    }
    extend(prefixes, letters);
  }
  return ngrams;
}

/// `tokens` is `stream.tokens`, moved or copied, and is read instead of it.
inline Corpus count_corpus(TokenTable tokens, const TokenStream& stream, const CountOptions& options) {
  Corpus corpus{{std::move(tokens), {}, {}}, {}};
  TermDictionary& terms = corpus.terms;
  const Buffer<Buffer<int>> word_ngrams = find_word_ngrams(stream.ids, options, terms);
  auto terms_per_token = static_cast<double>(word_ngrams.size() + 2 - options.min_ngram);

  CharNgramIndex char_ngrams(options.char_ngrams, options.character_table);
  if (options.char_ngrams.is_enabled() && !stream.ids.empty()) {
    char_ngrams.update(terms.tokens, terms.get_char_ngram_offset(), [&](const auto& ngrams, int* ids) {
      require(terms.size() + ngrams.size() < max_int, "the documents have more than {} terms", max_int);
      terms.char_ngrams.add_all(ngrams, ids);
    });
    Index total = 0;
    for (const int token : stream.ids) total += token != 0 ? std::ssize(char_ngrams[token]) : 0;
    terms_per_token += static_cast<double>(total) / static_cast<double>(stream.ids.size());
  }

  const auto add_terms = [&](Index document, TermCounter& counter) {
    const auto get_slice = [&](const Buffer<int>& ids) {
      return std::span(ids.data() + stream.offsets[document], to_size(stream.get_token_count(document)));
    };
    for (Index length = options.min_ngram; length <= word_ngrams.size() + 1; ++length)
      counter.add(get_slice(length == 1 ? stream.ids : word_ngrams[length - 2]));
    if (!options.char_ngrams.is_enabled()) return;
    for (const int token : get_slice(stream.ids)) counter.add(char_ngrams[token]);
  };
  corpus.counts = count_documents(stream.offsets, terms_per_token, terms.size(), options.threads,
                                  [&] { return add_terms; });
  return corpus;
}

}  // namespace halfspace::detail
