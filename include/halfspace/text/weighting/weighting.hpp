// Learns which terms get a column, and their IDF.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <utility>

#include "halfspace/text/features/corpus.hpp"
#include "halfspace/text/features/vocabulary.hpp"
#include "halfspace/text/weighting/options.hpp"

namespace halfspace::detail {

inline double compute_idf(Idf kind, double document_count, double frequency) {
  if (kind == Idf::none) return 1;
  if (kind == Idf::smoothed) return 1 + std::log((1 + document_count) / (1 + frequency));
  return (kind == Idf::unsmoothed ? 1 : 0) + std::log(document_count / frequency);
}

/// The options for counting a corpus, of which `training_document_count` documents will be learned from.
inline CountOptions make_count_options(const TfidfOptions& options, Index training_document_count) {
  return {.min_ngram = options.min_ngram,
          .max_ngram = options.max_ngram,
          .char_ngrams = get_char_ngrams(options),
          .character_table = CharacterTable(options.tokenizer.version()),
          .min_count = get_min_df(options, training_document_count),
          .threads = options.threads};
}

/// The number of documents that are not masked by a class index of −1.
inline Index count_training_documents(const TokenStream& stream, const Buffer<int>& class_indices) {
  require(class_indices.size() == stream.get_document_count(), "there are {} documents but {} labels",
          stream.get_document_count(), class_indices.size());
  const Index count = class_indices.size() - std::ranges::count(class_indices, -1);
  require(count > 0, "there are no documents to learn from");
  return count;
}

/// The terms whose document frequency is within `min_df` and `max_df`, ascending.
inline Buffer<int> filter_by_frequency(const TermDictionary& terms, const ContingencyTable& table,
                                       const TfidfOptions& options) {
  const Index min_frequency = get_min_df(options, table.get_document_count());
  const double max_frequency =
      options.max_df * static_cast<double>(table.get_document_count()) * (1 + epsilon);
  Buffer<int> result;
  for (int term = 1, term_count = static_cast<int>(terms.size()); term < term_count; ++term) {
    const int frequency = table.get_frequency(term);
    if (frequency >= min_frequency && frequency <= max_frequency) result.push_back(term);
  }
  if (!result.empty()) return result;
  throw InvalidInput(terms.size() == 1
                         ? "the vocabulary is empty: the documents have no tokens, or only stop words"
                         : std::format("the vocabulary is empty: no term satisfies the n-gram range {} to "
                                       "{}, min_df = {} and max_df = {}",
                                       options.min_ngram, options.max_ngram, min_frequency, options.max_df),
                     ErrorCode::empty_vocabulary);
}

template <Real Scalar>
struct Weighting {
  ColumnMap column_map;
  /// The IDF times the class scaling and the weight of character n-grams.
  Eigen::Matrix<Scalar, Eigen::Dynamic, 1> idf;
  Eigen::VectorXd selection_scores;
};

/// `class_indices` has each document's class, or −1 for a document that must not be learned from.
template <Real Scalar>
Weighting<Scalar> learn_weighting(const Corpus& corpus, const Buffer<int>& class_indices,
                                  const TfidfOptions& options, const Supervision& supervision) {
  const ContingencyTable table(corpus.counts, corpus.terms.size(), class_indices, options.threads);
  Buffer<int> terms = filter_by_frequency(corpus.terms, table, options);
  if (options.max_terms)
    select_terms(corpus.terms, table, {Selector::document_frequency, options.max_terms}, terms);
  const Buffer<double> scores = supervision.selection
                                    ? select_terms(corpus.terms, table, *supervision.selection, terms)
                                    : Buffer<double>();
  const Buffer<double> scaling =
      supervision.class_scaling
          ? compute_class_scaling(table, terms, supervision.class_scaling_exponent.value_or(1))
          : Buffer<double>(terms.size(), 1);

  const double char_ngram_weight = get_char_ngrams(options).weight;
  Buffer<double> idf_by_frequency(table.get_document_count() + 1, -1);  // Computed on demand.
  Eigen::Matrix<Scalar, Eigen::Dynamic, 1> idf(terms.size());
  for (Index column = 0; column < terms.size(); ++column) {
    const int frequency = table.get_frequency(terms[column]);
    double& value = idf_by_frequency[frequency];
    if (value < 0)
      value = compute_idf(options.idf, static_cast<double>(table.get_document_count()), frequency);
    idf[column] = static_cast<Scalar>(value * scaling[column] *
                                      (corpus.terms.is_char_ngram(terms[column]) ? char_ngram_weight : 1));
  }
  return {ColumnMap(std::move(terms), corpus.terms.size()), std::move(idf),
          Eigen::Map<const Eigen::VectorXd>(scores.data(), scores.size())};
}

}  // namespace halfspace::detail
