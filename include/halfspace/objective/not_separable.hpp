// The exception for an infeasible hard margin, and its proof.
#pragma once

#include <Eigen/Core>
#include <stdexcept>
#include <string>
#include <utility>

#include "halfspace/base/config.hpp"

namespace halfspace {

/// A point in the convex hulls of both classes, which proves that no hyperplane separates them.
struct Witness {
  /// A non-negative coefficient for each row. They sum to 1 over the positive rows and to 1 over the negative
  /// rows, and the two weighted means coincide. Without a bias they sum to 1 over all rows, and the weighted
  /// mean of y x is zero.
  Eigen::VectorXd coefficients;
  Eigen::VectorXd point;  ///< The midpoint of the two means.
  double distance = 0;    ///< The distance between the two means: an upper bound on the margin.
  /// The largest difference between the two means in any column, relative to that column's range over the
  /// rows with a positive coefficient. It is at most 1e-10, or at most 1e-6 if rounding errors stalled the
  /// solver.
  double precision = 0;
  Index positive_class = 0;  ///< An index into the sorted classes.
};

/// Thrown by a hard-margin fit if the classes are not linearly separable.
struct NotSeparable : std::runtime_error {
  NotSeparable(const std::string& message, Witness proof)
      : runtime_error(message), witness(std::move(proof)) {}

  Witness witness;
};

}  // namespace halfspace
