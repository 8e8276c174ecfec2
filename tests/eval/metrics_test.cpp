#include <ranges>
#include <sstream>

#include "support/catch.hpp"

TEST_CASE("Precision, recall and F1, with a class that is never predicted and one that is never true") {
  const auto result =
      hs::evaluate(Strings{"a", "a", "a", "b", "b", "c"}, Strings{"a", "a", "b", "b", "d", "a"});
  CHECK(result.classes == Strings{"a", "b", "c", "d"});
  CHECK(result.confusion.cast<double>() ==
        Eigen::MatrixXd{{2, 1, 0, 0}, {0, 1, 0, 1}, {1, 0, 0, 0}, {0, 0, 0, 0}});
  CHECK((result.accuracy == 0.5 && result.micro.f1 == 0.5 && result.samples == 6));
  CHECK((result.per_class[1].precision == 0.5 && result.per_class[2].precision == 0 &&
         result.per_class[0].support == 3));
  CHECK_THAT(result.macro.f1, WithinRel((2.0 / 3 + 0.5) / 4, 1e-15));
  CHECK_THROWS_WITH(hs::evaluate({1, 2}, {1}), contains_text("2 labels but 1 predictions"));
  CHECK_THROWS_WITH(hs::evaluate(Strings{}, Strings{}), contains_text("no rows"));
}

TEST_CASE("ROC AUC counts a tied pair as one half") {
  CHECK(hs::roc_auc({0, 0, 1, 1}, {0.1, 0.4, 0.35, 0.8}) == 0.75);
  CHECK(hs::roc_auc({0, 0, 1, 1}, Eigen::Vector4f(0, 1, 1, 2)) == 0.875);
  CHECK_THAT(hs::roc_auc({0, 1, 2}, Eigen::MatrixXd{{1, 0, 1}, {0, 1, 1}, {0, 0, 0}}),
             WithinRel(2.0 / 3, 1e-15));
  CHECK_THROWS_WITH(hs::roc_auc({1, 1}, {0.0, 1.0}), contains_text("two classes"));
  CHECK_THROWS_WITH(hs::roc_auc({0, 1}, {0.0, std::nan("")}), contains_text("NaN"));
}

TEST_CASE("Metrics accept single-pass ranges") {
  std::istringstream labels("0 0 1 1");
  std::istringstream scores("0.1 0.4 0.35 0.8");
  CHECK(hs::roc_auc(std::views::istream<int>(labels), std::views::istream<double>(scores)) == 0.75);
}
