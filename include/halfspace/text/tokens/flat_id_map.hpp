// A hash table from 12-byte keys to positive ids, with linear probing.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "halfspace/base/buffer.hpp"

namespace halfspace::detail {

/// Id 0 means absent, and marks an empty slot. The load factor is at most 1/2.
class FlatIdMap {
 public:
  /// 2⁶⁴ divided by the golden ratio (Fibonacci hashing).
  static constexpr std::uint64_t hash_multiplier = 0x9E3779B97F4A7C15U;

  struct Key {
    std::uint64_t low;
    std::uint32_t high;
  };
  struct Slot {
    std::uint64_t low;
    std::uint32_t high;
    int id;

    [[nodiscard]] bool has_key(Key key) const { return ((low ^ key.low) | (high ^ key.high)) == 0; }
  };
  struct Probe {
    Key key;
    const Slot* home_slot;

    /// The id of the key if it is in its home slot, and otherwise 0. Branch-free.
    [[nodiscard]] int get_home_id() const { return home_slot->id & -int{home_slot->has_key(key)}; }
  };

  explicit FlatIdMap(Index expected_size = 0) {
    constexpr Index min_capacity = 16;
    rehash(static_cast<Index>(std::bit_ceil(to_size(2 * expected_size + min_capacity))));
  }

  /// The first id with this key for which `is_match(id)` holds, or 0.
  template <class IsMatch>
  [[nodiscard]] int find(Key key, const IsMatch& is_match) const {
    for (Index index = get_home_index(key);; index = (index + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[index];
      if (slot.has_key(key) && (slot.id == 0 || is_match(slot.id))) return slot.id;
      if (slot.id == 0) return 0;
    }
  }
  [[nodiscard]] int find(Key key) const {
    return find(key, [](int /*id*/) { return true; });
  }

  /// Prefetches the key's home slot. The probe is valid until the next insertion.
  Probe start_probe(Key key) const {  // NOLINT(modernize-use-nodiscard)
    const Slot* home_slot = &slots_[get_home_index(key)];
    prefetch(home_slot);
    return {key, home_slot};
  }

  void insert(Key key, int id) {
    if (2 * ++size_ > slots_.size()) rehash(2 * slots_.size());
    store({key.low, key.high, id});
  }

 private:
  [[nodiscard]] Index get_home_index(Key key) const {
    return static_cast<Index>((key.low * hash_multiplier + key.high * 0xC2B2AE3D27D4EB4FU) >> hash_shift_);
  }

  void store(const Slot& slot) {
    Index index = get_home_index({slot.low, slot.high});
    while (slots_[index].id != 0) index = (index + 1) & (slots_.size() - 1);
    slots_[index] = slot;
  }

  void rehash(Index capacity) {
    const Buffer<Slot> old_slots = std::exchange(slots_, Buffer<Slot>(capacity, Slot{}));
    hash_shift_ = to_size(std::countl_zero(static_cast<std::uint64_t>(capacity)) + 1);
    for (const Slot& slot : old_slots) {
      if (slot.id != 0) store(slot);
    }
  }

  Buffer<Slot> slots_;
  std::uint64_t hash_shift_ = 0;
  Index size_ = 0;
};

}  // namespace halfspace::detail
