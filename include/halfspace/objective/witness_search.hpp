// Searches for a few rows that already make a hard margin infeasible.
//
// On such data the dual is unbounded, but a first-order solver increases α only linearly, so α alone would
// need billions of updates to become a witness. Both searches only propose coefficients; `make_witness`
// verifies them against the data.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "halfspace/base/random.hpp"
#include "halfspace/base/select_largest.hpp"
#include "halfspace/objective/dual_bound.hpp"
#include "halfspace/objective/witness.hpp"

namespace halfspace::detail {

struct WitnessSearchParameters {
  /// The dependency search takes this multiple of √rows, so that its Gram matrix costs about two data passes.
  static constexpr double candidate_factor = 2;
  static constexpr double min_candidate_count = 16;
  static constexpr double max_candidate_count = 256;
  /// A row is linearly dependent if its Cholesky pivot is below this fraction of its squared norm.
  static constexpr double pivot_tolerance = 1e-11;
  /// Coefficients below this fraction of the largest are rounding errors.
  static constexpr double coefficient_tolerance = 1e-9;
  /// Each verification costs O(rows + columns).
  static constexpr int max_verification_count = 4;
};

/// Row `second` equals `sign` times row `first`, unless their hashes collide.
struct DuplicateRowPair {
  int first;
  int second;
  double sign;
};

struct RowHash {
  std::uint64_t value = 0;  ///< Of `sign` × x. Explicit zeros do not affect it.
  double sign = 0;
};

/// With `normalizes_sign`, `sign` is that of the first nonzero entry, or 0 if there is none. Otherwise it
/// is 1.
template <class T>
RowHash hash_row(const RowView<T>& x, bool normalizes_sign) {
  constexpr std::uint64_t column_multiplier = 0xD1342543DE82EF95U;  // Any odd number with mixed bits.
  std::uint64_t hash = 0;
  double sign = normalizes_sign ? 0 : 1;
  for_each_entry(x, [&](Index j, double value) {
    if (value == 0) return;
    if (sign == 0) sign = value > 0 ? 1 : -1;
    const auto bits = std::bit_cast<std::uint64_t>(sign * value);
    hash += Random(bits + static_cast<std::uint64_t>(j) * column_multiplier).next();
  });
  return {hash, sign};
}

/// Pairs each duplicate row with its first occurrence, in one data pass. Without a bias, x and −x are
/// duplicates too, and a zero row is paired with itself at sign −1.
template <class T>
Buffer<DuplicateRowPair> find_duplicate_rows(const TrainingData<T>& data) {
  const int row_count = static_cast<int>(data.rows.size());
  Buffer<DuplicateRowPair> pairs;
  Buffer<RowHash> hashes(row_count);
  const std::size_t mask = std::bit_ceil(2 * to_size(row_count)) - 1;
  std::vector<int> table(mask + 1, -1);  // Row indices, with linear probing.
  for (int i = 0; i < row_count; ++i) {
    const RowHash hash = hashes[i] = hash_row(data.rows[i], !data.fit_bias);
    if (hash.sign == 0) pairs.push_back({i, i, -1});
    std::size_t slot = hash.value & mask;
    while (table[slot] >= 0 && hashes[table[slot]].value != hash.value) slot = (slot + 1) & mask;
    if (table[slot] < 0) {
      table[slot] = i;
    } else {
      pairs.push_back({table[slot], i, hashes[table[slot]].sign * hash.sign});
    }
  }
  return pairs;
}

/// Throws `NotSeparable` if two duplicate rows have opposite y x in some column of `targets`.
template <class T>
[[gnu::noinline]] void check_duplicate_rows(const TrainingData<T>& data, const Targets& targets) {
  const Buffer<DuplicateRowPair> pairs = find_duplicate_rows(data);
  for (SimdIndex<double> output{0}; output.first < targets.get_output_count(); ++output.first) {
    for (const auto [first, second, sign] : pairs) {
      if (targets.get_signs(first, output) * targets.get_signs(second, output) * sign >= 0) continue;
      const BinaryDataset<T> dataset(data, targets, output.first);
      Vector alpha = Vector::Zero(dataset.get_row_count());
      alpha[first] = alpha[second] = 1;
      if (const auto witness =
              make_witness(dataset, alpha, dataset.sum_signed_rows(alpha), exact_witness_precision))
        throw_not_separable(*witness);
    }
  }
}

/// An incremental Cholesky factorization G = L Lᵀ of the Gram matrix of linearly independent vectors.
class IndependentSetFactor {
 public:
  /// `products` holds the inner products of a vector z with the vectors of the set, followed by z·z. If z is
  /// independent of the set, adds it and returns true. Otherwise overwrites `products` with the coefficients
  /// of a linear combination that is zero, in which z has the coefficient 1.
  bool try_add(Buffer<double>& products) {
    const double squared_norm = products[size_];
    double pivot = squared_norm;
    for (Index a = 0; a < size_; ++a) {
      for (Index b = 0; b < a; ++b) products[a] -= get_entry(a, b) * products[b];
      products[a] /= get_entry(a, a);
      pivot -= products[a] * products[a];
    }
    if (pivot > WitnessSearchParameters::pivot_tolerance * squared_norm) {
      products[size_++] = std::sqrt(pivot);
      for (const double entry : products) packed_rows_.push_back(entry);
      return true;
    }
    for (Index a = size_ - 1; a >= 0; --a) {
      products[a] /= -get_entry(a, a);
      for (Index b = 0; b < a; ++b) products[b] += get_entry(a, b) * products[a];
    }
    products[size_] = 1;
    return false;
  }

 private:
  [[nodiscard]] double get_entry(Index row, Index column) const {
    return packed_rows_[row * (row + 1) / 2 + column];
  }

  Buffer<double> packed_rows_;
  Index size_ = 0;
};

/// The rows with the largest positive α, in descending order.
inline Buffer<int> select_witness_candidates(const Vector& alpha) {
  using Parameters = WitnessSearchParameters;
  const auto limit = static_cast<Index>(
      std::clamp(Parameters::candidate_factor * std::sqrt(static_cast<double>(alpha.size())),
                 Parameters::min_candidate_count, Parameters::max_candidate_count));
  Buffer<int> rows;
  for (int i = 0; i < alpha.size(); ++i) {
    if (alpha[i] > 0) rows.push_back(i);
  }
  select_largest(rows, limit, alpha.data());
  return rows;
}

/// Sets the coefficients that are rounding errors to zero. Returns whether all are then non-negative.
inline bool round_to_nonnegative(Buffer<double>& coefficients) {
  const double threshold = WitnessSearchParameters::coefficient_tolerance *
                           *std::max_element(coefficients.begin(), coefficients.end());
  for (double& coefficient : coefficients) {
    if (!(coefficient >= -threshold)) return false;
    if (coefficient <= threshold) coefficient = 0;
  }
  return true;
}

/// Searches the rows with the largest `alpha` for a linear dependency Σ c y (x, 1) = 0 with c ≥ 0. Rows of
/// wide data are nearly all independent, and α diverges on exactly the rows of such a dependency.
template <class T>
[[gnu::noinline]] std::optional<Witness> find_dependency_witness(const BinaryDataset<T>& dataset,
                                                                 const Vector& alpha) {
  const TrainingData<T>& data = dataset.data;
  const double squared_bias_feature = data.fit_bias ? data.statistics.mean_squared_norm : 0;
  Buffer<double> dense_row(data.rows.cols(), 0);
  IndependentSetFactor factor;
  Buffer<int> basis;
  Buffer<double> coefficients;
  int verification_count = 0;
  for (const int i : select_witness_candidates(alpha)) {
    basis.push_back(i);
    coefficients.clear();
    for_each_entry(data.rows[i], [&](Index j, double value) { dense_row[j] = value; });
    for (const int other : basis) {
      coefficients.push_back(dataset.y[i] * dataset.y[other] *
                             (dot(data.rows[other], dense_row.data()) + squared_bias_feature));
    }
    for_each_entry(data.rows[i], [&](Index j, double /*value*/) { dense_row[j] = 0; });
    if (factor.try_add(coefficients)) continue;

    if (round_to_nonnegative(coefficients)) {
      Vector candidate = Vector::Zero(dataset.get_row_count());
      for (Index k = 0; k < basis.size(); ++k) candidate[basis[k]] = coefficients[k];
      make_feasible(Hinge{}, dataset, candidate);
      auto witness =
          make_witness(dataset, candidate, dataset.sum_signed_rows(candidate), exact_witness_precision);
      if (witness || ++verification_count == WitnessSearchParameters::max_verification_count) return witness;
    }
    basis.pop_back();
  }
  return std::nullopt;
}

}  // namespace halfspace::detail
