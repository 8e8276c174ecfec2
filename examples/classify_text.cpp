// Trains on label<TAB>text lines, then classifies and explains each line of standard input.
// Usage: classify_text TRAINING_FILE < documents
#include <halfspace/halfspace.hpp>
#include <iostream>

#include "labeled_lines.hpp"

namespace hs = halfspace;

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: classify_text TRAINING_FILE < documents");
  const LabeledLines data(argv[1]);
  const auto fit = hs::TextClassifier<float>().fit(data.documents, data.labels);
  std::cout << fit.model.tfidf().size() << " terms, " << to_string(fit.report.status)
            << " with a relative gap of " << fit.report.relative_gap << "\nRecipe: " << to_string(fit.recipe)
            << "\n\n";

  for (std::string line; std::getline(std::cin, line);) {
    const auto explanation = fit.model.explain(line, 3);
    std::cout << hs::printable(explanation.label) << '\t' << hs::printable(line) << "\n\tbecause of";
    for (const auto& contribution : explanation.terms) {
      if (contribution.weight > 0) std::cout << " [" << contribution.term << ']';
    }
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
