// Stratified k-fold cross-validation.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "halfspace/eval/postprocessing.hpp"

namespace halfspace {
namespace detail {

/// Member `Position` of `members`, with the value category of `Self`. The result types of eval/ use it for
/// the tuple protocol, so that appending a member does not break their structured bindings.
template <std::size_t Position, class Self>
constexpr auto&& forward_member(auto&... members) {
  auto& member = std::get<Position>(std::tie(members...));
  if constexpr (std::is_lvalue_reference_v<Self>) {
    return member;
  } else {
    return std::move(member);
  }
}

template <std::size_t Position, class Result>
using BoundMember = std::remove_reference<decltype(std::declval<Result&>().template get<Position>())>;

}  // namespace detail

/// A structured binding takes the first five members.
template <ClassLabel Label>
struct CrossValidation {
  Evaluation<Label> evaluation;       ///< Of the pooled held-out predictions.
  std::vector<double> fold_accuracy;  ///< One for each fold.
  std::vector<int> fold_of;           ///< The result of `stratified_folds`.
  /// For each row, the prediction of the model that held it out; its true label if it was never held out.
  std::vector<Label> predicted;
  Status status = Status::converged;  ///< The worst status of the folds' fits.
  ConfidenceReport confidence_report{};
  std::vector<double> confidence{};         ///< For each row, as in `Assessment`; 0 if it was never held out.
  std::vector<Index> misclassified_rows{};  ///< By descending confidence.

  template <std::size_t Position, class Self>
  constexpr auto&& get(this Self&& self) {
    return detail::forward_member<Position, Self>(self.evaluation, self.fold_accuracy, self.fold_of,
                                                  self.predicted, self.status);
  }
};

namespace detail {

/// `predictions` must have recorded assessments.
template <class Label>
CrossValidation<Label> summarize_folds(const HeldOutPredictions& predictions,
                                       const EncodedLabels<Label>& labels,
                                       const std::vector<int>& fold_indices) {
  CrossValidation<Label> result{{}, {}, fold_indices, {}};
  for (const int class_index : labels.class_indices)
    result.predicted.push_back(labels.classes[to_size(class_index)]);
  result.confidence.resize(fold_indices.size());
  Tally<Label> tally;
  ConfidenceTally confidence_tally(predictions.front().link.kind != Link::Kind::none);
  std::vector<std::pair<double, Index>> errors;  // −confidence and the row.
  for (const FoldPredictions& fold : predictions) {
    const std::size_t previous_error_count = errors.size();
    for (std::size_t k = 0; k < fold.rows.size(); ++k) {
      const auto [row, true_class, predicted_class] = fold.rows[k];
      const Assessment& assessment = fold.assessments[k];
      result.predicted[to_size(row)] = labels.classes[to_size(predicted_class)];
      result.confidence[to_size(row)] = assessment.confidence;
      tally.add(labels.classes[to_size(true_class)], labels.classes[to_size(predicted_class)]);
      confidence_tally.add(assessment);
      if (!assessment.is_correct) errors.emplace_back(-assessment.confidence, row);
    }
    const std::size_t correct_count = fold.rows.size() - (errors.size() - previous_error_count);
    result.fold_accuracy.push_back(static_cast<double>(correct_count) /
                                   static_cast<double>(fold.rows.size()));
    result.status = std::max<Status>(result.status, fold.status);
  }
  std::ranges::sort(errors);
  for (const auto& error : errors) result.misclassified_rows.push_back(error.second);
  result.evaluation = tally.evaluation();
  result.confidence_report = confidence_tally.make_report();
  return result;
}

}  // namespace detail

/// `trainer` is any trainer with a matrix as `data`, or a `TextClassifier` with documents. Nothing is learned
/// from a held-out row, not even the vocabulary or the IDF: each fold learns its `postprocessing` by a nested
/// cross-validation of its training rows. The folds run on the trainer's threads.
template <class Trainer, class Input, class Y = std::initializer_list<int>>
CrossValidation<LabelOf<Y>> cross_validate(const Trainer& trainer, const Input& data, const Y& y,
                                           const FoldOptions& options = {},
                                           const Postprocessing& postprocessing = {}) {
  const auto runner = detail::make_fold_runner(trainer, data, y, options);
  const auto fold_trainer = detail::make_fold_trainer(trainer, runner.class_count());
  detail::check_postprocessing(postprocessing, fold_trainer.options().fit_bias);
  detail::HeldOutPredictions predictions(detail::to_size(runner.fold_count()));
  runner.for_each_fold([&](Index fold_index, const auto& fold) {
    const detail::ScoreAdjustment adjustment =
        postprocessing.uses_folds()
            ? detail::learn_adjustment(fold_trainer, runner.make_nested_runner(fold, options), postprocessing)
            : detail::make_fixed_adjustment(postprocessing, runner.class_count());
    const auto fit = fold.fit(adjustment.configure_pipeline(fold_trainer));
    predictions[detail::to_size(fold_index)] =
        fold.predict(adjustment.adjust_model(fit.model),
                     adjustment.is_cancelled ? Status::cancelled : fit.report.status, {.assessments = true});
  });
  return detail::summarize_folds(predictions, runner.labels(), runner.fold_indices());
}

}  // namespace halfspace

// NOLINTBEGIN(bugprone-std-namespace-modification,cert-dcl58-cpp): the standard permits these
// specializations.
template <class Label>
struct std::tuple_size<halfspace::CrossValidation<Label>> : std::integral_constant<std::size_t, 5> {};
template <std::size_t Position, class Label>
struct std::tuple_element<Position, halfspace::CrossValidation<Label>>
    : halfspace::detail::BoundMember<Position, halfspace::CrossValidation<Label>> {};
// NOLINTEND(bugprone-std-namespace-modification,cert-dcl58-cpp)
