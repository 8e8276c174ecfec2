// Checked wrappers of the MPI calls that mpi.hpp needs. Only mpi.hpp includes this file.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <mutex>
#include <numeric>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "halfspace/base/error.hpp"
#include "halfspace/parallel/communicator.hpp"

namespace halfspace::mpi {

/// One rank's contribution to the reductions of a fit.
struct Traffic {
  std::int64_t rounds = 0;
  std::int64_t bytes = 0;
};

/// MPI cannot be called from this thread, or an MPI call returned an error, which requires an error handler
/// such as `MPI_ERRORS_RETURN`. Only the affected ranks throw it, and the others may be blocked in a
/// collective operation: the usual response is `MPI_Abort`.
struct CommunicationError : std::runtime_error, ErrorDetails {
  explicit CommunicationError(const std::string& message)
      : runtime_error(message), ErrorDetails(ErrorCode::io_failure, "") {}
};

}  // namespace halfspace::mpi

namespace halfspace::detail {

inline void check_mpi_status(int status, const char* function_name) {
  if (status == MPI_SUCCESS) return;
  std::string description(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  if (MPI_Error_string(status, description.data(), &length) != MPI_SUCCESS) length = 0;
  description.resize(to_size(length));
  throw mpi::CommunicationError(
      std::format("{} failed with error code {}: {}", function_name, status, description));
}

/// Returns the thread level of MPI. Throws `CommunicationError` unless this thread may call MPI.
inline int check_mpi_thread_level() {
  int is_initialized = 0;
  int is_finalized = 0;
  check_mpi_status(MPI_Initialized(&is_initialized), "MPI_Initialized");
  check_mpi_status(MPI_Finalized(&is_finalized), "MPI_Finalized");
  if (is_initialized == 0 || is_finalized != 0)
    throw mpi::CommunicationError("MPI is not initialized, or is already finalized");
  int thread_level = MPI_THREAD_SINGLE;
  int is_main_thread = 0;
  check_mpi_status(MPI_Query_thread(&thread_level), "MPI_Query_thread");
  check_mpi_status(MPI_Is_thread_main(&is_main_thread), "MPI_Is_thread_main");
  if (thread_level < MPI_THREAD_SERIALIZED && is_main_thread == 0) {
    throw mpi::CommunicationError(
        "the MPI thread level is below MPI_THREAD_SERIALIZED, so only the thread that initialized MPI may "
        "call halfspace::mpi");
  }
  return thread_level;
}

/// The concatenation of every rank's `strings`, in rank order.
inline std::vector<std::string> all_gather_strings(MPI_Comm comm, const std::vector<std::string>& strings) {
  std::string send_buffer;  // Each string is prefixed with its length and a space.
  for (const std::string& text : strings) send_buffer += std::format("{} {}", text.size(), text);
  int rank_count = 0;
  check_mpi_status(MPI_Comm_size(comm, &rank_count), "MPI_Comm_size");
  const auto length = static_cast<int>(send_buffer.size());
  std::vector<int> lengths(to_size(rank_count));
  check_mpi_status(MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, comm), "MPI_Allgather");
  std::vector<int> offsets(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), 0);
  std::string receive_buffer(to_size(offsets.back() + lengths.back()), ' ');
  check_mpi_status(MPI_Allgatherv(send_buffer.data(), length, MPI_CHAR, receive_buffer.data(), lengths.data(),
                                  offsets.data(), MPI_CHAR, comm),
                   "MPI_Allgatherv");

  std::vector<std::string> result;
  const char* const end = receive_buffer.data() + receive_buffer.size();
  for (const char* cursor = receive_buffer.data(); cursor != end; cursor += result.back().size()) {
    std::size_t size = 0;
    cursor = std::from_chars(cursor, end, size).ptr + 1;
    result.emplace_back(cursor, size);
  }
  return result;
}

/// A copy of `name` with static storage duration, as `ErrorDetails` requires.
inline const char* intern_parameter_name(const std::string& name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::scoped_lock lock(mutex);
  return names.insert(name).first->c_str();
}

/// Implements `mpi::together`.
inline void run_collectively(MPI_Comm comm, const std::function<void()>& task) {
  int rank = 0;
  check_mpi_status(MPI_Comm_rank(comm, &rank), "MPI_Comm_rank");
  std::vector<std::string> fields;  // Of the local exception: type, code, parameter and message.
  const auto record_error = [&](const char* type, ErrorCode code, std::string_view parameter,
                                const char* message) {
    fields = {type, std::to_string(std::to_underlying(code)), std::string(parameter),
              std::format("rank {}: {}", rank, message)};
  };
  try {
    task();
  } catch (const mpi::CommunicationError&) {
    throw;  // The communicator may be unusable.
  } catch (const FileError& error) {
    record_error("FileError", error.code(), error.parameter(), error.what());
  } catch (const InvalidInput& error) {
    record_error("InvalidInput", error.code(), error.parameter(), error.what());
  } catch (const std::exception& error) {
    record_error("InvalidInput", ErrorCode::invalid_data, "", error.what());
  } catch (...) {
    record_error("InvalidInput", ErrorCode::invalid_data, "", "an exception of an unknown type");
  }
  int failed_rank = fields.empty() ? max_int : rank;
  check_mpi_status(MPI_Allreduce(MPI_IN_PLACE, &failed_rank, 1, MPI_INT, MPI_MIN, comm), "MPI_Allreduce");
  if (failed_rank == max_int) return;
  if (rank != failed_rank) fields.clear();
  fields = all_gather_strings(comm, fields);
  const auto code = static_cast<ErrorCode>(std::stoi(fields[1]));
  if (fields[0] == "FileError") throw FileError(fields[3], code, intern_parameter_name(fields[2]));
  throw InvalidInput(fields[3], code, intern_parameter_name(fields[2]));
}

/// `traffic` must outlive the result.
inline Communicator make_communicator(MPI_Comm comm, mpi::Traffic& traffic) {
  const auto all_reduce = [comm, &traffic](std::span<double> values, Communicator::Reduction reduction) {
    constexpr std::size_t max_chunk_size = 1U << 27U;  // Its size in bytes fits in an `int`.
    for (std::size_t first = 0; first < values.size(); first += max_chunk_size) {
      const auto count = static_cast<int>(std::min<std::size_t>(max_chunk_size, values.size() - first));
      check_mpi_status(MPI_Allreduce(MPI_IN_PLACE, &values[first], count, MPI_DOUBLE,
                                     reduction == Communicator::Reduction::sum ? MPI_SUM : MPI_MAX, comm),
                       "MPI_Allreduce");
      traffic = {traffic.rounds + 1, traffic.bytes + count * std::int64_t{sizeof(double)}};
    }
  };
  return {all_reduce, [comm](const std::function<void()>& task) { run_collectively(comm, task); }};
}

}  // namespace halfspace::detail
