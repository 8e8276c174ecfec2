// Compares the primal and dual forms of the perceptron, and the SVM solvers.
// Usage: bench-convergence [--benchmark_...] [FILE...]
// A FILE contains LIBSVM data, or label<TAB>text lines if its extension is .tsv. The default is synthetic
// data.
#include <benchmark/benchmark.h>

#include <halfspace/halfspace.hpp>
#include <iostream>
#include <memory>

#include "../examples/labeled_lines.hpp"
#include "synthetic_data.hpp"

namespace {

namespace hs = halfspace;
using Dataset = hs::LibsvmData<double>;
constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Creates a data set on first use. All instances share a one-entry cache, which bounds the memory.
class LazyDataset {
 public:
  using Factory = std::function<Dataset()>;

  explicit LazyDataset(Factory factory) : factory_(std::make_shared<Factory>(std::move(factory))) {}
  explicit LazyDataset(const SyntheticDataOptions& options)
      : LazyDataset([options] { return generate_data(options); }) {}

  [[nodiscard]] const Dataset& load() const {
    static std::shared_ptr<Factory> cached_factory;
    static Dataset cached_dataset;
    if (cached_factory != factory_) cached_dataset = (*factory_)();
    cached_factory = factory_;
    return cached_dataset;
  }

 private:
  std::shared_ptr<Factory> factory_;
};

Dataset read_dataset(const std::filesystem::path& path) {
  if (path.extension() != ".tsv") return hs::read_libsvm(path);
  const LabeledLines corpus(path.string());
  const auto class_indices = hs::detail::encode_labels(corpus.labels).class_indices;
  return {hs::TfidfVectorizer<double>({.max_ngram = 1}).fit(corpus.documents).features,
          {class_indices.begin(), class_indices.end()}};
}

void register_benchmark(const std::string& name, const std::function<void(benchmark::State&)>& function) {
  benchmark::RegisterBenchmark(name.c_str(), function)  // NOLINT(*-redundant-string-cstr): needed before 1.8.
      ->Unit(benchmark::kMillisecond)
      ->MinTime(0.05);
}

void register_perceptron_forms(const std::string& name, const LazyDataset& dataset,
                               std::size_t cache_bytes = 256 * mebibyte, std::int64_t max_epochs = 1000) {
  for (const hs::Form form : {hs::Form::primal, hs::Form::dual}) {
    const bool is_primal = form == hs::Form::primal;
    const auto run_benchmark = [=](benchmark::State& state) {
      const Dataset& data = dataset.load();
      const hs::Perceptron<double> trainer(
          {.form = form, .max_epochs = max_epochs, .cache_bytes = cache_bytes, .threads = 1});
      hs::PerceptronReport report;
      while (state.KeepRunning()) report = trainer.fit(data.X, data.y).report;
      // The primal form stores w. The dual form stores one score per row and the Gram cache.
      const auto vector_size = static_cast<std::size_t>(is_primal ? data.X.cols() : data.X.rows());
      state.counters = {
          {"updates", static_cast<double>(report.updates)},
          {"epochs", static_cast<double>(report.epochs)},
          {"separated", report.status == hs::Status::converged ? 1.0 : 0.0},
          {"misses", static_cast<double>(report.cache.misses)},
          {"MiB", static_cast<double>(vector_size * sizeof(double) + report.cache.bytes) / mebibyte}};
    };
    register_benchmark(std::format("perceptron/{}/{}", name, is_primal ? "primal" : "dual"), run_benchmark);
  }
}

/// Registers a separate fit for each iteration limit, so that every point has certified primal and dual
/// bounds.
void register_svm_solvers(const std::string& name, const LazyDataset& dataset) {
  for (const hs::Solver solver : {hs::Solver::smo, hs::Solver::sweeps, hs::Solver::newton}) {
    for (std::int64_t iterations = 1; iterations < 3000; iterations += 1 + iterations * 2 / 3) {
      const auto run_benchmark = [=](benchmark::State& state) {
        const Dataset& data = dataset.load();
        const hs::LinearSVM<double> trainer({.solver = solver,
                                             .tolerance = 1e-7,
                                             .threads = 1,
                                             .max_iterations = iterations,
                                             .time_limit = 2});
        hs::Report report;
        while (state.KeepRunning()) report = trainer.fit(data.X, data.y).report;
        state.counters = {{"primal", report.primal}, {"dual", report.dual}, {"gap", report.relative_gap}};
      };
      register_benchmark(std::format("svm/{}/{}/{}", name, to_string(solver), iterations), run_benchmark);
    }
  }
}

template <class Value>
void register_parameter_range(const std::string& name, SyntheticDataOptions options,
                              Value SyntheticDataOptions::* parameter, const std::vector<Value>& values) {
  for (const Value value : values) {
    options.*parameter = value;
    register_perceptron_forms(std::format("{}/{}", name, value), LazyDataset(options));
  }
}

void register_synthetic_benchmarks() {
  using Options = SyntheticDataOptions;
  register_parameter_range("rows", {.features = 500}, &Options::rows, {100, 300, 1000, 3000, 10'000, 30'000});
  register_parameter_range("features", {.rows = 1000}, &Options::features,
                           {10, 30, 100, 300, 1000, 3000, 10'000});
  register_parameter_range("density", {.rows = 5000, .features = 5000}, &Options::density,
                           {0.001, 0.003, 0.01, 0.03, 0.1, 0.3});
  register_parameter_range("margin", {.rows = 2000, .features = 300}, &Options::margin,
                           {0.001, 0.01, 0.03, 0.1, 0.3, 1.0});
  register_parameter_range("label_noise", {.rows = 600, .features = 300}, &Options::label_noise,
                           {0.01, 0.03, 0.1, 0.2, 0.4});
  const LazyDataset small_margin({.rows = 2000, .features = 300, .margin = 0.01});
  for (const std::size_t mebibytes : {1U, 2U, 4U, 8U, 16U, 32U})
    register_perceptron_forms(std::format("cache_size/{}", mebibytes), small_margin, mebibytes * mebibyte);

  register_svm_solvers(
      "wide and sparse",
      LazyDataset({.rows = 5000, .features = 20'000, .density = 0.003, .label_noise = 0.05}));
  register_svm_solvers("tall and dense", LazyDataset({.rows = 10'000, .features = 50, .label_noise = 0.1}));
  register_svm_solvers("badly scaled",
                       LazyDataset({.rows = 2000, .features = 50, .label_noise = 0.1, .scale_ratio = 1000}));
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc == 1) register_synthetic_benchmarks();
  for (const std::filesystem::path path : std::span(argv + 1, argv + argc)) {
    const LazyDataset dataset([path] { return read_dataset(path); });
    register_perceptron_forms("file/" + path.stem().string(), dataset, 256 * mebibyte, 100);
    register_svm_solvers(path.stem().string(), dataset);
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
