// Edits JSON as text, so that comments, key order, indentation and line endings stay as they are.
// The text must be one that Json::parse accepts. An edit makes earlier outlines of it stale.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt::agents {

/// Where a value lies in the text.
struct JsonNode {
  /// For an object's member.
  std::string key;
  /// Where its key begins; for an element, the same as `begin`.
  std::size_t start = 0;
  std::size_t begin = 0, end = 0;
  /// Where the comma after it is, unless it is the last.
  std::size_t comma = 0;
  std::vector<JsonNode> children;

  /// The last member with that key, which is the one that readers take; or null.
  const JsonNode* member(std::string_view name) const;
};

JsonNode outline_of(std::string_view text);
/// Whether there is a comment between two offsets, neither of them inside a string or comment.
bool has_comment(std::string_view text, std::size_t begin, std::size_t end);

// New JSON is given without spaces, and is laid out like its surroundings.

/// `child` is a value for an array, and `"key":value` for an object.
void append_child(std::string& text, const JsonNode& parent, std::string_view child);
void replace_value(std::string& text, const JsonNode& node, std::string_view value);
void remove_child(std::string& text, const JsonNode& parent, const JsonNode& child);

}  // namespace seatbelt::agents
