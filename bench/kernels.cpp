// Microbenchmarks of the inner loops. Those that stream a large matrix report their fraction of the memory
// bandwidth. The hand-written kernels are compared with the simpler code that could replace them.
#include <benchmark/benchmark.h>

#include <Eigen/Cholesky>
#include <chrono>
#include <halfspace/halfspace.hpp>
#include <halfspace/matrix/cholesky.hpp>
#include <halfspace/simd/weight_block.hpp>

#include "synthetic_data.hpp"

namespace {

namespace hs = halfspace;
namespace detail = hs::detail;
using hs::Index;

/// The peak single-thread read bandwidth in bytes per second, from the sum of a 256 MiB vector.
double measure_bandwidth() {
  static const double bandwidth = [] {
    detail::Buffer<double> values(Index{1} << 25U, 1);
    double min_seconds = detail::infinity;
    for (int trial = 0; trial < 5; ++trial) {
      const auto start = std::chrono::steady_clock::now();
      benchmark::DoNotOptimize(Eigen::Map<Eigen::VectorXd>(values.data(), values.size()).sum());
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      min_seconds = std::min(min_seconds, elapsed.count());
    }
    return static_cast<double>(values.size()) * sizeof(double) / min_seconds;
  }();
  return bandwidth;
}

detail::Buffer<int> make_row_order(Index row_count, bool is_shuffled) {
  detail::Buffer<int> order(row_count);
  std::iota(order.begin(), order.end(), 0);
  if (is_shuffled) detail::Random(1).shuffle(order);
  return order;
}

enum class Operation { dot, dot_and_update };

/// One pass over about 250 MB of rows.
template <class Weight, Operation Kind>
void stream_rows(benchmark::State& state) {
  static const auto dense = generate_data({.rows = 40'000, .features = 784, .margin = 0});
  static const auto sparse =
      generate_data({.rows = 140'000, .features = 50'000, .density = 0.003, .margin = 0});
  const bool is_sparse = state.range(0) != 0;
  const auto rows = detail::make_row_matrix((is_sparse ? sparse : dense).X);
  const detail::Buffer<int> order = make_row_order(rows.size(), state.range(1) != 0);
  detail::Buffer<Weight> w(rows.cols(), Weight{});
  while (state.KeepRunning()) {
    detail::for_each_row(
        rows, order,
        [&](Index i, detail::PrefetchTarget<double> next) {
          Weight score = dot(rows[i], w.data(), next);
          benchmark::DoNotOptimize(score);
          if constexpr (Kind == Operation::dot_and_update) add_scaled(rows[i], score, w.data());
        },
        sizeof(Weight));
  }
  const double byte_count = static_cast<double>(rows.entry_count()) *
                            static_cast<double>(sizeof(double) + (is_sparse ? sizeof(int) : 0));
  state.counters["GB"] = {byte_count / 1e9, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["bandwidth_fraction"] = {byte_count / measure_bandwidth(),
                                          benchmark::Counter::kIsIterationInvariantRate};
}

void add_layout_arguments(auto* registration) {
  registration->ArgNames({"sparse", "shuffled"})
      ->ArgsProduct({{0, 1}, {0, 1}})
      ->Unit(benchmark::kMillisecond);
}
BENCHMARK(stream_rows<double, Operation::dot>)->Apply(add_layout_arguments);
BENCHMARK(stream_rows<double, Operation::dot_and_update>)->Apply(add_layout_arguments);
BENCHMARK(stream_rows<detail::WeightBlock, Operation::dot_and_update>)->Apply(add_layout_arguments);

enum class SparseKernel { entrywise, pairwise };

/// A shuffled pass over sparse rows of 2 million entries in total, with and without `EntryPair`.
template <SparseKernel Kernel, Operation Kind>
void run_sparse_kernel(benchmark::State& state) {
  const Index row_size = state.range(0);
  const Index feature_count = state.range(1);
  const auto data =
      generate_data({.rows = 2'000'000 / row_size,
                     .features = feature_count,
                     .density = static_cast<double>(row_size) / static_cast<double>(feature_count),
                     .margin = 0});
  const auto rows = detail::make_row_matrix(data.X);
  const detail::Buffer<int> order = make_row_order(rows.size(), true);
  detail::Buffer<double> w(rows.cols(), 0);
  while (state.KeepRunning()) {
    detail::for_each_row(rows, order, [&](Index i, detail::PrefetchTarget<double> next) {
      if (!supports_pair_kernels(rows[i])) return;
      constexpr bool is_pairwise = Kernel == SparseKernel::pairwise;
      double score =
          is_pairwise ? dot_pairwise(rows[i], w.data(), next) : dot_entrywise(rows[i], w.data(), next);
      benchmark::DoNotOptimize(score);
      if constexpr (Kind == Operation::dot_and_update) {
        is_pairwise ? add_scaled_pairwise(rows[i], score, w.data(), {})
                    : add_scaled_entrywise(rows[i], score, w.data(), {});
      }
    });
  }
}

void add_sparse_arguments(auto* registration) {
  registration->ArgNames({"entries", "features"})->Args({15, 120})->Args({100, 4000})->Args({200, 50'000});
  registration->Unit(benchmark::kMicrosecond);
}
BENCHMARK(run_sparse_kernel<SparseKernel::entrywise, Operation::dot>)->Apply(add_sparse_arguments);
BENCHMARK(run_sparse_kernel<SparseKernel::pairwise, Operation::dot>)->Apply(add_sparse_arguments);
BENCHMARK(run_sparse_kernel<SparseKernel::entrywise, Operation::dot_and_update>)->Apply(add_sparse_arguments);
BENCHMARK(run_sparse_kernel<SparseKernel::pairwise, Operation::dot_and_update>)->Apply(add_sparse_arguments);

template <class Precision>
void compute_gram_matrix(benchmark::State& state) {
  const auto data = generate_data({.rows = 500, .features = 5000});
  const auto rows = detail::make_row_matrix(data.X);
  while (state.KeepRunning())
    detail::GramCache(rows, std::size_t{1} << 30U, 1).template precompute_rows<Precision>();
  state.counters["Gflop"] = {500.0 * 500 * 5000 / 1e9, benchmark::Counter::kIsIterationInvariantRate};
}
BENCHMARK(compute_gram_matrix<double>)->Unit(benchmark::kMillisecond);
BENCHMARK(compute_gram_matrix<float>)->Unit(benchmark::kMillisecond);

enum class Library { halfspace, eigen };

template <class S>
auto as_eigen_map(detail::PaddedMatrix<S>& matrix, Index column_count) {
  return Eigen::Map<Eigen::MatrixX<S>, Eigen::Unaligned, Eigen::OuterStride<>>(
      matrix.data(), matrix.rows(), column_count, Eigen::OuterStride<>(matrix.stride()));
}

/// A symmetric rank-128 update on one thread. For `float`, Eigen accumulates into a `float` matrix, which is
/// less work than the library's `double` matrix.
template <Library Kind, class S>
void update_symmetric_matrix(benchmark::State& state) {
  constexpr Index rank = 128;
  const Index n = state.range(0);
  detail::PaddedMatrix<S> panel(n, rank);
  as_eigen_map(panel, rank).setRandom();
  detail::PaddedMatrix<std::conditional_t<Kind == Library::eigen, S, double>> sum(n, n);
  while (state.KeepRunning()) {
    if constexpr (Kind == Library::eigen) {
      as_eigen_map(sum, n).template selfadjointView<Eigen::Lower>().rankUpdate(as_eigen_map(panel, rank));
    } else {
      detail::add_outer_products<S>({panel.data(), panel.stride(), rank}, 1, 0, sum, 1);
    }
    benchmark::DoNotOptimize(sum.data());
  }
}

/// A Cholesky factorization on one thread, including a copy of the matrix.
template <Library Kind>
void factorize_matrix(benchmark::State& state) {
  const Index n = state.range(0);
  const Eigen::MatrixXd A = Eigen::MatrixXd::Constant(n, n, 1) + Eigen::MatrixXd::Identity(n, n);
  Eigen::LLT<Eigen::MatrixXd> eigen_factor(n);
  detail::Cholesky factor(n);
  while (state.KeepRunning()) {
    if constexpr (Kind == Library::eigen) {
      benchmark::DoNotOptimize(eigen_factor.compute(A).info());
    } else {
      as_eigen_map(factor.get_matrix(), n) = A;
      benchmark::DoNotOptimize(factor.factorize(1));
    }
  }
}

void add_size_arguments(auto* registration) {
  registration->ArgName("n")->Arg(25)->Arg(60)->Arg(125)->Arg(500)->Arg(1500)->Unit(benchmark::kMicrosecond);
}
BENCHMARK(update_symmetric_matrix<Library::eigen, double>)->Apply(add_size_arguments);
BENCHMARK(update_symmetric_matrix<Library::halfspace, double>)->Apply(add_size_arguments);
BENCHMARK(update_symmetric_matrix<Library::eigen, float>)->Apply(add_size_arguments);
BENCHMARK(update_symmetric_matrix<Library::halfspace, float>)->Apply(add_size_arguments);
BENCHMARK(factorize_matrix<Library::eigen>)->Apply(add_size_arguments);
BENCHMARK(factorize_matrix<Library::halfspace>)->Apply(add_size_arguments);

enum class NumberParser { halfspace, standard };

/// Numbers between -1 and 1 with the given count of decimal digits, or the integer 1 for no digits.
template <NumberParser Parser>
void parse_numbers(benchmark::State& state) {
  detail::Random random(1);
  std::string text;
  while (text.size() < 1'000'000) {
    const double value = static_cast<double>(random.uniform_index(2'000'001)) / 1e6 - 1;
    text += state.range(0) == 0 ? "1 " : std::format("{:.{}f} ", value, state.range(0));
  }
  const char* const end = text.data() + text.size();
  while (state.KeepRunning()) {
    for (const char* cursor = text.data(); cursor != end; ++cursor) {
      double value = 0;
      cursor = Parser == NumberParser::halfspace ? detail::read_number(cursor, end, value)
                                                 : std::from_chars(cursor, end, value).ptr;
      benchmark::DoNotOptimize(value);
    }
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

void add_digit_arguments(auto* registration) {
  registration->ArgName("digits")->Arg(0)->Arg(6)->Arg(15)->Unit(benchmark::kMicrosecond);
}
BENCHMARK(parse_numbers<NumberParser::standard>)->Apply(add_digit_arguments);
BENCHMARK(parse_numbers<NumberParser::halfspace>)->Apply(add_digit_arguments);

void tokenize_text(benchmark::State& state) {
  const std::vector<std::string> words =
      state.range(0) != 0
          ? std::vector<std::string>{"我们", "的", "酒店", "很好", "，", "服务员", "。"}
          : std::vector<std::string>{"The ", "a ", "wonderful ", "isn't ", "of ", "film, ", "it. "};
  detail::Random random(1);
  std::string text;
  while (text.size() < 100'000)
    text += words[static_cast<std::size_t>(random.uniform_index(std::ssize(words)))];
  detail::TokenList tokens;
  const hs::Tokenizer tokenizer;
  while (state.KeepRunning()) detail::TokenizerAccess::tokenize(tokenizer, text, tokens);
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}
BENCHMARK(tokenize_text)->ArgName("chinese")->DenseRange(0, 1)->Unit(benchmark::kMicrosecond);

}  // namespace

BENCHMARK_MAIN();
