// Temporary directories for tests.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

inline std::string read_file_contents(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

class TemporaryDirectory {
 public:
  TemporaryDirectory() { std::filesystem::create_directories(root_); }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// `name` is UTF-8.
  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return root_ / std::u8string(name.begin(), name.end());
  }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(path(name).parent_path());
    std::ofstream(path(name), std::ios::binary) << text;
  }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file_contents(path(name)); }
  [[nodiscard]] std::ptrdiff_t count_entries() const {
    return std::distance(std::filesystem::directory_iterator(root_), {});
  }

 private:
  std::filesystem::path root_ =
      std::filesystem::temp_directory_path() / ("halfspace-test-" + std::to_string(std::random_device()()));
};

/// A temporary directory that is the working directory for the lifetime of this object.
class ScopedWorkingDirectory : public TemporaryDirectory {
 public:
  ScopedWorkingDirectory() { std::filesystem::current_path(root()); }
  ScopedWorkingDirectory(const ScopedWorkingDirectory&) = delete;
  ScopedWorkingDirectory& operator=(const ScopedWorkingDirectory&) = delete;
  ~ScopedWorkingDirectory() {
    std::error_code ignored;
    std::filesystem::current_path(previous_directory_, ignored);
  }

 private:
  std::filesystem::path previous_directory_ = std::filesystem::current_path();
};
