// Trains on each fold and scores its held-out rows, for cross-validation, search and calibration.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "halfspace/eval/folds.hpp"
#include "halfspace/eval/held_out_predictions.hpp"
#include "halfspace/eval/pipeline_traits.hpp"
#include "halfspace/train/trainer.hpp"

namespace halfspace::detail {

/// The held-out rows remain in the training data with weight 0, which avoids copying the others.
template <class T, class Label>
struct Fold {
  RowMatrix<T> rows;
  const EncodedLabels<Label>& labels;
  RowWeights weights;
  Buffer<Index> held_out_rows;

  template <Trainer LinearTrainer>
  [[nodiscard]] auto fit(const LinearTrainer& trainer, const auto&... warm_start) const {
    return TrainerAccess::fit_rows(trainer, rows, labels, weights, warm_start...);
  }

  /// `status` is that of the fit that gave `model`.
  template <class Scalar>
  [[nodiscard]] FoldPredictions predict(const LinearModel<Scalar, Label>& model, Status status,
                                        RecordingOptions recording) const {
    FoldPredictions predictions(find_class_indices(labels.classes, model.classes()),
                                std::ssize(labels.classes), model.link(), status, recording);
    RowMatrix<T> test_rows = rows;
    test_rows.select_rows(held_out_rows);
    ModelAccess::score_rows(model, test_rows, 1, [&](Index k, std::span<const double> scores) {
      predictions.add_row(held_out_rows[k], labels.class_indices[held_out_rows[k]], scores);
    });
    return predictions;
  }
};

/// The folds of one data set. A fold's features are computed when it runs, and freed afterwards.
template <class T, class Label>
class FoldRunner {
 public:
  using FeatureSource = std::function<RowMatrix<T>(const Buffer<int>& class_indices)>;

  /// `make_source` and its result are as in `PipelineTraits::make_feature_source`.
  FoldRunner(EncodedLabels<Label> labels, const FoldOptions& options, int threads,
             const std::function<FeatureSource(Index training_row_count)>& make_source)
      : labels_(std::move(labels)),
        weights_(options.weights),
        threads_(threads),
        fold_indices_(stratified_folds(labels_.class_indices, options)),
        fold_count_(fold_indices_.empty() ? 0 : 1 + *std::ranges::max_element(fold_indices_)),
        test_row_count_(std::ssize(fold_indices_) - std::ranges::count(fold_indices_, -1)),
        feature_source_(make_source(test_row_count_ * (fold_count_ - 1) / std::max<Index>(fold_count_, 1))) {
    require(fold_count_ >= 2, "cross-validation needs a class with at least two rows");
  }

  [[nodiscard]] const EncodedLabels<Label>& labels() const { return labels_; }
  [[nodiscard]] const std::vector<int>& fold_indices() const { return fold_indices_; }
  [[nodiscard]] const RowWeights& weights() const { return weights_; }
  [[nodiscard]] Index fold_count() const { return fold_count_; }
  /// The number of classes with a row of positive weight. Stratification keeps each in every training set.
  [[nodiscard]] Index class_count() const {
    return count_classes(mask_zero_weight_rows(labels_.class_indices, weights_));
  }

  /// The fold with index `fold_count()` holds out no row.
  [[nodiscard]] Fold<T, Label> make_fold(Index fold_index) const {
    std::vector<double> weights(fold_indices_.size());
    Buffer<Index> held_out_rows;
    for (Index i = 0; i < std::ssize(weights); ++i) {
      const bool is_held_out = fold_indices_[to_size(i)] == fold_index;
      if (is_held_out) held_out_rows.push_back(i);
      weights[to_size(i)] = is_held_out ? 0 : weights_[i];
    }
    return {feature_source_(mask_zero_weight_rows(labels_.class_indices, weights)), labels_, weights,
            std::move(held_out_rows)};
  }

  /// Calls `task(fold_index, fold)` for each fold, possibly from several threads at once.
  void for_each_fold(const std::function<void(Index, const Fold<T, Label>&)>& task) const {
    // With at least this many threads per fold, the folds run serially and each fit uses all the threads.
    constexpr Index min_threads_per_serial_fold = 6;
    const bool run_serially = get_thread_count(threads_) >= min_threads_per_serial_fold * fold_count_;
    parallel_for(fold_count_, run_serially ? 1 : threads_,
                 [&](Index fold_index) { task(fold_index, make_fold(fold_index)); });
  }

  template <Trainer LinearTrainer>
  [[nodiscard]] HeldOutPredictions predict_held_out_rows(const LinearTrainer& trainer,
                                                         RecordingOptions recording) const {
    HeldOutPredictions predictions(to_size(fold_count_));
    for_each_fold([&](Index fold_index, const Fold<T, Label>& fold) {
      const auto fit = fold.fit(trainer);
      predictions[to_size(fold_index)] = fold.predict(fit.model, fit.report.status, recording);
    });
    return predictions;
  }

  /// The folds of the training rows of `fold`, for nested cross-validation.
  [[nodiscard]] FoldRunner make_nested_runner(const Fold<T, Label>& fold, FoldOptions options) const {
    options.weights = fold.weights;
    return FoldRunner(labels_, options, 1, [&](Index /*training_row_count*/) { return feature_source_; });
  }

 private:
  EncodedLabels<Label> labels_;
  RowWeights weights_;
  int threads_;
  std::vector<int> fold_indices_;
  Index fold_count_;
  Index test_row_count_;
  FeatureSource feature_source_;
};

/// `pipeline` and `data` must outlive the result.
template <class Pipeline, class Input, class Y>
auto make_fold_runner(const Pipeline& pipeline, const Input& data, const Y& y, const FoldOptions& options) {
  assert_label_sequence<Y>();
  using Traits = PipelineTraits<Pipeline>;
  const auto make_source = [&](Index training_row_count) {
    return Traits::make_feature_source(pipeline, data, training_row_count);
  };
  using T = decltype(make_source(0)(Buffer<int>()))::value_type;
  return FoldRunner<T, LabelOf<Y>>(encode_labels(y), options, Traits::get_trainer(pipeline).options().threads,
                                   make_source);
}

/// The linear trainer of `pipeline`, for folds that run concurrently. Calls to its observer are serialized,
/// and once the observer has cancelled one fold it cancels all.
template <class Pipeline>
auto make_fold_trainer(const Pipeline& pipeline, Index class_count) {
  struct ObserverState {
    std::mutex mutex;
    bool is_cancelled = false;
  };
  return with_options(PipelineTraits<Pipeline>::configure_trainer(pipeline, class_count), [](auto& options) {
    if (options.observer) {
      options.observer = [state = std::make_shared<ObserverState>(),
                          observer = options.observer](const Progress& progress) {
        const std::scoped_lock lock(state->mutex);
        state->is_cancelled = state->is_cancelled || !observer(progress);
        return !state->is_cancelled;
      };
    }
    if constexpr (requires { options.on_update; }) options.on_update = nullptr;  // It traces a single fit.
  });
}

}  // namespace halfspace::detail
