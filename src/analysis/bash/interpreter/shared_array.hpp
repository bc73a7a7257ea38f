// A sparse array whose copies share their unchanged parts. Copying costs nothing, and comparing two
// copies costs as much as they differ, so a script with thousands of variables can branch freely.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace seatbelt::bash {

template <class T, unsigned Levels = 5>
class SharedArray {
 public:
  static constexpr std::size_t kWidth = 16;
  static constexpr std::size_t kStride = SharedArray<T, Levels - 1>::kSize;
  static constexpr std::size_t kSize = kWidth * kStride;

  /// Null if it was never set.
  std::shared_ptr<const T> at(std::size_t index) const {
    return children_ ? (*children_)[index / kStride].at(index % kStride) : nullptr;
  }

  void set(std::size_t index, std::shared_ptr<const T> item) {
    if (children_.use_count() != 1)
      children_ = std::make_shared<Children>(children_ ? *children_ : Children{});
    (*children_)[index / kStride].set(index % kStride, std::move(item));
  }

  /// Calls `visit` with each index at which the two hold different objects.
  template <class Visit>
  void for_each_difference(const SharedArray& other, const Visit& visit, std::size_t first = 0) const {
    if (children_ == other.children_) return;
    const Child empty;
    for (std::size_t at = 0; at < kWidth; ++at) {
      const Child& mine = children_ ? (*children_)[at] : empty;
      mine.for_each_difference(other.children_ ? (*other.children_)[at] : empty, visit, first + at * kStride);
    }
  }

 private:
  using Child = SharedArray<T, Levels - 1>;
  using Children = std::array<Child, kWidth>;
  std::shared_ptr<Children> children_;
};

template <class T>
class SharedArray<T, 0> {
 public:
  static constexpr std::size_t kSize = 1;

  std::shared_ptr<const T> at(std::size_t /*index*/) const { return item_; }
  void set(std::size_t /*index*/, std::shared_ptr<const T> item) { item_ = std::move(item); }
  template <class Visit>
  void for_each_difference(const SharedArray& other, const Visit& visit, std::size_t index) const {
    if (item_ != other.item_) visit(index);
  }

 private:
  std::shared_ptr<const T> item_;
};

}  // namespace seatbelt::bash
