// The mapping between the rows and columns of the caller's X and those that the solvers see.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "halfspace/base/buffer.hpp"
#include "halfspace/base/error.hpp"

namespace halfspace::detail {

/// The solvers see neither the rows of weight 0 nor, in very sparse data, the empty columns.
struct InputIndexMap {
  Index input_row_count = 0;
  Index input_column_count = 0;
  Buffer<Index> input_rows{};                  ///< For each solver row; ascending.
  std::optional<Buffer<int>> input_columns{};  ///< For each solver column. Absent for the identity map.

  [[nodiscard]] Index get_input_row(Index i) const { return input_rows[i]; }
  [[nodiscard]] Index get_input_column(Index j) const { return input_columns ? (*input_columns)[j] : j; }

  /// The input rows that the solvers do not see, ascending.
  [[nodiscard]] std::vector<Index> find_excluded_rows() const {
    std::vector<Index> excluded_rows;
    for (Index row = 0, i = 0; row < input_row_count; ++row) {
      if (i < input_rows.size() && input_rows[i] == row) {
        ++i;
      } else {
        excluded_rows.push_back(row);
      }
    }
    return excluded_rows;
  }

  /// Expands a value for each solver row to one for each input row, with 0 for the excluded rows.
  [[nodiscard]] Eigen::VectorXd scatter_to_input_rows(const Eigen::VectorXd& values) const {
    Eigen::VectorXd result = Eigen::VectorXd::Zero(input_row_count);
    for (Index i = 0; i < values.size(); ++i) result[get_input_row(i)] = values[i];
    return result;
  }
  [[nodiscard]] Eigen::VectorXd scatter_to_input_columns(const Eigen::VectorXd& values) const {
    Eigen::VectorXd result = Eigen::VectorXd::Zero(input_column_count);
    for (Index j = 0; j < values.size(); ++j) result[get_input_column(j)] = values[j];
    return result;
  }
  [[nodiscard]] Eigen::VectorXd gather_from_input_rows(const Eigen::VectorXd& alpha) const {
    require(alpha.size() == input_row_count, "X has {} rows but alpha has {} elements", input_row_count,
            alpha.size());
    Eigen::VectorXd result(input_rows.size());
    for (Index i = 0; i < result.size(); ++i) result[i] = alpha[get_input_row(i)];
    return result;
  }
};

}  // namespace halfspace::detail
