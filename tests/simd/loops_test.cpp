#include "support/catch.hpp"
#include "support/data.hpp"

TEST_CASE("Vectorized loops agree with scalar ones at every length") {
  const Eigen::VectorXd values = make_random_dataset({.rows = 600, .cols = 1, .integer_values = true}).X;
  const Eigen::VectorXd magnitudes = values.cwiseAbs();
  const double threshold = GENERATE(-100.0, 0.0, 4.0);
  for (Index count = 0; count <= 600; count += 1 + count / 100) {
    std::vector<int> expected_indices;
    double expected_sum = 0;
    double expected_max = 0;
    for (int i = 0; i < count; ++i) {
      expected_max = std::max(expected_max, values[i]);
      if (values[i] <= threshold) continue;
      expected_indices.push_back(i);
      expected_sum += magnitudes[i];
    }
    const auto is_selected = [&](auto index) { return index(values) > threshold; };
    CHECK(hs::detail::compute_sum(count, [&](auto index) {
            return hs::detail::select_or_zero(is_selected(index), index(magnitudes));
          }) == expected_sum);
    hs::detail::Buffer<int> indices;
    hs::detail::find_indices(count, is_selected, indices);
    CHECK(std::vector(indices.begin(), indices.end()) == expected_indices);
    hs::detail::MaxAccumulator maximum;
    hs::detail::for_each_simd(count, [&](auto index) { maximum.update(index(values)); });
    CHECK(maximum.reduce() == expected_max);
  }
}
