// Atomic file replacement: after any failure the target has either its old or its new content.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>

#include "halfspace/base/random.hpp"
#include "halfspace/io/numbers.hpp"
#include "halfspace/io/output_file.hpp"

namespace halfspace {
namespace detail {

/// Flushes `stream`, and throws `FileError` if any write has failed. The caller clears `errno` before
/// writing.
inline void check_written(std::ostream& stream, std::string_view name) {
  if (!stream.flush()) throw make_io_error("write", name, errno);
}

/// An output path after following its symbolic links.
struct OutputTarget {
  explicit OutputTarget(const std::filesystem::path& given) : name(format_path(given)), path(given) {
    namespace fs = std::filesystem;
    constexpr int max_link_count = 40;  // As in Linux.
    std::error_code ignored;
    for (int link_count = 0;; ++link_count) {
      directory = path.has_parent_path() ? path.parent_path() : ".";
      const auto number = parse_integer(format_path(path.filename()));
      if (number && *number >= 0 && *number <= max_int && fs::equivalent(directory, "/dev/fd", ignored))
        descriptor = static_cast<int>(*number);
      if (descriptor || !fs::is_symlink(path, ignored)) break;
      if (link_count == max_link_count) throw make_io_error("write", name, ELOOP);
      path = directory / fs::read_symlink(path);
    }
    status = fs::status(path, ignored);
  }

  [[nodiscard]] bool is_written_in_place() const {
    return descriptor || (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status));
  }

  void check_writable() const {
    namespace fs = std::filesystem;
    if (fs::is_directory(status)) throw make_io_error("write", name, EISDIR);
    // The mode is checked too, because a privileged process has access to any file.
    constexpr auto write_bits = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if (!is_written_in_place() && fs::exists(status) &&
        (status.permissions() & write_bits) == fs::perms::none)
      throw FileError(std::format("cannot write {}: the file is read-only", name), ErrorCode::io_failure);
    if (descriptor || fs::exists(status)) {
      if (const int error = get_write_access_error(path, descriptor))
        throw make_io_error("write", name, error);
    }
  }

  std::string name;
  std::filesystem::path path;
  std::filesystem::path directory;
  std::filesystem::file_status status;
  std::optional<int> descriptor;  ///< N, if the path leads to /dev/fd/N.
};

/// A new file in the target's directory, which is removed on destruction unless it has been renamed.
struct TemporaryFile {
  TemporaryFile(const OutputTarget& target, OutputFile::Mode mode)
      : path(target.directory / make_name(reinterpret_cast<std::uintptr_t>(this))),
        file(path, mode, target.name) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    file.discard();
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  /// The time and the address distinguish concurrent writers. A collision fails, since creation is exclusive.
  static std::string make_name(std::uintptr_t address) {
    const auto time = std::chrono::system_clock::now().time_since_epoch().count();
    return std::format(".halfspace-{:x}-{:x}.part", time, Random(address).next());
  }

  std::filesystem::path path;
  OutputFile file;
};

/// Writes a private temporary file, gives it the target's metadata, syncs it and renames it to `path`. A
/// descriptor, a device or a FIFO is written in place.
inline void write_atomically(const std::filesystem::path& path,
                             const std::function<void(std::ostream&)>& write) {
  const OutputTarget target(path);
  target.check_writable();
  const auto write_to = [&](OutputFile& file) {
    std::ostream stream(&file);
    errno = 0;
    write(stream);
    check_written(stream, target.name);
  };
  if (target.is_written_in_place()) {
    OutputFile file = target.descriptor ? OutputFile(*target.descriptor, target.name)
                                        : OutputFile(target.path, OutputFile::Mode::existing, target.name);
    write_to(file);
    return file.close();
  }
  TemporaryFile temporary(target, OutputFile::Mode::create_private);
  write_to(temporary.file);
  // The umask cannot be read without changing it, so an empty file supplies a new file's default metadata.
  temporary.file.copy_metadata_from(std::filesystem::exists(target.status)
                                        ? target.path
                                        : TemporaryFile(target, OutputFile::Mode::create_default).path);
  temporary.file.sync_to_storage();
  temporary.file.close();
  std::error_code error;
  std::filesystem::rename(temporary.path, target.path, error);
  if (error) throw make_io_error("write", target.name, error.default_error_condition().value());
  sync_directory(target.directory);
}

}  // namespace detail

/// Whether `path` is a descriptor such as /dev/stdout, a device or a FIFO. A write to one is not atomic, and
/// can block.
inline bool is_written_in_place(const std::filesystem::path& path) {
  return detail::OutputTarget(path).is_written_in_place();
}

/// Throws the `FileError` that saving to `path` would throw for a missing directory or a lack of permission.
inline void check_writable(const std::filesystem::path& path) {
  const detail::OutputTarget target(path);
  target.check_writable();
  if (target.is_written_in_place()) return;
  const detail::TemporaryFile probe(target, detail::OutputFile::Mode::create_private);
}

}  // namespace halfspace
