// Members that most effects and commands lack, or have in common. A call may have 200,000 of those.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace seatbelt {

/// An optional constant in the room of one pointer. Its copies share it, and must stay in one thread.
template <class T>
class Shared {
 public:
  Shared() = default;
  Shared(T item) : box_(new Box{std::move(item)}) {}
  Shared(const Shared& other) : box_(other.box_) {
    if (box_ != nullptr) ++box_->owners;
  }
  Shared(Shared&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Shared() {
    if (box_ != nullptr) release(box_);
  }

  explicit operator bool() const { return box_ != nullptr; }
  /// An empty T if there is none.
  const T& operator*() const { return box_ != nullptr ? box_->item : none(); }
  const T* operator->() const { return &**this; }
  /// Whether they are copies of one another.
  bool operator==(const Shared&) const = default;

 private:
  struct Box {
    T item;
    std::size_t owners = 1;
  };
  [[gnu::noinline]] static const T& none() {
    static const T empty{};
    return empty;
  }
  [[gnu::noinline]] static void release(Box* box) {
    if (--box->owners == 0) delete box;
  }

  Box* box_ = nullptr;
};

/// A Shared string that reads as a plain one.
class SharedText {
 public:
  SharedText() = default;
  explicit SharedText(std::string text) {
    if (!text.empty()) text_ = std::move(text);
  }
  SharedText& operator=(std::string text) { return *this = SharedText(std::move(text)); }

  bool empty() const { return !text_; }
  operator const std::string&() const { return *text_; }
  operator std::string_view() const { return text_ ? std::string_view(*text_) : std::string_view(); }
  bool operator==(std::string_view other) const { return std::string_view(*this) == other; }
  bool operator==(const SharedText& other) const { return *this == std::string_view(other); }

 private:
  Shared<std::string> text_;
};

}  // namespace seatbelt
