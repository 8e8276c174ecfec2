// A text classification model: a TF-IDF vocabulary and a linear model over its terms.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "halfspace/model/feature_ranking.hpp"
#include "halfspace/text/features/attribution.hpp"
#include "halfspace/tfidf.hpp"

namespace halfspace {

/// Why a document's predicted class outscores the second best. The contributions of all its terms and the
/// bias sum to `lead`.
template <class Label>
struct Explanation {
  Label label;
  Label runner_up;
  double lead = 0;  ///< The absolute score for two classes; for more, the difference of the two best scores.
  double bias = 0;
  /// By descending absolute contribution. That of a word, known or not, includes its character n-grams.
  std::vector<WeightedTerm> terms{};
  /// The parts of `terms` that come from character n-grams, in the same kind of order.
  std::vector<CharNgramContribution> char_ngrams{};
};

/// Immutable and thread-safe. Each function throws `InvalidInput` if a document is not UTF-8.
template <Real Scalar, ClassLabel Label = std::string>
class TextModel {
 public:
  using scalar_type = Scalar;
  using label_type = Label;
  using Matrix = LinearModel<Scalar, Label>::Matrix;

  TextModel(TfidfModel<Scalar> tfidf, LinearModel<Scalar, Label> linear)
      : tfidf_(std::move(tfidf)), linear_(std::move(linear)) {
    detail::require(tfidf_.size() == linear_.features(), "tfidf has {} terms but linear has {} features",
                    tfidf_.size(), linear_.features());
  }

  [[nodiscard]] const TfidfModel<Scalar>& tfidf() const { return tfidf_; }
  [[nodiscard]] const LinearModel<Scalar, Label>& linear() const { return linear_; }
  [[nodiscard]] const std::vector<Label>& classes() const& { return linear_.classes(); }
  [[nodiscard]] std::vector<Label> classes() const&& { return linear_.classes(); }
  [[nodiscard]] TextModel with_link(Link link) const { return {tfidf_, linear_.with_link(link)}; }
  [[nodiscard]] TextModel with_transform(const ScoreTransform& transform) const {
    return {tfidf_, linear_.with_transform(transform)};
  }

  [[nodiscard]] Label predict(std::string_view document) const {
    return linear_.predict_one(transform_one(document));
  }

  [[nodiscard]] std::vector<Label> predict(std::initializer_list<std::string_view> documents) const {
    return predict(documents, std::nullopt);
  }

  /// These take a range of documents, and are otherwise as in `LinearModel`.
  template <DocumentRange D>
  [[nodiscard]] std::vector<Label> predict(const D& documents, std::optional<int> threads = {}) const {
    return linear_.predict(tfidf_.transform(documents, threads), resolve_threads(threads));
  }
  template <DocumentRange D = std::initializer_list<std::string_view>>
  [[nodiscard]] std::vector<std::optional<Label>> predict_or_abstain(const D& documents,
                                                                     double min_probability,
                                                                     std::optional<int> threads = {}) const {
    return linear_.predict_or_abstain(tfidf_.transform(documents, threads), min_probability,
                                      resolve_threads(threads));
  }
  template <DocumentRange D = std::initializer_list<std::string_view>>
  [[nodiscard]] Matrix decision_function(const D& documents, std::optional<int> threads = {}) const {
    return linear_.decision_function(tfidf_.transform(documents, threads), resolve_threads(threads));
  }
  template <DocumentRange D = std::initializer_list<std::string_view>>
  [[nodiscard]] Matrix predict_proba(const D& documents, std::optional<int> threads = {}) const {
    return linear_.predict_proba(tfidf_.transform(documents, threads), resolve_threads(threads));
  }

  /// The `count` best classes for a document, starting with the predicted one.
  [[nodiscard]] std::vector<RankedClass<Label>> top_classes(std::string_view document, Index count) const {
    return linear_.top_classes(transform_one(document), count);
  }

  /// Up to `count` terms with a positive weight for a class, by descending weight. The weight of a word
  /// includes its character n-grams, as in the score of a document that has only that word. A character
  /// n-gram is listed only if it outweighs every word that contains it.
  [[nodiscard]] std::vector<WeightedTerm> strongest_terms(const Label& label, Index count) const {
    const ClassScorer scorer(linear_, label);
    std::vector<double> weights(detail::to_size(tfidf_.size()));
    for (Index column = 0; column < tfidf_.size(); ++column)
      weights[detail::to_size(column)] = scorer.weight(column);
    make_attribution().merge_weights_into_words(tfidf_.idf().data(), weights);
    std::vector<WeightedFeature> features;
    for (Index column = 0; column < tfidf_.size(); ++column) {
      if (const double weight = weights[detail::to_size(column)]; weight > 0)
        features.push_back({column, weight});
    }
    std::vector<WeightedTerm> terms;
    for (const auto [column, weight] : detail::select_largest_weights(std::move(features), count))
      terms.push_back({tfidf_.term(column), weight});
    return terms;
  }

  /// The prediction for a document, with the `count` largest contributions of terms and of character n-grams.
  [[nodiscard]] Explanation<Label> explain(std::string_view document, Index count = 10) const {
    const SparseRows<Scalar> x = transform_one(document);
    const auto ranking = linear_.top_classes(x, 2);
    const ClassScorer best(linear_, ranking[0].label);
    const ClassScorer second(linear_, ranking[1].label);
    // The scores of two classes are opposite, so their difference is twice the model's score.
    const double scale = linear_.scorers() == 1 ? 0.5 : 1;
    std::map<Index, double> contributions;
    for (typename SparseRows<Scalar>::InnerIterator entry(x, 0); entry; ++entry)
      contributions[entry.index()] =
          scale * entry.value() * (best.weight(entry.index()) - second.weight(entry.index()));

    detail::TokenList tokens;
    detail::TfidfAccess::get_analyzer(tfidf_).analyze(document, 0, tokens);
    auto [terms, char_ngrams] = make_attribution().attribute_contributions(tokens, contributions);
    detail::keep_largest_weights(terms, count);
    detail::keep_largest_weights(char_ngrams, count);
    return {.label = ranking[0].label,
            .runner_up = ranking[1].label,
            .lead = scale * (ranking[0].score - ranking[1].score),
            .bias = scale * (best.bias() - second.bias()),
            .terms = std::move(terms),
            .char_ngrams = std::move(char_ngrams)};
  }

 private:
  [[nodiscard]] SparseRows<Scalar> transform_one(std::string_view document) const {
    return tfidf_.transform(std::array{document}, 1);
  }
  [[nodiscard]] int resolve_threads(std::optional<int> threads) const {
    return threads.value_or(tfidf_.options().threads);
  }
  [[nodiscard]] detail::WordAttribution make_attribution() const {
    return {detail::TfidfAccess::get_vocabulary(tfidf_), detail::get_char_ngrams(tfidf_.options()),
            detail::TfidfAccess::get_analyzer(tfidf_).get_character_table()};
  }

  TfidfModel<Scalar> tfidf_;
  LinearModel<Scalar, Label> linear_;
};

}  // namespace halfspace
