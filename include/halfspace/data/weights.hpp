// Sample weights and class weights.
#pragma once

#include <array>
#include <cmath>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "halfspace/data/labels.hpp"

namespace halfspace {

/// Sample weights, from an Eigen vector or any range of numbers. A weight of 2 is equivalent to a duplicated
/// row, and a weight of 0 to an omitted row. The default is 1 for every row.
class RowWeights {
 public:
  RowWeights() = default;
  RowWeights(std::initializer_list<double> weights) : RowWeights(std::vector(weights)) {}
  template <detail::Sequence Weights>
    requires std::is_arithmetic_v<detail::ElementOf<Weights>>
  RowWeights(const Weights& weights) : has_values_(true) {  // NOLINT(*-explicit-*): implicit by design.
    detail::for_each_element(weights, [&](auto weight) { values_.push_back(static_cast<double>(weight)); });
  }

  double operator[](Index row) const { return has_values_ ? values_[row] : 1; }

  /// Throws `InvalidInput` unless there are `row_count` weights, all finite and non-negative.
  void validate(Index row_count) const {
    detail::require(!has_values_ || values_.size() == row_count, "there are {} rows but {} weights",
                    row_count, values_.size());
    for (Index i = 0; i < values_.size(); ++i) {
      detail::require(values_[i] >= 0 && std::isfinite(values_[i]),
                      "the weight of row {} is {}; expected a finite, non-negative value", i, values_[i]);
    }
  }

 private:
  detail::Buffer<double> values_;
  bool has_values_ = false;
};

/// A factor for each class, which multiplies the weights of its rows in every scorer. The default is 1 for
/// every class.
class ClassWeights {
 public:
  struct Entry {
    template <class Label>
    Entry(Label class_label, double class_weight)
        : label(detail::format_label<detail::OwningType<Label>>(
              detail::encode_labels(std::array{class_label}).classes.front())),
          weight(class_weight) {}

    std::string label;
    double weight;
  };

  ClassWeights() = default;
  /// For example `{{"spam", 5}, {"ham", 0.5}}`. A class that is not listed has weight 1.
  ClassWeights(std::initializer_list<Entry> entries) : entries_(entries) {}
  explicit ClassWeights(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  /// For imbalanced data: gives each class a factor proportional to its total weight to the power
  /// −`exponent`, and preserves the total over all rows. The default gives every class the same total weight.
  /// Throws `InvalidInput` unless `exponent` is in (0, 1].
  static ClassWeights balanced(double exponent = 1) {
    detail::require_option(exponent > 0 && exponent <= 1, "class_weights",
                           "the exponent of balanced class weights must be in (0, 1], got {}", exponent);
    ClassWeights weights;
    weights.balance_exponent_ = exponent;
    return weights;
  }

  [[nodiscard]] bool is_balanced() const { return balance_exponent_ > 0; }
  [[nodiscard]] double balance_exponent() const { return balance_exponent_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  double balance_exponent_ = 0;
};

namespace detail {

/// The factor of each of `classes`, given the sum of the row weights of each.
template <class Label>
std::vector<double> compute_class_factors(const ClassWeights& weights, const std::vector<Label>& classes,
                                          const std::vector<double>& class_totals) {
  std::vector<double> factors(classes.size(), 1);
  if (const double exponent = weights.balance_exponent(); exponent > 0) {
    double total = 0;
    double scaled_total = 0;
    for (const double class_total : class_totals) {
      total += class_total;
      scaled_total += class_total > 0 ? std::pow(class_total, 1 - exponent) : 0;
    }
    for (std::size_t k = 0; k < factors.size(); ++k)
      factors[k] = class_totals[k] > 0 ? total / (scaled_total * std::pow(class_totals[k], exponent)) : 0;
  }
  if (weights.entries().empty()) return factors;

  std::vector<std::string> labels;
  for (const auto& entry : weights.entries()) labels.push_back(entry.label);
  const Buffer<int> class_indices = find_class_indices(classes, labels);
  for (Index k = 0; k < class_indices.size(); ++k) {
    const auto& [label, weight] = weights.entries()[to_size(k)];
    require_option(class_indices[k] >= 0, "class_weights",
                   "class_weights contains the label {}, which does not occur in the data",
                   quote_text(label));
    require_option(weight >= 0 && std::isfinite(weight), "class_weights",
                   "class_weights gives class {} the weight {}; expected a finite, non-negative value",
                   quote_text(label), weight);
    factors[to_size(class_indices[k])] = weight;
  }
  return factors;
}

/// The number of distinct non-negative values.
inline Index count_classes(const Buffer<int>& class_indices) {
  std::vector<bool> is_present;
  Index class_count = 0;
  for (const int index : class_indices) {
    if (index >= std::ssize(is_present)) is_present.resize(to_size(index) + 1);
    if (index < 0 || is_present[to_size(index)]) continue;
    is_present[to_size(index)] = true;
    ++class_count;
  }
  return class_count;
}

/// Returns `class_indices` with −1 for each row of weight 0, from which nothing may be learned.
inline Buffer<int> mask_zero_weight_rows(Buffer<int> class_indices, const RowWeights& weights) {
  weights.validate(class_indices.size());
  for (Index i = 0; i < class_indices.size(); ++i) {
    if (weights[i] == 0) class_indices[i] = -1;
  }
  return class_indices;
}

}  // namespace detail
}  // namespace halfspace
