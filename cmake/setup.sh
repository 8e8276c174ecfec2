# shellcheck shell=sh disable=SC2086  # Package and argument lists are split on spaces.
# Functions for examples/run, tests/run, bench/run and .ci/, which source this file from the repository root.
# HALFSPACE_BUILD sets the build directory. HALFSPACE_CMAKE holds additional CMake arguments.

build_directory=${HALFSPACE_BUILD:-build}

has_command() { command -v "$1" >/dev/null 2>&1; }

exit_with_error() {
  echo "$1" >&2
  exit 1
}

# install_packages PACKAGE...: prints the Debian packages and installs them. Fails without apt-get or root privileges.
install_packages() {
  [ $# -gt 0 ] || return 0
  has_command apt-get || return 1
  sudo_command=
  if [ "$(id -u)" -ne 0 ]; then
    has_command sudo || return 1
    sudo_command=sudo
  fi
  echo "Installing with apt-get: $*"
  $sudo_command apt-get update -qq || true
  $sudo_command env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# install_missing_packages PACKAGE...: installs only the Debian packages that are not installed.
install_missing_packages() {
  missing_packages=
  for package in "$@"; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing_packages="$missing_packages $package"
  done
  install_packages $missing_packages
}

get_debian_package() {
  case $1 in
    Eigen3) echo libeigen3-dev ;;
    Catch2) echo catch2 ;;
    benchmark) echo libbenchmark-dev ;;
    CLI11) echo libcli11-dev ;;
    nlohmann_json) echo nlohmann-json3-dev ;;
    csv) echo libcsv-dev ;;
    ICU) echo libicu-dev ;;
  esac
}

# configure_project DEPENDENCY...: installs the missing dependencies from Debian, or else enables the pinned
# downloads, and runs CMake. The compiler and CMake are not installed here, because Debian's may be too old.
configure_project() {
  has_command cmake || exit_with_error "halfspace requires CMake 4.4 or later; cmake is not in PATH"
  has_command "${CXX:-c++}" || exit_with_error "halfspace requires GCC 16, Clang 22 or later; ${CXX:-c++} is not in PATH"
  has_command ninja || has_command make || install_packages ninja-build || exit_with_error "halfspace requires ninja or make"

  # Ninja compiles a target while the libraries that it links are still being built; Make waits for them.
  if has_command ninja; then export CMAKE_GENERATOR="${CMAKE_GENERATOR:-Ninja}"; fi

  mkdir -p "$build_directory"
  log_file=$build_directory/configure.log
  cmake --fresh -S cmake/probe -B "$build_directory/probe" -Wno-unused-cli ${HALFSPACE_CMAKE:-} "-DDEPENDENCIES=$*" \
    >"$log_file"
  packages=$(sed -n 's/^-- missing: //p' "$log_file" | while read -r name; do get_debian_package "$name"; done | xargs)
  download_option=
  install_packages $packages || download_option=-DHALFSPACE_DOWNLOAD=ON
  cmake -S . -B "$build_directory" --log-level=STATUS $download_option ${HALFSPACE_CMAKE:-} >"$log_file"
  sed -n 's/^-- halfspace: //p' "$log_file"
}

# has_target NAME: succeeds if configure_project defined the target.
has_target() { grep -q "/$1\.dir\$" "$build_directory/CMakeFiles/TargetDirectories.txt"; }

# build_targets [TARGET...]: builds all targets by default.
build_targets() {
  job_count=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
  cmake --build "$build_directory" --parallel "$job_count" ${1:+--target} "$@"
}
