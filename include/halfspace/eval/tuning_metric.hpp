// The metrics that the search for C and the decision threshold optimize.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "halfspace/eval/metrics.hpp"
#include "halfspace/eval/softmax_calibration.hpp"

namespace halfspace {

enum class Metric {
  accuracy,
  macro_f1,
  micro_f1,  ///< Equal to the accuracy, because each row has one label.
  balanced_accuracy,
  roc_auc,
  log_loss,  ///< Lower is better. The scores of a model without probabilities are calibrated first.
};

constexpr std::string_view to_string(Metric metric) {
  constexpr std::array names{"accuracy", "macro_f1", "micro_f1", "balanced_accuracy", "roc_auc", "log_loss"};
  return names[static_cast<std::size_t>(metric)];
}

/// Whether the metric is a function of the predicted labels, so that a decision threshold can be tuned for
/// it.
constexpr bool is_label_metric(Metric metric) {
  return metric != Metric::roc_auc && metric != Metric::log_loss;
}

namespace detail {

/// Row counts of one class, which may be weighted.
struct ClassCounts {
  double correct = 0;
  double predicted = 0;
  double actual = 0;
};

/// As in `Evaluation`, a macro average omits a class for which its ratio is 0 / 0.
inline double compute_label_metric(Metric metric, std::span<const ClassCounts> classes) {
  double numerator = 0;
  double denominator = 0;
  for (const auto& [correct, predicted, actual] : classes) {
    if (metric == Metric::accuracy || metric == Metric::micro_f1) {
      numerator += correct;
      denominator += actual;
    } else if (const double total = metric == Metric::macro_f1 ? (predicted + actual) / 2 : actual;
               total > 0) {
      numerator += correct / total;
      ++denominator;
    }
  }
  return denominator > 0 ? numerator / denominator : 0;
}

/// The macro average over the scorers that have both positive and negative rows.
inline double compute_mean_auc(const HeldOutScores& samples) {
  double sum = 0;
  double scorer_count = 0;
  Buffer<double> column(samples.get_row_count());
  for (Index k = 0; k < samples.scorer_count; ++k) {
    const int positive_class = get_positive_class(k, samples.scorer_count);
    const Index positive_count = std::ranges::count(samples.true_classes, positive_class);
    if (positive_count == 0 || positive_count == column.size()) continue;
    for (Index i = 0; i < column.size(); ++i) column[i] = samples.get_score(i, k);
    sum += compute_binary_auc(column.data(), samples.true_classes, positive_class);
    ++scorer_count;
  }
  require_option(scorer_count > 0, "metric",
                 "the metric roc_auc needs two classes with at least two rows each");
  return sum / scorer_count;
}

/// `link` is that of the models.
inline double compute_log_loss(const HeldOutScores& samples, const Link& link) {
  if (link.kind == Link::Kind::none) {
    SoftmaxCalibrator calibrator(samples, /*fits_offsets=*/true);
    std::ignore = calibrator.fit();
    return calibrator.get_log_loss();
  }
  double sum = 0;
  for (Index i = 0; i < samples.get_row_count(); ++i) {
    const std::span scores(&samples.scores[i * samples.scorer_count], to_size(samples.scorer_count));
    sum += assess_prediction(link, scores, samples.true_classes[i]).log_loss;
  }
  return sum / static_cast<double>(std::max<Index>(samples.get_row_count(), 1));
}

/// Over the pooled rows, each counted once. `predictions` must have recorded scores unless `is_label_metric`.
inline double compute_metric(Metric metric, const HeldOutPredictions& predictions) {
  if (metric == Metric::roc_auc) return compute_mean_auc(HeldOutScores(predictions, {}));
  if (metric == Metric::log_loss)
    return compute_log_loss(HeldOutScores(predictions, {}), predictions.front().link);
  std::vector<ClassCounts> classes(to_size(predictions.front().model_class_indices.size()));
  for (const FoldPredictions& fold : predictions) {
    for (const FoldPredictions::Row& row : fold.rows) {
      ++classes[to_size(row.true_class)].actual;
      ++classes[to_size(row.predicted_class)].predicted;
      classes[to_size(row.true_class)].correct += row.true_class == row.predicted_class ? 1 : 0;
    }
  }
  return compute_label_metric(metric, classes);
}

/// The threshold on the score of two classes that maximizes a label metric, with weighted rows. It is 0 if
/// that is optimal, and otherwise midway between two adjacent scores. Among ties it is the closest to 0.
inline double find_best_threshold(Metric metric, const HeldOutScores& samples) {
  const Index row_count = samples.get_row_count();
  if (row_count == 0) return 0;
  std::vector<std::pair<double, Index>> order;
  std::array<double, 2> totals{};
  for (Index i = 0; i < row_count; ++i) {
    order.emplace_back(samples.scores[i], i);
    totals[to_size(samples.true_classes[i])] += samples.weights[i];
  }
  std::ranges::sort(order);
  // To predict one class for all rows, the threshold lies outside the scores by half of their range.
  const double range = order.back().first - order.front().first;
  const double padding = range > 0 ? range : 1;

  std::array<double, 2> below{};         // The weight of each class that is predicted negative.
  std::pair best(-infinity, -infinity);  // The metric, and −|threshold|.
  double best_threshold = 0;
  for (Index k = 0; k <= row_count; ++k) {
    const double low = k > 0 ? order[to_size(k - 1)].first : order.front().first - padding;
    const double high = k < row_count ? order[to_size(k)].first : order.back().first + padding;
    if (low < high) {
      const std::array above{totals[0] - below[0], totals[1] - below[1]};
      const std::array<ClassCounts, 2> classes{
          {{below[0], below[0] + below[1], totals[0]}, {above[1], above[0] + above[1], totals[1]}}};
      const bool contains_zero = (k == 0 || low <= 0) && (k == row_count || high > 0);
      const double threshold = contains_zero ? 0 : std::midpoint(low, high);
      if (const std::pair rank(compute_label_metric(metric, classes), -std::abs(threshold)); rank > best) {
        best = rank;
        best_threshold = threshold;
      }
    }
    if (k == row_count) break;
    const Index row = order[to_size(k)].second;
    below[to_size(samples.true_classes[row])] += samples.weights[row];
  }
  return best_threshold;
}

}  // namespace detail
}  // namespace halfspace
