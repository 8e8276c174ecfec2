halfspace_find_dependency(Catch2)
if(NOT TARGET Catch2::Catch2WithMain)
  message(STATUS "halfspace: skipping the tests because Catch2 was not found (tests/run installs it)")
  return()
endif()
find_package(Threads REQUIRED)

# Builds the tests that have the label "unit".
add_custom_target(unit-tests)

function(halfspace_add_catch_test name)
  halfspace_add_executable(${name} ${ARGN} LIBRARIES Catch2::Catch2WithMain Threads::Threads)
  target_include_directories(${name} PRIVATE .)
  halfspace_disable_optimization(${name})
  # One translation unit, because the files share most of their template instantiations.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit)
  add_dependencies(unit-tests ${name})
endfunction()

# Every NAME_test.cpp in this tree is compiled. Those that match no other pattern go into test-numeric.
file(GLOB_RECURSE numeric_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(FILTER numeric_tests EXCLUDE REGEX "^(build|cli|mpi)/|^(allocation|threads)_test|^text/icu_test")
set(text_tests ${numeric_tests})
set(text_pattern "^(data/|eval/|io/|serialization/|text|tfidf)")
list(FILTER text_tests INCLUDE REGEX ${text_pattern})
list(FILTER numeric_tests EXCLUDE REGEX ${text_pattern})

halfspace_add_catch_test(test-numeric ${numeric_tests})
halfspace_add_catch_test(test-threads threads_test.cpp)
if(HALFSPACE_SANITIZE MATCHES "thread")
  halfspace_add_executable(test-threads-race-canary parallel/race_canary.cpp)
  add_dependencies(test-threads test-threads-race-canary)
  add_test(NAME test-threads-race-canary COMMAND test-threads-race-canary)
  set_tests_properties(test-threads-race-canary PROPERTIES PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
  # Archer tells ThreadSanitizer about OpenMP's synchronization. Debian installs it outside the library search path.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libarcher.so
                  OUTPUT_VARIABLE archer_path OUTPUT_STRIP_TRAILING_WHITESPACE)
  set_tests_properties(test-threads test-threads-race-canary PROPERTIES ENVIRONMENT OMP_TOOL_LIBRARIES=${archer_path})
endif()

include(build/DocsCode.cmake)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(FILTER pages EXCLUDE REGEX "/mpi\\.md$")
halfspace_generate_docs_test(docs_test ${pages})
file(GLOB release_pages ${CMAKE_CURRENT_SOURCE_DIR}/build/release-0.1/*.md)
halfspace_generate_docs_test(release_0_1_test ${release_pages})
# The code of release 0.1 is first in the translation unit, so that only its own includes are visible to it.
halfspace_add_catch_test(test-text ${CMAKE_CURRENT_BINARY_DIR}/release_0_1_test.cpp
                     ${CMAKE_CURRENT_BINARY_DIR}/docs_test.cpp ${text_tests})
target_compile_definitions(test-text PRIVATE HALFSPACE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
if(TARGET halfspace::icu)
  target_sources(test-text PRIVATE text/icu_test.cpp)
  target_link_libraries(test-text PRIVATE halfspace::icu)
endif()

if(TARGET halfspace-cli AND UNIX AND NOT CMAKE_CROSSCOMPILING)
  file(GLOB_RECURSE program_tests CONFIGURE_DEPENDS cli/*_test.cpp)
  halfspace_add_catch_test(test-program ${program_tests})
  target_link_libraries(test-program PRIVATE halfspace-cli-lib)
  target_compile_definitions(test-program PRIVATE HALFSPACE_PROGRAM_DIRECTORY="$<TARGET_FILE_DIR:halfspace-cli>"
                                                  HALFSPACE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  add_dependencies(test-program halfspace-cli)
endif()

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBC__ cstdlib HALFSPACE_HAS_GLIBC)
if(HALFSPACE_HAS_GLIBC AND NOT HALFSPACE_SANITIZE)
  halfspace_add_catch_test(test-allocation allocation_test.cpp)
endif()

if(NOT HALFSPACE_SANITIZE)
  add_subdirectory(build)
endif()
if(TARGET halfspace-mpi-train AND NOT HALFSPACE_SANITIZE)
  add_subdirectory(mpi)
endif()
add_subdirectory(fuzz)

function(halfspace_add_example_test name expected_output)
  if(TARGET ${name})
    add_test(NAME example-${name} COMMAND ${name} ${ARGN})
    set_tests_properties(example-${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected_output})
  endif()
endfunction()

set(corpus ${PROJECT_SOURCE_DIR}/examples/data/reviews.tsv)
halfspace_add_example_test(perceptron_steps "-3  2 0 5\n7 updates give w = 1 1 and b = -3")
halfspace_add_example_test(online_learning "batch 12: [89]")
halfspace_add_example_test(hard_margin "b = -2.*point 0.500 0.500")
halfspace_add_example_test(risk_path "leave-one-out bound\n( +[-+.e0-9]+)+\n")
halfspace_add_example_test(term_selection "chi-square\t500\tSVM\t1\t1" ${corpus} ${corpus} 500)
if(TARGET classify_text AND UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME example-classify_text COMMAND sh -c "\"$0\" \"$1\" <\"$2\"" $<TARGET_FILE:classify_text> ${corpus}
                                              ${PROJECT_SOURCE_DIR}/examples/data/questions.txt)
  set_tests_properties(example-classify_text PROPERTIES PASS_REGULAR_EXPRESSION "food.*gadgets.*travel.*food.*gadgets.*travel")
endif()
