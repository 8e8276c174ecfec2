// The interface between the trainers and the code that is generic over them: eval/, kkt.hpp and mpi.hpp.
#pragma once

#include <concepts>
#include <initializer_list>
#include <utility>

#include "halfspace/train/fit.hpp"
#include "halfspace/train/training_set.hpp"

namespace halfspace::detail {

/// The private members of a trainer, which declares this struct a friend.
struct TrainerAccess {
  /// Trains on rows and labels that are already converted. `arguments` are specific to the trainer.
  template <class T, class Label>
  static auto fit_rows(const auto& trainer, RowMatrix<T> rows, EncodedLabels<Label> labels,
                       const RowWeights& weights, const auto&... arguments)
      -> decltype(trainer.fit_rows(std::move(rows), std::move(labels), weights, arguments...)) {
    return trainer.fit_rows(std::move(rows), std::move(labels), weights, arguments...);
  }
  static auto get_preprocessing_options(const auto& trainer)
      -> decltype(trainer.get_preprocessing_options()) {
    return trainer.get_preprocessing_options();
  }
  static auto get_loss(const auto& trainer) -> decltype(trainer.get_loss()) { return trainer.get_loss(); }
};

/// An immutable set of options, from which it can be reconstructed, that fits a `LinearModel`.
template <class Type>
concept Trainer =
    requires(const Type& trainer, RowMatrix<double> rows, EncodedLabels<int> labels, RowWeights weights) {
      Type(trainer.options());
      { trainer.options().threads } -> std::convertible_to<int>;
      { trainer.options().observer } -> std::convertible_to<Observer>;
      { TrainerAccess::get_preprocessing_options(trainer) } -> std::same_as<PreprocessingOptions>;
      {
        TrainerAccess::fit_rows(trainer, rows, labels, weights).model
      } -> std::convertible_to<LinearModel<typename Type::scalar_type, int>>;
    };

/// A trainer that minimizes a convex, regularized loss. Its `fit_rows` also takes a pointer to a warm start
/// and a `Communicator`.
template <class Type>
concept ConvexTrainer = Trainer<Type> && requires(const Type& trainer) {
  { trainer.options().C } -> std::convertible_to<double>;
  { trainer.options().tolerance } -> std::convertible_to<double>;
  TrainerAccess::get_loss(trainer);
};

/// The public members that all trainers share. The derived class provides `fit_rows`.
template <Real Scalar, class Options>
class TrainerBase {
 public:
  using scalar_type = Scalar;

  [[nodiscard]] const Options& options() const { return options_; }

  /// Trains from zero on the rows of X. Throws `InvalidInput` if the data is not a valid classification
  /// problem. X is read in place if it is row-major, and no reference to it outlives the call.
  template <class M, class Y = std::initializer_list<int>>
  [[nodiscard]] auto fit(this const auto& self, const M& X, const Y& y, const RowWeights& weights = {}) {
    assert_feature_matrix<M>();
    assert_label_sequence<Y>();
    if constexpr (FeatureMatrix<M> && LabelSequence<Y>)
      return TrainerAccess::fit_rows(self, make_row_matrix(X), encode_labels(y), weights);
  }

 protected:
  explicit TrainerBase(Options options) : options_(std::move(options)) {
    require_option(options_.time_limit >= 0, "time_limit",
                   "time_limit must be a non-negative number of seconds, got {}", options_.time_limit);
    check_thread_count(options_.threads);
  }

 private:
  Options options_;
};

}  // namespace halfspace::detail
