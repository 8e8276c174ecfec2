// Random access to any range of documents.
#pragma once

#include <forward_list>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>

#include "halfspace/base/buffer.hpp"
#include "halfspace/base/sequence.hpp"

namespace halfspace {

/// A range of UTF-8 strings or views.
template <class D>
concept DocumentRange = detail::Sequence<D> && detail::StringLike<detail::ElementOf<D>>;

namespace detail {

template <class D>
constexpr void assert_document_range() {
  static_assert(DocumentRange<D>, "halfspace: documents must be a range of UTF-8 strings or string views");
}

/// Whether the text of every element stays valid after the iteration. It does not if the range is iterated
/// through a temporary copy that may own its elements, if the range is single-pass and may reuse a buffer, or
/// if it yields strings by value.
template <class D>
constexpr bool has_stable_elements() {
  if constexpr (requires(const D& range) {
                  { std::ranges::begin(range) } -> std::forward_iterator;
                }) {
    return std::is_lvalue_reference_v<
               std::iter_reference_t<decltype(std::ranges::begin(std::declval<const D&>()))>> ||
           std::is_pointer_v<ElementOf<D>> || std::same_as<ElementOf<D>, std::string_view>;
  }
  return false;
}

/// Views of the caller's documents, or of copies if the range does not have stable elements.
class Documents {
 public:
  template <class D>
  explicit Documents(const D& documents) {
    assert_document_range<D>();
    if constexpr (DocumentRange<D>) {
      for_each_element(documents, [&](const auto& document) {
        if constexpr (std::is_pointer_v<ElementOf<D>>)
          require(document != nullptr, "document {} is a null pointer", size());
        std::string_view view(document);
        if constexpr (!has_stable_elements<D>()) view = copies_.emplace_front(view);
        views_.push_back(view);
        offsets_.push_back(offsets_.back() + std::ssize(view) + 1);
      });
    }
  }
  Documents(const Documents&) = delete;
  Documents& operator=(const Documents&) = delete;
  ~Documents() = default;

  [[nodiscard]] Index size() const { return views_.size(); }
  std::string_view operator[](Index i) const { return views_[i]; }
  /// Replaces document i with an empty one. `get_offsets()` is unchanged.
  void clear_document(Index i) { views_[i] = ""; }
  /// The byte offset of each document and of the end, as if each document had a one-byte terminator.
  [[nodiscard]] const Buffer<Index>& get_offsets() const { return offsets_; }

 private:
  Buffer<std::string_view> views_;
  Buffer<Index> offsets_ = Buffer<Index>(1, 0);
  std::forward_list<std::string> copies_;
};

}  // namespace detail
}  // namespace halfspace
