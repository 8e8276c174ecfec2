# A consumer project. tests/consumers/run copies it out of the repository and builds it with each IMPORT_METHOD.
cmake_minimum_required(VERSION 3.24) # As in a project written for halfspace 0.1.
project(consumer LANGUAGES CXX)
enable_testing()

if(IMPORT_METHOD STREQUAL "find_package")
  find_package(halfspace 0.1 REQUIRED)
  find_package(halfspace REQUIRED) # A second call must not redefine the targets.
elseif(IMPORT_METHOD STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(halfspace GIT_REPOSITORY file://${HALFSPACE_SOURCE} GIT_TAG snapshot)
  FetchContent_MakeAvailable(halfspace)
else()
  add_library(parent_eigen INTERFACE)
  target_include_directories(parent_eigen SYSTEM INTERFACE ${EIGEN_DIRECTORY})
  add_library(Eigen3::Eigen ALIAS parent_eigen)
  set(CMAKE_DISABLE_FIND_PACKAGE_Eigen3 ON)
  add_subdirectory(${HALFSPACE_SOURCE} halfspace)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE halfspace::${LIBRARY})
