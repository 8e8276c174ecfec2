// Label encoding, and the mapping between classes and one-vs-rest scorers.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "halfspace/base/buffer.hpp"
#include "halfspace/base/sequence.hpp"

namespace halfspace {

/// The label types of a model: an integer, an enum, a floating-point type with integer values, or a string.
template <class T>
concept ClassLabel = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, std::string>;

/// An Eigen vector or a range of labels. String views and C strings are treated as strings.
template <class Y>
concept LabelSequence = detail::Sequence<Y> && ClassLabel<detail::OwningType<detail::ElementOf<Y>>>;

/// The label type of a model trained on `Y`.
template <LabelSequence Y>
using LabelOf = detail::OwningType<detail::ElementOf<Y>>;

namespace detail {

template <class Y>
constexpr void assert_label_sequence() {
  static_assert(LabelSequence<Y>,
                "halfspace: y must be an Eigen vector or a range of integers, strings, enums or "
                "integer-valued floating-point numbers");
}

/// Floating-point labels must be smaller than this in magnitude, so that they convert to `std::int64_t`.
inline constexpr double float_label_limit = 0x1p63;

/// A string label unchanged, and any other label as a decimal integer.
template <class Label>
std::string format_label(const Label& label) {
  if constexpr (StringLike<Label>) {
    return std::string(label);
  } else if constexpr (std::is_enum_v<Label>) {
    return format_label(std::to_underlying(label));
  } else if constexpr (std::is_unsigned_v<Label>) {
    return std::to_string(static_cast<std::uint64_t>(label));
  } else {
    return std::to_string(static_cast<std::int64_t>(label));
  }
}

/// The inverse of `format_label`. Empty if no value of `Label` is formatted as `text`.
template <ClassLabel Label>
std::optional<Label> parse_label(std::string_view text) {
  if constexpr (std::same_as<Label, std::string>) {
    return std::string(text);
  } else if constexpr (std::is_enum_v<Label>) {
    const auto value = parse_label<std::underlying_type_t<Label>>(text);
    return value ? std::optional(static_cast<Label>(*value)) : std::nullopt;
  } else {
    std::conditional_t<std::is_unsigned_v<Label>, std::uint64_t, std::int64_t> value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    const auto label = static_cast<Label>(value);
    if (std::is_floating_point_v<Label> && std::abs(static_cast<double>(label)) >= float_label_limit)
      return std::nullopt;
    return format_label(label) == text ? std::optional(label) : std::nullopt;
  }
}

template <class Label>
struct EncodedLabels {
  std::vector<Label> classes;
  Buffer<int> class_indices;  ///< For each row, the index of its label in `classes`.
};

/// Encodes `y` in one pass. The classes are its distinct labels, sorted.
template <LabelSequence Y>
EncodedLabels<LabelOf<Y>> encode_labels(const Y& y) {
  using Label = LabelOf<Y>;
  std::map<Label, int, std::less<>> ids;  // Numbered by first occurrence.
  EncodedLabels<Label> encoded;
  for_each_element(y, [&](const ElementOf<Y>& label) {
    if constexpr (std::is_floating_point_v<Label>) {
      require(std::trunc(label) == label && std::abs(static_cast<double>(label)) < float_label_limit,
              "the label of row {} is {}; a numeric label must be an integer of magnitude below 2^63",
              encoded.class_indices.size(), static_cast<double>(label));
    } else if constexpr (std::is_pointer_v<ElementOf<Y>>) {
      require(label != nullptr, "the label of row {} is a null pointer", encoded.class_indices.size());
    }
    auto found = ids.find(label);
    if (found == ids.end()) found = ids.emplace(label, static_cast<int>(ids.size())).first;
    encoded.class_indices.push_back(found->second);
  });
  std::vector<int> class_index_by_id(ids.size());
  for (const auto& [label, id] : ids) {
    class_index_by_id[to_size(id)] = static_cast<int>(encoded.classes.size());
    encoded.classes.push_back(label);
  }
  for (int& index : encoded.class_indices) index = class_index_by_id[to_size(index)];
  return encoded;
}

/// The index of each of `labels` in `classes`, or −1 if it is absent. `classes` need not be sorted. Labels of
/// different types are equal if they are formatted alike.
template <class Label, class OtherLabel>
Buffer<int> find_class_indices(const std::vector<Label>& classes, const std::vector<OtherLabel>& labels) {
  std::map<std::string, int> index_by_name;
  for (const Label& label : classes)
    index_by_name.emplace(format_label(label), static_cast<int>(index_by_name.size()));
  Buffer<int> indices;
  for (const OtherLabel& label : labels) {
    const auto found = index_by_name.find(format_label(label));
    indices.push_back(found == index_by_name.end() ? -1 : found->second);
  }
  return indices;
}

/// Re-encodes `labels` with the given `classes`. Throws `InvalidInput` on a label that is not among them.
template <class Label, class OtherLabel>
EncodedLabels<Label> reencode_labels(std::vector<Label> classes, EncodedLabels<OtherLabel> labels) {
  const Buffer<int> new_indices = find_class_indices(classes, labels.classes);
  for (Index i = 0; i < labels.class_indices.size(); ++i) {
    const int old_index = std::exchange(labels.class_indices[i], new_indices[labels.class_indices[i]]);
    if (new_indices[old_index] >= 0) continue;
    throw InvalidInput(std::format("the label of row {} is {}, which is not one of the model's classes", i,
                                   quote_text(format_label<OtherLabel>(labels.classes[to_size(old_index)]))));
  }
  return {std::move(classes), std::move(labels.class_indices)};
}

// One-vs-rest: each class has a scorer, except that two classes share one. The score of that scorer is the
// score of class 1, and its negation is the score of class 0.

constexpr Index get_scorer_count(Index class_count) { return class_count == 2 ? 1 : class_count; }

/// The index of the class that a scorer treats as positive.
constexpr int get_positive_class(Index scorer, Index scorer_count) {
  return scorer_count == 1 ? 1 : static_cast<int>(scorer);
}

/// The factor, 1 or −1, that turns the output of a class's scorer into the score of that class.
constexpr double get_class_sign(Index class_index, Index scorer_count) {
  return scorer_count == 1 && class_index == 0 ? -1 : 1;
}

/// The scorer of a class. Throws `InvalidInput` if `class_index` is out of range, or if it is absent and
/// there is more than one scorer.
inline Index get_scorer_index(std::optional<Index> class_index, Index class_count) {
  const bool is_binary = get_scorer_count(class_count) == 1;
  require_option(class_index || is_binary, "class_index",
                 "class_index is required for a model with {} classes; expected a value in [0, {}]",
                 class_count, class_count - 1);
  const Index index = class_index.value_or(0);
  require_option(index >= 0 && index < class_count, "class_index",
                 "class_index {} is out of range for a model with {} classes; expected a value in [0, {}]",
                 index, class_count, class_count - 1);
  return is_binary ? 0 : index;
}

}  // namespace detail
}  // namespace halfspace
