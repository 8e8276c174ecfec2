// Validates the caller's data once, and converts it to the form that every solver takes.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "halfspace/data/weights.hpp"
#include "halfspace/matrix/centering.hpp"
#include "halfspace/matrix/eigen_adapter.hpp"
#include "halfspace/model/linear_model.hpp"
#include "halfspace/objective/problem.hpp"
#include "halfspace/objective/training_data.hpp"
#include "halfspace/train/index_map.hpp"

namespace halfspace::detail {

struct PreprocessingOptions {
  double C = 1;  ///< Infinite for the hard margin.
  bool fit_bias = true;
  bool center = true;  ///< Whether the origin may be moved. It is moved only with `fit_bias`.
  int threads = 0;
  ClassWeights class_weights{};
  bool keep_empty_classes = false;  ///< For classes that come from a model and need not occur in the data.
};

template <class T, class Label>
class TrainingSet : public InputIndexMap {
 public:
  /// Throws `InvalidInput`, on every rank, if the data is not a valid classification problem.
  TrainingSet(RowMatrix<T> rows, EncodedLabels<Label> labels, const RowWeights& weights,
              const PreprocessingOptions& options, const Communicator& communicator = {})
      : InputIndexMap{rows.size(), rows.cols()}, data_{.rows = std::move(rows)} {
    data_.fit_bias = options.fit_bias;
    data_.threads = options.threads;
    data_.communicator = communicator;
    communicator.run_collectively([&] {
      require(labels.class_indices.size() == input_row_count, "X has {} rows but y has {} labels",
              input_row_count, labels.class_indices.size());
      weights.validate(input_row_count);
    });
    const std::vector<ClassInfo> class_infos = select_classes(labels, weights, options);
    communicator.run_collectively(
        [&] { select_rows(labels.class_indices, class_infos, weights, options.C); });
    if (communicator.is_single_rank() &&
        input_column_count > min_compacted_columns + max_columns_per_entry * data_.rows.entry_count())
      input_columns = data_.rows.drop_empty_columns();
    if (options.center && options.fit_bias) center_rows(data_.rows, communicator);
    communicator.run_collectively([&] { compute_row_norms(); });
    data_.compute_statistics();
  }

  [[nodiscard]] const TrainingData<T>& data() const { return data_; }
  [[nodiscard]] const std::vector<Label>& classes() const { return classes_; }
  [[nodiscard]] Index scorer_count() const { return get_scorer_count(std::ssize(classes_)); }

  /// One scorer of `model`, in the solvers' columns and relative to their origin.
  template <Real Scalar>
  [[nodiscard]] PrimalDualIterate make_iterate(const LinearModel<Scalar, Label>& model, Index scorer) const {
    require(model.features() == input_column_count, "the model has {} features but X has {} columns",
            model.features(), input_column_count);
    require(model.classes() == classes_, "the model's classes differ from the classes of y");
    PrimalDualIterate iterate{{}, Vector(data_.rows.cols())};
    for (Index j = 0; j < iterate.w.size(); ++j)
      iterate.w[j] = ModelAccess::get_storage(model).get_weight(get_input_column(j), scorer);
    if (data_.fit_bias)
      iterate.b = static_cast<double>(model.bias(scorer) + data_.rows.dot_origin(iterate.w.data()));
    return iterate;
  }

 private:
  // Empty columns are dropped where passes over w would otherwise cost more than passes over the data.
  static constexpr Index min_compacted_columns = 100;
  static constexpr Index max_columns_per_entry = 4;

  /// The range of C times a row's weight within which the objectives neither overflow nor underflow.
  static constexpr double min_cost = 1e-100;
  static constexpr double max_cost = 1e100;

  struct ClassInfo {
    int index;  ///< In `classes_`, if the class is kept.
    double weight;
  };

  /// Keeps the classes whose total weight is positive. Returns an element for each of `labels.classes`.
  std::vector<ClassInfo> select_classes(const EncodedLabels<Label>& labels, const RowWeights& weights,
                                        const PreprocessingOptions& options) {
    std::vector<double> totals(labels.classes.size());
    for (Index i = 0; i < input_row_count; ++i) totals[to_size(labels.class_indices[i])] += weights[i];
    data_.communicator.all_reduce_sum(totals);
    const std::vector<double> factors = compute_class_factors(options.class_weights, labels.classes, totals);

    std::vector<ClassInfo> class_infos;
    for (std::size_t k = 0; k < totals.size(); ++k) {
      class_infos.push_back({static_cast<int>(classes_.size()), factors[k]});
      if (options.keep_empty_classes || totals[k] * factors[k] > 0) classes_.push_back(labels.classes[k]);
    }
    require(!labels.classes.empty(), "there are no rows to train on");
    require(!classes_.empty(), "every row has a weight of zero");
    require(classes_.size() > 1, "training needs at least two classes, but every row{} has the class {}",
            labels.classes.size() > 1 ? " of positive weight" : "",
            quote_text(format_label<Label>(classes_[0])));
    data_.class_count = std::ssize(classes_);
    return class_infos;
  }

  /// Keeps the rows whose weight is positive, and computes their costs.
  void select_rows(const Buffer<int>& class_indices, const std::vector<ClassInfo>& class_infos,
                   const RowWeights& weights, double C) {
    data_.costs.resize(input_row_count);
    data_.labels.reserve(input_row_count);
    input_rows.reserve(input_row_count);
    for (Index i = 0; i < input_row_count; ++i) {
      const ClassInfo& class_info = class_infos[to_size(class_indices[i])];
      const double weight = weights[i] * class_info.weight;
      if (weight == 0) {
        require_finite(data_.rows[i], i);
        continue;
      }
      const double cost = C * weight;
      require(C == infinity || (cost > min_cost && cost < max_cost),
              "C times the weight of row {} is {}, which is out of the range ({}, {})", i, cost, min_cost,
              max_cost);
      data_.costs[input_rows.size()] = cost;
      data_.labels.push_back(class_info.index);
      input_rows.push_back(i);
    }
    data_.costs.conservativeResize(input_rows.size());
    if (input_rows.size() < input_row_count) data_.rows.select_rows(input_rows);
  }

  /// Also validates the rows, at no extra cost: a non-finite entry makes the norm non-finite.
  void compute_row_norms() {
    const RowMatrix<T>& rows = data_.rows;
    data_.squared_norms.resize(rows.size());
    parallel_for_each_row(rows, data_.threads, [&](Index i, PrefetchTarget<T> /*next*/) {
      data_.squared_norms[i] = squared_norm(rows[i]);
    });
    for (Index i = 0; i < rows.size(); ++i) {
      require_in_range(data_.squared_norms[i], rows[i], get_input_row(i),
                       [&](Index j) { return get_input_column(j); });
    }
  }

  TrainingData<T> data_;
  std::vector<Label> classes_;
};

}  // namespace halfspace::detail
