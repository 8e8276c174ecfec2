// Converts scores to a predicted class and to probabilities that are consistent with it.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "halfspace/data/labels.hpp"

namespace halfspace {

/// The function that maps scores to probabilities. With two classes, both kinds give sigmoid(scale × score).
struct Link {
  enum class Kind {
    none,     ///< The model has no probabilities.
    sigmoid,  ///< sigmoid(scale × score) for each class, normalized to sum to 1.
    softmax,  ///< exp(scale × score) for each class, normalized to sum to 1.
  };
  Kind kind = Kind::none;
  double scale = 1;

  bool operator==(const Link&) const = default;
};

/// Maps the score of scorer k to `scales[k]` × score + `offsets[k]`. Either vector may be empty, for no
/// change. With two classes, the offset −t moves the decision threshold to the score t.
struct ScoreTransform {
  std::vector<double> scales{};
  std::vector<double> offsets{};
};

namespace detail {

// In this file `scores` has one element for each scorer.

/// The index of the predicted class. A tie goes to the lower index.
inline Index find_best_class(std::span<const double> scores) {
  if (scores.size() == 1) return scores[0] > 0 ? 1 : 0;
  return std::ranges::max_element(scores) - scores.begin();
}

/// One score for each class.
inline std::vector<double> expand_to_class_scores(std::span<const double> scores) {
  if (scores.size() == 1) return {-scores[0], scores[0]};
  return {scores.begin(), scores.end()};
}

/// ln sigmoid(x), without overflow.
inline double compute_log_sigmoid(double x) {
  return std::min<double>(x, 0) - std::log1p(std::exp(-std::abs(x)));
}

/// The natural logarithm of the probability of each class.
inline std::vector<double> compute_log_probabilities(const Link& link, std::span<const double> scores) {
  require(link.kind != Link::Kind::none,
          "the model has no probabilities: train a LogisticRegression, or use fit_calibrated");
  std::vector<double> logits = expand_to_class_scores(scores);
  const bool use_sigmoid = link.kind == Link::Kind::sigmoid || scores.size() == 1;
  for (double& logit : logits)
    logit = use_sigmoid ? compute_log_sigmoid(link.scale * logit) : link.scale * logit;
  const double max_logit = *std::ranges::max_element(logits);
  double normalizer = 0;
  for (const double logit : logits) normalizer += std::exp(logit - max_logit);
  for (double& logit : logits) logit -= max_logit + std::log(normalizer);
  return logits;
}

/// Writes the probability of class k to `probabilities[k]`. A class that rounding would tie with the
/// predicted class is lowered by one unit in the last place, so the predicted class is the unique maximum.
template <class Output>
void write_probabilities(const Link& link, std::span<const double> scores, Output&& probabilities) {
  using Scalar = std::remove_reference_t<decltype(probabilities[0])>;
  const std::vector<double> log_probabilities = compute_log_probabilities(link, scores);
  const auto get_probability = [&](Index k) {
    return static_cast<Scalar>(std::exp(log_probabilities[to_size(k)]));
  };
  const Index best_class = find_best_class(scores);
  const Scalar upper_bound = std::nextafter(get_probability(best_class), Scalar{0});
  for (Index k = 0; k < std::ssize(log_probabilities); ++k)
    probabilities[k] =
        k == best_class ? get_probability(k) : std::min<Scalar>(get_probability(k), upper_bound);
}

}  // namespace detail
}  // namespace halfspace
