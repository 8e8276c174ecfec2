// The model that every trainer returns.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "halfspace/data/labels.hpp"
#include "halfspace/matrix/eigen_adapter.hpp"
#include "halfspace/matrix/row_prefetcher.hpp"
#include "halfspace/model/link.hpp"
#include "halfspace/model/weight_storage.hpp"

namespace halfspace {

template <class Label>
struct RankedClass {
  Label label;
  double score;
  std::optional<double> probability;  ///< Present if the model has probabilities.
};

namespace detail {

/// The result type of an accessor with the object parameter `Self&&`: `View` for an lvalue, and `Copy` for a
/// temporary, into which a view would dangle.
template <class Self, class View, class Copy = std::remove_cvref_t<View>>
using ViewOrCopy = std::conditional_t<std::is_lvalue_reference_v<Self>, View, Copy>;

/// Out of line, because its caller is flattened and would otherwise inline the formatting library.
template <class T>
[[noreturn, gnu::cold, gnu::noinline]] void throw_non_finite_score(const RowView<T>& x, Index row_index) {
  require_finite(x, row_index);
  throw InvalidInput(std::format("the score of row {} is out of the range of double", row_index));
}

struct ModelAccess;

}  // namespace detail

/// Linear scorers w·x + b. Two classes share one scorer, for which `classes()[1]` is positive. More classes
/// have one scorer each (one-vs-rest). An argument `class_index` selects the scorer of
/// `classes()[class_index]`; with two classes it is optional, and both 0 and 1 select the shared scorer.
///
/// A model is immutable and thread-safe, and copies share their weights. Scores are accumulated in `double`
/// for either `Scalar`. Prediction throws `InvalidInput` if the input has another number of features or a
/// non-finite value. `threads` = 0 uses all threads that OpenMP provides.
template <Real Scalar, ClassLabel Label = int>
class LinearModel {
  using Storage = detail::DenseWeights<Scalar>;
  static_assert(detail::WeightStorage<Storage>);

 public:
  using scalar_type = Scalar;
  using label_type = Label;
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  /// A row for each feature and a column for each scorer.
  using WeightMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using WeightView = Eigen::Map<const Vector, Eigen::Unaligned, Eigen::InnerStride<>>;

  LinearModel(std::vector<Label> classes, WeightMatrix weights, Vector biases, Link link = {})
      : LinearModel(Storage(std::move(weights)), std::move(classes), std::move(biases), link) {}

  /// A model whose weights and biases are zero: the initial state of online learning.
  static LinearModel zero(const std::vector<Label>& classes, Index features) {
    detail::require_option(features >= 0, "features", "features must be non-negative, got {}", features);
    auto sorted_classes = detail::encode_labels(classes).classes;
    const Index scorer_count = detail::get_scorer_count(std::ssize(sorted_classes));
    return {std::move(sorted_classes), WeightMatrix::Zero(features, scorer_count),
            Vector::Zero(scorer_count)};
  }

  /// The same scorers with other labels, given in the order of `classes()`.
  template <ClassLabel OtherLabel>
  [[nodiscard]] LinearModel<Scalar, OtherLabel> with_classes(std::vector<OtherLabel> classes) const {
    return {weights_, std::move(classes), biases_, link_};
  }

  /// The same scorers with another link function.
  [[nodiscard]] LinearModel with_link(Link link) const { return {weights_, classes_, biases_, link}; }

  /// A model whose scores are the transformed scores of this one. Without scales it shares the weights.
  [[nodiscard]] LinearModel with_transform(const ScoreTransform& transform) const {
    const auto& [scales, offsets] = transform;
    for (const std::vector<double>* values : {&scales, &offsets}) {
      detail::require_option(values->empty() || std::ssize(*values) == scorers(), "transform",
                             "transform has {} scale(s) or offset(s); expected 0 or {}", values->size(),
                             scorers());
    }
    Vector biases = biases_;
    for (Index k = 0; k < scorers(); ++k) {
      const std::size_t index = detail::to_size(k);
      biases[k] = static_cast<Scalar>((scales.empty() ? 1 : scales[index]) * biases[k] +
                                      (offsets.empty() ? 0 : offsets[index]));
    }
    detail::require_option(biases.allFinite(), "transform", "transform makes a bias NaN or infinite");
    if (scales.empty()) return {weights_, classes_, std::move(biases), link_};
    WeightMatrix weights(features(), scorers());
    for (Index j = 0; j < features(); ++j) {
      for (Index k = 0; k < scorers(); ++k)
        weights(j, k) = static_cast<Scalar>(scales[detail::to_size(k)] * weights_->get_weight(j, k));
    }
    return {classes_, std::move(weights), std::move(biases), link_};
  }

  /// A reference into the model, or a copy if the model is a temporary.
  template <class Self>
  [[nodiscard]] detail::ViewOrCopy<Self, const std::vector<Label>&> classes(this Self&& self) {
    return static_cast<const LinearModel&>(self).classes_;
  }
  [[nodiscard]] Index features() const { return weights_->feature_count(); }
  [[nodiscard]] Index scorers() const { return weights_->scorer_count(); }
  [[nodiscard]] const Link& link() const { return link_; }
  [[nodiscard]] bool has_probabilities() const { return link_.kind != Link::Kind::none; }
  [[nodiscard]] const WeightMatrix& weight_matrix() const { return weights_->get_dense_matrix(); }

  /// A view into the model, or a copy if the model is a temporary.
  template <class Self>
  [[nodiscard]] detail::ViewOrCopy<Self, WeightView, Vector> weights(this Self&& self,
                                                                     std::optional<Index> class_index = {}) {
    const LinearModel& model = self;
    const Index scorer = model.get_scorer_index(class_index);
    return WeightView(model.weight_matrix().data() + (model.features() > 0 ? scorer : 0), model.features(),
                      Eigen::InnerStride<>(model.scorers()));
  }
  [[nodiscard]] Scalar bias(std::optional<Index> class_index = {}) const {
    return biases_[get_scorer_index(class_index)];
  }

  /// The predicted label of each row of X.
  template <class M>
  [[nodiscard]] std::vector<Label> predict(const M& X, int threads = 0) const {
    const auto rows = make_rows(X);
    detail::Buffer<Index> class_indices(rows.size());
    score_rows(rows, threads,
               [&](Index i, auto scores) { class_indices[i] = detail::find_best_class(scores); });
    std::vector<Label> labels;
    labels.reserve(detail::to_size(rows.size()));
    for (const Index k : class_indices) labels.push_back(classes_[detail::to_size(k)]);
    return labels;
  }

  /// Like `predict`, but with no label for a row whose highest probability is below `min_probability`.
  template <class M>
  [[nodiscard]] std::vector<std::optional<Label>> predict_or_abstain(const M& X, double min_probability,
                                                                     int threads = 0) const {
    detail::require_option(min_probability >= 0 && min_probability <= 1, "min_probability",
                           "min_probability must be in [0, 1], got {}", min_probability);
    const auto rows = make_rows(X);
    std::vector<std::optional<Label>> labels(detail::to_size(rows.size()));
    score_rows(rows, threads, [&](Index i, auto scores) {
      const std::size_t best_class = detail::to_size(detail::find_best_class(scores));
      if (std::exp(detail::compute_log_probabilities(link_, scores)[best_class]) >= min_probability)
        labels[detail::to_size(i)] = classes_[best_class];
    });
    return labels;
  }

  /// The scores, with a row for each row of X and a column for each scorer.
  template <class M>
  [[nodiscard]] Matrix decision_function(const M& X, int threads = 0) const {
    const auto rows = make_rows(X);
    Matrix result(rows.size(), scorers());
    score_rows(rows, threads, [&](Index i, auto scores) {
      for (Index k = 0; k < scorers(); ++k) result(i, k) = static_cast<Scalar>(scores[detail::to_size(k)]);
    });
    return result;
  }

  /// The probabilities, with a row for each row of X and a column for each class. The predicted class has the
  /// highest probability.
  template <class M>
  [[nodiscard]] Matrix predict_proba(const M& X, int threads = 0) const {
    const auto rows = make_rows(X);
    Matrix result(rows.size(), std::ssize(classes_));
    score_rows(rows, threads,
               [&](Index i, auto scores) { detail::write_probabilities(link_, scores, result.row(i)); });
    return result;
  }

  /// The predicted label of one dense or sparse vector.
  template <class V>
  [[nodiscard]] Label predict_one(const V& x) const {
    return classes_[detail::to_size(detail::find_best_class(compute_scores(x)))];
  }

  /// The score of one vector.
  template <class V>
  [[nodiscard]] Scalar score_one(const V& x, std::optional<Index> class_index = {}) const {
    return static_cast<Scalar>(compute_scores(x)[detail::to_size(get_scorer_index(class_index))]);
  }

  /// Up to `count` classes for one vector, by descending score. The first is the predicted class.
  template <class V>
  [[nodiscard]] std::vector<RankedClass<Label>> top_classes(const V& x, Index count) const {
    detail::require_option(count > 0, "count", "count must be positive, got {}", count);
    const std::vector<double> scores = compute_scores(x);
    const std::vector<double> class_scores = detail::expand_to_class_scores(scores);
    std::vector<double> probabilities(class_scores.size());
    if (has_probabilities()) detail::write_probabilities(link_, scores, probabilities.data());
    std::vector<std::size_t> order(class_scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(-class_scores[k], k); });
    order.resize(std::min<std::size_t>(order.size(), detail::to_size(count)));
    std::vector<RankedClass<Label>> ranking;
    ranking.reserve(order.size());
    for (const std::size_t k : order) {
      ranking.push_back({classes_[k], class_scores[k],
                         has_probabilities() ? std::optional(probabilities[k]) : std::nullopt});
    }
    return ranking;
  }

 private:
  template <Real, ClassLabel>
  friend class LinearModel;
  friend detail::ModelAccess;

  LinearModel(Storage weights, std::vector<Label> classes, Vector biases, Link link)
      : LinearModel(std::make_shared<const Storage>(std::move(weights)), std::move(classes),
                    std::move(biases), link) {
    detail::require(weights_->is_finite() && biases_.allFinite(),
                    "a weight or bias is NaN or out of the range of the model's scalar type");
  }

  LinearModel(std::shared_ptr<const Storage> weights, std::vector<Label> classes, Vector biases, Link link)
      : classes_(std::move(classes)), weights_(std::move(weights)), biases_(std::move(biases)), link_(link) {
    const Index class_count = std::ssize(classes_);
    const Index scorer_count = detail::get_scorer_count(class_count);
    detail::require(class_count >= 2, "a model needs at least two classes, got {}", class_count);
    detail::require(std::ssize(detail::encode_labels(classes_).classes) == class_count,
                    "classes contains a label twice");
    detail::require(scorers() == scorer_count && biases_.size() == scorer_count,
                    "{} classes need {} scorer(s), but weights has {} column(s) and biases has {} element(s)",
                    class_count, scorer_count, scorers(), biases_.size());
    detail::require_option(link_.scale > 0 && std::isfinite(link_.scale), "link",
                           "link.scale must be positive and finite, got {}", link_.scale);
  }

  [[nodiscard]] Index get_scorer_index(std::optional<Index> class_index) const {
    return detail::get_scorer_index(class_index, std::ssize(classes_));
  }

  template <class M>
  static auto make_rows(const M& X) {
    detail::assert_feature_matrix<M>();
    return detail::make_row_matrix(X);
  }

  /// Calls `consume(i, scores)` for each row i, possibly from several threads at once. `consume` is
  /// type-erased, so that the loop is compiled once for all callers.
  template <class T>
  void score_rows(const detail::RowMatrix<T>& rows, int threads,
                  const std::function<void(Index, std::span<const double>)>& consume) const {
    detail::check_thread_count(threads);
    detail::require(rows.cols() == features(), "the model was trained on {} features, but the input has {}",
                    features(), rows.cols());
    detail::parallel_for_ranges(rows.size(), rows.get_pass_cost(), threads, [&](Index first, Index last) {
      std::vector<double> scores(detail::to_size(scorers()));
      const auto visit_row = [&](Index i, detail::PrefetchTarget<T> next) {
        weights_->compute_dot_products(rows[i], scores.data(), next);
        add_biases(rows[i], i, scores.data());
        consume(i, std::span<const double>(scores));
      };
      detail::for_each_row(
          rows, last - first, [=](Index k) { return first + k; }, visit_row, weights_->bytes_per_feature());
    });
  }

  /// Also validates `x`: a non-finite entry makes a score non-finite.
  template <class T>
  void add_biases(const detail::RowView<T>& x, Index row_index, double* scores) const {
    for (Index k = 0; k < scorers(); ++k) {
      scores[k] += biases_[k];
      if (!std::isfinite(scores[k])) detail::throw_non_finite_score(x, row_index);
    }
  }

  template <class V>
  [[nodiscard]] std::vector<double> compute_scores(const V& x) const {
    detail::assert_feature_matrix<V>();
    std::vector<double> result;
    score_rows(detail::make_single_row_matrix(x), 1,
               [&](Index /*i*/, auto scores) { result.assign(scores.begin(), scores.end()); });
    return result;
  }

  std::vector<Label> classes_;
  std::shared_ptr<const Storage> weights_;
  Vector biases_;
  Link link_;
};

/// The private operations of `LinearModel` that training and evaluation need.
struct detail::ModelAccess {
  template <class Model>
  static Model make_model(auto&&... arguments) {
    return Model(std::forward<decltype(arguments)>(arguments)...);
  }
  static const auto& get_storage(const auto& model) { return *model.weights_; }
  static void score_rows(const auto& model, const auto& rows, int threads, const auto& consume) {
    model.score_rows(rows, threads, consume);
  }
};

}  // namespace halfspace
