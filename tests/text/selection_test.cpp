#include "support/catch.hpp"

namespace {

std::map<std::string, double> compute_scores(const hs::Selection& selection, const Strings& documents,
                                             const std::vector<int>& labels) {
  const auto fit =
      hs::TfidfVectorizer<double>({.max_ngram = 1}).fit(documents, labels, {.selection = selection});
  std::map<std::string, double> scores;
  for (Index column = 0; column < fit.model.size(); ++column)
    scores[fit.model.term(column)] = fit.scores[column];
  return scores;
}

std::string list_selected_terms(const hs::Selection& selection, const Strings& documents,
                                const std::vector<int>& labels) {
  std::string terms;
  for (const auto& entry : compute_scores(selection, documents, labels)) terms += entry.first + ' ';
  return terms;
}

}  // namespace

TEST_CASE("Selection scores account for the absence of a term") {
  const Strings documents{"a b", "a b", "a", "a", "a", "a", "a", "", "", ""};
  const std::vector labels{0, 0, 0, 0, 0, 1, 1, 1, 1, 1};
  const auto [selector, score_a, score_b] =
      GENERATE(std::tuple{hs::Selector::chi_square, 4.285714, 2.5},
               std::tuple{hs::Selector::information_gain, 0.395816, 0.236453},
               std::tuple{hs::Selector::mutual_information, 0.514573, 1.0},
               std::tuple{hs::Selector::document_frequency, 7.0, 2.0});
  auto scores = compute_scores({selector, {}, hs::Combine::maximum}, documents, labels);
  CHECK_THAT(scores["a"], WithinAbs(score_a, 1e-6));
  CHECK_THAT(scores["b"], WithinAbs(score_b, 1e-6));
  CHECK(list_selected_terms({selector, 1, hs::Combine::maximum}, documents, labels) ==
        (score_a > score_b ? "a " : "b "));
}

TEST_CASE("Ties in selection do not depend on the order of the documents") {
  const hs::Selection selection{
      GENERATE(hs::Selector::document_frequency, hs::Selector::information_gain, hs::Selector::chi_square,
               hs::Selector::mutual_information),
      2, GENERATE(hs::Combine::maximum, hs::Combine::weighted_mean, hs::Combine::quota)};
  CHECK(list_selected_terms(selection, {"pear fig", "plum date"}, {0, 1}) == "date fig ");
  CHECK(list_selected_terms(selection, {"plum date", "pear fig"}, {1, 0}) == "date fig ");
}

TEST_CASE("Classes are combined by maximum, mean or quota") {
  const Strings documents{"a b c", "a b c", "a b c", "d", "x", "e", "x"};
  const std::vector labels{0, 0, 0, 1, 1, 2, 2};
  CHECK(list_selected_terms({hs::Selector::chi_square, 3, hs::Combine::maximum}, documents, labels) ==
        "a b c ");
  CHECK(list_selected_terms({hs::Selector::chi_square, 3, hs::Combine::quota}, documents, labels) ==
        "a d e ");
  CHECK_THAT(
      compute_scores({hs::Selector::chi_square, {}, hs::Combine::weighted_mean}, documents, labels)["a"],
      WithinRel((3 * 7 + 4 * 2.1) / 7, 1e-14));
}

TEST_CASE("Class scaling uses the log-count ratio") {
  const auto model = hs::TfidfVectorizer<double>({.max_ngram = 1, .idf = hs::Idf::none})
                         .fit({"a b", "a", "b"}, {0, 0, 1}, {.class_scaling = true})
                         .model;
  // Class 0 has p = (3, 2), and class 1 has p = (1, 2).
  check_values(model.idf(),
               {std::hypot(1, std::log(0.6 / (1.0 / 3))), std::hypot(1, std::log((2.0 / 3) / 0.4))});
}
