// The terms of a model and their columns.
#pragma once

#include <string_view>
#include <utility>

#include "halfspace/text/features/term_dictionary.hpp"
#include "halfspace/text/tokens/token_list.hpp"

namespace halfspace::detail {

/// A bijection between a subset of the terms and the columns of a matrix, in the same order.
struct ColumnMap {
  /// `column_terms` is ascending, and `term_count` is the highest term id plus 1.
  ColumnMap(Buffer<int> column_terms, Index term_count)
      : terms(std::move(column_terms)), columns(term_count, -1) {
    for (int column = 0; column < size(); ++column) columns[terms[column]] = column;
  }
  [[nodiscard]] Index size() const { return terms.size(); }

  Buffer<int> terms;    ///< By column.
  Buffer<int> columns;  ///< By term; −1 for a term without a column.
};

class Vocabulary {
 public:
  /// The terms that are not in `column_terms` are only parts of word n-grams.
  Vocabulary(TermDictionary terms, Buffer<int> column_terms)
      : terms_(std::move(terms)),
        column_map_(std::move(column_terms), terms_.size()),
        word_ngram_ids_(terms_.word_ngrams.size()) {
    constexpr Index prefetch_distance = 32;
    const Buffer<Ngram>& ngrams = terms_.word_ngrams;
    for (Index k = 0; k < ngrams.size(); ++k) {
      if (k + prefetch_distance < ngrams.size())
        word_ngram_ids_.start_probe(make_key(ngrams[k + prefetch_distance]));
      word_ngram_ids_.insert(make_key(ngrams[k]), static_cast<int>(terms_.tokens.size() + k));
    }
  }

  /// The vocabulary of `column_terms` and their parts, in the same order. It retains nothing else of
  /// `source`.
  static Vocabulary make_subset(TermDictionary source, Buffer<int> column_terms) {
    if (column_terms.size() + 1 == source.size()) return {std::move(source), std::move(column_terms)};
    Buffer<int> new_ids(source.size(), 0);  // First a flag for the terms to retain.
    for (const int term : column_terms) new_ids[term] = 1;
    for (Index term = source.get_char_ngram_offset(); !source.is_token(term); --term) {
      if (new_ids[term] != 0)
        new_ids[source.get_word_ngram(term).prefix] = new_ids[source.get_word_ngram(term).token] = 1;
    }
    TermDictionary terms;
    const auto first_char_ngram = new_ids.begin() + source.get_char_ngram_offset() + 1;
    terms.tokens.reserve(std::count(new_ids.begin(), new_ids.begin() + source.tokens.size(), 1));
    terms.char_ngrams.reserve(std::count(first_char_ngram, new_ids.end(), 1));
    for (Index term = 1; term < new_ids.size(); ++term) {
      if (new_ids[term] == 0) continue;
      new_ids[term] = static_cast<int>(terms.size());
      if (source.is_token(term)) {
        terms.tokens.add(source.tokens[term]);
      } else if (source.is_char_ngram(term)) {
        terms.char_ngrams.add(source.char_ngrams[term - source.get_char_ngram_offset()]);
      } else {
        const auto [prefix, token] = source.get_word_ngram(term);
        terms.word_ngrams.push_back({new_ids[prefix], new_ids[token]});
      }
    }
    for (int& term : column_terms) term = new_ids[term];
    return {std::move(terms), std::move(column_terms)};
  }

  [[nodiscard]] const TermDictionary& get_terms() const { return terms_; }
  [[nodiscard]] const ColumnMap& get_column_map() const { return column_map_; }

  /// The column of the term that consists of these tokens, or −1.
  [[nodiscard]] Index find_column(const TokenList& tokens) const {
    int term = tokens.size() > 0 ? terms_.tokens.find(tokens[0]) : 0;
    for (Index k = 1; k < tokens.size(); ++k)
      term = word_ngram_ids_.find(make_key({term, terms_.tokens.find(tokens[k])}));
    return column_map_.columns[term];
  }

  /// The column of a character n-gram, or −1. `ngram` is padded as `TokenTable::find` requires.
  [[nodiscard]] Index find_char_ngram_column(std::string_view ngram) const {
    const int id = terms_.char_ngrams.find(ngram);
    return id == 0 ? -1 : column_map_.columns[id + terms_.get_char_ngram_offset()];
  }

  /// Replaces each of `ngrams` but the last, which is removed, with the term that extends it by
  /// `next_tokens[k]`, or with 0.
  void extend_ngrams(Buffer<int>& ngrams, const int* next_tokens) const {
    ngrams.pop_back();
    for (Index k = 0; k < ngrams.size(); ++k)
      word_ngram_ids_.start_probe(make_key({ngrams[k], next_tokens[k]}));
    for (Index k = 0; k < ngrams.size(); ++k)
      ngrams[k] = word_ngram_ids_.find(make_key({ngrams[k], next_tokens[k]}));
  }

 private:
  static FlatIdMap::Key make_key(Ngram ngram) {
    return {static_cast<std::uint64_t>(ngram.prefix), static_cast<std::uint32_t>(ngram.token)};
  }

  TermDictionary terms_;
  ColumnMap column_map_;
  FlatIdMap word_ngram_ids_;
};

}  // namespace halfspace::detail
