#ifndef _WIN32
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

namespace {

void write_text_atomically(const std::filesystem::path& path, const std::string& text) {
  hs::detail::write_atomically(path, [&](std::ostream& stream) { stream << text; });
}

}  // namespace

TEST_CASE("A failed write leaves the previous file and no temporary file") {
  const TemporaryDirectory directory;
  directory.write("model.hs", "previous");
  const auto fail_midway = [](std::ostream& stream) { (stream << "half").setstate(std::ios::badbit); };
  CHECK_THROWS_WITH(hs::detail::write_atomically(directory.path("model.hs"), fail_midway),
                    contains_text("cannot write"));
  CHECK(directory.read("model.hs") == "previous");
  CHECK(directory.count_entries() == 1);
  hs::detail::write_atomically(directory.path("model.hs"), [&](std::ostream& stream) {
    stream << "next" << std::flush;
    CHECK(directory.read("model.hs") == "previous");
  });
  CHECK(directory.read("model.hs") == "next");
}

TEST_CASE("A read-only file, a directory and a missing directory are not writable") {
  const TemporaryDirectory directory;
  directory.write("model.hs", "previous");
  std::filesystem::permissions(directory.path("model.hs"), std::filesystem::perms::owner_read);
  CHECK_THROWS_WITH(write_text_atomically(directory.path("model.hs"), "next"), contains_text("read-only"));
  CHECK(directory.read("model.hs") == "previous");
  for (const char* name : {"model.hs", ".", "missing/model.hs"})
    CHECK_THROWS_WITH(hs::check_writable(directory.path(name)), contains_text("cannot write"));
  hs::check_writable(directory.path("new.hs"));
  CHECK(directory.count_entries() == 1);
}

TEST_CASE("check_model_output accepts only a model, an empty file or a new path") {
  const TemporaryDirectory directory;
  directory.write("empty", "");
  directory.write("data.tsv", "good\tsoup\n");
  hs::save(hs::LinearModel<double, int>::zero({0, 1}, 2), directory.path("model.hs"));
  for (const char* name : {"empty", "model.hs", "new.hs"})
    CHECK_NOTHROW(hs::check_model_output(directory.path(name)));
  CHECK_THROWS_WITH(hs::check_model_output(directory.path("data.tsv")), contains_text("is not overwritten"));
}

#ifndef _WIN32
TEST_CASE("The temporary file is private, and a new file gets the default mode") {
  namespace fs = std::filesystem;
  const TemporaryDirectory directory;
  hs::detail::write_atomically(directory.path("model.hs"), [&](std::ostream& /*stream*/) {
    REQUIRE(directory.count_entries() == 1);
    CHECK(fs::directory_iterator(directory.root())->status().permissions() == fs::perms{0600});
  });
  directory.write("ordinary", "");
  CHECK(fs::status(directory.path("model.hs")).permissions() ==
        fs::status(directory.path("ordinary")).permissions());
}

TEST_CASE("A write follows a symbolic link and keeps the mode and the owner") {
  namespace fs = std::filesystem;
  const TemporaryDirectory directory;
  const fs::path path = directory.path("model.hs");
  directory.write("model.hs", "previous");
  const bool can_change_owner = ::chown(path.c_str(), 1234, 5678) == 0;
  fs::permissions(path, fs::perms{0640});
  fs::create_symlink("model.hs", directory.path("link.hs"));
  write_text_atomically(directory.path("link.hs"), "next");
  CHECK(fs::is_symlink(directory.path("link.hs")));
  CHECK(directory.read("model.hs") == "next");
  CHECK(fs::status(path).permissions() == fs::perms{0640});
  struct stat metadata{};
  REQUIRE(::stat(path.c_str(), &metadata) == 0);
  if (can_change_owner) CHECK((metadata.st_uid == 1234 && metadata.st_gid == 5678));
}

TEST_CASE("A descriptor is written in place, at its offset") {
  const TemporaryDirectory directory;
  directory.write("log", "before ");
  const int appending = ::open(directory.path("log").c_str(), O_WRONLY | O_APPEND);
  const int reading = ::open(directory.path("log").c_str(), O_RDONLY);
  CHECK(hs::is_written_in_place(std::format("/dev/fd/{}", appending)));
  write_text_atomically(std::format("/dev/fd/{}", appending), "after");
  CHECK_THROWS_AS(write_text_atomically(std::format("/dev/fd/{}", reading), "lost"), hs::FileError);
  CHECK(directory.read("log") == "before after");
  ::close(appending);
  ::close(reading);
}
#endif

#ifdef __linux__
TEST_CASE("A write keeps the access ACL") {
  struct AclEntry {
    std::uint16_t tag;
    std::uint16_t permissions;
    std::uint32_t id = ~0U;
  };
  struct Acl {
    std::uint32_t version = 2;
    // The owner, user 1234, the group, the mask and others.
    std::array<AclEntry, 5> entries{{{0x01, 6}, {0x02, 4, 1234}, {0x04, 0}, {0x10, 4}, {0x20, 0}}};
  };
  const TemporaryDirectory directory;
  const std::filesystem::path path = directory.path("model.hs");
  directory.write("model.hs", "previous");
  const auto expected = std::bit_cast<std::array<char, sizeof(Acl)>>(Acl{});
  if (::setxattr(path.c_str(), "system.posix_acl_access", expected.data(), expected.size(), 0) != 0) {
    WARN("the file system of the temporary directory has no ACLs");
    return;
  }
  write_text_atomically(path, "next");
  std::array<char, sizeof(Acl)> actual{};
  ::getxattr(path.c_str(), "system.posix_acl_access", actual.data(), actual.size());
  CHECK(actual == expected);
}
#endif
