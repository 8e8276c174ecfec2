cmake_minimum_required(VERSION 4.4)

file(STRINGS include/halfspace/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(
  halfspace
  VERSION ${version}
  DESCRIPTION "Exact, certified and fast linear classifiers on Eigen"
  SPDX_LICENSE MIT
  LANGUAGES CXX)

# As a subproject, halfspace defines only the library targets by default.
option(HALFSPACE_PROGRAMS "Build the programs and the small examples" ${PROJECT_IS_TOP_LEVEL})
option(HALFSPACE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HALFSPACE_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HALFSPACE_INSTALL "Add the install and packaging rules" ${PROJECT_IS_TOP_LEVEL})
option(HALFSPACE_DOWNLOAD "Download the dependencies that are not installed" OFF)

include(cmake/Dependencies.cmake)
halfspace_find_dependency(Eigen3)
include(cmake/CheckRequirements.cmake)
if(halfspace_NOT_FOUND_MESSAGE)
  message(FATAL_ERROR "${halfspace_NOT_FOUND_MESSAGE}")
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/halfspace/*.hpp)
list(FILTER headers EXCLUDE REGEX "/(icu_tokenizer|mpi|mpi_collectives)\\.hpp$")
add_library(halfspace INTERFACE)
add_library(halfspace::halfspace ALIAS halfspace)
target_sources(halfspace INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_compile_features(halfspace INTERFACE cxx_std_23)
target_link_libraries(halfspace INTERFACE Eigen3::Eigen)
if(HALFSPACE_PROGRAMS)
  find_package(ICU QUIET COMPONENTS uc data)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
include(cmake/OptionalTargets.cmake)

if(HALFSPACE_PROGRAMS OR HALFSPACE_TESTS OR HALFSPACE_BENCHMARKS)
  include(cmake/BuildSettings.cmake)
endif()
if(HALFSPACE_PROGRAMS)
  add_subdirectory(examples)
endif()
if(HALFSPACE_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(HALFSPACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HALFSPACE_INSTALL)
  include(cmake/Install.cmake)
endif()
