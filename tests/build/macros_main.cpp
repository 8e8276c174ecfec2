#include <halfspace/halfspace.hpp>

std::size_t count_tokens_with_macros();

int main() { return count_tokens_with_macros() == halfspace::Tokenizer()("one two three").size() ? 0 : 1; }
