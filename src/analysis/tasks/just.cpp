// The shell code that just would run. Imports and modules are not followed.
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "analysis/tasks/tasks.hpp"
#include "base/cursor.hpp"
#include "effect/limits.hpp"

namespace seatbelt::code {
namespace {

using Bindings = std::map<std::string_view, std::string>;

bool is_name_char(char c) { return is_identifier_char(c) || c == '-'; }

std::string_view take_name(Cursor& cursor) {
  cursor.skip_any(" \t");
  const auto name = cursor.take_while(is_name_char);
  cursor.skip_any(" \t");
  return name;
}

/// A string, a name or a bracketed expression, as it is written.
std::string_view take_operand(Cursor& cursor) {
  const std::string_view start = cursor.rest;
  if (cursor.skip("'")) {
    cursor.take_through("'");
  } else if (cursor.take_while(is_name_char).empty() || cursor.peek() == '(') {
    if (contains("\"`({", cursor.peek())) {
      cursor.take_delimited();
    } else {
      cursor.take(1);
    }
  }
  return cursor.taken_since(start);
}

/// Operands joined by `+` and `/`, and the blanks after them.
std::string_view take_sum(Cursor& cursor) {
  const std::string_view start = cursor.rest;
  do {
    cursor.skip_any(" \t+/");
    take_operand(cursor);
    cursor.skip_any(" \t");
  } while (contains("+/", cursor.peek()));
  return cursor.taken_since(start);
}

class Justfile {
 public:
  std::vector<Value> code(std::string_view text, const std::vector<Value>& values) {
    read(text);
    std::vector<std::string> all;
    for (const Value& value : values) {
      Cursor word{value.text};
      const auto name = word.take_while(is_name_char);
      if (all.empty() && word.skip("=")) {
        values_[name] = word.rest;
      } else {
        all.push_back(value.text);
      }
    }
    if (all.empty()) all.emplace_back(first_recipe_);
    for (std::span<const std::string> words = all; !words.empty();) {
      words = words.subspan(1 + run(words.front(), words.subspan(1)));
    }
    return std::move(code_);
  }

 private:
  struct Recipe {
    /// What follows the name: parameters, a colon and dependencies.
    std::string_view header;
    std::vector<std::string_view> body;
  };

  void read(std::string_view text) {
    Recipe* recipe = nullptr;
    for (const std::string_view line : lines_of(text)) {
      if (trim(line).empty()) continue;
      if (contains(" \t", line.front())) {
        if (recipe != nullptr) recipe->body.push_back(line);
        continue;
      }
      recipe = nullptr;
      Cursor cursor{line};
      cursor.skip("@");
      const auto keyword = take_name(cursor);
      const bool is_prefixed = has_word("export alias set", keyword) && contains(line, ":=");
      const auto name = is_prefixed ? take_name(cursor) : keyword;
      if (cursor.skip(":=")) {
        if (keyword == "alias") aliases_[name] = take_name(cursor);
        if (keyword != "alias" && keyword != "set") variables_[name] = cursor.rest;
      } else if (!name.empty() && contains(cursor.rest, ':')) {
        // Variants for different systems share a name.
        recipe = &recipes_.emplace(name, Recipe{cursor.rest})->second;
        if (first_recipe_.empty()) first_recipe_ = name;
      }
    }
  }

  std::string evaluate(std::string_view expression, const Bindings& parameters) {
    const Nesting nesting(depth_);
    std::string value;
    for (Cursor cursor{expression}; cursor.skip_any(" \t+"), !cursor.done() && cursor.peek() != '#';) {
      const auto operand = take_operand(cursor);
      if (operand == "if") return {kHole};
      const std::string more = operand_value(operand, parameters);
      budget_.spend(more.size());
      value += more;
    }
    budget_.spend(expression.size());
    return value;
  }

  std::string operand_value(std::string_view operand, const Bindings& parameters) {
    const auto inside = operand.size() < 2 ? "" : operand.substr(1, operand.size() - 2);
    if (operand == "/") return "/";
    if (operand.starts_with('\'')) return std::string(inside);
    if (operand.starts_with('"')) return unescape(inside);
    if (operand.starts_with('(')) return evaluate(inside, parameters);
    if (operand.starts_with('`')) code_.push_back({std::string(inside)});
    if (has_word("justfile_directory() justfile_dir() invocation_directory()", operand)) return ".";
    if (has_word("home_directory() home_dir()", operand)) return "${HOME}";
    if (operand == "just_executable()") return "just";
    if (const auto parameter = parameters.find(operand); parameter != parameters.end())
      return parameter->second;
    return variable(operand);
  }

  std::string variable(std::string_view name) {
    // It is unknown while it is being worked out, which ends a cycle.
    const auto [value, is_new] = values_.try_emplace(name, 1, kHole);
    const auto definition = variables_.find(name);
    if (is_new && definition != variables_.end()) value->second = evaluate(definition->second, {});
    return value->second;
  }

  /// Returns how many of the words the recipe takes as its arguments.
  std::size_t run(std::string_view name, std::span<const std::string> words) {
    const Nesting nesting(depth_);
    if (const auto alias = aliases_.find(name); alias != aliases_.end()) name = alias->second;
    std::size_t taken = 0;
    const auto [begin, end] = recipes_.equal_range(name);
    for (auto variant = begin; variant != end; ++variant) {
      Cursor header{variant->second.header};
      Bindings parameters;
      taken = bind(header, words, parameters);
      const bool is_new = ran_.emplace(&variant->second, join(words.first(taken), "\n")).second;
      if (!is_new || !running_.insert(&variant->second).second) continue;
      run_dependencies(header, parameters);
      add_body(variant->second.body, parameters);
      if (header.skip("&&")) run_dependencies(header, parameters);
      running_.erase(&variant->second);
    }
    return taken;
  }

  std::size_t bind(Cursor& header, std::span<const std::string> words, Bindings& parameters) {
    budget_.spend(header.rest.size());
    std::size_t taken = 0;
    while (header.skip_any(" \t"), !header.done() && !header.skip(":")) {
      const bool takes_all = header.skip("*") || header.skip("+");
      header.skip("$");
      const auto name = take_operand(header);
      const auto fallback = header.skip("=") ? take_operand(header) : "";
      const auto own = words.subspan(taken, takes_all || taken == words.size() ? words.size() - taken : 1);
      parameters[name] = own.empty() ? evaluate(fallback, parameters) : join(own, " ");
      taken += own.size();
    }
    return taken;
  }

  void run_dependencies(Cursor& header, const Bindings& parameters) {
    while (header.skip_any(" \t"), !header.done() && !contains("&#", header.peek())) {
      Cursor dependency{header.peek() == '(' ? header.take_delimited() : take_operand(header)};
      const auto name = take_name(dependency);
      std::vector<std::string> arguments;
      while (!dependency.done()) arguments.push_back(evaluate(take_sum(dependency), parameters));
      run(name, arguments);
    }
  }

  std::string interpolate(std::string_view line, const Bindings& parameters) {
    budget_.spend(line.size());
    std::string text;
    for (Cursor cursor{line}; text += cursor.take_through("{{"), !cursor.done();) {
      text += cursor.skip("{{") ? "{{" : evaluate(cursor.take_through("}}"), parameters);
    }
    return text;
  }

  void add_body(const std::vector<std::string_view>& body, const Bindings& parameters) {
    if (body.empty()) return;
    const std::size_t indent = body.front().find_first_not_of(" \t");
    const bool is_script = body.front().substr(indent).starts_with("#!");
    std::string text;
    for (const std::string_view line : body) {
      Cursor cursor{line.substr(std::min(indent, line.size()))};
      if (!is_script && text.empty()) cursor.skip_any("@-");
      text += interpolate(cursor.rest, parameters) + "\n";
      if (!is_script && !line.ends_with('\\')) code_.push_back({std::string(trim(std::exchange(text, {})))});
    }
    // The interpreter that the first line names reads the script from its standard input.
    if (is_script)
      code_.push_back(
          {"printf %s " + shell_quote(text) + " | " + std::string(body.front().substr(indent + 2))});
  }

  std::map<std::string_view, std::string_view> variables_, aliases_;
  Bindings values_;
  std::multimap<std::string_view, Recipe> recipes_;
  std::string_view first_recipe_;
  std::set<std::pair<const Recipe*, std::string>> ran_;
  std::set<const Recipe*> running_;
  unsigned depth_ = 0;
  Budget budget_;
  std::vector<Value> code_;
};

}  // namespace

std::vector<Value> just_code(std::string_view justfile, const std::vector<Value>& words) {
  return Justfile().code(justfile, words);
}

}  // namespace seatbelt::code
