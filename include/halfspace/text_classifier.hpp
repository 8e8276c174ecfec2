// Trains a text classifier: TF-IDF, then a linear model.
#pragma once

#include <format>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "halfspace/eval/pipeline_traits.hpp"
#include "halfspace/svm.hpp"
#include "halfspace/text/weighting/recipe.hpp"
#include "halfspace/text_model.hpp"

namespace halfspace {

struct TextOptions {
  TfidfOptions terms{};
  Supervision supervision{};
};

/// The options of a soft-margin `LinearSVM` that a `TextClassifier` may replace if there are three or more
/// classes.
struct AutomaticOptions {
  bool loss = false;           ///< By `Loss::squared_hinge`.
  bool class_weights = false;  ///< By `ClassWeights::balanced(0.5)`.
};

/// The settings of a fit that can depend on the data, and the statistics that they depend on.
struct TextRecipe {
  Index document_count = 0;
  Index class_count = 0;
  double mean_token_count = 0;  ///< Per document.
  CharNgrams char_ngrams = CharNgrams::off();
  Index min_df = 1;
  double class_scaling_exponent = 0;  ///< 0 without class scaling.
  std::optional<Loss> loss{};         ///< Unset unless the trainer is a soft-margin `LinearSVM`.
  double class_balance_exponent = 0;  ///< The argument of `ClassWeights::balanced`, or 0.
};

/// For example "character 1-5-grams (weight 0.6), min_df 2, class scaling (exponent 0.13), squared hinge
/// loss".
inline std::string to_string(const TextRecipe& recipe) {
  const auto format_exponent = [](double value) {
    return value == 1 ? "" : std::format(" (exponent {:.2g})", value);
  };
  const auto [min_length, max_length, weight] = recipe.char_ngrams;
  std::string text = recipe.char_ngrams.is_enabled() ? std::format("character {}-{}-grams (weight {:.2g})",
                                                                   min_length, max_length, weight)
                                                     : "no character n-grams";
  text += std::format(", min_df {}", recipe.min_df);
  text += recipe.class_scaling_exponent > 0
              ? ", class scaling" + format_exponent(recipe.class_scaling_exponent)
              : ", no class scaling";
  if (recipe.loss) text += recipe.loss == Loss::hinge ? ", hinge loss" : ", squared hinge loss";
  if (recipe.class_balance_exponent > 0)
    text += ", balanced class weights" + format_exponent(recipe.class_balance_exponent);
  return text;
}

template <Real Scalar, ClassLabel Label, class ReportType = Report>
struct TextFit {
  TextModel<Scalar, Label> model;
  ReportType report;       ///< The trainer's.
  Eigen::VectorXd scores;  ///< Each term's score under a `Selection`; empty without one.
  TextRecipe recipe{};
};

/// `Trainer` is `LinearSVM`, `LogisticRegression` or `Perceptron`, of the same `Scalar`. The options that are
/// unset follow the recipe in docs/text.md. The constructors throw `InvalidInput` if an option is out of
/// range.
template <Real Scalar = float, class Trainer = LinearSVM<Scalar>>
class TextClassifier {
  static_assert(std::same_as<typename Trainer::scalar_type, Scalar>,
                "halfspace: the trainer must have the classifier's precision");

 public:
  using scalar_type = Scalar;

  /// With a default trainer, whose loss and class weights follow the recipe.
  explicit TextClassifier(TextOptions options = {})
      : TextClassifier(std::move(options), Trainer(), {.loss = true, .class_weights = true}) {}

  /// With this trainer, unchanged except for the options that `automatic` enables.
  TextClassifier(TextOptions options, Trainer trainer, AutomaticOptions automatic = {})
      : options_(std::move(options)), trainer_(std::move(trainer)), automatic_(automatic) {
    detail::check_options(options_.terms);
    detail::check_options(options_.supervision);
  }

  [[nodiscard]] const TextOptions& options() const { return options_; }
  /// The trainer before the recipe is applied.
  [[nodiscard]] const Trainer& trainer() const { return trainer_; }

  /// A document of weight 0 is ignored. Any other counts once for the vocabulary and the IDF, and with its
  /// weight in the trainer.
  template <class D = std::initializer_list<std::string_view>,
            class Y = std::initializer_list<std::string_view>>
  [[nodiscard]] auto fit(const D& documents, const Y& labels, const RowWeights& weights = {}) const {
    detail::assert_document_range<D>();
    detail::assert_label_sequence<Y>();
    if constexpr (DocumentRange<D> && LabelSequence<Y>)
      return fit_documents(detail::Documents(documents), detail::encode_labels(labels), weights);
  }

 private:
  friend struct detail::PipelineTraits<TextClassifier>;

  template <class Label>
  [[nodiscard]] auto fit_documents(detail::Documents documents, detail::EncodedLabels<Label> labels,
                                   const RowWeights& weights) const {
    const auto class_indices = detail::mask_zero_weight_rows(labels.class_indices, weights);
    // An ignored document would otherwise affect the order of the columns.
    for (Index i = 0; i < std::min<Index>(documents.size(), class_indices.size()); ++i) {
      if (class_indices[i] < 0) documents.clear_document(i);
    }
    detail::TokenStream stream = detail::tokenize_documents(documents, options_.terms);
    const detail::CorpusStatistics statistics = detail::compute_statistics(stream, class_indices);
    const TextOptions options = resolve_options(statistics);
    const Trainer trainer = configure_trainer(statistics.class_count);
    auto tfidf =
        detail::fit_tfidf<Scalar>(std::move(stream), class_indices, options.terms, options.supervision);
    auto linear = detail::TrainerAccess::fit_rows(trainer, detail::make_row_matrix(tfidf.features),
                                                  std::move(labels), weights);
    return TextFit<Scalar, Label, decltype(linear.report)>{{std::move(tfidf.model), std::move(linear.model)},
                                                           std::move(linear.report),
                                                           std::move(tfidf.scores),
                                                           make_recipe(statistics, options, trainer)};
  }

  [[nodiscard]] TextOptions resolve_options(const detail::CorpusStatistics& statistics) const {
    TextOptions options = options_;
    detail::apply_recipe(statistics, options.terms, options.supervision);
    return options;
  }

  /// One-vs-rest scorers are compared with each other. The squared hinge gives them more comparable scores,
  /// and the class weights keep their biases from favoring the frequent classes.
  [[nodiscard]] Trainer configure_trainer(Index class_count) const {
    return detail::with_options(trainer_, [&]([[maybe_unused]] auto& options) {
      if constexpr (std::same_as<decltype(options), SvmOptions&>) {
        constexpr double class_balance_exponent = 0.5;  // Full balancing lowers the accuracy.
        if (class_count < 3 || options.margin == Margin::hard) return;
        if (automatic_.loss) options.loss = Loss::squared_hinge;
        if (automatic_.class_weights) options.class_weights = ClassWeights::balanced(class_balance_exponent);
      }
    });
  }

  static TextRecipe make_recipe(const detail::CorpusStatistics& statistics, const TextOptions& options,
                                const Trainer& trainer) {
    TextRecipe recipe{.document_count = statistics.document_count,
                      .class_count = statistics.class_count,
                      .mean_token_count = statistics.mean_token_count,
                      .char_ngrams = detail::get_char_ngrams(options.terms),
                      .min_df = detail::get_min_df(options.terms, statistics.document_count),
                      .class_balance_exponent = trainer.options().class_weights.balance_exponent()};
    if (options.supervision.class_scaling)
      recipe.class_scaling_exponent = options.supervision.class_scaling_exponent.value_or(1);
    if constexpr (std::same_as<Trainer, LinearSVM<Scalar>>) {
      if (trainer.options().margin == Margin::soft) recipe.loss = trainer.options().loss;
    }
    return recipe;
  }

  TextOptions options_;
  Trainer trainer_;
  AutomaticOptions automatic_;
};

/// Lets cross-validation, search and calibration take a `TextClassifier` with documents.
template <Real Scalar, class Trainer>
struct detail::PipelineTraits<TextClassifier<Scalar, Trainer>> {
  using Classifier = TextClassifier<Scalar, Trainer>;

  static const Trainer& get_trainer(const Classifier& classifier) { return classifier.trainer(); }
  static Trainer configure_trainer(const Classifier& classifier, Index class_count) {
    return classifier.configure_trainer(class_count);
  }
  static Classifier replace_trainer(const Classifier& classifier, Trainer trainer) {
    return Classifier(classifier.options(), std::move(trainer), classifier.automatic_);
  }

  /// The documents are tokenized once. Each fold learns its own recipe, vocabulary, IDF, class scaling and
  /// selection.
  template <class D>
  static auto make_feature_source(const Classifier& classifier, const D& documents,
                                  Index training_row_count) {
    const auto cache =
        std::make_shared<CorpusCache>(tokenize_documents(Documents(documents), classifier.options().terms));
    // Counts the terms that the folds will most likely use now, while all threads are available.
    if (const Index document_count = cache->get_stream().get_document_count(); document_count > 0) {
      const TextOptions options =
          classifier.resolve_options(compute_statistics(cache->get_stream(), Buffer<int>(document_count, 0)));
      cache->get_corpus(make_count_options(options.terms, training_row_count));
    }
    return [&classifier, cache](const Buffer<int>& class_indices) {
      return compute_fold_features(classifier, *cache, class_indices);
    };
  }

 private:
  static RowMatrix<Scalar> compute_fold_features(const Classifier& classifier, CorpusCache& cache,
                                                 const Buffer<int>& class_indices) {
    const CorpusStatistics statistics = compute_statistics(cache.get_stream(), class_indices);
    const auto [options, supervision] = classifier.resolve_options(statistics);
    const Corpus& corpus = cache.get_corpus(make_count_options(options, statistics.document_count));
    const auto weighting = learn_weighting<Scalar>(corpus, class_indices, options, supervision);
    // Eigen 3.4 cannot move a sparse matrix, so it is constructed in place.
    const std::shared_ptr<const SparseRows<Scalar>> features(new SparseRows<Scalar>(make_tfidf_matrix(
        corpus.counts, weighting.column_map, weighting.idf.data(), options, options.threads)));
    RowMatrix<Scalar> rows = make_row_matrix(*features);
    rows.retain_storage(features);
    return rows;
  }
};

}  // namespace halfspace
