// A directory with a file for each document and, if labels are needed, a subdirectory for each class.
#include <algorithm>

#include "input/readers.hpp"
#include "input/strings.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

/// Hidden files, editor backups, and the metadata of file managers and archivers.
bool is_ignored_entry(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name.ends_with('~') ||
         is_one_of(name, {"Thumbs.db", "desktop.ini", "__MACOSX"});
}

/// In descending order, for use as a stack.
std::vector<fs::path> list_entries(const fs::path& directory) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (!is_ignored_entry(entry.path())) paths.push_back(entry.path());
  }
  std::ranges::sort(paths, std::greater());
  return paths;
}

class DirectoryReader final : public RecordReader {
 public:
  DirectoryReader(const fs::path& root, const ReadRequest& request)
      : options_(request.options), root_(root), current_(root) {
    (request.needs_labels ? class_directories_ : pending_) =
        fs::is_directory(root) ? list_entries(root) : std::vector{root};
    unlabeled_file_count_ =
        std::erase_if(class_directories_, [](const fs::path& path) { return !fs::is_directory(path); });
    class_count_ = class_directories_.size();
    if (request.needs_labels && class_count_ == 0)
      throw FileError(format_path(root) +
                      ": labeled data needs a subdirectory for each class, and there is none");
  }

  std::optional<Record> read_record() override {
    if (!find_next_file()) return std::nullopt;
    text_.clear();
    if (read_at_least(open_decoded(current_, options_), options_.max_line_bytes + 1, text_))
      throw_error("the file is longer than the limit of {} bytes (see --max-line-bytes)",
                  options_.max_line_bytes);
    ++record_count_;
    return Record{label_, text_};
  }

  [[nodiscard]] std::string format_location() const override { return format_path(current_); }
  [[nodiscard]] RowCounts get_row_counts() const override { return {record_count_}; }
  [[nodiscard]] std::string describe_layout() const override {
    if (!fs::is_directory(root_)) return {};
    if (class_count_ == 0) return "every file is a document, in the order of the paths; --places prints them";
    std::string classes = std::format("{} subdirectories, each a class", class_count_);
    if (unlabeled_file_count_ == 0) return classes;
    return std::format("{}; {} file(s) outside them ignored", classes, unlabeled_file_count_);
  }

 private:
  bool find_next_file() {
    while (!pending_.empty() || enter_next_class()) {
      current_ = std::move(pending_.back());
      pending_.pop_back();
      if (fs::is_regular_file(current_)) return true;
      if (!fs::exists(current_)) throw_error("there is no such file");
      // A symbolic link below the top level could form a cycle.
      const bool is_nested_link = fs::is_symlink(current_) && root_ / current_.filename() != current_;
      if (!fs::is_directory(current_) || is_nested_link)
        throw_error("expected a regular file or a directory that is not a link");
      pending_.append_range(list_entries(current_));
    }
    return false;
  }

  bool enter_next_class() {
    if (class_directories_.empty()) return false;
    current_ = std::move(class_directories_.back());
    class_directories_.pop_back();
    label_ = current_.filename().string();
    if (!is_valid_utf8(label_)) throw_error("the directory name is not valid UTF-8; rename it");
    pending_ = list_entries(current_);
    if (pending_.empty()) throw_error("the class has no files");
    return true;
  }

  const InputOptions& options_;
  fs::path root_;
  fs::path current_;
  std::vector<fs::path> class_directories_;
  std::vector<fs::path> pending_;
  std::size_t class_count_ = 0;
  std::size_t unlabeled_file_count_ = 0;
  Index record_count_ = 0;
  std::string label_;
  std::string text_;
};

}  // namespace

std::unique_ptr<RecordReader> make_directory_reader(const fs::path& root, const ReadRequest& request) {
  return std::make_unique<DirectoryReader>(root, request);
}

}  // namespace cli
