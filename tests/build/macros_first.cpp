// This file and macros_main.cpp both include the whole library. This one first defines min and max as macros.
#include <cstddef>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

#include <halfspace/halfspace.hpp>

std::size_t count_tokens_with_macros() {
  return max(halfspace::Tokenizer()("很好 soup").size(), min(1U, 2U));
}
