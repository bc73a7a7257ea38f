// The building blocks of a compiled policy. They point at their data by distance, not by address, so
// the bytes of an arena can be written to a file at build time and used in place from the binary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace seatbelt::flat {

template <class T>
class List {
 public:
  List() = default;
  List(const T* first, std::size_t size) { point(first, size); }
  List(const List& other) noexcept { point(other.begin(), other.size_); }
  List& operator=(const List& other) noexcept {
    if (this != &other) point(other.begin(), other.size_);
    return *this;
  }
  ~List() = default;

  const T* begin() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the data is not part of this object
    return reinterpret_cast<const T*>(reinterpret_cast<std::uintptr_t>(this) + distance_);
  }
  const T* end() const { return begin() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](std::size_t index) const { return begin()[index]; }
  const T& front() const { return *begin(); }
  const T& back() const { return begin()[size_ - 1]; }

 private:
  void point(const T* first, std::size_t size) {
    distance_ =
        size == 0 ? 0 : reinterpret_cast<std::uintptr_t>(first) - reinterpret_cast<std::uintptr_t>(this);
    size_ = size;
  }

  std::uintptr_t distance_ = 0;
  std::size_t size_ = 0;
};

struct Text : List<char> {
  using List::List;
  std::string_view view() const { return {begin(), size()}; }
  operator std::string_view() const { return view(); }
  bool operator==(std::string_view other) const { return view() == other; }
};

/// Owns what lists point at. Elements hold only numbers and other flat types.
class Arena {
 public:
  Arena() = default;
  /// Fills `buffer` from its start, as libc++'s own resource would not, and throws std::bad_alloc when it is
  /// full.
  explicit Arena(std::span<std::byte> buffer) : next_(buffer.data()), room_(buffer.size()) {}

  /// Where the unused part of that buffer starts.
  const std::byte* end() const { return static_cast<const std::byte*>(next_); }

  template <class T>
  List<T> list(const std::vector<T>& elements) {
    return {copy(elements.data(), elements.size()), elements.size()};
  }
  Text text(std::string_view text) { return {copy(text.data(), text.size()), text.size()}; }
  template <class T>
  const T& keep(const T& element) {
    return *copy(&element, 1);
  }

 private:
  template <class T>
  const T* copy(const T* first, std::size_t size) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (size == 0) return nullptr;
    T* const kept = static_cast<T*>(allocate(size * sizeof(T), alignof(T)));
    std::uninitialized_copy_n(first, size, kept);
    return kept;
  }

  void* allocate(std::size_t bytes, std::size_t alignment) {
    if (next_ == nullptr) return memory_.allocate(bytes, alignment);
    if (std::align(alignment, bytes, next_, room_) == nullptr) throw std::bad_alloc();
    room_ -= bytes;
    return std::exchange(next_, static_cast<std::byte*>(next_) + bytes);
  }

  std::pmr::monotonic_buffer_resource memory_;
  void* next_ = nullptr;
  std::size_t room_ = 0;
};

}  // namespace seatbelt::flat
