// The items that `xargs`, `find -exec` and their like put into the command that they run.
#pragma once

#include <string>
#include <vector>

#include "commands/step.hpp"

namespace seatbelt {

class Items {
 public:
  explicit Items(const Step& step);

  /// The commands that result: one for each item if it has the placeholder, else one with all added.
  std::vector<std::vector<Argument>> commands(std::vector<Argument> words) const;
  /// The same for code, where items are quoted. Only shell code takes items.
  std::vector<Value> code(Value text, bool is_shell) const;

 private:
  void add_lines(const Value& text, Span span);
  Value replaced(const Value& text, const Value& item) const;

  const Step& step_;
  std::string placeholder_;
  /// Items are added to a command that lacks the placeholder.
  bool adds_ = true;
  std::vector<Argument> items_;
};

}  // namespace seatbelt
