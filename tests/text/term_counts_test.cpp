#include <halfspace/text/features/term_counts.hpp>
#include <map>

#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("TermCounter matches a map, for any vocabulary size and document length") {
  const Index term_count = GENERATE(1, 64, 4096, 40'000, 3'000'000);
  const Index expected_total = GENERATE(0, 10'000'000);  // Selects sorting or the bitmap.
  hs::detail::TermCounter counter(term_count, expected_total);
  hs::detail::Random random(1);
  for (const int length : {0, 1, 30, 5000, 30}) {
    std::map<int, int> expected;
    for (int k = 0; k < length; ++k) {
      const std::array terms{static_cast<int>(random.uniform_index(term_count)), 0,
                             static_cast<int>(term_count - 1)};
      counter.add(terms);
      for (const int term : terms) ++expected[term];
    }
    expected.erase(0);
    hs::detail::Buffer<hs::detail::TermCount> counts;
    counter.finish_document(counts);
    CHECK(std::ranges::equal(counts, expected, [](const auto& actual, const auto& entry) {
      return actual.term == entry.first && actual.count == entry.second;
    }));
  }
}
