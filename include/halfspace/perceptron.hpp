// The perceptron, in its primal and its dual form.
//
//   primal: on a row with y (w·x + b) ≤ 0,          w += η y x  and  b += η y
//   dual:   on a row with y (Σ α y G + b) ≤ 0,      α += η      and  b += η y,   where G = X Xᵀ
//
// Both forms make the same mistakes in the same order. The updates are in solvers/perceptron/.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "halfspace/train/given_gram.hpp"
#include "halfspace/train/perceptron_driver.hpp"
#include "halfspace/train/trainer.hpp"

namespace halfspace {

enum class Form { primal, dual };

struct PerceptronOptions {
  Form form = Form::primal;
  double learning_rate = 1;  ///< η. It is multiplied by the row weight and the class weight.
  std::int64_t max_epochs = 1000;
  bool shuffle = true;                                ///< Whether to shuffle the rows before each epoch.
  std::size_t cache_bytes = std::size_t{256} << 20U;  ///< The memory budget of the dual form's Gram cache.
  Keep keep = Keep::automatic;
  int threads = 0;  ///< 0 uses all threads that OpenMP provides. The model does not depend on it.
  std::uint64_t seed = 1;
  bool fit_bias = true;
  ClassWeights class_weights{};
  double time_limit = detail::infinity;  ///< In seconds, checked after each epoch.
  Observer observer{};
  /// Called after each update, never concurrently. Each call costs about as much as an epoch.
  std::function<void(const Update&)> on_update{};
  /// Stops with `Status::plateau` once the mistakes no longer decrease and the weights no longer grow.
  bool early_stopping = false;
};

template <Real Scalar, ClassLabel Label>
using PerceptronFit = Fit<Scalar, Label, PerceptronReport>;

/// `Scalar` is the scalar type of the model. `fit` is declared in train/trainer.hpp. Every function throws
/// `InvalidInput` on invalid data or options.
template <Real Scalar = double>
class Perceptron : public detail::TrainerBase<Scalar, PerceptronOptions> {
 public:
  explicit Perceptron(PerceptronOptions options = {}) : Perceptron::TrainerBase(std::move(options)) {
    const double learning_rate = this->options().learning_rate;
    detail::require_option(learning_rate > 0 && std::isfinite(learning_rate), "learning_rate",
                           "learning_rate must be positive and finite, got {}", learning_rate);
    detail::require_option(this->options().max_epochs > 0, "max_epochs",
                           "max_epochs must be positive, got {}", this->options().max_epochs);
  }

  /// Trains from the weights of `start`, whose classes need not all occur in y. α counts only the new
  /// updates.
  template <ClassLabel Label, FeatureMatrix M, LabelSequence Y = std::initializer_list<int>>
  [[nodiscard]] PerceptronFit<Scalar, Label> fit_from(const LinearModel<Scalar, Label>& start, const M& X,
                                                      const Y& y, const RowWeights& weights = {}) const {
    return fit_rows(detail::make_row_matrix(X),
                    detail::reencode_labels(start.classes(), detail::encode_labels(y)), weights, &start);
  }

  /// Online learning: one epoch over a batch, in order, which returns the last weights. Start from
  /// `LinearModel::zero`. The batch boundaries affect only rounding. Balanced class weights are rejected,
  /// because they would depend on those boundaries.
  template <ClassLabel Label, FeatureMatrix M, LabelSequence Y = std::initializer_list<int>>
  [[nodiscard]] PerceptronFit<Scalar, Label> update(const LinearModel<Scalar, Label>& model, const M& X,
                                                    const Y& y, const RowWeights& weights = {}) const {
    PerceptronOptions single_epoch = this->options();
    detail::require_option(!single_epoch.class_weights.is_balanced(), "class_weights",
                           "update does not accept balanced class_weights, which would differ from batch to "
                           "batch; give an explicit weight for each class");
    single_epoch.max_epochs = 1;
    single_epoch.shuffle = false;
    single_epoch.keep = Keep::last;
    return Perceptron(std::move(single_epoch)).fit_from(model, X, y, weights);
  }

  /// The dual form, with a precomputed Gram matrix X Xᵀ.
  template <FeatureMatrix M, FeatureMatrix G, LabelSequence Y = std::initializer_list<int>>
  [[nodiscard]] PerceptronFit<Scalar, LabelOf<Y>> fit_with_gram(const M& X, const G& gram, const Y& y,
                                                                const RowWeights& weights = {}) const {
    detail::require(gram.rows() == X.rows() && gram.cols() == X.rows(),
                    "X has {} rows but its Gram matrix is {} x {}", X.rows(), gram.rows(), gram.cols());
    const auto gram_rows = [&] {  // The matrix is symmetric, so either storage order can be read in place.
      if constexpr (G::IsRowMajor) {
        return detail::make_row_matrix(gram);
      } else {
        return detail::make_row_matrix(gram.transpose());
      }
    }();
    for (Index i = 0; i < gram_rows.size(); ++i)
      detail::require_finite(gram_rows[i], i, std::identity{}, "the Gram matrix");
    return fit_rows(detail::make_row_matrix(X), detail::encode_labels(y), weights, nullptr,
                    [&](Index i, double* row) { detail::add_scaled(gram_rows[i], 1.0, row); });
  }

 private:
  friend detail::TrainerAccess;

  [[nodiscard]] detail::PreprocessingOptions get_preprocessing_options() const {
    const PerceptronOptions& options = this->options();
    return {.fit_bias = options.fit_bias,
            .center = false,
            .threads = options.threads,
            .class_weights = options.class_weights};
  }

  /// `initial_model` may be null, and `add_gram_row` may be empty.
  template <class T, class Label>
  [[nodiscard]] PerceptronFit<Scalar, Label> fit_rows(
      detail::RowMatrix<T> rows, detail::EncodedLabels<Label> labels, const RowWeights& weights,
      const std::type_identity_t<LinearModel<Scalar, Label>>* initial_model = nullptr,
      const detail::AddGramRow& add_gram_row = {}) const {
    const PerceptronOptions& options = this->options();
    detail::Monitor monitor(options.max_epochs, options.time_limit, options.observer);
    detail::PreprocessingOptions preprocessing = get_preprocessing_options();
    preprocessing.keep_empty_classes = initial_model != nullptr;
    const detail::TrainingSet<T, Label> set(std::move(rows), std::move(labels), weights, preprocessing);
    std::optional<detail::GramCache<T>> cache;
    if (options.form == Form::dual && !add_gram_row)
      cache.emplace(set.data().rows, options.cache_bytes, options.threads);
    detail::FitBuilder<Scalar, Label, PerceptronReport> builder(set, set.classes(), initial_model);

    // The scorers share the cache and `on_update`, so with either they run serially.
    detail::parallel_for(set.scorer_count(), cache || options.on_update ? 1 : options.threads, [&](Index k) {
      const detail::BinaryDataset<T> dataset(set.data(), detail::get_positive_class(k, set.scorer_count()));
      const detail::PrimalDualIterate initial =
          initial_model ? set.make_iterate(*initial_model, k)
                        : detail::PrimalDualIterate{{}, detail::Vector::Zero(set.data().rows.cols())};
      const auto train_scorer = [&](auto form) {
        detail::PerceptronDriver driver(dataset, std::move(form), initial,
                                        make_epoch_settings(set, k, set.scorer_count()));
        PerceptronReport report = driver.run_epochs(monitor);
        if (cache) report.cache = cache->take_report();
        const detail::PrimalDualIterate result = driver.get_result(report.status);
        builder.add_scorer(k, result.w, result.b, result.alpha, std::move(report));
      };
      if (cache) return train_scorer(detail::DualForm(dataset, initial.w, *cache));
      if (!add_gram_row) return train_scorer(detail::PrimalForm(dataset, initial.w));
      detail::GivenGram gram(set, add_gram_row);
      train_scorer(detail::DualForm(dataset, initial.w, gram));
    });
    monitor.rethrow_observer_exception();
    return std::move(builder).build(Link{});
  }

  [[nodiscard]] detail::EpochSettings make_epoch_settings(const detail::InputIndexMap& index_map,
                                                          Index scorer, Index scorer_count) const {
    const PerceptronOptions& options = this->options();
    detail::EpochSettings settings{scorer,       scorer_count, options.learning_rate, options.shuffle,
                                   options.seed, options.keep, options.early_stopping};
    if (options.on_update) {
      settings.on_update = [&index_map, &options](Update step) {
        step.row = index_map.get_input_row(step.row);
        step.weights = index_map.scatter_to_input_columns(step.weights);
        step.alpha = index_map.scatter_to_input_rows(step.alpha);
        options.on_update(step);
      };
    }
    return settings;
  }
};

}  // namespace halfspace
