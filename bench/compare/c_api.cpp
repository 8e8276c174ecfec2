// A C interface through which library.py times halfspace on the same arrays that the baselines receive.
// Each exported function returns the seconds spent in the library, or -1 after printing an error to stderr.
#include <chrono>
#include <halfspace/halfspace.hpp>
#include <iostream>
#include <span>

namespace hs = halfspace;
using hs::Index;

/// A CSR matrix, or a dense row-major matrix if `row_offsets` is null.
struct Matrix {
  Index row_count;
  Index column_count;
  const void* values;
  const int* column_indices;
  const int* row_offsets;
  const int* labels;
  Index single_precision;
};

enum class Objective : Index { hinge, squared_hinge, logistic, perceptron };

struct FitOptions {
  Objective objective;
  Index solver;
  Index threads;
  Index fit_bias;
  Index max_epochs;
  double C;
  double tolerance;
};

/// Document i is the byte range [offsets[i], offsets[i + 1]).
struct Corpus {
  Index document_count;
  const char* bytes;
  const Index* offsets;
  Index scikit_learn_defaults;
  Index max_ngram;
  Index threads;
  Index subwords;  ///< Adds character 2- to 5-grams and sets min_df to 1.
};

/// Receives the features and the newline-terminated terms. Both are valid only during the call.
using TfidfCallback = void (*)(const Matrix* features, const char* terms, Index terms_length);

namespace {

class Stopwatch {
 public:
  [[nodiscard]] double get_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

double catch_exceptions(const std::function<double()>& function) try {
  return function();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return -1;
}

template <class T = double>
auto map_sparse(const Matrix& matrix) {
  return Eigen::Map<const hs::SparseRows<T>>(matrix.row_count, matrix.column_count,
                                             matrix.row_offsets[matrix.row_count], matrix.row_offsets,
                                             matrix.column_indices, static_cast<const T*>(matrix.values));
}

template <class T>
auto map_dense(const Matrix& matrix) {
  return Eigen::Map<const Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>(
      static_cast<const T*>(matrix.values), matrix.row_count, matrix.column_count);
}

auto get_labels(const Matrix& matrix) {
  return std::span(matrix.labels, static_cast<std::size_t>(matrix.row_count));
}

hs::SvmOptions make_svm_options(const FitOptions& options) {
  return {.C = options.C,
          .loss = options.objective == Objective::squared_hinge ? hs::Loss::squared_hinge : hs::Loss::hinge,
          .solver = static_cast<hs::Solver>(options.solver),
          .tolerance = options.tolerance,
          .threads = static_cast<int>(options.threads),
          .fit_bias = options.fit_bias != 0};
}

template <class T>
double time_typed_fit(const Matrix& matrix, const FitOptions& options, double* output) {
  const auto time_trainer = [&](const auto& trainer) {
    const Stopwatch stopwatch;
    const auto fit = matrix.row_offsets != nullptr ? trainer.fit(map_sparse<T>(matrix), get_labels(matrix))
                                                   : trainer.fit(map_dense<T>(matrix), get_labels(matrix));
    const double seconds = stopwatch.get_seconds();
    output[0] = fit.report.status == hs::Status::converged ? 1 : 0;
    if constexpr (requires { fit.report.dual; }) output[1] = fit.report.dual;
    if constexpr (requires { fit.report.epochs; }) output[2] = static_cast<double>(fit.report.epochs);
    const auto& weights = fit.model.weight_matrix();
    double* biases = std::copy_n(weights.data(), weights.size(), output + 3);
    for (Index k = 0; k < fit.model.scorers(); ++k) biases[k] = fit.model.bias(k);
    return seconds;
  };
  const hs::SvmOptions svm = make_svm_options(options);
  if (options.objective == Objective::logistic) {
    return time_trainer(hs::LogisticRegression<T>({.C = svm.C,
                                                   .solver = svm.solver,
                                                   .tolerance = svm.tolerance,
                                                   .threads = svm.threads,
                                                   .fit_bias = svm.fit_bias}));
  }
  if (options.objective == Objective::perceptron) {
    return time_trainer(hs::Perceptron<T>({.max_epochs = options.max_epochs,
                                           .shuffle = false,
                                           .keep = hs::Keep::last,
                                           .threads = svm.threads}));
  }
  return time_trainer(hs::LinearSVM<T>(svm));
}

std::vector<std::string_view> split_documents(const Corpus& corpus) {
  std::vector<std::string_view> documents;
  documents.reserve(static_cast<std::size_t>(corpus.document_count));
  for (Index i = 0; i < corpus.document_count; ++i)
    documents.emplace_back(corpus.bytes + corpus.offsets[i], corpus.bytes + corpus.offsets[i + 1]);
  return documents;
}

hs::TfidfVectorizer<double> make_vectorizer(const Corpus& corpus) {
  hs::TfidfOptions options =
      corpus.scikit_learn_defaults != 0 ? hs::TfidfOptions::scikit_learn() : hs::TfidfOptions();
  options.max_ngram = static_cast<int>(corpus.max_ngram);
  options.threads = static_cast<int>(corpus.threads);
  if (corpus.subwords != 0) {
    options.char_ngrams = hs::CharNgrams{.min_length = 2, .max_length = 5};
    options.min_df = 1;
  }
  return hs::TfidfVectorizer<double>(options);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

/// `output` receives the convergence flag, the dual objective, the perceptron's epoch count, and then a
/// row-major (features + 1) × scorers matrix whose last row is the bias.
double time_fit(const Matrix* matrix, const FitOptions* options, double* output) {
  return catch_exceptions([&] {
    return matrix->single_precision != 0 ? time_typed_fit<float>(*matrix, *options, output)
                                         : time_typed_fit<double>(*matrix, *options, output);
  });
}

double time_cross_validation(const Matrix* matrix, const FitOptions* options) {
  return catch_exceptions([&] {
    const Stopwatch stopwatch;
    const hs::LinearSVM<double> svm(make_svm_options(*options));
    std::ignore = hs::cross_validate(svm, map_sparse(*matrix), get_labels(*matrix));
    return stopwatch.get_seconds();
  });
}

/// Includes the refit on all rows, as GridSearchCV does.
double time_search(const Matrix* matrix, const FitOptions* options, const double* grid, Index grid_size,
                   double* best_C) {
  return catch_exceptions([&] {
    const Stopwatch stopwatch;
    const auto X = map_sparse(*matrix);
    const auto y = get_labels(*matrix);
    hs::SvmOptions svm = make_svm_options(*options);
    *best_C = svm.C = hs::search_C(hs::LinearSVM<double>(svm), X, y, {.grid = {grid, grid + grid_size}}).C;
    std::ignore = hs::LinearSVM<double>(svm).fit(X, y);
    return stopwatch.get_seconds();
  });
}

/// `output` receives the class probabilities of the rows of `test` in column-major order.
double time_calibration(const Matrix* train, const FitOptions* options, const Matrix* test, double* output) {
  return catch_exceptions([&] {
    const Stopwatch stopwatch;
    const hs::LinearSVM<double> svm(make_svm_options(*options));
    const auto model = hs::fit_calibrated(svm, map_sparse(*train), get_labels(*train)).model;
    const double seconds = stopwatch.get_seconds();
    const Eigen::MatrixXd probabilities = model.predict_proba(map_sparse(*test));
    std::copy_n(probabilities.data(), probabilities.size(), output);
    return seconds;
  });
}

/// `callback` may be null.
double time_tfidf(const Corpus* corpus, TfidfCallback callback) {
  return catch_exceptions([&] {
    const auto documents = split_documents(*corpus);
    const Stopwatch stopwatch;
    const auto result = make_vectorizer(*corpus).fit(documents);
    const double seconds = stopwatch.get_seconds();
    if (callback == nullptr) return seconds;
    std::string terms;
    for (Index column = 0; column < result.model.size(); ++column) terms += result.model.term(column) + '\n';
    const auto& X = result.features;
    const Matrix features{X.rows(), X.cols(), X.valuePtr(), X.innerIndexPtr(), X.outerIndexPtr(), nullptr, 0};
    callback(&features, terms.data(), std::ssize(terms));
    return seconds;
  });
}

/// Fits the vectorizer on `corpus`, which is not timed, and transforms the same documents.
double time_transform(const Corpus* corpus) {
  return catch_exceptions([&] {
    const auto documents = split_documents(*corpus);
    const auto result = make_vectorizer(*corpus).fit(documents);
    const Stopwatch stopwatch;
    const auto features = result.model.transform(documents, static_cast<int>(corpus->threads));
    return stopwatch.get_seconds();
  });
}

/// Makes one predict() call per document.
double time_predictions(const char* model_path, const Corpus* corpus) {
  return catch_exceptions([&] {
    const auto model = hs::load<hs::TextModel<float>>(model_path);
    const auto documents = split_documents(*corpus);
    const Stopwatch stopwatch;
    for (const std::string_view document : documents) std::ignore = model.predict(document);
    return stopwatch.get_seconds();
  });
}

double time_libsvm_reader(const char* path) {
  return catch_exceptions([&] {
    const Stopwatch stopwatch;
    const auto data = hs::read_libsvm(path);
    return stopwatch.get_seconds();
  });
}

}  // extern "C"
#pragma GCC visibility pop
