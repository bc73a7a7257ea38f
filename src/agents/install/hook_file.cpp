#include "agents/install/hook_file.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/format.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt::agents {
namespace {

// Edits JSON as text, so that comments, key order, indentation and line endings stay as they are.
// The text must be one that Json::parse accepts. An edit makes earlier outlines of it stale.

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

// New JSON is given without spaces, and is laid out like its surroundings.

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

JsonNode outline_of(std::string_view text) {
  return read_node(text, skip_gap(text, text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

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

const JsonNode* JsonNode::member(std::string_view name) const {
  const auto found = std::find_if(children.rbegin(), children.rend(), [&](auto& c) { return c.key == name; });
  return found == children.rend() ? nullptr : &*found;
}

/// Whether there is a comment between two offsets, neither of them inside a string or comment.
bool has_comment(std::string_view text, std::size_t begin, std::size_t end) {
  for (std::size_t at = begin; at < end; at = json_token_end(text, at)) {
    if (text[at] == '/') return true;
  }
  return false;
}

/// `child` is a value for an array, and `"key":value` for an object.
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

/// The program that an entry starts and its arguments, if those are the hook's.
std::vector<std::string> hook_words(const HookEntry& entry) {
  std::vector<std::string> words;
  if (const auto command = entry.shell_command()) {
    words = words_of_hook_command(*command);
  } else {
    words.push_back(entry.hook[entry.hook["exec"] ? "exec" : "command"].text_or_empty());
    for (const Json& argument : entry.hook["args"].elements()) words.push_back(argument.text_or_empty());
  }
  // A health check runs such a command, so a name must hold nothing that a shell expands.
  const bool is_named = words.size() == 4 && words[2] == "--entry" && shell_quote(words[3]) == words[3];
  return (words.size() == 2 || is_named) && words[1] == "hook" ? words : std::vector<std::string>();
}

/// The nodes from the top of the file down to an entry.
std::vector<const JsonNode*> path_to(const HookEntry& entry, const JsonNode& root, bool grouped) {
  std::vector<const JsonNode*> path{&root, root.member("hooks")};
  path.push_back(path.back()->member(entry.event));
  path.push_back(&path.back()->children[entry.group]);
  if (grouped) {
    path.push_back(path.back()->member("hooks"));
    path.push_back(&path.back()->children[entry.index]);
  }
  return path;
}

}  // namespace

HookFile::HookFile(Installation installation, std::string path, std::string text)
    : installation_(std::move(installation)),
      setup_(setup_of(installation_.agent)),
      path_(std::move(path)),
      text_(std::move(text)) {
  if (trim(text_).empty() || trim(text_) == kByteOrderMark) text_ += "{}\n";
  try {
    if (!document().is_object()) throw UnusableSettings(path_, "it is not a JSON object");
  } catch (const InvalidJson& error) {
    throw UnusableSettings(path_, error.what());
  }
}

Json HookFile::document() const { return Json::parse(text_, Json::Comments::skipped); }

std::vector<HookEntry> HookFile::entries() const {
  const Json events = document()["hooks"];
  std::vector<HookEntry> found;
  for (const std::string& event : events.keys()) {
    const std::vector<Json> groups = events[event].elements();
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const auto hooks =
          setup_.groups_entries ? groups[group]["hooks"].elements() : std::vector{groups[group]};
      for (std::size_t index = 0; index < hooks.size(); ++index) {
        HookEntry entry{event, group, index, hooks[index], groups[group]["matcher"]};
        std::vector<std::string> words = hook_words(entry);
        if (!words.empty() && (words[0] == installation_.program || base_name(words[0]) == "seatbelt"))
          entry.words = std::move(words);
        found.push_back(std::move(entry));
      }
    }
  }
  return found;
}

bool HookFile::holds_nothing() const {
  return entries().empty() &&
         std::ranges::all_of(document().keys(), [](auto& key) { return has_word("version hooks", key); });
}

void HookFile::require_loadable() const {
  const auto refuse = [&](std::string_view what) {
    throw UnusableSettings(path_, format_text("it has {}, so {} loads no hook from it", what, setup_.title));
  };
  if (!setup_.takes_byte_order_mark && text_.starts_with(kByteOrderMark)) refuse("a byte-order mark");
  if (!setup_.takes_comments && has_comment(text_, 0, text_.size())) refuse("a comment");
  const JsonNode root = outline_of(text_);
  const JsonNode* events = root.member("hooks");
  if (events == nullptr) return;
  if (text_[events->begin] != '{') refuse("a `hooks` that is not an object");
  for (const std::string_view event : split_words(setup_.events)) {
    const JsonNode* list = events->member(event);
    if (list != nullptr && text_[list->begin] != '[')
      refuse(format_text("a `{}` that is not an array", event));
  }
}

void HookFile::add_ours() {
  require_loadable();
  if (const JsonNode root = outline_of(text_); !setup_.groups_entries && root.member("version") == nullptr) {
    append_child(text_, root, R"("version":1)");
  }
  if (const JsonNode root = outline_of(text_); root.member("hooks") == nullptr) {
    append_child(text_, root, R"("hooks":{})");
  }
  for (const std::string_view event : split_words(setup_.events)) register_for(event);
}

void HookFile::register_for(std::string_view event) {
  const std::string wanted = setup_.entry(installation_, setup_.guards(event));
  std::vector<HookEntry> ours = entries();
  std::erase_if(ours, [&](const HookEntry& entry) { return !entry.is_ours() || entry.event != event; });
  const auto kept = std::ranges::find_if(ours, &HookEntry::sees_every_tool);
  const JsonNode root = outline_of(text_);
  if (kept == ours.end()) {
    const std::string item = setup_.groups_entries ? format_text(R"({{"hooks":[{}]}})", wanted) : wanted;
    const JsonNode& events = *root.member("hooks");
    if (const JsonNode* list = events.member(event)) {
      append_child(text_, *list, item);
    } else {
      append_child(text_, events, format_text(R"("{}":[{}])", event, item));
    }
  } else {
    if (kept->hook.compact() != Json::parse(wanted).compact()) {
      replace_value(text_, *path_to(*kept, root, setup_.groups_entries).back(), wanted);
    }
    ours.erase(kept);
  }
  std::for_each(ours.rbegin(), ours.rend(), [&](const HookEntry& entry) { remove(entry); });
}

void HookFile::remove_ours() {
  const std::vector<HookEntry> all = entries();
  // From the end, so that the positions of the rest hold.
  for (auto entry = all.rbegin(); entry != all.rend(); ++entry) {
    if (entry->is_ours()) remove(*entry);
  }
}

void HookFile::remove(const HookEntry& entry) {
  const JsonNode root = outline_of(text_);
  const std::vector<const JsonNode*> path = path_to(entry, root, setup_.groups_entries);
  constexpr std::size_t kGroup = 3;
  // A file with a version must keep its `hooks`.
  const std::size_t highest = setup_.groups_entries ? 1 : 2;
  std::size_t level = path.size() - 1;
  const auto parent_goes_too = [&] {
    const JsonNode& parent = *path[level - 1];
    if (has_comment(text_, parent.start, parent.end)) return false;
    return level - 1 == kGroup || parent.children.size() == 1;
  };
  while (level > highest && parent_goes_too()) --level;
  // A group needs its list, even an empty one.
  if (level == kGroup + 1) ++level;
  remove_child(text_, *path[level - 1], *path[level]);
}

void set_member(std::string& text, const std::vector<std::string_view>& keys, std::string_view json) {
  const JsonNode root = outline_of(text);
  const JsonNode* parent = &root;
  for (std::size_t at = 0; at + 1 < keys.size(); ++at) parent = parent->member(keys[at]);
  if (const JsonNode* const old = parent->member(keys.back())) {
    json.empty() ? remove_child(text, *parent, *old) : replace_value(text, *old, json);
  } else if (!json.empty()) {
    append_child(text, *parent, (json_quote(keys.back()) + ':').append(json));
  }
}

void set_listed(std::string& text, std::string_view key, std::string_view item, bool is_listed) {
  const JsonNode root = outline_of(text);
  const JsonNode* const list = root.member(key);
  if (list == nullptr) return set_member(text, {key}, is_listed ? json_array({json_quote(item)}) : "");
  const auto found = std::ranges::find_if(list->children, [&](const JsonNode& child) {
    return Json::parse(text.substr(child.begin, child.end - child.begin), Json::Comments::skipped).text() ==
           item;
  });
  if ((found != list->children.end()) == is_listed) return;
  if (is_listed) return append_child(text, *list, json_quote(item));
  list->children.size() == 1 ? remove_child(text, root, *list) : remove_child(text, *list, *found);
}

}  // namespace seatbelt::agents
