#include "support/objectives.hpp"

TEST_CASE("The KKT check agrees with a fit's report") {
  Dataset set = make_random_dataset({});
  set.X.array() += 50;
  const hs::LinearSVM<double> trainer(
      {.loss = GENERATE(hs::Loss::hinge, hs::Loss::squared_hinge), .tolerance = 1e-9});
  const auto fit = trainer.fit(set.X, set.y);
  const hs::KktReport report = hs::check_kkt(trainer, fit.model, fit.alpha(), set.X, set.y);
  CHECK_THAT(report.worst, WithinAbs(fit.report.kkt_violation, 1e-12));
  CHECK(report.violators().empty());
  CHECK(std::abs(report.balance) < 1e-10);
  CHECK(report.stationarity < 1e-3);
}

TEST_CASE("The KKT check lists the violating rows") {
  const Dataset set = make_textbook_dataset();
  const hs::LinearSVM<double> trainer;
  const auto model = trainer.fit(set.X, set.y).model;
  const hs::KktReport report = hs::check_kkt(trainer, model, Eigen::Vector3d(0.25, 0.5, 2), set.X, set.y);
  const auto violators = report.violators();
  REQUIRE(violators.size() == 2);
  CHECK((violators[0].row == 2 && std::isinf(violators[0].violation)));
  CHECK(violators[1].row == 1);
  CHECK_THAT(violators[1].violation, WithinAbs(0.5, 1e-12));
  CHECK_THAT(report.balance, WithinAbs(-1.25, 1e-12));
  CHECK_THAT(report.stationarity, WithinAbs(std::hypot(0.25, 0.25), 1e-12));
}
