#include "analysis/bash/syntax/outline.hpp"

#include <tree_sitter/api.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <span>
#include <utility>

#include "base/strings.hpp"

extern "C" const TSLanguage* tree_sitter_bash();

namespace seatbelt::bash {
namespace {

using ParsedTree = std::unique_ptr<TSTree, decltype(&ts_tree_delete)>;

TSParser* make_parser() {
  TSParser* parser = ts_parser_new();
  ts_parser_set_language(parser, tree_sitter_bash());
  return parser;
}

/// Null on a syntax error. Recovering from one can take far longer than parsing, so it is cancelled.
ParsedTree parse_skeleton(std::string_view skeleton) {
  thread_local const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> kept(make_parser(),
                                                                                 ts_parser_delete);
  TSParser* const parser = kept.get();
  const auto read = [](void* payload, std::uint32_t offset, TSPoint, std::uint32_t* size) {
    const std::string_view text = *static_cast<std::string_view*>(payload);
    const std::string_view rest = text.substr(std::min<std::size_t>(offset, text.size()));
    *size = static_cast<std::uint32_t>(rest.size());
    return rest.data();
  };
  const TSInput input{&skeleton, read, TSInputEncodingUTF8, nullptr};
  const TSParseOptions options{nullptr, [](TSParseState* state) { return state->has_error; }};
  ParsedTree tree(ts_parser_parse_with_options(parser, nullptr, input, options), ts_tree_delete);
  if (!tree) ts_parser_reset(parser);
  if (tree && ts_node_has_error(ts_tree_root_node(tree.get()))) tree.reset();
  return tree;
}

/// Gives a compound statement what follows its last word.
void close(Statement& statement, Statement& end) {
  statement.redirections = std::exchange(end.redirections, {});
  statement.link = std::exchange(end.link, Link::next);
  statement.span.end = end.span.end;
  statement.source = {statement.source.data(), end.source.data() + end.source.size()};
}

}  // namespace

/// Walks tree-sitter's tree, and moves the scanned statements into their places.
class Outline::Builder {
 public:
  Builder(Outline& outline, TSNode root) : outline_(outline), cursor_(ts_tree_cursor_new(root)) {}
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder() { ts_tree_cursor_delete(&cursor_); }

  bool is_valid = true;

  /// Adds the children of the cursor's node to the statement.
  void fill(Statement& statement) {
    if (!ts_tree_cursor_goto_first_child(&cursor_)) return;
    do {
      add(statement, ts_tree_cursor_current_node(&cursor_));
    } while (ts_tree_cursor_goto_next_sibling(&cursor_));
    ts_tree_cursor_goto_parent(&cursor_);
  }

 private:
  std::span<Statement> scanned(TSNode node) {
    const auto& tokens = outline_.tokens_;
    const auto is_before = [](std::uint32_t offset, const OutlineToken& token) {
      return offset < token.offset;
    };
    const auto next = std::upper_bound(tokens.begin(), tokens.end(), ts_node_start_byte(node), is_before);
    const std::size_t first = std::prev(next)->first;
    const std::size_t end = next == tokens.end() ? outline_.statements_.size() : next->first;
    return std::span(outline_.statements_).subspan(first, end - first);
  }

  void add(Statement& parent, TSNode node) {
    const std::string_view type = ts_node_type(node);
    if (!is_valid) return;
    if (type == "command") {
      // Where a reserved word does not fit, tree-sitter takes it for a command.
      is_valid = ts_node_end_byte(node) == ts_node_start_byte(node) + 1 &&
                 outline_.skeleton_[ts_node_start_byte(node)] == 'w';
      if (!is_valid) return;
      const auto run = scanned(node);
      std::move(run.begin(), run.end(), std::back_inserter(parent.clauses.back().body));
    } else if (type.ends_with("_statement") || type == "subshell") {
      add_compound(parent, node);
    } else if (type == "case_item") {
      parent.clauses.push_back({.patterns = std::move(scanned(node)[0].words)});
      fill(parent);
    } else if (type.ends_with("_clause") || type == "do_group") {
      fill(parent);
    } else if (has_word("if then elif else while do { (", type)) {
      parent.clauses.emplace_back();
    } else if (type == ";;") {
      parent.clauses.back().link = scanned(node)[0].link;
    } else if (has_word("fi done esac }", type) ||
               (type == ")" && parent.kind == Statement::Kind::subshell)) {
      close(parent, scanned(node)[0]);
    }
  }

  void add_compound(Statement& parent, TSNode node) {
    Statement statement = std::move(scanned(node)[0]);
    fill(statement);
    // In `for ...; { ...; }` the group takes the place of `do` and `done`.
    if (parent.clauses.empty()) {
      parent.clauses.emplace_back();
      close(parent, statement);
    }
    parent.clauses.back().body.push_back(std::move(statement));
  }

  Outline& outline_;
  TSTreeCursor cursor_;
};

void Outline::place(std::string_view spelling) {
  if (placed_ == statements_.size()) return;
  tokens_.push_back({static_cast<std::uint32_t>(skeleton_.size()), placed_});
  skeleton_.append(spelling).append(" ");
  placed_ = statements_.size();
}

void Outline::add_plain(Statement statement) { statements_.push_back(std::move(statement)); }

void Outline::add_piece(std::string_view spelling, Statement piece) {
  place("w;");
  statements_.push_back(std::move(piece));
  place(spelling);
}

std::optional<List> Outline::nest() && {
  // A skeleton of one `w` has nothing to nest, and most calls are spared tree-sitter's page faults.
  if (tokens_.empty()) return std::move(statements_);
  place("w;");
  const ParsedTree tree = parse_skeleton(skeleton_);
  if (!tree) return std::nullopt;
  Statement program;
  program.clauses.emplace_back();
  Builder builder(*this, ts_tree_root_node(tree.get()));
  builder.fill(program);
  return builder.is_valid ? std::optional(std::move(program.clauses[0].body)) : std::nullopt;
}

}  // namespace seatbelt::bash
