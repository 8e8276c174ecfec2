// Checks the Karush–Kuhn–Tucker (KKT) conditions for any model and any α, from this library or another.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <optional>
#include <vector>

#include "halfspace/logistic.hpp"
#include "halfspace/objective/binary_dataset.hpp"
#include "halfspace/objective/optimality.hpp"
#include "halfspace/svm.hpp"

namespace halfspace {

struct KktRow {
  Index row = 0;
  double alpha = 0;
  double margin = 0;  ///< m = y (w·x + b).
  /// The distance from m to the margins that are optimal for this α. Infinite if α violates its bounds.
  double violation = 0;
};

/// A model and an α are optimal if and only if `worst`, `balance` and `stationarity` are all zero.
struct KktReport {
  std::vector<KktRow> rows;  ///< Every row of positive weight, in order.
  double worst = 0;          ///< The maximum violation.
  double balance = 0;        ///< Σ α y; zero without a bias.
  double stationarity = 0;   ///< ‖w − Σ α y x‖.

  /// The rows whose violation exceeds `tolerance`, by descending violation.
  [[nodiscard]] std::vector<KktRow> violators(double tolerance = 1e-3) const {
    std::vector<KktRow> result;
    for (const KktRow& entry : rows) {
      if (entry.violation > tolerance) result.push_back(entry);
    }
    std::ranges::sort(result, {}, [](const KktRow& entry) { return std::pair(-entry.violation, entry.row); });
    return result;
  }
};

/// Checks `model` and `alpha` against the problem that `trainer`, a `LinearSVM` or a `LogisticRegression`,
/// would solve on X and y. `class_index` selects the scorer that `alpha` belongs to.
template <detail::ConvexTrainer Trainer, Real Scalar, ClassLabel Label, FeatureMatrix M,
          LabelSequence Y = std::initializer_list<int>>
KktReport check_kkt(const Trainer& trainer, const LinearModel<Scalar, Label>& model,
                    const Eigen::VectorXd& alpha, const M& X, const Y& y, const RowWeights& weights = {},
                    std::optional<Index> class_index = {}) {
  detail::PreprocessingOptions preprocessing = detail::TrainerAccess::get_preprocessing_options(trainer);
  preprocessing.keep_empty_classes = true;
  const detail::TrainingSet set(detail::make_row_matrix(X),
                                detail::reencode_labels(model.classes(), detail::encode_labels(y)), weights,
                                preprocessing);
  const Index scorer = detail::get_scorer_index(class_index, std::ssize(model.classes()));
  const detail::BinaryDataset dataset(set.data(), detail::get_positive_class(scorer, model.scorers()));
  const detail::PrimalDualIterate iterate = set.make_iterate(model, scorer);
  const detail::Vector solver_alpha = set.gather_from_input_rows(alpha);
  const detail::Vector scores = dataset.X.multiply(iterate.w);

  KktReport report;
  const auto loss = detail::TrainerAccess::get_loss(trainer);
  for (Index i = 0; i < dataset.get_row_count(); ++i) {
    const double C = set.data().costs[i];
    const double margin = dataset.y[i] * (scores[i] + iterate.b);
    const bool is_feasible = solver_alpha[i] >= 0 && solver_alpha[i] <= loss.get_upper_bound(C);
    const double violation =
        is_feasible ? std::max<double>(0, detail::compute_kkt_violation(loss, solver_alpha[i], margin, C))
                    : detail::infinity;
    report.rows.push_back({set.get_input_row(i), solver_alpha[i], margin, violation});
    report.worst = std::max<double>(report.worst, violation);
  }
  report.balance = preprocessing.fit_bias ? detail::dot(solver_alpha, dataset.y) : 0;
  // The solvers' rows are centered: Σ α y x = Σ α y (x − origin) + origin Σ α y.
  detail::Vector implied_w = dataset.sum_signed_rows(solver_alpha);
  for (Index j = 0; j < implied_w.size(); ++j) implied_w[j] += report.balance * set.data().rows.get_origin(j);
  report.stationarity =
      (model.weights(scorer).template cast<double>() - set.scatter_to_input_columns(implied_w)).norm();
  return report;
}

}  // namespace halfspace
