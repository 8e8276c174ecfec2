#include "input/decoder.hpp"

#include <unicode/ucnv.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "options/exit_status.hpp"

namespace cli {
namespace {

constexpr std::size_t block_bytes = 1 << 16;
constexpr std::size_t pivot_size = 2048;  // In UTF-16 code units, between the two ICU converters.

struct BinaryFormat {
  std::string_view signature;
  std::string_view description;
};

constexpr std::array<BinaryFormat, 7> binary_formats{{
    {"\x1F\x8B", "compressed with gzip. Decompress it, or pipe it from zcat and give - as DATA"},
    {"BZh91AY&SY", "compressed with bzip2. Decompress it, or pipe it from bzcat and give - as DATA"},
    {"\xFD\x37zXZ", "compressed with xz. Decompress it, or pipe it from xzcat and give - as DATA"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd. Decompress it, or pipe it from zstdcat and give - as DATA"},
    {"PK\x03\x04",
     "a zip archive or an Office file, such as xlsx. Extract it, or save it as CSV or plain text"},
    {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "an Office file, such as xls. Save it as CSV or plain text"},
    {"PAR1\x15", "a Parquet file. Convert it to CSV"},
}};

/// UTF-16 text in an alphabetic script is valid UTF-8 in which every other byte is a control character: zero
/// for Latin and spaces, 0x04 for Cyrillic, a tab for Devanagari.
bool resembles_utf16(std::string_view text) {
  const bool has_zero = text.contains('\0');
  const auto is_control = [&](char c) {
    return static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\r' && c != '\x1B' &&
           (has_zero || c != '\t');
  };
  const Index control_count = std::ranges::count_if(text, is_control);
  return control_count >= 2 && 4 * control_count > std::ssize(text);
}

class Decoder {
 public:
  Decoder(ByteSource source, std::string name, const InputOptions& options)
      : source_(std::move(source)), name_(std::move(name)), encoding_(options.encoding) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding_.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    if (U_FAILURE(status) != 0 || encoding_.empty())
      throw UsageError(std::format("--encoding: {} is not a known encoding", quote_text(encoding_)));
    if (!options.replace_invalid)
      ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  }

  /// The text before an invalid byte is returned first, so that the records before it are processed.
  Index read_utf8(char* buffer, Index size) {
    char* target = buffer;
    while (target == buffer && !is_finished_) {
      if (has_invalid_byte_) {
        throw FileError(
            std::format("{}, line {}: the text is not valid {}. Specify its encoding with --encoding "
                        "(gb18030, utf-16, windows-1252, ...), or replace invalid bytes with "
                        "--replace-invalid",
                        name_, (line_count_ > 0 ? line_count_ : carriage_return_count_) + 1, encoding_));
      }
      if (next_ == end_ && !has_pending_output_) read_block();
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, buffer + size, &next_, end_, pivot_.data(),
                     &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), 0,
                     static_cast<UBool>(is_source_exhausted_), &status);
      has_pending_output_ = status == U_BUFFER_OVERFLOW_ERROR;
      has_invalid_byte_ = U_FAILURE(status) != 0 && !has_pending_output_;
      is_finished_ = is_source_exhausted_ && U_SUCCESS(status) != 0;
    }
    const std::string_view text(buffer, target);
    if ((line_count_ == 0 || text.contains('\0')) && resembles_utf16(text)) {
      throw FileError(
          std::format("{} is full of zero bytes or other control characters, so it is not {} text. If it "
                      "is text, specify its encoding with --encoding, such as utf-16le",
                      name_, encoding_));
    }
    line_count_ += std::ranges::count(text, '\n');
    if (line_count_ == 0) carriage_return_count_ += std::ranges::count(text, '\r');
    return std::ssize(text);
  }

 private:
  void read_block() {
    const bool is_first_block = next_ == nullptr;
    next_ = block_.data();
    end_ = next_ + source_(block_.data(), std::ssize(block_));
    is_source_exhausted_ = next_ == end_;
    if (!is_first_block) return;
    for (const auto& [signature, description] : binary_formats) {
      if (std::string_view(next_, end_).starts_with(signature))
        throw FileError(std::format("{} is {}", name_, description));
    }
  }

  ByteSource source_;
  std::string name_;
  std::string encoding_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<char, block_bytes> block_{};
  const char* next_ = nullptr;  // The bytes of `block_` that are not yet converted are [next_, end_).
  const char* end_ = nullptr;
  std::array<UChar, pivot_size> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  Index line_count_ = 0;
  Index carriage_return_count_ = 0;  // The line count of a file without LF.
  bool is_source_exhausted_ = false;
  bool has_pending_output_ = false;
  bool has_invalid_byte_ = false;
  bool is_finished_ = false;
};

Index read_standard_input(char* buffer, Index size) {
  const auto count = ::read(STDIN_FILENO, buffer, static_cast<unsigned>(size));
  if (count < 0) throw halfspace::make_io_error("read", "standard input", errno);
  return count;
}

ByteSource open_bytes(const std::filesystem::path& path) {
  if (path == "-") return read_standard_input;
  const auto file = std::make_shared<std::ifstream>(halfspace::open_input_file(path));
  return [file, source = halfspace::make_byte_source(*file, format_path(path))](char* buffer, Index size) {
    return source(buffer, size);
  };
}

}  // namespace

ByteSource open_decoded(const std::filesystem::path& path, const InputOptions& options) {
  const auto decoder = std::make_shared<Decoder>(open_bytes(path), format_data_name(path), options);
  return [decoder](char* buffer, Index size) { return decoder->read_utf8(buffer, size); };
}

bool read_at_least(const ByteSource& source, Index size, std::string& text) {
  std::array<char, block_bytes> block;  // NOLINT(*-member-init): `source` writes what is read.
  while (std::ssize(text) < size) {
    const Index count = source(block.data(), std::ssize(block));
    if (count == 0) return false;
    text.append(block.data(), static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace cli
