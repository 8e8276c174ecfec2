// The confidence of predictions: log-loss, precision against coverage, and the most confident errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "halfspace/model/link.hpp"

namespace halfspace {

/// A prediction, compared with the true class.
struct Assessment {
  Index predicted_class = 0;  ///< An index into the model's classes.
  bool is_correct = false;
  /// The probability of the predicted class. For a model without probabilities, the `lead` of an
  /// `Explanation`: the absolute score for two classes, and the difference of the two best scores for more.
  double confidence = 0;
  double log_loss = 0;  ///< −ln of the probability of the true class; 0 for a model without probabilities.
};

/// `scores` is a row of `decision_function`. `true_class` is an index into the model's classes; any other
/// value is a class that the model lacks. As in scikit-learn, a probability counts as at least the machine
/// epsilon.
inline Assessment assess_prediction(const Link& link, std::span<const double> scores, Index true_class) {
  detail::require(!scores.empty(), "scores is empty; expected a score for each scorer");
  const Index best_class = detail::find_best_class(scores);
  Assessment assessment{best_class, best_class == true_class};
  if (link.kind == Link::Kind::none) {
    double second_score = scores.size() == 1 ? 0 : -detail::infinity;
    for (Index k = 0; scores.size() > 1 && k < std::ssize(scores); ++k) {
      if (k != best_class) second_score = std::max<double>(second_score, scores[detail::to_size(k)]);
    }
    assessment.confidence =
        std::abs(scores[scores.size() == 1 ? 0 : detail::to_size(best_class)] - second_score);
    return assessment;
  }
  const std::vector<double> log_probabilities = detail::compute_log_probabilities(link, scores);
  assessment.confidence = std::exp(log_probabilities[detail::to_size(best_class)]);
  assessment.log_loss = -std::log(std::numeric_limits<double>::epsilon());
  if (true_class >= 0 && true_class < std::ssize(log_probabilities))
    assessment.log_loss =
        std::min<double>(assessment.log_loss, -log_probabilities[detail::to_size(true_class)]);
  return assessment;
}

/// The result of abstaining on the rows whose confidence is below `min_confidence`.
struct CoveragePoint {
  double min_confidence = 0;
  double coverage = 0;         ///< The fraction of the rows that get a prediction.
  double precision = 0;        ///< The fraction of those predictions that are correct.
  std::int64_t row_count = 0;  ///< The number of those predictions.
};

struct ConfidenceReport {
  std::optional<double> log_loss;  ///< The mean over the rows. Present if the model has probabilities.
  /// By ascending `min_confidence`, from 0. A point that covers no row is omitted.
  std::vector<CoveragePoint> coverage;
};

/// Accumulates a `ConfidenceReport` from a stream of predictions, in constant memory.
class ConfidenceTally {
 public:
  explicit ConfidenceTally(bool has_probabilities) : has_probabilities_(has_probabilities) {
    constexpr int max_lead_exponent = 40;  // A perceptron's scores have the squared scale of the features.
    bins_.push_back({0});
    if (has_probabilities) {
      for (const double probability : {0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99})
        bins_.push_back({probability});
    } else {
      for (int exponent = -max_lead_exponent; exponent <= max_lead_exponent; ++exponent)
        bins_.push_back({std::ldexp(1.0, exponent)});
    }
  }

  void add(const Assessment& assessment) {
    Bin& bin = *std::prev(std::ranges::upper_bound(bins_.begin() + 1, bins_.end(), assessment.confidence, {},
                                                   &Bin::min_confidence));
    ++bin.row_count;
    bin.correct_count += assessment.is_correct ? 1 : 0;
    log_loss_sum_ += assessment.log_loss;
    ++row_count_;
  }

  /// Throws `InvalidInput` if nothing was added.
  [[nodiscard]] ConfidenceReport make_report() const {
    // A lead has no fixed scale, so a threshold is listed only if it drops and keeps this fraction of the
    // rows.
    constexpr double min_lead_fraction = 0.02;
    detail::require(row_count_ > 0, "there are no rows to evaluate");
    ConfidenceReport report;
    if (has_probabilities_) report.log_loss = log_loss_sum_ / static_cast<double>(row_count_);
    std::int64_t covered_count = 0;
    std::int64_t correct_count = 0;
    for (const auto& bin : std::views::reverse(bins_)) {
      covered_count += bin.row_count;
      correct_count += bin.correct_count;
      const double coverage = static_cast<double>(covered_count) / static_cast<double>(row_count_);
      const bool is_informative = has_probabilities_ ? covered_count > 0 && covered_count < row_count_
                                                     : bin.row_count > 0 && coverage >= min_lead_fraction &&
                                                           coverage <= 1 - min_lead_fraction;
      if (!is_informative && bin.min_confidence > 0) continue;
      report.coverage.insert(
          report.coverage.begin(),
          {bin.min_confidence, coverage,
           static_cast<double>(correct_count) / static_cast<double>(covered_count), covered_count});
    }
    return report;
  }

 private:
  struct Bin {
    double min_confidence;
    std::int64_t row_count = 0;
    std::int64_t correct_count = 0;
  };

  bool has_probabilities_;
  std::vector<Bin> bins_;
  double log_loss_sum_ = 0;
  std::int64_t row_count_ = 0;
};

/// Keeps the `max_count` most confident errors of a stream of predictions.
template <class Item>
class ErrorRanking {
 public:
  explicit ErrorRanking(Index max_count) : max_count_(max_count) {}

  /// `make_item()` describes the row. It is called only for an error that ranks among those kept so far.
  void add(const Assessment& assessment, const auto& make_item) {
    if (assessment.is_correct || max_count_ <= 0) return;
    if (std::ssize(items_) == max_count_) {
      if (!(assessment.confidence > items_.rbegin()->first)) return;
      items_.erase(std::prev(items_.end()));
    }
    items_.emplace(assessment.confidence, make_item());
  }

  /// By descending confidence, and among ties in the order of addition.
  [[nodiscard]] std::vector<Item> list_errors() const {
    std::vector<Item> errors;
    errors.reserve(items_.size());
    for (const auto& [confidence, item] : items_) errors.push_back(item);
    return errors;
  }

 private:
  Index max_count_;
  std::multimap<double, Item, std::greater<>> items_;
};

}  // namespace halfspace
