# Defines csv::csv for libcsv, which installs no CMake package. For a static library, it also sets the global
# property csv_STATIC_LICENSE_FILES to the license file to install with the program.
find_path(csv_INCLUDE_DIR csv.h)
find_library(csv_LIBRARY csv)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(csv REQUIRED_VARS csv_LIBRARY csv_INCLUDE_DIR)
if(csv_FOUND AND NOT TARGET csv::csv)
  add_library(csv::csv UNKNOWN IMPORTED)
  set_target_properties(csv::csv PROPERTIES IMPORTED_LOCATION ${csv_LIBRARY}
                                            INTERFACE_INCLUDE_DIRECTORIES ${csv_INCLUDE_DIR})
  if(csv_LIBRARY MATCHES "\\.a$")
    find_file(csv_LICENSE_FILE NAMES COPYING.LESSER LGPL-2.1 copyright HINTS ${csv_INCLUDE_DIR}/../share
              PATH_SUFFIXES doc/libcsv libcsv common-licenses)
    if(csv_LICENSE_FILE)
      set_property(GLOBAL PROPERTY csv_STATIC_LICENSE_FILES ${csv_LICENSE_FILE})
    else()
      message(WARNING "libcsv is linked statically; set csv_LICENSE_FILE to its COPYING.LESSER to install the license")
    endif()
  endif()
endif()
