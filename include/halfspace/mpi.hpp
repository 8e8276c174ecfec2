// Distributed training on rows that are partitioned among the ranks of an MPI communicator. Link with MPI, or
// with the CMake target halfspace::mpi.
#pragma once

#include <bit>
#include <cfenv>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "halfspace/base/random.hpp"
#include "halfspace/eval/pipeline_traits.hpp"
#include "halfspace/logistic.hpp"
#include "halfspace/mpi_collectives.hpp"
#include "halfspace/svm.hpp"

namespace halfspace::detail {

/// Everything that determines the rounding of the solvers' arithmetic. Each rank repeats the computations on
/// w and the Hessian and branches on their results, so ranks that round differently would call different
/// collective operations.
inline std::string describe_arithmetic() {
  const volatile double probe = 1 + 0x1p-30;  // probe² − 1 has a term 2⁻⁶⁰ only if it is fused.
  const double x = probe;
  const bool is_contracted = x * x - 1 != 0x1p-29;
#ifdef __VERSION__
  constexpr std::string_view compiler = __VERSION__;
#else
  constexpr std::string_view compiler = "unknown";
#endif
  return std::format("{}-bit SIMD, Eigen {}.{}.{} with {}, FMA contraction {}, rounding mode {}, compiler {}",
                     64 * simd_width, EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION,
                     Eigen::SimdInstructionSetsInUse(), is_contracted, std::fegetround(), compiler);
}

/// The options that must be equal on all ranks.
template <ConvexTrainer LinearTrainer>
std::string describe_options(const LinearTrainer& trainer) {
  const PreprocessingOptions preprocessing = TrainerAccess::get_preprocessing_options(trainer);
  std::string text = std::format(
      "C {}, loss(-1) {}, tolerance {}, fit_bias {}, max_iterations {}, {}-byte weights, class_weights {{{}",
      preprocessing.C, TrainerAccess::get_loss(trainer).compute_value(-1.0), trainer.options().tolerance,
      preprocessing.fit_bias, trainer.options().max_iterations, sizeof(typename LinearTrainer::scalar_type),
      preprocessing.class_weights.balance_exponent());
  for (const auto& [label, weight] : preprocessing.class_weights.entries())
    text += std::format(" {}={}", printable(label), weight);
  return text + '}';
}

/// Throws `InvalidInput` on all ranks unless `description` is equal on all.
inline void require_same_on_all_ranks(MPI_Comm comm, const char* subject, const std::string& description) {
  const std::vector<std::string> descriptions = all_gather_strings(comm, {description});
  for (std::size_t rank = 1; rank < descriptions.size(); ++rank) {
    require(descriptions[rank] == descriptions[0], "rank {}: its {} ({}) must equal that of rank 0 ({})",
            rank, subject, descriptions[rank], descriptions[0]);
  }
}

/// Re-encodes this rank's labels with the union of the classes of all ranks.
template <class Label>
EncodedLabels<Label> merge_classes(MPI_Comm comm, EncodedLabels<Label> local_labels) {
  std::vector<std::string> local_names;
  local_names.reserve(local_labels.classes.size());
  for (const Label& label : local_labels.classes) local_names.push_back(format_label(label));
  std::vector<Label> all_labels;
  for (const std::string& name : all_gather_strings(comm, local_names))
    all_labels.push_back(parse_label<Label>(name).value());
  return reencode_labels(encode_labels(all_labels).classes, std::move(local_labels));
}

/// A hash of the weights and biases, in hexadecimal.
template <class Model>
std::string compute_model_checksum(const Model& model) {
  std::uint64_t hash = 0;
  const auto add_value = [&](double value) {
    hash = Random(hash ^ std::bit_cast<std::uint64_t>(value)).next();
  };
  for (const auto weight : model.weight_matrix().template reshaped<Eigen::RowMajor>()) add_value(weight);
  for (Index k = 0; k < model.scorers(); ++k) add_value(model.bias(k));
  return std::format("{:016x}", hash);
}

}  // namespace halfspace::detail

namespace halfspace::mpi {

template <Real Scalar, ClassLabel Label>
struct DistributedFit : Fit<Scalar, Label> {
  Traffic traffic;
};

/// Runs `task` on every rank. If it throws on any, all ranks throw the exception of the lowest such rank: as
/// a `FileError` if it was one, and otherwise as `InvalidInput`. No rank is left blocked in a later
/// collective operation.
inline void together(MPI_Comm comm, const std::function<void()>& task) {
  detail::check_mpi_thread_level();
  detail::run_collectively(comm, task);
}

/// Trains a soft-margin `LinearSVM` or a `LogisticRegression` by Newton's method. Every rank calls this with
/// the same options and its own rows, possibly none, and gets the same model and report. α covers its own
/// rows. A sparse X may have fewer columns than on other ranks.
///
/// Invalid input on one rank, or a rank that was compiled for another instruction set, throws the same
/// `InvalidInput` on all. A failed MPI call throws `CommunicationError`. Under `MPI_THREAD_SINGLE`, each rank
/// uses one thread.
template <detail::ConvexTrainer Trainer, FeatureMatrix M, LabelSequence Y = std::initializer_list<int>>
DistributedFit<typename Trainer::scalar_type, LabelOf<Y>> fit(MPI_Comm comm, const Trainer& trainer,
                                                              const M& X, const Y& y,
                                                              const RowWeights& weights = {}) {
  const int thread_level = detail::check_mpi_thread_level();
  const Trainer local_trainer = detail::with_options(trainer, [&](auto& options) {
    if (thread_level == MPI_THREAD_SINGLE) options.threads = 1;
  });
  detail::require_same_on_all_ranks(comm, "floating-point configuration", detail::describe_arithmetic());
  detail::require_same_on_all_ranks(comm, "option set", detail::describe_options(trainer));

  Traffic traffic;
  const detail::Communicator communicator = detail::make_communicator(comm, traffic);
  auto max_column_count = static_cast<double>(X.cols());
  communicator.all_reduce_max(max_column_count);
  const auto column_count = static_cast<Index>(max_column_count);
  std::optional<detail::RowMatrix<typename M::Scalar>> rows;
  detail::EncodedLabels<LabelOf<Y>> labels;
  communicator.run_collectively([&] {
    const Solver solver = trainer.options().solver;
    detail::require_option(detail::TrainerAccess::get_preprocessing_options(trainer).C < detail::infinity,
                           "margin", "a hard margin cannot be trained over MPI");
    detail::require_option(solver == Solver::automatic || solver == Solver::newton, "solver",
                           "solver must be automatic or newton over MPI, got {}", to_string(solver));
    detail::require(detail::EigenSparse<M> || X.rows() == 0 || X.cols() == column_count,
                    "X has {} columns on this rank and {} on another", X.cols(), column_count);
    rows = detail::make_row_matrix(X);
    rows->set_column_count(column_count);
    labels = detail::encode_labels(y);
  });
  auto result = detail::TrainerAccess::fit_rows(local_trainer, std::move(rows.value()),
                                                detail::merge_classes(comm, std::move(labels)), weights,
                                                nullptr, communicator);
  // Detects what `describe_arithmetic` cannot, such as a math library that selects its code at run time.
  detail::require_same_on_all_ranks(comm, "model checksum", detail::compute_model_checksum(result.model));
  return {std::move(result), traffic};
}

}  // namespace halfspace::mpi
