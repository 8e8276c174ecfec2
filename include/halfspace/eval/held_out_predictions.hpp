// What the models of the folds predict for their held-out rows.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "halfspace/data/weights.hpp"
#include "halfspace/eval/confidence.hpp"
#include "halfspace/train/report.hpp"

namespace halfspace::detail {

/// What is recorded for each row besides its predicted class.
struct RecordingOptions {
  bool assessments = false;
  bool scores = false;
};

/// A model lacks the classes that have no weight, so its class indices can differ from those of the data.
/// Stratification gives the models of all folds the same classes.
struct FoldPredictions {
  struct Row {
    Index index;
    int true_class;  ///< These two are class indices of the data.
    int predicted_class;
  };

  FoldPredictions() = default;
  FoldPredictions(Buffer<int> model_classes, Index data_class_count, Link model_link, Status fit_status,
                  RecordingOptions options)
      : data_class_indices(std::move(model_classes)),
        model_class_indices(data_class_count, -1),
        link(model_link),
        status(fit_status),
        recording(options) {
    for (int k = 0; k < data_class_indices.size(); ++k) model_class_indices[data_class_indices[k]] = k;
  }

  void add_row(Index index, int true_class, std::span<const double> row_scores) {
    rows.push_back({index, true_class, data_class_indices[find_best_class(row_scores)]});
    if (recording.assessments)
      assessments.push_back(assess_prediction(link, row_scores, model_class_indices[true_class]));
    if (recording.scores) scores.insert(scores.end(), row_scores.begin(), row_scores.end());
  }

  Buffer<int> data_class_indices;   ///< For each class of the model.
  Buffer<int> model_class_indices;  ///< For each class of the data; −1 if the model lacks it.
  Link link;
  Status status = Status::converged;
  RecordingOptions recording;
  std::vector<Row> rows;
  std::vector<Assessment> assessments;
  std::vector<double> scores;  ///< Row-major, with a column for each scorer.
};

/// An element for each fold.
using HeldOutPredictions = std::vector<FoldPredictions>;

inline bool is_cancelled(const HeldOutPredictions& predictions) {
  return std::ranges::contains(predictions, Status::cancelled, &FoldPredictions::status);
}

/// The scores of all folds, without the rows of a class that the models lack.
struct HeldOutScores {
  /// `predictions` must have recorded scores.
  HeldOutScores(const HeldOutPredictions& predictions, const RowWeights& row_weights)
      : scorer_count(get_scorer_count(predictions.front().data_class_indices.size())) {
    double weight_sum = 0;
    for (const FoldPredictions& fold : predictions) {
      for (Index k = 0; k < std::ssize(fold.rows); ++k) {
        const FoldPredictions::Row& row = fold.rows[to_size(k)];
        if (fold.model_class_indices[row.true_class] < 0) continue;
        true_classes.push_back(fold.model_class_indices[row.true_class]);
        weights.push_back(row_weights[row.index]);
        weight_sum += row_weights[row.index];
        for (Index j = 0; j < scorer_count; ++j) scores.push_back(fold.scores[to_size(k * scorer_count + j)]);
      }
    }
    for (double& weight : weights) weight *= static_cast<double>(get_row_count()) / weight_sum;
  }

  [[nodiscard]] Index get_row_count() const { return true_classes.size(); }
  [[nodiscard]] double get_score(Index row, Index scorer) const {
    return scores[row * scorer_count + scorer];
  }
  [[nodiscard]] bool is_positive(Index row, Index scorer) const {
    return true_classes[row] == get_positive_class(scorer, scorer_count);
  }

  Index scorer_count;
  Buffer<double> scores;     ///< Row-major.
  Buffer<int> true_classes;  ///< Class indices of the model.
  Buffer<double> weights;    ///< Scaled to a mean of 1.
};

}  // namespace halfspace::detail
