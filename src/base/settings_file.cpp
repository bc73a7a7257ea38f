#include "base/settings_file.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/cursor.hpp"
#include "base/glob.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "base/toml.hpp"

namespace seatbelt {
namespace {

/// A value, a table or a list, whose elements have no key.
struct Node {
  std::string key, text;
  std::vector<Node> children;

  void add(std::string_view name, Node child) {
    child.key = name;
    children.push_back(std::move(child));
  }
  std::size_t size() const {
    std::size_t nodes = 1;
    for (const Node& child : children) nodes += child.size();
    return nodes;
  }
};

/// Block and flow style, quotes, comments, folded text and aliases, of the first document.
class YamlReader {
 public:
  /// Only the table's entry `wanted` has to be read.
  YamlReader(std::string_view text, std::string_view wanted)
      : cursor_{text}, line_(text.data()), wanted_(is_glob(wanted) || contains(text, '&') ? "" : wanted) {}

  /// What follows a key or a dash that stands in the column `indent`.
  Node value(std::ptrdiff_t indent, bool follows_key, unsigned depth) {
    constexpr unsigned kDeepest = 100;
    const char* const line = line_;
    skip_space();
    if (depth > kDeepest || copied_ > kMostCopied) {
      cursor_.rest = {};
      gave_up = true;
    }
    const bool is_keys_list = follows_key && column() == indent && at_dash();
    const bool is_outside = line_ != line && column() <= indent && !is_keys_list;
    if (cursor_.done() || is_outside) return {};
    if (contains("&!", cursor_.peek())) {
      const std::string_view mark = cursor_.take_until_any(kBlanks);
      return anchored(mark, value(indent, follows_key, depth + 1));
    }
    if (const auto found = anchors_.find(cursor_.peek() == '*' ? word().substr(1) : "");
        found != anchors_.end()) {
      cursor_.take(word().size());
      copied_ += found->second.size();
      return found->second;
    }
    if (contains("[{", cursor_.peek())) return flow(depth + 1);
    if (contains("|>", cursor_.peek())) return {.text = block_text(indent)};
    if (at_dash()) return list(depth + 1);
    const std::ptrdiff_t start = column();
    std::string text = scalar();
    return skip_colon() ? table(std::move(text), start, depth + 1) : Node{.text = std::move(text)};
  }

  bool gave_up = false;

 private:
  /// Aliases could multiply nodes without end.
  static constexpr std::size_t kMostCopied = 200'000;

  std::ptrdiff_t column() const { return cursor_.rest.data() - line_; }
  std::string_view word() const { return cursor_.rest.substr(0, cursor_.rest.find_first_of(" \t\r\n,]}")); }
  std::string_view rest_of_line() const { return cursor_.rest.substr(0, cursor_.rest.find('\n')); }
  bool at_dash() const { return cursor_.peek() == '-' && contains(kBlanks, cursor_.peek(1)); }
  bool skip_colon() {
    cursor_.take_while([](char c) { return c == ' '; });
    return cursor_.skip(":");
  }

  void skip_space() {
    while (!cursor_.done()) {
      const char next = cursor_.peek();
      if (next == '#' || (column() == 0 && (next == '%' || cursor_.rest.starts_with("---")))) {
        cursor_.take(rest_of_line().size());
      } else if (next == ' ' || next == '\n' || next == '\t' || next == '\r') {
        cursor_.take(1);
        if (next == '\n') line_ = cursor_.rest.data();
      } else {
        return;
      }
    }
  }

  Node anchored(std::string_view mark, Node node) {
    if (mark.size() > 1 && mark[0] == '&') copied_ += (anchors_[mark.substr(1)] = node).size();
    return node;
  }

  /// Long text, such as a certificate, becomes a hole.
  std::string scalar(bool in_flow = false) {
    constexpr std::size_t kLongest = 512;
    if (cursor_.peek() == '"') return unescape(cursor_.take_delimited());
    if (cursor_.skip("'")) {
      std::string text(cursor_.take_through("'"));
      while (cursor_.skip("'")) text.append("'").append(cursor_.take_through("'"));
      return text;
    }
    std::string_view text =
        in_flow ? cursor_.rest.substr(0, cursor_.rest.find_first_of(",]}\n")) : rest_of_line();
    text = trim(text.substr(0, std::min(text.find(" #"), text.find(": "))));
    if (text.ends_with(':')) text.remove_suffix(1);
    cursor_.take(text.size());
    if (text == "null" || text == "~") return {};
    return text.size() > kLongest ? std::string(1, kHole) : std::string(text);
  }

  /// Takes the rest of the line, and those after it that lie deeper.
  template <class Visit>
  void take_deeper_lines(std::ptrdiff_t indent, bool with_list, const Visit& visit) {
    cursor_.take(rest_of_line().size());
    while (skip_space(), !cursor_.done() && (column() > indent || (with_list && at_dash())))
      visit(cursor_.take(rest_of_line().size()));
  }

  std::string block_text(std::ptrdiff_t indent) {
    std::string text;
    take_deeper_lines(indent, false, [&](std::string_view line) {
      text.append(text.empty() ? "" : " ").append(trim(line));
    });
    return text;
  }

  Node list(unsigned depth) {
    Node node;
    for (const std::ptrdiff_t indent = column(); column() == indent && at_dash(); skip_space()) {
      cursor_.take(1);
      node.add({}, value(indent, false, depth));
    }
    return node;
  }

  Node table(std::string key, std::ptrdiff_t indent, unsigned depth) {
    Node node;
    for (bool has_key = true;; key = scalar(), has_key = skip_colon()) {
      if (!has_key || (depth == 1 && !wanted_.empty() && key != wanted_)) {
        take_deeper_lines(indent, depth == 1, [](std::string_view) {});
      } else if (key == "<<") {
        const Node merged = value(indent, true, depth);
        node.children.insert(node.children.end(), merged.children.begin(), merged.children.end());
      } else {
        node.add(key, value(indent, true, depth));
      }
      skip_space();
      if (column() > indent) take_deeper_lines(indent, false, [](std::string_view) {});
      if (cursor_.done() || column() < indent || at_dash()) return node;
    }
  }

  Node flow(unsigned depth) {
    const auto item = [&] {
      skip_space();
      return contains("[{", cursor_.peek()) ? value(-1, false, depth) : Node{.text = scalar(true)};
    };
    Node node;
    for (cursor_.take(1); skip_space(), !cursor_.done() && !contains("]}", cursor_.peek());) {
      if (cursor_.skip(",")) continue;
      Node first = item();
      skip_colon() ? node.add(first.text, item()) : node.add({}, std::move(first));
    }
    cursor_.take(1);
    return node;
  }

  Cursor cursor_;
  /// The start of the cursor's line.
  const char* line_;
  std::string_view wanted_;
  std::map<std::string_view, Node> anchors_;
  std::size_t copied_ = 0;
};

Node from_json(const Json& json) {
  Node node{.text = json.boolean() ? json.compact() : json.text_or_empty()};
  for (const Json& element : json.elements()) node.add({}, from_json(element));
  for (const std::string& key : json.keys()) node.add(key, from_json(json[key]));
  return node;
}

Node from_toml(const toml::node& value) {
  Node node{.text = value.value_or(std::string())};
  if (const toml::array* list = value.as_array()) {
    for (const toml::node& element : *list) node.add({}, from_toml(element));
  } else if (const toml::table* table = value.as_table()) {
    for (const auto& [key, member] : *table) node.add(key.str(), from_toml(member));
  }
  return node;
}

Node read_toml(std::string_view text) {
  try {
    return from_toml(toml::parse(text));
  } catch (const toml::parse_error&) {
    return {};
  }
}

std::string_view bare_value(std::string_view typed) {
  Cursor cursor{trim(typed)};
  if (contains("\"'", cursor.peek())) return cursor.take_delimited();
  return trim(cursor.rest.substr(0, std::min(cursor.rest.find(" #"), cursor.rest.find(" ;"))));
}

/// In an ini file, a line that is indented below a key continues its value.
Node read_lines(std::string_view text, bool is_ini) {
  Node root;
  Node* section = &root;
  std::size_t key_indent = text.npos;
  for (const std::string_view whole : lines_of(text)) {
    std::string_view line = trim(whole);
    if (line.empty() || contains("#;", line[0])) continue;
    const auto indent = static_cast<std::size_t>(line.data() - whole.data());
    if (is_ini && indent > key_indent) {
      section->children.back().text.append(" ").append(line);
    } else if (is_ini && line[0] == '[') {
      root.add(join(split_words(line.substr(1, line.find(']') - 1)), " "), {});
      section = &root.children.back();
      key_indent = text.npos;
    } else {
      if (line.starts_with("export ")) line.remove_prefix(line.find(' '));
      const std::size_t sign = contains(line, '=') ? line.find('=') : line.find(':');
      if (sign == line.npos) continue;
      section->add(trim(line.substr(0, sign)), {.text = std::string(bare_value(line.substr(sign + 1)))});
      key_indent = indent;
    }
  }
  return root;
}

/// `$NAME` as `${NAME}`.
std::string with_braces(std::string_view text) {
  std::string braced;
  for (Cursor cursor{text}; braced += cursor.take_until_any("$"), cursor.skip("$");) {
    const std::string_view name = cursor.take_while(is_identifier_char);
    braced += name.empty() ? "$" : "${" + std::string(name) + '}';
  }
  return braced;
}

Node read_dockerfile(std::string_view text) {
  Node root, images;
  const std::string joined = replace_all(replace_all(text, "\r\n", "\n"), "\\\n", " ");
  for (const std::string_view line : lines_of(joined)) {
    const std::vector<std::string_view> words = split_words(line);
    const std::string instruction = words.empty() ? "" : lower(words.front());
    bool wants_image = instruction == "from";
    for (std::size_t at = 1; at < words.size(); ++at) {
      Cursor word{words[at]};
      if (instruction == "arg" && contains(word.rest, '=')) {
        const std::string_view name = word.take_through("=");
        root.add(name, {.text = std::string(bare_value(word.rest))});
      } else if ((instruction == "copy" && word.skip("--from=")) ||
                 (!word.rest.starts_with("--") && std::exchange(wants_image, false))) {
        images.add("", {.text = with_braces(word.rest)});
      }
    }
  }
  root.add("from", std::move(images));
  return root;
}

/// Nothing if it is too deep or too large to read.
std::optional<Node> read_tree(SettingsFormat format, std::string_view text, std::string_view first_step) {
  switch (format) {
    case SettingsFormat::yaml: {
      YamlReader reader(text, contains(first_step, '=') ? "" : first_step);
      Node tree = reader.value(-1, false, 0);
      return reader.gave_up ? std::nullopt : std::optional(std::move(tree));
    }
    case SettingsFormat::json:
      return from_json(Json::parse_or_nothing(text, Json::Comments::skipped));
    case SettingsFormat::toml:
      return read_toml(text);
    case SettingsFormat::dockerfile:
      return read_dockerfile(text);
    case SettingsFormat::text:
      return Node{.text = std::string(text.substr(0, text.find('\n')))};
    default:
      return read_lines(text, format == SettingsFormat::ini);
  }
}

void gather(const Node& node, std::span<const std::string> path, std::vector<std::string>& values) {
  if (path.empty()) {
    if (!trim(node.text).empty()) values.emplace_back(trim(node.text));
    for (const Node& element : node.children) {
      if (element.key.empty()) gather(element, path, values);
    }
    return;
  }
  const std::string_view step = path.front();
  if (const std::size_t sign = step.find('='); sign != step.npos) {
    const auto fits = [&](const Node& child) {
      return child.key == step.substr(0, sign) && glob_match(step.substr(sign + 1), child.text);
    };
    if (std::ranges::any_of(node.children, fits)) gather(node, path.subspan(1), values);
    return;
  }
  const std::size_t before = values.size();
  const bool names_one = !is_glob(step);
  for (const Node& child : node.children) {
    if (!glob_match(step, child.key)) continue;
    if (names_one && path.size() == 1) values.resize(before);
    gather(child, path.subspan(1), values);
  }
}

}  // namespace

std::vector<std::string> look_up(SettingsFormat format, std::string_view text,
                                 std::span<const std::string> path) {
  if (!contains(text, '\n') && contains(text, '\r'))
    return look_up(format, replace_all(text, "\r", "\n"), path);
  std::vector<std::string> values;
  const auto tree =
      read_tree(format, without_byte_order_mark(text), path.empty() ? std::string_view() : path.front());
  tree ? gather(*tree, path, values) : values.push_back({kHole});
  return values;
}

}  // namespace seatbelt
