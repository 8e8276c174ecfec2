// The only conversion from class labels to the targets y = ±1.
#pragma once

#include <algorithm>
#include <span>

#include "halfspace/matrix/products.hpp"

namespace halfspace::detail {

/// A matrix of ±1 with a row for each sample and a column for each output. Output k is one-vs-rest for the
/// class `positive_classes[k]`.
class Targets {
 public:
  /// `labels` must outlive this object.
  Targets(std::span<const int> labels, std::span<const int> positive_classes)
      : labels_(labels),
        output_count_(std::ssize(positive_classes)),
        positive_classes_(output_count_ + simd_width, 0) {
    std::copy(positive_classes.begin(), positive_classes.end(), positive_classes_.begin());
  }

  [[nodiscard]] Index get_output_count() const { return output_count_; }
  [[nodiscard]] int get_positive_class(Index output) const {
    return static_cast<int>(positive_classes_[output]);
  }

  /// The targets of row i for one output or a SIMD vector of outputs, without a branch. Elements past the
  /// last output are unspecified.
  template <class V>
  [[nodiscard]] V get_signs(Index i, SimdIndex<V> outputs) const {
    const auto is_positive = outputs(positive_classes_) == static_cast<double>(labels_[to_size(i)]);
    if constexpr (Real<V>) {
      return 2 * int{is_positive} - 1;
    } else {
      return is_positive ? outputs.broadcast(1) : outputs.broadcast(-1);
    }
  }
  void prefetch_row(Index i) const { prefetch(&labels_[to_size(i)]); }

  [[nodiscard]] Vector get_column(Index output) const {
    Vector y(std::ssize(labels_));
    for (Index i = 0; i < y.size(); ++i) y[i] = get_signs(i, SimdIndex<double>{output});
    return y;
  }

  /// The columns with the indices `outputs`.
  [[nodiscard]] Targets select_columns(std::span<const int> outputs) const {
    Buffer<int> selected;
    for (const int output : outputs) selected.push_back(get_positive_class(output));
    return {labels_, selected};
  }

 private:
  std::span<const int> labels_;
  Index output_count_;
  Buffer<double> positive_classes_;  // Stored as double and padded, for SIMD loads.
};

}  // namespace halfspace::detail
