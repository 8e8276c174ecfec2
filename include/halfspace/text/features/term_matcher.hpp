// Counts the terms of a vocabulary in new documents.
#pragma once

#include <algorithm>

#include "halfspace/text/features/term_counts.hpp"
#include "halfspace/text/features/vocabulary.hpp"
#include "halfspace/text/tokens/analyzer.hpp"
#include "halfspace/text/tokens/documents.hpp"

namespace halfspace::detail {

/// The buffers of one thread. The vocabulary and the analyzer must outlive it.
class TermMatcher {
 public:
  TermMatcher(const Vocabulary& vocabulary, const Analyzer& analyzer, const CharNgrams& char_ngrams)
      : vocabulary_(vocabulary),
        analyzer_(analyzer),
        max_ngram_(vocabulary.get_terms().get_max_ngram_length()),
        char_ngram_index_(char_ngrams, analyzer.get_character_table()) {}

  void add_terms(std::string_view document, Index document_index, TermCounter& counter) {
    const TermDictionary& terms = vocabulary_.get_terms();
    analyzer_.analyze(document, document_index, tokens_);
    token_ids_.resize(tokens_.size());
    terms.tokens.find_all(tokens_, token_ids_.data());
    counter.add(token_ids_);
    ngram_ids_ = token_ids_;
    for (Index length = 1; length < std::min<Index>(max_ngram_, tokens_.size()); ++length) {
      vocabulary_.extend_ngrams(ngram_ids_, &token_ids_[length]);
      counter.add(ngram_ids_);
    }
    if (!terms.has_char_ngrams()) return;
    distinct_words_.add_all(tokens_, token_ids_.data());
    char_ngram_index_.update(distinct_words_, terms.get_char_ngram_offset(),
                             [&](const auto& ngrams, int* ids) { terms.char_ngrams.find_all(ngrams, ids); });
    for (const int word : token_ids_) counter.add(char_ngram_index_[word]);
  }

 private:
  const Vocabulary& vocabulary_;
  const Analyzer& analyzer_;
  int max_ngram_;
  TokenList tokens_;
  Buffer<int> token_ids_;
  Buffer<int> ngram_ids_;
  TokenTable distinct_words_;  // Of all documents so far, whether or not the vocabulary has them.
  CharNgramIndex char_ngram_index_;
};

inline DocumentCounts count_known_terms(const Documents& documents, const Vocabulary& vocabulary,
                                        const Analyzer& analyzer, const CharNgrams& char_ngrams,
                                        int threads) {
  // Upper estimates for each n-gram length, which choose the counting method and reserve memory.
  constexpr double word_ngrams_per_byte = 0.35;
  constexpr double char_ngrams_per_byte = 0.8;
  const int char_length_count =
      char_ngrams.is_enabled() ? char_ngrams.max_length - char_ngrams.min_length + 1 : 0;
  const double terms_per_byte = word_ngrams_per_byte * vocabulary.get_terms().get_max_ngram_length() +
                                char_ngrams_per_byte * char_length_count;
  return count_documents(
      documents.get_offsets(), terms_per_byte, vocabulary.get_terms().size(), threads, [&] {
        return [&documents, matcher = TermMatcher(vocabulary, analyzer, char_ngrams)](
                   Index i, TermCounter& counter) mutable { matcher.add_terms(documents[i], i, counter); };
      });
}

}  // namespace halfspace::detail
