// Reference implementations of the objectives, which share no code with the library.
#pragma once

#include "support/catch.hpp"
#include "support/data.hpp"

enum class Objective { hinge, squared_hinge, logistic, hard };

/// Trains on any of the objectives with the options of an SVM.
template <class Scalar = double, class M>
hs::Fit<Scalar, int> fit_objective(Objective kind, hs::SvmOptions options, const M& X,
                                   const std::vector<int>& y, const hs::RowWeights& weights = {}) {
  options.loss = kind == Objective::squared_hinge ? hs::Loss::squared_hinge : hs::Loss::hinge;
  options.margin = kind == Objective::hard ? hs::Margin::hard : hs::Margin::soft;
  if (kind != Objective::logistic) return hs::LinearSVM<Scalar>(options).fit(X, y, weights);
  return hs::LogisticRegression<Scalar>({options.C, options.solver, options.tolerance, options.threads,
                                         options.seed, options.fit_bias, options.class_weights,
                                         options.max_iterations, options.time_limit, options.observer})
      .fit(X, y, weights);
}

template <class Scalar>
double compute_reference_primal(Objective kind, const Dataset& set, double C,
                                const hs::LinearModel<Scalar, int>& model) {
  const Eigen::VectorXd w = model.weights().template cast<double>();
  long double total = w.squaredNorm() / 2;
  for (Index i = 0; i < set.X.rows(); ++i) {
    long double m = model.bias();
    for (Index j = 0; j < w.size(); ++j) m += static_cast<long double>(set.X(i, j)) * w[j];
    m *= set.sign(i);
    const long double slack = std::max(0.0L, 1 - m);
    if (kind == Objective::hard) CHECK(slack < 1e-9);
    if (kind == Objective::hinge) total += C * slack;
    if (kind == Objective::squared_hinge) total += C * slack * slack;
    if (kind == Objective::logistic) total += C * (std::max(0.0L, -m) + std::log1p(std::exp(-std::abs(m))));
  }
  return static_cast<double>(total);
}

/// Also checks that α is feasible.
inline double compute_reference_dual(Objective kind, const Dataset& set, double C,
                                     const Eigen::VectorXd& alpha, bool fit_bias) {
  const bool is_bounded = kind == Objective::hinge || kind == Objective::logistic;
  CHECK(alpha.minCoeff() >= 0);
  CHECK((!is_bounded || alpha.maxCoeff() <= C));
  const auto compute_entropy = [](double p) { return p > 0 ? -p * std::log(p) : 0; };
  double total = 0;
  double constraint_residual = 0;
  Eigen::RowVectorXd w = Eigen::RowVectorXd::Zero(set.X.cols());
  for (Index i = 0; i < alpha.size(); ++i) {
    const double a = alpha[i];
    total += kind == Objective::logistic ? C * (compute_entropy(a / C) + compute_entropy(1 - a / C)) : a;
    if (kind == Objective::squared_hinge) total -= a * a / (4 * C);
    constraint_residual += a * set.sign(i);
    w += a * set.sign(i) * (set.X.row(i) - (fit_bias ? 1 : 0) * set.X.row(0));
  }
  CHECK((!fit_bias || std::abs(constraint_residual) <= 1e-12 * alpha.sum()));
  return total - w.squaredNorm() / 2;
}

/// Checks that the report's bounds are the objectives of the returned model and α.
template <class Scalar>
void check_bounds(Objective kind, const Dataset& set, const hs::SvmOptions& options,
                  const hs::Fit<Scalar, int>& fit) {
  const double primal = compute_reference_primal(kind, set, options.C, fit.model);
  const double dual = compute_reference_dual(kind, set, options.C, fit.alpha(), options.fit_bias);
  CHECK_THAT(fit.report.primal, WithinRel(primal, 1e-7));
  CHECK_THAT(fit.report.dual, WithinAbs(dual, 1e-7 * primal));
  CHECK(dual <= primal * (1 + 1e-9));
  CHECK_THAT(fit.report.relative_gap, WithinAbs(1 - dual / primal, 1e-6));
}

template <class Scalar>
void check_optimal(Objective kind, const Dataset& set, const hs::SvmOptions& options,
                   const hs::Fit<Scalar, int>& fit) {
  CHECK(fit.report.status == hs::Status::converged);
  CHECK(fit.report.relative_gap <= options.tolerance);
  check_bounds(kind, set, options, fit);
}
