// Trains a default SVM on LIBSVM shards, which are assigned to the ranks round-robin, and saves an ordinary
// model file.
//
// Usage: mpirun -n N halfspace-mpi-train MODEL SHARD...
#include <halfspace/data/libsvm.hpp>
#include <halfspace/mpi.hpp>
#include <halfspace/serialization/save_load.hpp>
#include <iostream>
#include <span>

namespace hs = halfspace;

namespace {

constexpr int exit_invalid_input = 1;
constexpr int exit_invalid_usage = 2;
constexpr int exit_not_converged = 4;

hs::LibsvmData<double> read_local_shards(std::span<char*> shards, int rank, int rank_count) {
  std::vector<std::filesystem::path> paths;
  for (auto k = static_cast<std::size_t>(rank); k < shards.size(); k += static_cast<std::size_t>(rank_count))
    paths.emplace_back(shards[k]);
  return hs::read_libsvm(paths);
}

int train_model(const std::filesystem::path& output, std::span<char*> shards, int rank, int rank_count) {
  hs::LibsvmData<double> data;
  hs::mpi::together(MPI_COMM_WORLD, [&] {
    if (rank == 0) hs::check_model_output(output);
    auto local = read_local_shards(shards, rank, rank_count);
    data.X.swap(local.X);
    data.y.swap(local.y);
  });
  const double start_time = MPI_Wtime();
  const auto fit = hs::mpi::fit(MPI_COMM_WORLD, hs::LinearSVM<double>({.threads = 1}), data.X, data.y);
  const double seconds = MPI_Wtime() - start_time;
  hs::mpi::together(MPI_COMM_WORLD, [&] {
    if (rank != 0) return;
    hs::save(fit.model, output);
    (hs::is_written_in_place(output) ? std::cerr : std::cout) << std::format(
        "status {}\nprimal {:.12g}\ndual {:.12g}\nrelative_gap {:.12g}\niterations {}\nrounds {}\nbytes "
        "{}\nseconds {:.12g}\n",
        to_string(fit.report.status), fit.report.primal, fit.report.dual, fit.report.relative_gap,
        fit.report.iterations, fit.traffic.rounds, fit.traffic.bytes, seconds);
  });
  return fit.report.status == hs::Status::converged ? 0 : exit_not_converged;
}

/// For an error that the other ranks do not receive.
void abort_all_ranks(int rank, std::string_view cause) {
  std::cerr << "halfspace-mpi-train: rank " << rank << ": " << cause << '\n';
  MPI_Abort(MPI_COMM_WORLD, exit_invalid_input);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int rank_count = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  int status = exit_invalid_usage;
  try {
    if (argc >= 3) status = train_model(argv[1], {argv + 2, argv + argc}, rank, rank_count);
    if (argc < 3 && rank == 0) std::cerr << "usage: mpirun -n N halfspace-mpi-train MODEL SHARD...\n";
  } catch (const std::bad_alloc&) {
    abort_all_ranks(rank, "out of memory");
  } catch (const hs::mpi::CommunicationError& error) {
    abort_all_ranks(rank, error.what());
  } catch (const std::exception& error) {
    if (rank == 0) std::cerr << "halfspace-mpi-train: " << error.what() << '\n';
    status = exit_invalid_input;
  }
  MPI_Finalize();
  return status;
}
