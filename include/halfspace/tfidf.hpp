// TF-IDF over word and character n-grams, for text in any language. This header depends on no classifier.
#pragma once

#include <Eigen/SparseCore>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "halfspace/data/labels.hpp"
#include "halfspace/text/features/term_matcher.hpp"
#include "halfspace/text/weighting/tfidf_matrix.hpp"
#include "halfspace/text/weighting/weighting.hpp"

namespace halfspace {

/// The versions with which a model's training documents were tokenized.
struct TokenizerVersions {
  int tokenizer = 0;    ///< `Tokenizer::version()`.
  std::string unicode;  ///< Such as "18.0.0".
  /// Empty unless the tokenizer is `icu_tokenizer()`. Also empty for a model loaded from a format 1 file.
  std::string icu;
};

namespace detail {

struct TfidfAccess;

inline TokenizerVersions get_versions(const Tokenizer& tokenizer) {
  return {tokenizer.version(), std::string(tokenizer.unicode_version()), tokenizer.icu_version()};
}

}  // namespace detail

/// A vocabulary and its IDF, from `TfidfVectorizer::fit` or `load`. It is immutable and thread-safe, and
/// copies share their data.
template <Real Scalar>
class TfidfModel {
 public:
  using scalar_type = Scalar;
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

  /// A row for each document. Unknown terms are ignored. Throws `InvalidInput` if a document is not UTF-8.
  template <class D = std::initializer_list<std::string_view>>
  [[nodiscard]] SparseRows<Scalar> transform(const D& documents, std::optional<int> threads = {}) const {
    return transform_documents(detail::Documents(documents), threads.value_or(options().threads));
  }

  /// The number of terms, which is the number of columns.
  [[nodiscard]] Index size() const { return idf().size(); }

  /// The term of a column: its tokens separated by spaces, or a character n-gram with "…" on each side that
  /// is not a word boundary, such as "…ing".
  [[nodiscard]] std::string term(Index column) const {
    detail::require_option(column >= 0 && column < size(), "column", "column must be in [0, {}), got {}",
                           size(), column);
    return state_->vocabulary.get_terms().format_term(state_->vocabulary.get_column_map().terms[column]);
  }

  /// The column of a term, in any spelling that gives the same tokens. A character n-gram is written as by
  /// `term`.
  [[nodiscard]] std::optional<Index> column(std::string_view term) const {
    const detail::Vocabulary& vocabulary = state_->vocabulary;
    detail::TokenList tokens;
    Index found = -1;
    if (const auto ngram = detail::parse_char_ngram(term); ngram && !ngram->empty()) {
      tokens.push_back(*ngram);
      found = vocabulary.find_char_ngram_column(tokens[0]);
    }
    if (found < 0) {
      detail::TokenizerAccess::tokenize(options().tokenizer, term, tokens);
      found = vocabulary.find_column(tokens);
    }
    return found < 0 ? std::nullopt : std::optional(found);
  }

  /// Each column's IDF, times its class scaling and, for a character n-gram, `CharNgrams::weight`.
  [[nodiscard]] const Vector& idf() const& { return state_->idf; }
  [[nodiscard]] Vector idf() const&& { return state_->idf; }
  [[nodiscard]] const TfidfOptions& options() const { return state_->options; }
  /// If `versions().icu` is not empty and differs from `options().tokenizer.icu_version()`, a few words may
  /// be segmented differently than in training.
  [[nodiscard]] const TokenizerVersions& versions() const { return state_->versions; }

 private:
  friend struct detail::TfidfAccess;

  struct State {
    TfidfOptions options;
    TokenizerVersions versions;
    detail::Analyzer analyzer;
    detail::Vocabulary vocabulary;
    Vector idf;
  };

  TfidfModel(const TfidfOptions& options, TokenizerVersions versions, detail::Vocabulary vocabulary,
             Vector idf)
      : state_(std::make_shared<const State>(State{options,
                                                   std::move(versions),
                                                   {options.tokenizer, options.stop_words},
                                                   std::move(vocabulary),
                                                   std::move(idf)})) {}

  [[nodiscard]] SparseRows<Scalar> transform_documents(const detail::Documents& documents,
                                                       int threads) const {
    detail::check_thread_count(threads);
    const detail::DocumentCounts counts = detail::count_known_terms(
        documents, state_->vocabulary, state_->analyzer, detail::get_char_ngrams(options()), threads);
    return detail::make_tfidf_matrix(counts, state_->vocabulary.get_column_map(), idf().data(), options(),
                                     threads);
  }

  std::shared_ptr<const State> state_;
};

template <Real Scalar>
struct TfidfFit {
  TfidfModel<Scalar> model;
  SparseRows<Scalar> features;  ///< Equal to `model.transform(documents)`.
  Eigen::VectorXd scores;       ///< Each column's score under a `Selection`; empty without one.
};

namespace detail {

/// The private members of `TfidfModel`.
struct TfidfAccess {
  template <Real Scalar>
  static TfidfModel<Scalar> make_model(const TfidfOptions& options, TokenizerVersions versions,
                                       Vocabulary vocabulary, TfidfModel<Scalar>::Vector idf) {
    return {options, std::move(versions), std::move(vocabulary), std::move(idf)};
  }
  static const Vocabulary& get_vocabulary(const auto& model) { return model.state_->vocabulary; }
  static const Analyzer& get_analyzer(const auto& model) { return model.state_->analyzer; }
};

inline TokenStream tokenize_documents(const Documents& documents, const TfidfOptions& options) {
  return tokenize_documents(documents, Analyzer(options.tokenizer, options.stop_words), options.threads);
}

/// Learns from the documents whose class index is not −1, and computes the features of all.
template <Real Scalar>
TfidfFit<Scalar> fit_tfidf(TokenStream stream, const Buffer<int>& class_indices, const TfidfOptions& options,
                           const Supervision& supervision) {
  const CountOptions count_options =
      make_count_options(options, count_training_documents(stream, class_indices));
  Corpus corpus = count_corpus(std::move(stream.tokens), stream, count_options);
  stream = {};  // Frees its memory before the matrix is allocated.
  Weighting<Scalar> weighting = learn_weighting<Scalar>(corpus, class_indices, options, supervision);
  // The matrix is constructed in place, because Eigen 3.4 cannot move it.
  return {
      TfidfAccess::make_model<Scalar>(
          options, get_versions(options.tokenizer),
          Vocabulary::make_subset(std::move(corpus.terms), weighting.column_map.terms), weighting.idf),
      make_tfidf_matrix(corpus.counts, weighting.column_map, weighting.idf.data(), options, options.threads),
      std::move(weighting.selection_scores)};
}

}  // namespace detail

template <Real Scalar = double>
class TfidfVectorizer {
 public:
  /// Throws `InvalidInput` if an option is out of range.
  explicit TfidfVectorizer(TfidfOptions options = {}) : options_(std::move(options)) {
    detail::check_options(options_);
  }

  [[nodiscard]] const TfidfOptions& options() const { return options_; }

  /// Learns the vocabulary and the IDF. Throws `InvalidInput` if a document is not UTF-8 or the vocabulary is
  /// empty.
  template <class D = std::initializer_list<std::string_view>>
  [[nodiscard]] TfidfFit<Scalar> fit(const D& documents) const {
    const detail::Documents texts(documents);
    return detail::fit_tfidf<Scalar>(detail::tokenize_documents(texts, options_),
                                     detail::Buffer<int>(texts.size(), 0), options_,
                                     {.class_scaling = false});
  }

  /// Also scales and selects the terms by the labels, as `supervision` specifies. Without that argument the
  /// labels have no effect. With it the features contain information about the labels, so cross-validating on
  /// them overestimates the accuracy: cross-validate a `TextClassifier` instead.
  template <class D = std::initializer_list<std::string_view>, LabelSequence Y = std::initializer_list<int>>
  [[nodiscard]] TfidfFit<Scalar> fit(const D& documents, const Y& labels,
                                     const Supervision& supervision = {.class_scaling = false}) const {
    detail::check_options(supervision);
    return detail::fit_tfidf<Scalar>(detail::tokenize_documents(detail::Documents(documents), options_),
                                     detail::encode_labels(labels).class_indices, options_, supervision);
  }

 private:
  TfidfOptions options_;
};

}  // namespace halfspace
