// Attributes the weights of character n-grams to the words that contain them.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "halfspace/text/features/vocabulary.hpp"

namespace halfspace {

struct WeightedTerm {
  std::string term;
  double weight = 0;
};

/// The contribution of a character n-gram through one word of a document.
struct CharNgramContribution {
  std::string ngram;
  std::string word;
  double weight = 0;
};

namespace detail {

/// Keeps the first `count` entries by descending absolute weight. Ties keep their order.
template <class Entry>
void keep_largest_weights(std::vector<Entry>& entries, Index count) {
  require_option(count >= 0, "count", "count must be non-negative, got {}", count);
  std::multimap<double, Entry> sorted;
  for (Entry& entry : entries) sorted.emplace(-std::abs(entry.weight), std::move(entry));
  entries.clear();
  for (auto next = sorted.begin(); next != sorted.end() && std::ssize(entries) < count; ++next)
    entries.push_back(std::move(next->second));
}

/// The vocabulary must outlive it.
class WordAttribution {
 public:
  WordAttribution(const Vocabulary& vocabulary, const CharNgrams& char_ngrams, CharacterTable table)
      : vocabulary_(vocabulary), extractor_(char_ngrams, table) {}

  /// `contributions` is keyed by column, for a document with these tokens. Returns them by word and word
  /// n-gram, where a word includes its character n-grams, and by pair of word and character n-gram. An
  /// n-gram's contribution is divided equally among its occurrences, so the first list has the same sum as
  /// `contributions`.
  std::pair<std::vector<WeightedTerm>, std::vector<CharNgramContribution>> attribute_contributions(
      const TokenList& tokens, const std::map<Index, double>& contributions) {
    std::vector<WeightedTerm> terms;
    std::map<std::string, std::size_t, std::less<>> word_indices;  // Into `terms`.
    for (const auto& [column, weight] : contributions) {
      if (vocabulary_.get_terms().is_char_ngram(get_term(column))) continue;
      terms.push_back({format_column(column), weight});
      if (vocabulary_.get_terms().is_token(get_term(column)))
        word_indices.emplace(terms.back().term, terms.size() - 1);
    }

    std::map<Index, int> counts;
    std::map<std::pair<Index, std::string_view>, int> counts_by_word;
    for (Index k = 0; k < tokens.size(); ++k) {
      for_each_char_ngram_column(tokens[k], [&](Index column) {
        ++counts[column];
        ++counts_by_word[{column, tokens[k]}];
      });
    }
    std::vector<CharNgramContribution> char_ngrams;
    for (const auto& [key, count] : counts_by_word) {
      const auto& [column, word] = key;
      const double weight = contributions.at(column) * count / counts[column];
      const auto [found, is_new] = word_indices.emplace(word, terms.size());
      if (is_new) terms.push_back({std::string(word), 0});
      terms[found->second].weight += weight;
      char_ngrams.push_back({format_column(column), std::string(word), weight});
    }
    return {std::move(terms), std::move(char_ngrams)};
  }

  /// Replaces the weight of each word by w·x, where x has the IDF of the word and of its character n-grams
  /// and is normalized to length 1. Sets the weight of a character n-gram to 0 unless it exceeds that result
  /// for every word that contains it, as a common suffix does. Both arguments are indexed by column.
  template <class Scalar>
  void merge_weights_into_words(const Scalar* idf, std::vector<double>& weights) {
    const TermDictionary& terms = vocabulary_.get_terms();
    if (!terms.has_char_ngrams()) return;
    const std::vector<double> original = weights;
    std::vector<Index> columns;
    for (Index word = 0; word < std::ssize(weights) && terms.is_token(get_term(word)); ++word) {
      columns.assign(1, word);
      for_each_char_ngram_column(terms.tokens[get_term(word)],
                                 [&](Index column) { columns.push_back(column); });
      std::sort(columns.begin(), columns.end());
      columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
      double dot_product = 0;
      double squared_norm = 0;
      for (const Index column : columns) {
        const double value = idf[column];
        dot_product += value * original[to_size(column)];
        squared_norm += value * value;
      }
      const double score = squared_norm > 0 ? dot_product / std::sqrt(squared_norm) : 0;
      for (const Index column : columns) {
        if (original[to_size(column)] <= score) weights[to_size(column)] = 0;
      }
      weights[to_size(word)] = score;
    }
  }

 private:
  [[nodiscard]] int get_term(Index column) const { return vocabulary_.get_column_map().terms[column]; }
  [[nodiscard]] std::string format_column(Index column) const {
    return vocabulary_.get_terms().format_term(get_term(column));
  }

  template <class Visit>
  void for_each_char_ngram_column(std::string_view word, const Visit& visit) {
    if (!vocabulary_.get_terms().has_char_ngrams()) return;
    extractor_.extract(word);
    for (Index k = 0; k < extractor_.size(); ++k) {
      if (const Index column = vocabulary_.find_char_ngram_column(extractor_[k]); column >= 0) visit(column);
    }
  }

  const Vocabulary& vocabulary_;
  CharNgramExtractor extractor_;
};

}  // namespace detail
}  // namespace halfspace
