// The system calls that write a file: descriptors, exclusive creation, metadata and fsync.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <streambuf>
#include <string>
#include <tuple>
#include <utility>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include "halfspace/io/files.hpp"

namespace halfspace::detail {

/// An open output file as a stream buffer. Every function but those of `std::streambuf` throws `FileError`.
class OutputFile final : public std::streambuf {
 public:
  enum class Mode {
    existing,        ///< A device or a FIFO.
    create_default,  ///< Fails if the path exists. The umask or the directory's default ACL sets the mode.
    create_private,  ///< Fails if the path exists. Only the owner has access.
  };

  /// `name` identifies the file in error messages.
  OutputFile(const std::filesystem::path& path, Mode mode, std::string name) : name_(std::move(name)) {
#ifdef _WIN32
    file_ = ::_wfopen(path.c_str(), mode == Mode::existing ? L"wb" : L"wbx");
    check(file_ != nullptr);
#else
    const int flags = O_WRONLY | O_CLOEXEC | (mode == Mode::existing ? 0 : O_CREAT | O_EXCL);
    adopt(::open(path.c_str(), flags, mode == Mode::create_private ? 0600 : 0666));
#endif
  }
  /// Writes to a duplicate of `descriptor`, which shares its offset and append mode.
  OutputFile(int descriptor, std::string name) : name_(std::move(name)) {
#ifdef _WIN32
    adopt(::dup(descriptor));
#else
    adopt(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
#endif
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override { discard(); }

  /// Copies the owner, group, mode and access ACL of `source`. Only a privileged process can set another
  /// owner. If the group cannot be set either, the group's permissions are cleared rather than granted to
  /// another group.
  void copy_metadata_from([[maybe_unused]] const std::filesystem::path& source) const {
#ifndef _WIN32
    const int descriptor = ::fileno(file_);
    struct stat metadata{};
    check(::stat(source.c_str(), &metadata) == 0);
    const bool has_same_group = ::fchown(descriptor, metadata.st_uid, metadata.st_gid) == 0 ||
                                ::fchown(descriptor, static_cast<uid_t>(-1), metadata.st_gid) == 0;
#ifdef __linux__
    constexpr const char* acl_attribute = "system.posix_acl_access";
    std::string acl(std::size_t{1} << 16U, '\0');  // The kernel's limit on the size of an attribute.
    if (const auto size = ::getxattr(source.c_str(), acl_attribute, acl.data(), acl.size()); size > 0) {
      check(::fsetxattr(descriptor, acl_attribute, acl.data(), to_size(size), 0) == 0);
    } else {
      ::fremovexattr(descriptor, acl_attribute);  // The ACL inherited from the directory, if any.
    }
#endif
    // File systems without permissions reject fchmod. The file then stays as it was created.
    ::fchmod(descriptor, metadata.st_mode & (has_same_group ? 07777U : 05707U));
#endif
  }

  /// Forces the written bytes to the storage device.
  void sync_to_storage() {
    check(std::fflush(file_) == 0);
#ifdef _WIN32
    check(::_commit(::_fileno(file_)) == 0);
#else
    check(::fsync(::fileno(file_)) == 0 || errno == EINVAL);  // EINVAL: the file system has no fsync.
#endif
  }

  void close() { check(std::fclose(std::exchange(file_, nullptr)) == 0); }
  /// Closes the file if it is open, and ignores errors.
  void discard() {
    if (file_ != nullptr) std::ignore = std::fclose(std::exchange(file_, nullptr));
  }

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    return static_cast<std::streamsize>(std::fwrite(bytes, 1, to_size(count), file_));
  }
  int_type overflow(int_type byte) override {
    return byte == traits_type::eof() ? traits_type::not_eof(byte) : std::fputc(byte, file_);
  }
  int sync() override { return std::fflush(file_) == 0 ? 0 : -1; }

  void check(bool has_succeeded) const {
    if (!has_succeeded) throw make_io_error("write", name_, errno);
  }

  void adopt(int descriptor) {
    check(descriptor >= 0);
    file_ = ::fdopen(descriptor, "wb");
    if (file_ != nullptr) return;
    const int error_number = errno;
    ::close(descriptor);
    throw make_io_error("write", name_, error_number);
  }

  std::string name_;
  std::FILE* file_ = nullptr;
};

/// Makes a rename in `directory` durable. The new file is already in place, so a failure is not reported.
inline void sync_directory([[maybe_unused]] const std::filesystem::path& directory) {
#ifndef _WIN32
  const int descriptor = ::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
#endif
}

/// 0 if the process may write to `descriptor`, or else to `path`; otherwise the `errno` value.
inline int get_write_access_error(const std::filesystem::path& path,
                                  [[maybe_unused]] std::optional<int> descriptor) {
#ifdef _WIN32
  return ::_waccess(path.c_str(), 2) == 0 ? 0 : errno;
#else
  if (!descriptor) return ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0 ? 0 : errno;
  const int flags = ::fcntl(*descriptor, F_GETFL);
  return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY ? 0 : EBADF;
#endif
}

}  // namespace halfspace::detail
