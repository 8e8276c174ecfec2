// Top-k selection of indices by key.
#pragma once

#include <algorithm>

#include "halfspace/base/buffer.hpp"

namespace halfspace::detail {

/// Keeps the `count` indices with the largest `keys[index]`, in descending order. Ties go to the lower index.
inline void select_largest(Buffer<int>& indices, Index count, const double* keys) {
  count = std::min<Index>(count, indices.size());
  std::partial_sort(indices.begin(), indices.begin() + count, indices.end(),
                    [=](int a, int b) { return keys[a] > keys[b] || (keys[a] == keys[b] && a < b); });
  indices.resize(count);
}

}  // namespace halfspace::detail
