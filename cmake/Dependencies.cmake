# Lookup and optional download of third-party libraries. Include this file from the top-level CMakeLists.txt.
include(${CMAKE_CURRENT_LIST_DIR}/PinnedReleases.cmake)

set(halfspace_Eigen3_target Eigen3::Eigen)
set(halfspace_Catch2_target Catch2::Catch2WithMain)
set(halfspace_benchmark_target benchmark::benchmark)
set(halfspace_CLI11_target CLI11::CLI11)
set(halfspace_nlohmann_json_target nlohmann_json::nlohmann_json)
set(halfspace_csv_target csv::csv)

# libcsv is written in C. enable_language() works only at file scope, above every directory that links the library.
if(HALFSPACE_DOWNLOAD AND HALFSPACE_PROGRAMS)
  enable_language(C)
endif()

# Downloads the archive at `url`, verifies `sha256` and defines `target`.
function(halfspace_download_dependency name target url sha256)
  include(FetchContent)
  message(STATUS "halfspace: ${name} is not installed; downloading ${url}")
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  set(BENCHMARK_ENABLE_WERROR OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  # Only Catch2 and Google Benchmark need their own CMake projects. A SOURCE_SUBDIR that does not exist skips the
  # others', which would add unused targets and options.
  set(project_directory nonexistent)
  if(name MATCHES "Catch2|benchmark")
    set(project_directory .)
  endif()
  FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR ${project_directory}
                       SYSTEM EXCLUDE_FROM_ALL)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source_directory)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    if(EXISTS ${source_directory}/include)
      target_include_directories(${target} INTERFACE ${source_directory}/include)
    else()
      target_include_directories(${target} INTERFACE ${source_directory})
    endif()
  endif()
  if(name STREQUAL "csv")
    add_library(halfspace_libcsv STATIC ${source_directory}/libcsv.c)
    target_link_libraries(${target} INTERFACE halfspace_libcsv)
    set_property(GLOBAL PROPERTY csv_STATIC_LICENSE_FILES ${source_directory}/COPYING.LESSER)
  endif()
endfunction()

# Defines the target of dependency `name` from the first available source: the parent project, an installed copy or,
# with HALFSPACE_DOWNLOAD, the pinned release. The target remains undefined if there is none.
macro(halfspace_find_dependency name)
  if(NOT TARGET ${halfspace_${name}_target})
    list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake/modules)
    find_package(${name} QUIET)
  endif()
  if(NOT TARGET ${halfspace_${name}_target} AND HALFSPACE_DOWNLOAD)
    halfspace_download_dependency(${name} ${halfspace_${name}_target} ${halfspace_${name}_archive})
  endif()
endmacro()
