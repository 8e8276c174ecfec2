// Adapts a Gram matrix that the caller has precomputed to the interface of `GramCache`.
#pragma once

#include <Eigen/Core>
#include <functional>

#include "halfspace/train/index_map.hpp"

namespace halfspace::detail {

/// Adds row i of a Gram matrix to the array `row`. Both use the caller's row indices.
using AddGramRow = std::function<void(Index i, double* row)>;

class GivenGram {
 public:
  GivenGram(const InputIndexMap& index_map, const AddGramRow& add_row)
      : index_map_(index_map), add_row_(add_row) {}

  /// Row i, in the solvers' row indices. The pointer is valid until the next call.
  const double* get_row(Index i) {
    row_.setZero(index_map_.input_row_count);
    add_row_(index_map_.get_input_row(i), row_.data());
    for (Index k = 0; k < index_map_.input_rows.size(); ++k) row_[k] = row_[index_map_.get_input_row(k)];
    return row_.data();
  }

 private:
  const InputIndexMap& index_map_;
  const AddGramRow& add_row_;
  Eigen::VectorXd row_;
};

}  // namespace halfspace::detail
