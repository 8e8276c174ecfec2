// Measures accuracy and macro-F1 against the number of terms kept, for each selector and trainer.
//
// Usage: term_selection TRAIN.tsv TEST.tsv [TERMS...]
// The output is a tab-separated table.
#include <halfspace/halfspace.hpp>
#include <iostream>

#include "labeled_lines.hpp"

namespace hs = halfspace;

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: term_selection TRAIN.tsv TEST.tsv [TERMS...]");
  const LabeledLines train(argv[1]);
  const LabeledLines test(argv[2]);
  std::vector<hs::Index> term_counts{100, 500, 2000, 10'000, 50'000};
  if (argc > 3) term_counts.clear();
  for (int k = 3; k < argc; ++k) term_counts.push_back(std::stol(argv[k]));

  std::cout << "selector\tterms\ttrainer\taccuracy\tmacro_f1\n";
  for (const auto& selector : {std::pair{"document frequency", hs::Selector::document_frequency},
                               {"information gain", hs::Selector::information_gain},
                               {"chi-square", hs::Selector::chi_square},
                               {"mutual information", hs::Selector::mutual_information}}) {
    for (const hs::Index term_count : term_counts) {
      // No class scaling, so that only the selection uses the labels.
      const hs::Supervision supervision{
          .class_scaling = false,
          .selection = hs::Selection{selector.second, term_count, hs::Combine::maximum}};
      const auto tfidf = hs::TfidfVectorizer<float>().fit(train.documents, train.labels, supervision);
      const auto test_features = tfidf.model.transform(test.documents);
      const auto print_result = [&](const char* name, const auto& trainer) {
        const auto result =
            hs::evaluate(test.labels, trainer.fit(tfidf.features, train.labels).model.predict(test_features));
        std::cout << selector.first << '\t' << tfidf.model.size() << '\t' << name << '\t' << result.accuracy
                  << '\t' << result.macro.f1 << '\n';
      };
      print_result("SVM", hs::LinearSVM<float>());
      print_result("logistic regression", hs::LogisticRegression<float>({.C = 10}));
      print_result("perceptron", hs::Perceptron<float>({.max_epochs = 20, .keep = hs::Keep::averaged}));
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
