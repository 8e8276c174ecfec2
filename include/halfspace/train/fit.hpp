// The result of training.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <utility>
#include <vector>

#include "halfspace/model/linear_model.hpp"
#include "halfspace/train/index_map.hpp"
#include "halfspace/train/report.hpp"

namespace halfspace {

/// A model, its dual variables and a report. `class_index` selects a scorer, as in `LinearModel`.
template <Real Scalar, ClassLabel Label, class ReportType = Report>
struct Fit {
  LinearModel<Scalar, Label> model;
  ReportType report;                    ///< Aggregated over the scorers.
  std::vector<ReportType> reports;      ///< One for each scorer.
  std::vector<Eigen::VectorXd> alphas;  ///< One for each scorer.
  std::vector<Index> excluded_rows{};   ///< The rows whose row weight or class weight is 0, ascending.

  /// A dual variable for each row of the training data, with ‖w − Σ α y x‖² ≤ 2 (primal − dual). The result
  /// is a reference into the fit, or a copy if the fit is a temporary.
  template <class Self>
  [[nodiscard]] detail::ViewOrCopy<Self, const Eigen::VectorXd&> alpha(
      this Self&& self, std::optional<Index> class_index = {}) {
    const Fit& fit = self;
    return fit
        .alphas[detail::to_size(detail::get_scorer_index(class_index, std::ssize(fit.model.classes())))];
  }

  /// The indices of the support vectors, the rows with α > 0, ascending.
  [[nodiscard]] std::vector<Index> support(std::optional<Index> class_index = {}) const {
    const Eigen::VectorXd& values = alpha(class_index);
    std::vector<Index> rows;
    for (Index i = 0; i < values.size(); ++i) {
      if (values[i] > 0) rows.push_back(i);
    }
    return rows;
  }

  /// 2 / ‖w‖: the distance between the hyperplanes on which the score is 1 and −1.
  [[nodiscard]] double margin(std::optional<Index> class_index = {}) const {
    return 2 / model.weights(class_index).template cast<double>().norm();
  }
};

namespace detail {

/// Stores each scorer of a fit as soon as it is solved, in the caller's row and column indices.
template <Real Scalar, ClassLabel Label, class ReportType>
class FitBuilder {
 public:
  using Model = LinearModel<Scalar, Label>;

  /// Features that the solvers do not see keep their weights from `initial_model`, or get 0 if it is null.
  FitBuilder(const InputIndexMap& index_map, std::vector<Label> classes, const Model* initial_model = nullptr)
      : index_map_(index_map),
        classes_(std::move(classes)),
        biases_(get_scorer_count(std::ssize(classes_))),
        weights_(index_map.input_column_count, biases_.size(),
                 index_map.input_columns ? &*index_map.input_columns : nullptr,
                 initial_model != nullptr ? &initial_model->weight_matrix() : nullptr),
        reports_(to_size(biases_.size())),
        alphas_(to_size(biases_.size())) {}

  /// Calls for different scorers may run concurrently.
  void add_scorer(Index scorer, const Eigen::VectorXd& w, double bias, const Eigen::VectorXd& alpha,
                  ReportType report) {
    weights_.store_scorer(scorer, w);
    biases_[scorer] = static_cast<Scalar>(bias);
    alphas_[to_size(scorer)] = index_map_.scatter_to_input_rows(alpha);
    reports_[to_size(scorer)] = std::move(report);
  }

  Fit<Scalar, Label, ReportType> build(Link link) && {
    ReportType total;
    for (const ReportType& report : reports_) total.merge(report);
    return {ModelAccess::make_model<Model>(std::move(weights_).build(), std::move(classes_),
                                           std::move(biases_), link),
            total, std::move(reports_), std::move(alphas_), index_map_.find_excluded_rows()};
  }

 private:
  const InputIndexMap& index_map_;
  std::vector<Label> classes_;
  Model::Vector biases_;
  WeightStorageBuilder<Scalar> weights_;
  std::vector<ReportType> reports_;
  std::vector<Eigen::VectorXd> alphas_;
};

}  // namespace detail
}  // namespace halfspace
