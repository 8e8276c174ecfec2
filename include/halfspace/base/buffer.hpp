// An array for bulk data: signed indices, no zero fill, and transparent huge pages where available.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "halfspace/base/config.hpp"

namespace halfspace::detail {

/// Requests huge pages for memory that has not been touched yet. With 4 KiB pages, the page faults of a large
/// array cost more than one pass over it.
inline void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t byte_count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;
  if (byte_count >= 2 * huge_page_bytes &&
      std::align(huge_page_bytes, huge_page_bytes, memory, byte_count) != nullptr) {
    madvise(memory, byte_count / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
  }
#endif
}

/// Default-initializes elements instead of value-initializing them, and requests huge pages.
template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    T* memory = std::allocator<T>().allocate(count);
    advise_huge_pages(memory, count * sizeof(T));
    return memory;
  }
  void deallocate(T* memory, std::size_t count) { std::allocator<T>().deallocate(memory, count); }
  template <class U>
  void construct(U* address) {
    ::new (static_cast<void*>(address)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

/// A `std::vector` with signed indices, for arrays of trivially copyable elements whose size grows with the
/// data. New elements are uninitialized unless a value is given. Use `std::vector` for everything else.
template <class T>
class Buffer : public std::vector<T, BufferAllocator<T>> {
  using Base = std::vector<T, BufferAllocator<T>>;

 public:
  Buffer() = default;
  /// Deleted so that `Buffer<int>{1, 0}` cannot mean one element where `std::vector` would mean two.
  Buffer(std::initializer_list<T>) = delete;
  explicit Buffer(Index count) : Base(to_size(count)) {}
  Buffer(Index count, const T& value) : Base(to_size(count)) { std::fill(this->begin(), this->end(), value); }

  [[nodiscard]] Index size() const { return static_cast<Index>(Base::size()); }
  void resize(Index count) { Base::resize(to_size(count)); }
  void reserve(Index count) { Base::reserve(to_size(count)); }
  /// Resizes to `count` elements if there are fewer. The contents are preserved.
  void grow_to(Index count) {
    if (count > size()) resize(count);
  }
  T& operator[](Index index) { return this->data()[index]; }
  const T& operator[](Index index) const { return this->data()[index]; }
};

}  // namespace halfspace::detail
