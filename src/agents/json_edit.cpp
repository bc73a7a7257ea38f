#include "agents/json_edit.hpp"

#include <algorithm>
#include <utility>

#include "agents/json.hpp"
#include "text/strings.hpp"
#include "text/utf8.hpp"

namespace seatbelt::agents {
namespace {

std::size_t skip_gap(std::string_view text, std::size_t at) {
  while (at < text.size() && (contains(kBlanks, text[at]) || text[at] == '/')) at = json_token_end(text, at);
  return at;
}

JsonNode read_node(std::string_view text, std::size_t at);

JsonNode read_member(std::string_view text, std::size_t at) {
  const std::size_t key_end = json_token_end(text, at);
  JsonNode member = read_node(text, skip_gap(text, skip_gap(text, key_end) + 1));
  member.key = Json::parse(text.substr(at, key_end - at)).text_or_empty();
  member.start = at;
  return member;
}

JsonNode read_node(std::string_view text, std::size_t at) {
  JsonNode node{.start = at, .begin = at};
  const char opener = text[at];
  if (opener != '{' && opener != '[') {
    node.end = opener == '"' ? json_token_end(text, at)
                             : std::min(text.find_first_of(",]}/ \t\r\n", at), text.size());
    return node;
  }
  for (at = skip_gap(text, at + 1); text[at] != '}' && text[at] != ']';) {
    JsonNode child = opener == '{' ? read_member(text, at) : read_node(text, at);
    child.comma = at = skip_gap(text, child.end);
    if (text[at] == ',') at = skip_gap(text, at + 1);
    node.children.push_back(std::move(child));
  }
  node.end = at + 1;
  return node;
}

/// The blanks at the start of the line that holds an offset.
std::string indent_at(std::string_view text, std::size_t at) {
  const std::size_t line = text.rfind('\n', at) + 1;
  return std::string(text.substr(line, text.find_first_not_of(" \t", line) - line));
}

bool spans_lines(std::string_view text, const JsonNode& node) {
  return contains(text.substr(node.begin, node.end - node.begin), '\n');
}

struct Style {
  std::string line_break;
  /// One level of indentation.
  std::string step = "  ";
  bool one_line = false;
};

Style style_of(std::string_view text) {
  Style style{.line_break = contains(text, "\r\n") ? "\r\n" : "\n"};
  const JsonNode root = outline_of(text);
  if (root.children.empty()) return style;
  style.one_line = !spans_lines(text, root);
  if (std::string first = indent_at(text, root.children.front().start); !first.empty())
    style.step = std::move(first);
  return style;
}

std::string lay_out(std::string_view json, std::string indent, const Style& style) {
  std::string laid;
  for (std::size_t at = 0, end = 0; at < json.size(); at = end) {
    const bool is_empty = json.substr(at, 2) == "{}" || json.substr(at, 2) == "[]";
    end = is_empty ? at + 2 : json_token_end(json, at);
    const std::string_view token = json.substr(at, end - at);
    if (token == "}" || token == "]") {
      indent.resize(indent.size() - style.step.size());
      laid += style.line_break + indent;
    }
    laid += token;
    if (token == ":") laid += ' ';
    if (token == "{" || token == "[") indent += style.step;
    if (token == "{" || token == "[" || token == ",") laid += style.line_break + indent;
  }
  return laid;
}

/// Just after the last byte before `at` that is not blank.
std::size_t back_over_blanks(std::string_view text, std::size_t at) {
  return text.find_last_not_of(kBlanks, at - 1) + 1;
}

}  // namespace

const JsonNode* JsonNode::member(std::string_view name) const {
  const auto found = std::find_if(children.rbegin(), children.rend(), [&](auto& c) { return c.key == name; });
  return found == children.rend() ? nullptr : &*found;
}

JsonNode outline_of(std::string_view text) {
  return read_node(text, skip_gap(text, text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

bool has_comment(std::string_view text, std::size_t begin, std::size_t end) {
  for (std::size_t at = begin; at < end; at = json_token_end(text, at)) {
    if (text[at] == '/') return true;
  }
  return false;
}

void append_child(std::string& text, const JsonNode& parent, std::string_view child) {
  const Style style = style_of(text);
  const bool is_first = parent.children.empty();
  const bool was_one_line = !spans_lines(text, parent);
  std::string added(child);
  if (!was_one_line || (is_first && !style.one_line)) {
    const std::string outer = indent_at(text, parent.begin);
    const std::string indent = is_first ? outer + style.step : indent_at(text, parent.children.back().start);
    added = style.line_break + indent + lay_out(child, indent, style);
    if (was_one_line) added += style.line_break + outer;
  }
  text.insert(back_over_blanks(text, parent.end - 1), added);
  if (!is_first) text.insert(parent.children.back().end, ",");
}

void replace_value(std::string& text, const JsonNode& node, std::string_view value) {
  text.replace(node.begin, node.end - node.begin,
               spans_lines(text, node) ? lay_out(value, indent_at(text, node.start), style_of(text))
                                       : std::string(value));
}

void remove_child(std::string& text, const JsonNode& parent, const JsonNode& child) {
  const bool is_only = parent.children.size() == 1;
  if (is_only && !has_comment(text, parent.begin, parent.end)) {
    text.erase(parent.begin + 1, parent.end - parent.begin - 2);
    return;
  }
  const bool is_last = &child == &parent.children.back();
  if (!is_last) text.erase(child.comma, 1);
  // The line break before it goes too, unless that would join what follows to a comment.
  const bool ends_line = contains("\r\n", text[text.find_first_not_of(" \t", child.end)]);
  const std::size_t start = ends_line ? back_over_blanks(text, child.start) : child.start;
  text.erase(start, child.end - start);
  if (is_last && !is_only) text.erase(parent.children.rbegin()[1].comma, 1);
}

}  // namespace seatbelt::agents
