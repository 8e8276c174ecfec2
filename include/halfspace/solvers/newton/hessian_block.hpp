// A principal block of the primal Hessian, updated incrementally and factorized.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "halfspace/matrix/cholesky.hpp"
#include "halfspace/solvers/newton/outer_product_sum.hpp"

namespace halfspace::detail {

struct HessianBlockParameters {
  /// A block of at most this size is always summed in double precision.
  static constexpr Index max_double_only_size = 16;
  /// Single precision suffices while every Cholesky pivot keeps this fraction of its diagonal entry.
  static constexpr double min_float_pivot = 2e-5;
  /// A row is updated if its stored curvature has a larger relative error.
  static constexpr double max_curvature_error = 0.45;
  /// The sum is rebuilt if its trace falls below this fraction of its maximum, because of cancellation.
  static constexpr double min_float_trace_ratio = 1e-2;
  static constexpr double min_double_trace_ratio = 1e-4;
  /// Rank-one updates replace a factorization if the block has this many columns per changed row.
  static constexpr Index columns_per_rank_one_update = 24;
  /// The cost of a rank-one update, per entry of the block.
  static constexpr double rank_one_update_cost = 0.25;
  /// The relative ridges that are tried, as powers of ten.
  static constexpr int min_ridge_exponent = -14;
  static constexpr int max_ridge_exponent = 4;
  static constexpr int ridge_exponent_step = 2;
  /// A smaller diagonal entry of the bias, relative to the curvature scale, counts as zero.
  static constexpr double min_bias_curvature = 1e-100;
};

/// H = I + Σ curvatureᵢ x̃ᵢ x̃ᵢᵀ, where x̃ is a row's selected columns followed by 1 for the bias. I is the
/// Hessian of the L2 penalty, and excludes the bias. Of the other columns, only the diagonal entries are
/// stored.
///
/// Between Newton steps few curvatures change much, so only those rows are updated. H needs to be positive
/// definite but not exact, because of the line search.
template <class T>
class HessianBlock {
 public:
  /// `columns` is ascending. With `allows_single_precision`, the sums use `float` until a pivot is too small.
  HessianBlock(const TrainingData<T>& data, Buffer<int> columns, bool allows_single_precision)
      : data_(data),
        columns_(std::move(columns)),
        size_(columns_.size() + 1),
        is_single_precision_(allows_single_precision && size_ > Parameters::max_double_only_size &&
                             data.statistics.fits_in_float()),
        block_indices_(data.rows.cols(), -1),
        curvatures_(Vector::Zero(data.rows.size())),
        local_sum_(get_column_count(), data.fit_bias ? 1 : 0, data.threads),
        local_diagonal_(is_full() ? 0 : data.rows.cols(), 0),
        cholesky_(size_),
        row_indices_(size_),
        row_values_(size_) {
    for (int k = 0; k < columns_.size(); ++k) block_indices_[columns_[k]] = k;
  }

  [[nodiscard]] Index get_column_count() const { return columns_.size(); }
  /// Whether the block is the whole Hessian.
  [[nodiscard]] bool is_full() const { return get_column_count() == data_.rows.cols(); }
  /// The curvature of each row in H.
  [[nodiscard]] const Vector& get_curvatures() const { return curvatures_; }

  /// Updates H and its factor to the curvatures `scale` × `curvatures`. Returns the cost.
  double update(const Vector& curvatures, double scale) {
    cost_ = 0;
    for (bool is_factorized = false; !is_factorized;) {
      find_changed_rows(curvatures);
      data_.get_design_matrix().for_each_row(changed_rows_, [&](Index i, const CurrentRow<T>& x) {
        add_row(x.get_entries(), curvatures[i] - curvatures_[i]);
      });
      const PaddedMatrix<double>& sum = local_sum_.flush_all();
      const bool is_low_rank = data_.communicator.is_single_rank() && scale == scale_ &&
                               changed_rows_.size() * Parameters::columns_per_rank_one_update < size_;
      is_factorized = (is_low_rank && apply_rank_one_updates(curvatures)) || factorize(sum, scale);
    }
    for (const int i : changed_rows_) curvatures_[i] = curvatures[i];
    data_.communicator.all_reduce_max(cost_);
    return cost_;
  }

  /// H⁻¹ r. The last entry of r belongs to the bias.
  [[nodiscard, gnu::noinline]] Vector solve(const Vector& r) const {
    const Index bias_index = data_.rows.cols();
    Vector result(bias_index + 1);
    for (Index j = 0; j < diagonal_.size(); ++j) result[j] = r[j] / (1 + scale_ * std::abs(diagonal_[j]));
    Buffer<double> block(size_);
    for (Index k = 0; k < columns_.size(); ++k) block[k] = r[columns_[k]];
    block.back() = r[bias_index];
    cholesky_.solve(block.data());
    for (Index k = 0; k < columns_.size(); ++k) result[columns_[k]] = block[k];
    result[bias_index] = block.back();
    return result;
  }

 private:
  using Parameters = HessianBlockParameters;

  /// Sets `changed_rows_`. First clears the sums if rebuilding them is cheaper or necessary for accuracy.
  void find_changed_rows(const Vector& curvatures) {
    const auto is_changed = [&](auto at) {
      return simd_abs(at(curvatures) - at(curvatures_)) > Parameters::max_curvature_error * at(curvatures);
    };
    SumAccumulator rows_saved_by_rebuild;
    SumAccumulator traces;
    for_each_simd(curvatures.size(), [&](auto at) {
      rows_saved_by_rebuild += select_or_zero(is_changed(at), at.broadcast(1)) -
                               select_or_zero(at(curvatures) > 0, at.broadcast(1));
      traces += at(curvatures) * at(data_.squared_norms);
    });
    const double trace = traces.reduce();
    max_trace_ = std::max<double>(max_trace_, trace);
    const double min_trace = max_trace_ * (is_single_precision_ ? Parameters::min_float_trace_ratio
                                                                : Parameters::min_double_trace_ratio);
    double needs_rebuild =
        rows_saved_by_rebuild.reduce() > 0 || trace < min_trace || has_failed_factorization_ ? 1 : 0;
    data_.communicator.all_reduce_max(needs_rebuild);
    if (needs_rebuild > 0) {
      local_sum_.set_zero();
      std::fill(local_diagonal_.begin(), local_diagonal_.end(), 0);
      curvatures_.setZero();
      max_trace_ = trace;
      scale_ = 0;
    }
    find_indices(curvatures.size(), is_changed, changed_rows_);
  }

  /// The entries of x in the selected columns, with block indices. The view is valid until the next call.
  RowView<double> gather_block_entries(const RowView<T>& x) {
    int count = 0;
    for_each_entry(x, [&](Index j, double value) {
      row_indices_[count] = block_indices_[j];
      row_values_[count] = value;
      count += block_indices_[j] >= 0 ? 1 : 0;
    });
    return {.values = row_values_.data(), .columns = row_indices_.data(), .size = count};
  }

  void add_row(const RowView<T>& x, double weight) {
    cost_ += 2 * x.size +
             (is_full() ? local_sum_.add_row(x, weight, is_single_precision_) : add_partial_row(x, weight));
  }
  [[gnu::noinline]] double add_partial_row(const RowView<T>& x, double weight) {
    for_each_entry(x, [&](Index j, double value) { local_diagonal_[j] += weight * value * value; });
    return local_sum_.add_row(gather_block_entries(x), weight, is_single_precision_);
  }

  /// Applies the updates before the downdates. Returns false if the factor lost positive definiteness.
  bool apply_rank_one_updates(const Vector& curvatures) {
    for (const bool is_update : {true, false}) {
      for (const int i : changed_rows_) {
        if ((curvatures[i] > curvatures_[i]) != is_update) continue;
        Buffer<double> row(size_, 0);
        scatter(gather_block_entries(data_.rows[i]), 1, row.data());
        row.back() = data_.fit_bias ? 1 : 0;
        cost_ += Parameters::rank_one_update_cost * static_cast<double>(size_ * size_);
        if (!cholesky_.rank_one_update(scale_ * (curvatures[i] - curvatures_[i]), row.data())) return false;
      }
    }
    diagonal_ = local_diagonal_;
    return true;
  }

  /// Cholesky factorization is invariant to column scaling. It can still fail on linearly dependent columns
  /// if rounding absorbs I; then a ridge proportional to the diagonal replaces I. Returns false if the sums
  /// must be recomputed in double precision.
  bool factorize(const PaddedMatrix<double>& sum, double scale) {
    scale_ = scale;
    has_failed_factorization_ = false;
    diagonal_ = local_diagonal_;
    data_.communicator.all_reduce_sum(diagonal_);
    PaddedMatrix<double>& H = cholesky_.get_matrix();
    const Index bias_index = get_column_count();
    for (int exponent = Parameters::min_ridge_exponent; exponent <= Parameters::max_ridge_exponent;
         exponent += Parameters::ridge_exponent_step) {
      for_each_simd(H.size(), [&](auto at) { at.set(H, scale * at(sum)); });
      data_.communicator.all_reduce_sum(H);
      double& bias_curvature = H.column(bias_index)[bias_index];
      if (!(bias_curvature > Parameters::min_bias_curvature * scale)) bias_curvature = scale;
      const double ridge_factor = 1 + std::pow(10.0, exponent);
      bias_curvature *= ridge_factor;
      for (Index j = 0; j < bias_index; ++j) H.column(j)[j] = (1 + std::abs(H.column(j)[j])) * ridge_factor;
      cost_ += estimate_factorization_cost(size_);
      if (cholesky_.factorize(data_.threads) > (is_single_precision_ ? Parameters::min_float_pivot : 0))
        break;
      has_failed_factorization_ = true;
      if (std::exchange(is_single_precision_, false)) return false;
    }
    return true;
  }

  const TrainingData<T>& data_;
  Buffer<int> columns_;
  Index size_;
  bool is_single_precision_;
  Buffer<int> block_indices_;  // For each column of X: its index in `columns_`, or −1.
  Vector curvatures_;
  OuterProductSum local_sum_;      // Σ curvature x̃ x̃ᵀ over the rows of this rank.
  Buffer<double> local_diagonal_;  // Σ curvature xⱼ² over the same rows. Empty if the block is full.
  Buffer<double> diagonal_;        // The same over all ranks.
  Cholesky cholesky_;
  double scale_ = 0;  // The curvature scale of `cholesky_`, or zero if it is invalid.
  double max_trace_ = 0;
  bool has_failed_factorization_ = false;
  double cost_ = 0;
  Buffer<int> changed_rows_;
  Buffer<int> row_indices_;
  Buffer<double> row_values_;
};

}  // namespace halfspace::detail
