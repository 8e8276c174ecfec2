// Small fixed data sets, and seeded random ones.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <halfspace/base/random.hpp>
#include <halfspace/matrix/eigen_adapter.hpp>
#include <numbers>
#include <string>
#include <vector>

struct Dataset {
  Eigen::MatrixXd X;
  std::vector<int> y;

  [[nodiscard]] halfspace::SparseRows<double> sparse() const { return X.sparseView(); }
  [[nodiscard]] double sign(halfspace::Index i) const { return y[static_cast<std::size_t>(i)] > 0 ? 1 : -1; }
};

/// A data set with one feature.
inline Dataset make_1d_dataset(const std::vector<double>& x, std::vector<int> y) {
  return {Eigen::Map<const Eigen::VectorXd>(x.data(), std::ssize(x)), std::move(y)};
}

inline Dataset make_textbook_dataset() { return {Eigen::MatrixXd{{3, 3}, {4, 3}, {1, 1}}, {1, 1, -1}}; }

/// Generates the same numbers under every standard library.
class RandomGenerator {
 public:
  explicit RandomGenerator(int seed) : random_(static_cast<std::uint64_t>(seed)) {}

  double uniform() { return (static_cast<double>(random_.next() >> 11U) + 0.5) * 0x1p-53; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }
  bool bernoulli(double probability) { return uniform() < probability; }
  halfspace::Index uniform_index(halfspace::Index bound) { return random_.uniform_index(bound); }

 private:
  halfspace::detail::Random random_;
};

struct DatasetSpec {
  halfspace::Index rows = 200;
  halfspace::Index cols = 10;
  double density = 1;
  /// The standard deviation of the noise, relative to that of the true score. 0 gives separable classes.
  double noise = 0.5;
  int classes = 2;
  double first_class_fraction = 0;  ///< The fraction of rows in class 0; 0 gives equal class sizes.
  bool integer_values = false;
};

/// The labels 0, 1, ... are quantile ranges of a noisy linear score.
inline Dataset make_random_dataset(const DatasetSpec& spec, int seed = 1) {
  RandomGenerator generator(seed);
  Dataset set{Eigen::MatrixXd::Zero(spec.rows, spec.cols), {}};
  for (double& value : set.X.reshaped()) {
    if (generator.bernoulli(spec.density))
      value = spec.integer_values ? std::round(3 * generator.normal()) : generator.normal();
  }
  Eigen::VectorXd scores = Eigen::VectorXd::Zero(spec.rows);
  for (const auto& column : set.X.colwise()) scores += generator.normal() * column;
  const double score_stddev = scores.norm() / std::sqrt(static_cast<double>(spec.rows));
  for (double& score : scores) score += spec.noise * score_stddev * generator.normal();
  std::vector<double> sorted(scores.begin(), scores.end());
  std::sort(sorted.begin(), sorted.end());
  for (const double score : scores) {
    const auto rank =
        static_cast<double>(std::lower_bound(sorted.begin(), sorted.end(), score) - sorted.begin()) /
        static_cast<double>(spec.rows);
    set.y.push_back(spec.first_class_fraction > 0 ? static_cast<int>(rank >= spec.first_class_fraction)
                                                  : static_cast<int>(rank * spec.classes));
  }
  if (*std::max_element(set.y.begin(), set.y.end()) == 0) set.y.back() = 1;
  return set;
}

struct TextCorpus {
  std::vector<std::string> documents;
  std::vector<std::string> labels;
};

/// Words with log-uniform frequencies, of which `signal_fraction` are specific to the document's class.
inline TextCorpus make_random_corpus(int document_count, int classes, double signal_fraction, int seed = 1) {
  RandomGenerator generator(seed);
  TextCorpus corpus;
  for (int i = 0; i < document_count; ++i) {
    corpus.labels.push_back(std::format("c{}", generator.uniform_index(classes)));
    std::string& document = corpus.documents.emplace_back();
    for (auto word_count = 5 + generator.uniform_index(40); word_count > 0; --word_count) {
      const bool is_class_specific = generator.bernoulli(signal_fraction);
      document += std::format("{}w{}{}", is_class_specific ? corpus.labels.back() : "",
                              static_cast<int>(generator.log_uniform(1, is_class_specific ? 30 : 3000)),
                              generator.bernoulli(0.1) ? "，好 " : " ");
    }
  }
  return corpus;
}
