// Runs on several ranks. Each generates the same data, keeps its partition, and compares with a serial fit.
#include <cfenv>
#include <future>
#include <halfspace/mpi.hpp>

#include "support/objectives.hpp"

namespace {
/// The number of calls to MPI_Allreduce that succeed before one returns an error. Negative disables the
/// fault.
int successful_reduction_count = -1;
}  // namespace

/// Injects the fault through MPI's profiling interface.
// NOLINTNEXTLINE(*-identifier-naming,*-parameter-name)
extern "C" int MPI_Allreduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op operation,
                             MPI_Comm comm) {
  const bool should_fail = successful_reduction_count == 0;
  if (successful_reduction_count >= 0) --successful_reduction_count;
  if (should_fail) return MPI_ERR_OTHER;
  return PMPI_Allreduce(input, output, count, type, operation, comm);
}

namespace {

/// Initializes MPI on first use, and finalizes it at exit.
struct MpiEnvironment {
  MpiEnvironment() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  }
  MpiEnvironment(const MpiEnvironment&) = delete;
  MpiEnvironment& operator=(const MpiEnvironment&) = delete;
  ~MpiEnvironment() { MPI_Finalize(); }

  int rank = 0;
  int rank_count = 1;
};

const MpiEnvironment& get_environment() {
  static const MpiEnvironment environment;
  return environment;
}

/// With `by_class`, only ranks 0 and 1 get rows.
Dataset get_local_partition(const Dataset& set, bool by_class) {
  std::vector<int> rows;
  Dataset local;
  for (int i = 0; i < set.X.rows(); ++i) {
    const int label = set.y[static_cast<std::size_t>(i)];
    if ((by_class ? label % 2 : i) % get_environment().rank_count != get_environment().rank) continue;
    rows.push_back(i);
    local.y.push_back(label);
  }
  local.X = set.X(rows, Eigen::seqN(0, set.X.cols()));
  return local;
}

template <class Trainer>
void check_against_serial_fit(const Trainer& trainer, const Dataset& set, bool by_class) {
  const Dataset local = get_local_partition(set, by_class);
  const auto fit = hs::mpi::fit(MPI_COMM_WORLD, trainer, local.sparse(), local.y);
  CHECK(fit.report.status == hs::Status::converged);
  CHECK_THAT(fit.report.primal, WithinRel(trainer.fit(set.X, set.y).report.primal, 1e-4));
  CHECK(fit.alpha(0).size() == local.X.rows());
  CHECK(fit.traffic.rounds > 0);
  const std::string bytes =
      serialize_model(fit.model) +
      std::format("{}{}{}", fit.report.primal, fit.report.dual, fit.report.kkt_violation);
  for (const std::string& remote_bytes : hs::detail::all_gather_strings(MPI_COMM_WORLD, {bytes}))
    CHECK((remote_bytes == bytes));
}

}  // namespace

TEST_CASE("All ranks get the same model, at the optimum of the combined data") {
  Dataset set = make_random_dataset(GENERATE(DatasetSpec{.rows = 300, .cols = 8},
                                             DatasetSpec{.rows = 200, .cols = 5, .classes = 3},
                                             DatasetSpec{.rows = 150, .cols = 900, .density = 0.02}));
  if (set.X.cols() == 8) set.X.col(0) = 1e3 * set.X.col(0).array() + 1e5;
  const bool by_class = GENERATE(false, true);
  check_against_serial_fit(hs::LinearSVM<double>(), set, by_class);
  check_against_serial_fit(hs::LinearSVM<double>({.loss = hs::Loss::squared_hinge}), set, by_class);
  check_against_serial_fit(hs::LogisticRegression<double>({.class_weights = hs::ClassWeights::balanced()}),
                           set, by_class);
}

TEST_CASE("Ranks agree on the number of features and on string classes") {
  hs::SparseRows<double> X(1, get_environment().rank + 1);
  X.insert(0, get_environment().rank) = 1;
  const auto fit = hs::mpi::fit(MPI_COMM_WORLD, hs::LinearSVM<double>(), X,
                                Strings{get_environment().rank == 0 ? "b 1" : "a"});
  CHECK(fit.model.features() == get_environment().rank_count);
  CHECK(fit.model.classes() == Strings{"a", "b 1"});
}

TEST_CASE("Invalid input on one rank throws the same error on all") {
  const bool is_faulty_rank = get_environment().rank == 1;
  const auto fit = [](const Dataset& set, const hs::SvmOptions& options = {}) {
    return hs::mpi::fit(MPI_COMM_WORLD, hs::LinearSVM<double>(options), set.X, set.y);
  };
  CHECK_THROWS_WITH(fit(make_1d_dataset({0, is_faulty_rank ? std::nan("") : 1}, {0, 1})),
                    contains_text("rank 1: X contains NaN at row 1"));
  CHECK_THROWS_WITH(fit(make_1d_dataset({0, 1}, is_faulty_rank ? std::vector{0} : std::vector{0, 1})),
                    contains_text("rank 1: X has 2 rows"));
  CHECK_THROWS_WITH(fit(is_faulty_rank ? make_1d_dataset({0, 1}, {0, 1}) : make_textbook_dataset()),
                    contains_text("rank 1: X has 1 columns"));
  CHECK_THROWS_WITH(fit(make_textbook_dataset(), {.C = is_faulty_rank ? 2.0 : 1.0}),
                    contains_text("rank 1: its option set"));
  CHECK_THROWS_WITH(hs::mpi::fit(MPI_COMM_WORLD, hs::LinearSVM<double>(), make_textbook_dataset().X,
                                 {1, 1, 0}, {1, 1, is_faulty_rank ? -1.0 : 1.0}),
                    contains_text("rank 1: the weight of row 2"));
  CHECK_THROWS_WITH(fit(make_1d_dataset({0, 1}, {4, 4})), contains_text("two classes"));
  CHECK_THROWS_WITH(fit(make_textbook_dataset(), {.margin = hs::Margin::hard}), contains_text("hard margin"));
}

TEST_CASE("One rank's observer cancels all") {
  const Dataset local = get_local_partition(make_random_dataset({}), false);
  const hs::LinearSVM<double> svm(
      {.observer = [](const hs::Progress&) { return get_environment().rank != 1; }});
  CHECK(hs::mpi::fit(MPI_COMM_WORLD, svm, local.X, local.y).report.status == hs::Status::cancelled);
}

TEST_CASE("An exception from one rank's observer is thrown on all") {
  const Dataset local = get_local_partition(make_random_dataset({}), false);
  const hs::LinearSVM<double> svm({.observer = [](const hs::Progress&) {
    return get_environment().rank != 1 ? true : throw std::logic_error("observer failed");
  }});
  CHECK_THROWS_WITH(hs::mpi::fit(MPI_COMM_WORLD, svm, local.X, local.y),
                    contains_text("rank 1: observer failed"));
}

TEST_CASE("An invalid option keeps its error code and parameter on every rank") {
  const Dataset set = make_textbook_dataset();
  check_invalid_option("solver", [&] {
    const hs::Solver solver = get_environment().rank == 1 ? hs::Solver::smo : hs::Solver::newton;
    return hs::mpi::fit(MPI_COMM_WORLD, hs::LinearSVM<double>({.solver = solver}), set.X, set.y);
  });
}

TEST_CASE("An error code from any reduction throws CommunicationError") {
  const Dataset local = get_local_partition(make_random_dataset({.rows = 60, .cols = 3}), false);
  const auto fit = [&] {
    return hs::mpi::fit(MPI_COMM_WORLD, hs::LogisticRegression<double>(), local.X, local.y);
  };
  const std::int64_t round_count = fit().traffic.rounds;
  for (int index = 0; index < round_count; ++index) {
    CAPTURE(index);
    successful_reduction_count = index;
    CHECK_THROWS_AS(fit(), hs::mpi::CommunicationError);
  }
  successful_reduction_count = -1;
}

TEST_CASE("Ranks whose arithmetic differs are rejected before training") {
  const Dataset local = get_local_partition(make_random_dataset({}), false);
  if (get_environment().rank == 1) std::fesetround(FE_UPWARD);
  CHECK_THROWS_WITH(hs::mpi::fit(MPI_COMM_WORLD, hs::LinearSVM<double>(), local.X, local.y),
                    contains_text("rank 1: its floating-point configuration"));
  std::fesetround(FE_TONEAREST);
}

TEST_CASE("Below MPI_THREAD_SERIALIZED, a call from another thread is rejected") {
  const Dataset local = get_local_partition(make_random_dataset({}), false);
  auto fit = std::async(std::launch::async, [&] {
    return hs::mpi::fit(MPI_COMM_WORLD, hs::LinearSVM<double>(), local.X, local.y);
  });
  CHECK_THROWS_WITH(fit.get(), contains_text("MPI_THREAD_SERIALIZED"));
}
