// The variables of Python and JavaScript code, and what they hold after code that may not have run.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "languages/object.hpp"

namespace seatbelt::languages {

struct Frame {
  Frame* outer = nullptr;
  std::map<std::string, Object, std::less<>> variables;
  std::set<std::string, std::less<>> shared;
};

class Variables {
 public:
  explicit Variables(Heap& heap) : heap_(heap) {}

  Frame* current() const { return current_; }
  /// Null if no visible frame has it.
  Object* find(std::string_view name) const;
  /// Python's `global` and `nonlocal`.
  void share(std::string_view name) { current_->shared.emplace(name); }
  /// In the current frame, unless that shares the name with an outer one.
  void declare(std::string_view name, Object value);
  /// In the frame that has it, or else the outermost.
  void assign(std::string_view name, Object value);

  /// Runs `code` in a new frame inside `outer`.
  template <class Code>
  void within(Frame* outer, Code code) {
    Frame* const before = std::exchange(current_, &frames_.emplace_back(Frame{outer}));
    code();
    current_ = before;
  }

  /// Runs `code`, after which each variable that it changed holds its old value or its new one.
  template <class Code>
  void perhaps(Code code) {
    auto outer = std::exchange(changes_, {});
    code();
    for (auto& [variable, old] : std::exchange(changes_, std::move(outer)))
      *variable = heap_.either(old, *variable);
  }

 private:
  void store(Frame& frame, std::string_view name, Object value);

  Heap& heap_;
  /// Closures keep a frame in use after its code has ended.
  std::deque<Frame> frames_{1};
  Frame* current_ = &frames_.front();
  /// The values before the innermost `perhaps`.
  std::map<Object*, Object> changes_;
};

}  // namespace seatbelt::languages
