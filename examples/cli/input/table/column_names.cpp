#include "input/table/column_names.hpp"

#include <algorithm>

#include "input/strings.hpp"

namespace cli {
namespace {

constexpr std::size_t max_name_bytes = 32;

}  // namespace

NameKind classify_name(std::string_view cell) {
  if (cell.size() > max_name_bytes) return NameKind::unknown;
  const std::string key = make_name_key(cell);
  if (is_one_of(key, {"label",  "labels",    "class",    "classes", "class_label", "class_name", "category",
                      "target", "sentiment", "polarity", "topic",   "tag",         "outcome",    "标签",
                      "类别",   "分类",      "类型",     "情感",    "標籤",        "類別"}))
    return NameKind::label;
  if (is_one_of(key, {"text", "texts", "content", "review", "review_text", "sentence", "document", "comment",
                      "comment_text", "message", "body", "tweet", "文本", "内容", "正文", "评论", "句子",
                      "內容", "評論"}))
    return NameKind::text;
  if (is_one_of(key, {"id", "idx", "#", "no.", "序号"}) || key.ends_with("_id") || key.ends_with("编号") ||
      key.starts_with("unnamed:") || (cell.size() > 3 && cell.ends_with("Id")))
    return NameKind::identifier;
  if (is_one_of(key, {"intent",      "rating",   "stars",    "score",    "type",  "kind",      "species",
                      "emotion",     "language", "lang",     "name",     "word",  "title",     "headline",
                      "description", "summary",  "abstract", "question", "query", "utterance", "phrase",
                      "feedback",    "input",    "output",   "x",        "y",     "v1",        "v2"}))
    return NameKind::generic;
  return NameKind::unknown;
}

bool is_sentence(std::string_view cell) {
  constexpr std::ptrdiff_t max_name_words = 3;
  const auto ends_with = [&](std::string_view ending) { return cell.ends_with(ending); };
  return cell.size() > max_name_bytes || std::ranges::count(cell, ' ') >= max_name_words ||
         std::ranges::any_of(std::initializer_list<std::string_view>{".", "!", "。", "！"}, ends_with);
}

}  // namespace cli
