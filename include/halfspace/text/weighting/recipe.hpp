// The TF-IDF settings that a text classifier derives from its training documents.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "halfspace/data/weights.hpp"
#include "halfspace/text/weighting/weighting.hpp"

namespace halfspace::detail {

/// The constants were chosen by cross-validation on training sets; docs/text.md has the measurements.
namespace recipe {

/// Documents that average at most this many tokens are short. In longer ones character n-grams multiply the
/// entries and change the accuracy little.
inline constexpr double max_short_token_count = 100;

/// The weight of character n-grams is 1 in a small corpus, where most words of a new document are unknown. It
/// decreases as this power of the corpus size, down to the default of `CharNgrams`.
inline constexpr double char_weight_decay_exponent = 0.25;

/// With more classes than this, the exponent of the class scaling is inversely proportional to the class
/// count. Every scorer gets the scaling of a term's best class, which with many classes is mostly noise for
/// the others.
inline constexpr double max_fully_scaled_classes = 20;
inline constexpr double max_fully_scaled_classes_if_short = 10;

}  // namespace recipe

struct CorpusStatistics {
  Index document_count;
  Index class_count;
  double mean_token_count;
};

/// The statistics of the documents whose class index is not −1.
inline CorpusStatistics compute_statistics(const TokenStream& stream, const Buffer<int>& class_indices) {
  const Index document_count = count_training_documents(stream, class_indices);
  Index token_count = 0;
  for (Index i = 0; i < class_indices.size(); ++i)
    token_count += class_indices[i] >= 0 ? stream.get_token_count(i) : 0;
  return {document_count, count_classes(class_indices),
          static_cast<double>(token_count) / static_cast<double>(document_count)};
}

/// Sets `options.char_ngrams` and `supervision.class_scaling_exponent`, each unless it is set.
inline void apply_recipe(const CorpusStatistics& statistics, TfidfOptions& options,
                         Supervision& supervision) {
  const bool is_short = statistics.mean_token_count <= recipe::max_short_token_count;
  if (!options.char_ngrams) {
    CharNgrams char_ngrams;
    const double size_ratio =
        static_cast<double>(small_corpus_size) / static_cast<double>(statistics.document_count);
    char_ngrams.weight =
        std::clamp<double>(std::pow(size_ratio, recipe::char_weight_decay_exponent), char_ngrams.weight, 1);
    // The tokens of a custom tokenizer need not be words.
    options.char_ngrams =
        is_short && !TokenizerAccess::is_custom(options.tokenizer) ? char_ngrams : CharNgrams::off();
  }
  if (!supervision.class_scaling_exponent) {
    const double max_classes =
        is_short ? recipe::max_fully_scaled_classes_if_short : recipe::max_fully_scaled_classes;
    supervision.class_scaling_exponent =
        std::min<double>(1, max_classes / static_cast<double>(statistics.class_count));
  }
}

/// The term counts of one token stream for the folds of a cross-validation. The folds share one `Corpus`,
/// unless they are on different sides of a threshold of the recipe. Thread-safe.
class CorpusCache {
 public:
  explicit CorpusCache(TokenStream stream) : stream_(std::move(stream)) {}

  [[nodiscard]] const TokenStream& get_stream() const { return stream_; }

  /// The calls may differ only in `options.min_count` and in whether there are character n-grams.
  const Corpus& get_corpus(const CountOptions& options) {
    const std::scoped_lock lock(mutex_);
    const std::pair key(options.min_count, options.char_ngrams.is_enabled());
    auto found = corpora_.find(key);
    if (found == corpora_.end())
      found = corpora_.emplace(key, count_corpus(stream_.tokens, stream_, options)).first;
    return found->second;
  }

 private:
  TokenStream stream_;
  std::mutex mutex_;
  std::map<std::pair<Index, bool>, Corpus> corpora_;
};

}  // namespace halfspace::detail
