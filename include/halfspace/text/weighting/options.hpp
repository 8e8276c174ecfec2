// The options of TF-IDF.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halfspace/parallel/threads.hpp"
#include "halfspace/text/features/char_ngrams.hpp"
#include "halfspace/text/tokens/tokenizer.hpp"
#include "halfspace/text/weighting/selection.hpp"

namespace halfspace {

/// The factor for a term that occurs tf times in a document.
enum class Tf {
  logarithmic,  ///< 1 + ln tf
  raw,          ///< tf
  binary,       ///< 1
};

/// The factor for a term that occurs in df of N documents.
enum class Idf {
  smoothed,    ///< 1 + ln((1 + N) / (1 + df))
  unsmoothed,  ///< 1 + ln(N / df)
  textbook,    ///< ln(N / df)
  none,        ///< 1
};

/// Each row is scaled to 1 in this norm. A row of zeros is unchanged.
enum class Norm { l2, l1, none };

struct TfidfOptions {
  int min_ngram = 1;  ///< The minimum number of tokens in a word n-gram.
  int max_ngram = 2;  ///< The maximum.
  /// The minimum document frequency of a term. The default is 2, or 1 for fewer than 1,000 documents.
  std::optional<Index> min_df{};
  double max_df = 1;  ///< The maximum document frequency, as a fraction of the documents.
  /// Keeps this many terms, by descending document frequency and then by their bytes.
  std::optional<Index> max_terms{};
  std::vector<std::string> stop_words{};  ///< Removed before n-grams are formed.
  Tf tf = Tf::logarithmic;
  Idf idf = Idf::smoothed;
  Norm norm = Norm::l2;
  Tokenizer tokenizer{};
  int threads = 0;  ///< 0 uses all threads that OpenMP provides. The result does not depend on it.
  /// If unset, `TfidfVectorizer` adds no character n-grams, and `TextClassifier` adds them to short
  /// documents.
  std::optional<CharNgrams> char_ngrams{};

  /// The defaults of scikit-learn's `TfidfVectorizer`.
  static TfidfOptions scikit_learn() {
    return {.max_ngram = 1,
            .min_df = 1,
            .tf = Tf::raw,
            .tokenizer = Tokenizer::words(),
            .char_ngrams = CharNgrams::off()};
  }
};

/// How the labels affect the terms.
struct Supervision {
  /// Multiplies a term's IDF by √(1 + r²), where r is its maximum log-count ratio over the classes.
  bool class_scaling = true;
  std::optional<Selection> selection{};
  /// The exponent of that factor, in (0, 1]. If unset, `TfidfVectorizer` uses 1, and `TextClassifier` less
  /// for many classes.
  std::optional<double> class_scaling_exponent{};
};

namespace detail {

inline constexpr int max_ngram_length = 32;

/// In a corpus with fewer documents than this, most informative words occur only once.
inline constexpr Index small_corpus_size = 1000;

inline void check_options(const CharNgrams& options) {
  constexpr double max_weight = 100;
  const auto [min_length, max_length, weight] = options;
  require_option((min_length == 0 && max_length == 0) ||
                     (min_length >= 1 && min_length <= max_length && max_length <= max_ngram_length),
                 "char_ngrams", "char_ngrams must have 1 <= min_length <= max_length <= {}, got {} and {}",
                 max_ngram_length, min_length, max_length);
  require_option(weight > 0 && weight <= max_weight, "char_ngrams",
                 "the weight of char_ngrams must be in (0, {}], got {}", max_weight, weight);
}

inline void check_options(const TfidfOptions& options) {
  require_option(options.min_ngram >= 1 && options.min_ngram <= options.max_ngram &&
                     options.max_ngram <= max_ngram_length,
                 "max_ngram", "the n-gram range must have 1 <= min_ngram <= max_ngram <= {}, got {} and {}",
                 max_ngram_length, options.min_ngram, options.max_ngram);
  require_option(options.min_df.value_or(1) >= 1, "min_df", "min_df must be at least 1, got {}",
                 options.min_df.value_or(1));
  require_option(options.max_df > 0 && options.max_df <= 1, "max_df", "max_df must be in (0, 1], got {}",
                 options.max_df);
  require_option(options.max_terms.value_or(1) >= 1, "max_terms", "max_terms must be at least 1, got {}",
                 options.max_terms.value_or(1));
  check_thread_count(options.threads);
  if (options.char_ngrams) check_options(*options.char_ngrams);
}

inline void check_options(const Supervision& supervision) {
  const Index keep_count = supervision.selection ? supervision.selection->keep.value_or(1) : 1;
  require_option(keep_count >= 1, "keep", "the selection must keep at least 1 term, got {}", keep_count);
  const double exponent = supervision.class_scaling_exponent.value_or(1);
  require_option(exponent > 0 && exponent <= 1, "class_scaling_exponent",
                 "class_scaling_exponent must be in (0, 1], got {}", exponent);
}

inline Index get_min_df(const TfidfOptions& options, Index document_count) {
  return options.min_df.value_or(document_count < small_corpus_size ? 1 : 2);
}

inline CharNgrams get_char_ngrams(const TfidfOptions& options) {
  return options.char_ngrams.value_or(CharNgrams::off());
}

}  // namespace detail
}  // namespace halfspace
