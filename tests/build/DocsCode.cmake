# halfspace_generate_docs_test(NAME MARKDOWN_FILE...) writes NAME.cpp, with test cases that run the C++ code blocks.
# A block that defines main() is a test case of its own. The other blocks of a file form one test case, each nested
# in the scope of the previous block, so that it can use or shadow the earlier variables.
function(halfspace_generate_docs_test name)
  set(includes "")
  set(functions "")
  set(test_cases "")
  set(block_index 0)
  macro(append_test_case title function_name)
    string(APPEND test_cases "TEST_CASE(\"${title}\") {\n  const ScopedWorkingDirectory directory;\n"
                             "  CHECK_NOTHROW(${name}::${function_name}());\n}\n")
  endmacro()

  foreach(page IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
    file(READ ${page} text)
    file(RELATIVE_PATH page_path ${PROJECT_SOURCE_DIR} ${page})
    set(nested_blocks "")
    set(closing_braces "")
    while(text MATCHES "\n```cpp\n(.*)")
      set(text "${CMAKE_MATCH_1}")
      string(FIND "${text}" "\n```" code_length)
      string(SUBSTRING "${text}" 0 ${code_length} code)
      string(REGEX MATCHALL "#include [^\n]*" block_includes "${code}")
      list(APPEND includes ${block_includes})
      string(REGEX REPLACE "#include [^\n]*" "" code "${code}")
      math(EXPR block_index "${block_index} + 1")
      if(code MATCHES "int main\\(\\)")
        string(REPLACE "int main()" "void run_program()" code "${code}")
        string(APPEND functions "namespace block_${block_index} {\n${code}\n}\n")
        append_test_case("${page_path}, program ${block_index}" block_${block_index}::run_program)
      else()
        string(APPEND nested_blocks "{\n${code}\n")
        string(APPEND closing_braces "}")
      endif()
    endwhile()
    if(NOT nested_blocks STREQUAL "")
      string(APPEND functions "void run_page_${block_index}() ${nested_blocks}${closing_braces}\n")
      append_test_case(${page_path} run_page_${block_index})
    endif()
  endforeach()

  list(REMOVE_DUPLICATES includes)
  list(JOIN includes "\n" includes)
  # The test headers come after the documented code, so that they cannot supply an include that it lacks.
  file(CONFIGURE OUTPUT ${name}.cpp @ONLY CONTENT [[
@includes@

namespace @name@ {
namespace hs = halfspace;
@functions@
}

#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

@test_cases@]])
endfunction()
