// A sparse array whose copies share their unchanged parts. Copying costs nothing, and comparing two
// copies costs as much as they differ, so a script with thousands of variables can branch freely.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

namespace seatbelt::bash {

/// A tree that is only as high as its greatest index needs, since a change copies a node of each level.
template <class T>
class SharedArray {
 public:
  /// Null if it was never set. Lasts until that index is set.
  const T* find(std::size_t index) const { return static_cast<const T*>(leaf(index).get()); }
  std::shared_ptr<const T> at(std::size_t index) const {
    return std::static_pointer_cast<const T>(leaf(index));
  }

  void set(std::size_t index, std::shared_ptr<const T> item) {
    while (index >> bits_ != 0) grow();
    Link* link = &root_;
    for (unsigned bits = bits_; bits > 0; bits -= kBits) {
      if (link->use_count() != 1) *link = std::make_shared<Node>(children(*link));
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): nothing else holds this node
      link = &const_cast<Node&>(children(*link))[(index >> (bits - kBits)) % kWidth];
    }
    *link = std::move(item);
  }

  /// Whether one is an unchanged copy of the other.
  bool operator==(const SharedArray&) const = default;

  /// Calls `visit` with each index at which the two hold different objects, in order.
  template <class Visit>
  void for_each_difference(SharedArray other, const Visit& visit) const {
    SharedArray own = *this;
    while (own.bits_ != other.bits_) (own.bits_ < other.bits_ ? own : other).grow();
    if (own.root_ != other.root_) compare(own.root_, other.root_, own.bits_, 0, visit);
  }

 private:
  static constexpr unsigned kBits = 3;
  static constexpr std::size_t kWidth = 1U << kBits;
  /// To a Node or, from the lowest level, to a T.
  using Link = std::shared_ptr<const void>;
  using Node = std::array<Link, kWidth>;

  static const Node& children(const Link& link) {
    static const Node none;
    return link ? *static_cast<const Node*>(link.get()) : none;
  }

  const Link& leaf(std::size_t index) const {
    if (index >> bits_ != 0) return children(nullptr)[0];
    const Link* link = &root_;
    for (unsigned bits = bits_; bits > 0 && *link; bits -= kBits)
      link = &children(*link)[(index >> (bits - kBits)) % kWidth];
    return *link;
  }

  void grow() {
    if (root_) root_ = std::make_shared<Node>(Node{std::move(root_)});
    bits_ += kBits;
  }

  template <class Visit>
  static void compare(const Link& a, const Link& b, unsigned bits, std::size_t first, const Visit& visit) {
    if (bits == 0) return visit(first);
    const Node &left = children(a), &right = children(b);
    for (std::size_t at = 0; at < kWidth; ++at) {
      if (left[at] != right[at])
        compare(left[at], right[at], bits - kBits, first + (at << (bits - kBits)), visit);
    }
  }

  Link root_;
  /// It has room for the indices of so many bits.
  unsigned bits_ = 0;
};

}  // namespace seatbelt::bash
