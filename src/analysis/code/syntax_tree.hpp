// The syntax trees of Python and JavaScript, in terms that both languages share.
#pragma once

#include <tree_sitter/api.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/code/code.hpp"

namespace seatbelt::code {

/// What a node is, whatever its grammar calls it.
enum class Construct : std::uint8_t {
  other,
  // Expressions
  name,
  string,
  concatenation,
  number,
  nothing,
  list,
  map,
  pair,
  spread,
  keyword_argument,
  member,
  subscript,
  call,
  binary,
  negation,
  conditional,
  comprehension,
  wrapper,
  cast,
  function,
  inert,
  // Statements
  statement,
  block,
  assignment,
  declarator,
  update,
  alias,
  branch,
  alternative,
  loop,
  repetition,
  uncertain,
  definition,
  decorated,
  class_definition,
  result,
  failure,
  assertion,
  outer_names,
  import,
  exported,
  context,
};

class SyntaxTree;

/// Valid as long as its tree. A missing node is false, and has no text, fields or children.
class Node {
 public:
  Node() = default;
  Node(TSNode node, const SyntaxTree* tree) : node_(node), tree_(tree) {}

  explicit operator bool() const { return node_.id != nullptr; }
  bool operator==(const Node& other) const { return node_.id == other.node_.id; }
  bool operator<(const Node& other) const { return std::less()(node_.id, other.node_.id); }
  /// Whether the other is this node or lies below it.
  bool holds(const Node& other) const;

  Construct construct() const;
  /// The grammar's own name for it.
  std::string_view type() const;
  std::string_view text() const;
  /// Its text, with holes where the code has them.
  Value value() const;
  /// The child in the first of the space-separated fields that it has.
  Node field(std::string_view names) const;
  /// Without punctuation and comments.
  std::vector<Node> children() const;
  Node first_child() const;
  std::uint32_t line() const { return ts_node_start_point(node_).row + 1; }
  /// It or a node below it is a syntax error.
  bool has_error() const { return ts_node_has_error(node_); }

 private:
  TSNode node_{};
  const SyntaxTree* tree_ = nullptr;
};

/// Code with mistakes still gives a tree, in which they are nodes of no known construct.
class SyntaxTree {
 public:
  SyntaxTree(const Value& code, Language language);

  Node root() const { return {ts_tree_root_node(tree_.get()), this}; }

 private:
  friend Node;

  /// With a letter in place of each hole, so that it parses as part of a name or a string.
  std::string source_;
  Flow flow_;
  /// By the grammar's symbols, as far as they have been met.
  mutable std::array<std::optional<Construct>, 512> constructs_;
  std::unique_ptr<TSTree, void (*)(TSTree*)> tree_;
};

}  // namespace seatbelt::code
