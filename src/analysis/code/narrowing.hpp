// What a condition in Python or JavaScript tells about the names and paths in the code that it guards.
#pragma once

#include <map>
#include <optional>

#include "analysis/code/object.hpp"
#include "analysis/code/syntax_tree.hpp"

namespace seatbelt::code {

/// `subject.startswith(text)`, `subject.includes(text)`, `text in subject`, `subject == text` and their like.
struct TextTest {
  enum class Kind : std::uint8_t { starts, ends, contains, equals };

  Kind kind = Kind::equals;
  Node subject;
  /// A string, or a list of them of which one must fit.
  Node text;
  bool ignores_case = false;
};

Node without_brackets(Node node);
std::optional<TextTest> text_test(Node condition);

/// A condition that has been evaluated.
struct Guard {
  Node condition;
  Object result;
  /// Of all its parts; left empty while the code has listed no folder.
  std::map<Node, Object> values;

  bool mentions(const Value& listed) const;
};

/// The value, with its listings cut down to the paths for which the guard has that outcome.
Value narrowed(const Value& value, const Guard& guard, bool outcome);

}  // namespace seatbelt::code
