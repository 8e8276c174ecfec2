// Classification metrics: accuracy, precision, recall, F1, the confusion matrix and ROC AUC.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "halfspace/data/labels.hpp"

namespace halfspace {

/// A ratio whose denominator is 0 is reported as 0.
struct Scores {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  std::int64_t support = 0;  ///< The number of rows with this true class.
};

template <ClassLabel Label>
struct Evaluation {
  std::vector<Label> classes;  ///< The labels that are true or predicted for some row, sorted.
  /// A row for each true class and a column for each predicted class.
  Eigen::Matrix<std::int64_t, Eigen::Dynamic, Eigen::Dynamic> confusion;
  std::vector<Scores> per_class{};
  Scores macro{};  ///< The unweighted mean over the classes.
  Scores micro{};  ///< From the counts summed over the classes.
  double accuracy = 0;
  std::int64_t samples = 0;

  /// The mean recall of the classes that are true for some row.
  [[nodiscard]] double balanced_accuracy() const {
    double recall_sum = 0;
    double class_count = 0;
    for (const Scores& scores : per_class) {
      recall_sum += scores.recall;
      class_count += scores.support > 0 ? 1 : 0;
    }
    return class_count > 0 ? recall_sum / class_count : 0;
  }
};

/// Accumulates a confusion matrix from a stream of predictions, in memory that is independent of their
/// number.
template <ClassLabel Label>
class Tally {
 public:
  void add(const Label& truth, const Label& predicted) { ++counts_[{truth, predicted}]; }

  /// Throws `InvalidInput` if nothing was added.
  [[nodiscard]] Evaluation<Label> evaluation() const {
    detail::require(!counts_.empty(), "there are no rows to evaluate");
    std::vector<Label> labels;  // The true and the predicted label of each cell.
    for (const auto& [cell, count] : counts_) labels.insert(labels.end(), {cell.first, cell.second});
    auto [classes, class_indices] = detail::encode_labels(labels);
    const Index class_count = std::ssize(classes);
    Evaluation<Label> result{std::move(classes), decltype(result.confusion)::Zero(class_count, class_count)};
    Index offset = 0;
    for (const auto& [cell, count] : counts_) {
      result.confusion(class_indices[offset], class_indices[offset + 1]) = count;
      offset += 2;
    }
    result.samples = result.macro.support = result.confusion.sum();
    for (Index k = 0; k < class_count; ++k) {
      const Scores& scores = result.per_class.emplace_back(compute_scores(
          result.confusion(k, k), result.confusion.col(k).sum(), result.confusion.row(k).sum()));
      result.macro.precision += scores.precision;
      result.macro.recall += scores.recall;
      result.macro.f1 += scores.f1;
    }
    for (double* sum : {&result.macro.precision, &result.macro.recall, &result.macro.f1})
      *sum /= static_cast<double>(class_count);
    result.micro = compute_scores(result.confusion.trace(), result.samples, result.samples);
    result.accuracy = result.micro.recall;
    return result;
  }

 private:
  static Scores compute_scores(std::int64_t true_positives, std::int64_t predicted_count,
                               std::int64_t actual_count) {
    const auto divide = [](std::int64_t numerator, std::int64_t denominator) {
      return denominator > 0 ? static_cast<double>(numerator) / static_cast<double>(denominator) : 0;
    };
    return {divide(true_positives, predicted_count), divide(true_positives, actual_count),
            divide(2 * true_positives, predicted_count + actual_count), actual_count};
  }

  std::map<std::pair<Label, Label>, std::int64_t> counts_;
};

template <LabelSequence Y = std::initializer_list<int>, LabelSequence P = Y>
Evaluation<LabelOf<Y>> evaluate(const Y& truth, const P& predicted) {
  static_assert(std::same_as<LabelOf<Y>, LabelOf<P>>,
                "halfspace: the true and the predicted labels must have the same type");
  const auto [true_classes, true_indices] = detail::encode_labels(truth);
  const auto [predicted_classes, predicted_indices] = detail::encode_labels(predicted);
  detail::require(true_indices.size() == predicted_indices.size(), "there are {} labels but {} predictions",
                  true_indices.size(), predicted_indices.size());
  Tally<LabelOf<Y>> tally;
  for (Index i = 0; i < true_indices.size(); ++i) {
    tally.add(true_classes[detail::to_size(true_indices[i])],
              predicted_classes[detail::to_size(predicted_indices[i])]);
  }
  return tally.evaluation();
}

namespace detail {

/// The normalized Mann–Whitney U statistic of `positive_class` against the other classes.
inline double compute_binary_auc(const double* scores, const Buffer<int>& class_indices, int positive_class) {
  const Index row_count = class_indices.size();
  Buffer<Index> order(row_count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return scores[i]; });
  double positive_count = 0;
  double negative_count = 0;
  double concordant_pair_count = 0;
  for (Index first = 0, last = 0; first < row_count; first = last) {
    double tied_positives = 0;
    for (; last < row_count && scores[order[last]] == scores[order[first]]; ++last)
      tied_positives += class_indices[order[last]] == positive_class ? 1 : 0;
    const double tied_negatives = static_cast<double>(last - first) - tied_positives;
    concordant_pair_count += tied_positives * (negative_count + tied_negatives / 2);
    positive_count += tied_positives;
    negative_count += tied_negatives;
  }
  return concordant_pair_count / (positive_count * negative_count);
}

}  // namespace detail

/// The area under the ROC curve: the probability that a positive row scores above a negative one, with a tie
/// counted as ½. With two classes, `scores` may be a vector or a single column, for the larger label.
/// Otherwise it has a column for each class of `truth`, in sorted order, and the result is the one-vs-rest
/// macro average.
template <LabelSequence Y = std::initializer_list<int>, class S = std::initializer_list<double>>
double roc_auc(const Y& truth, const S& scores) {
  const auto labels = detail::encode_labels(truth);
  const Index row_count = labels.class_indices.size();
  const Index class_count = std::ssize(labels.classes);
  detail::require(class_count >= 2, "ROC AUC needs rows of at least two classes, got {}", class_count);
  Eigen::MatrixXd score_matrix;
  if constexpr (detail::EigenExpression<S>) {
    score_matrix = scores.template cast<double>();
  } else {
    std::vector<double> values;
    detail::for_each_element(scores, [&](auto score) { values.push_back(static_cast<double>(score)); });
    score_matrix = Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
  }
  const Index column_count = score_matrix.cols();
  detail::require(score_matrix.rows() == row_count &&
                      (column_count == class_count || column_count == detail::get_scorer_count(class_count)),
                  "scores is {} x {}; expected {} x {} for {} classes", score_matrix.rows(), column_count,
                  row_count, detail::get_scorer_count(class_count), class_count);
  detail::require(!score_matrix.hasNaN(), "scores contains NaN");

  double sum = 0;
  for (Index k = 0; k < column_count; ++k) {
    sum += detail::compute_binary_auc(score_matrix.col(k).data(), labels.class_indices,
                                      detail::get_positive_class(k, column_count));
  }
  return sum / static_cast<double>(column_count);
}

}  // namespace halfspace
