# Sets halfspace_NOT_FOUND_MESSAGE if CMake, the compiler or Eigen is too old, or if Eigen is missing.
# The installed package includes this file too, so it must parse with older versions of CMake.
unset(halfspace_NOT_FOUND_MESSAGE)
if(CMAKE_VERSION VERSION_LESS 4.4)
  set(halfspace_NOT_FOUND_MESSAGE "halfspace requires CMake 4.4 or later; found ${CMAKE_VERSION}")
elseif((CMAKE_CXX_COMPILER_ID MATCHES "^GNU$" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
       OR (CMAKE_CXX_COMPILER_ID MATCHES "^Clang$" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  string(CONCAT halfspace_NOT_FOUND_MESSAGE
         "halfspace requires GCC 16, Clang 22 or later; found ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. "
         "Set CXX to a newer compiler and configure in an empty build directory.")
elseif(NOT TARGET Eigen3::Eigen)
  set(halfspace_NOT_FOUND_MESSAGE "halfspace requires Eigen 3.4 or later; found none (Debian: libeigen3-dev)")
elseif(Eigen3_VERSION AND Eigen3_VERSION VERSION_LESS 3.4)
  # find_package() cannot check this: Eigen 5 rejects a request for 3.4, and Eigen 3.4.0 rejects a version range.
  set(halfspace_NOT_FOUND_MESSAGE "halfspace requires Eigen 3.4 or later; found ${Eigen3_VERSION}")
endif()
