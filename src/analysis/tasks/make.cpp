// The shell code that make would run. Every goal counts as out of date, and `include` is not followed.
#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "analysis/tasks/tasks.hpp"
#include "base/cursor.hpp"
#include "base/path.hpp"
#include "effect/limits.hpp"

namespace seatbelt::code {
namespace {

constexpr std::string_view kUnknown{&kHole, 1};

/// Where one of the characters first stands outside `$(...)`.
std::size_t find_outside(std::string_view text, std::string_view characters) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth <= 0 && contains(characters, text[at])) return at;
    depth += static_cast<int>(contains("({", text[at])) - static_cast<int>(contains(")}", text[at]));
  }
  return text.npos;
}

std::pair<std::string_view, std::string_view> cut(std::string_view text, std::string_view separators) {
  const auto at = find_outside(text, separators);
  return {text.substr(0, at), at == text.npos ? std::string_view() : text.substr(at + 1)};
}

class Makefile {
 public:
  std::vector<Value> code(std::string_view text, const std::vector<Value>& words) {
    std::vector<std::string_view> goals;
    for (const Value& word : words) {
      if (contains(word.text, '=')) {
        assign(word.text, true);
      } else {
        goals.push_back(word.text);
      }
    }
    read(text);
    const std::string default_goal =
        variables_.contains(".DEFAULT_GOAL") ? value_of(".DEFAULT_GOAL") : first_goal_;
    if (goals.empty()) goals = split_words(default_goal);
    for (const std::string_view goal : goals) build(std::string(goal));
    return std::move(code_);
  }

 private:
  struct Variable {
    std::string text;
    bool is_expanded = false;
    bool is_override = false;
  };
  struct Rule {
    std::string prerequisites;
    std::vector<std::string> recipe;
  };

  void read(std::string_view text) {
    const auto lines = lines_of(text);
    for (std::size_t at = 0; at < lines.size(); ++at) {
      std::string line(lines[at]);
      while (line.ends_with('\\') && at + 1 < lines.size()) {
        line.back() = ' ';
        line += trim(lines[++at]);
      }
      if (line.starts_with('\t') && rule_ != nullptr) {
        if (is_active()) rule_->recipe.push_back(line);
      } else if (trim(line).starts_with("define ")) {
        std::string body;
        while (++at < lines.size() && trim(lines[at]) != "endef") body.append(lines[at]) += '\n';
        variables_[std::string(trim(trim(line).substr(6), " \t=:"))] = {body};
      } else {
        read_line(trim(std::string_view(line).substr(0, find_outside(line, "#"))));
      }
    }
  }

  void read_line(std::string_view line) {
    if (line.empty() || read_conditional(line) || !is_active()) return;
    const auto mark = find_outside(line, ":=");
    if (mark == line.npos) {
      expand(line);
    } else if (trim(line.substr(mark), ":").starts_with('=')) {
      rule_ = nullptr;
      assign(line, false);
    } else {
      add_rule(line.substr(0, mark), trim(line.substr(mark), ":"));
    }
  }

  bool is_active() const { return branches_.empty() || branches_.back().holds != Truth::no; }

  bool read_conditional(std::string_view line) {
    Cursor cursor{line};
    const auto keyword = cursor.take_while(is_letter);
    if (has_word("ifeq ifneq ifdef ifndef", keyword)) {
      branches_.push_back({.is_open = truth(is_active())});
      cursor = {line};
    } else if (branches_.empty() || !has_word("else endif", keyword)) {
      return false;
    } else if (keyword == "endif") {
      branches_.pop_back();
      return true;
    }
    const Truth holds = branches_.back().is_open == Truth::no ? Truth::no : condition(trim(cursor.rest));
    branches_.back() = {both(branches_.back().is_open, holds), both(branches_.back().is_open, negate(holds))};
    return true;
  }

  Truth condition(std::string_view text) {
    Cursor cursor{text};
    const auto keyword = cursor.take_while(is_letter);
    if (keyword.empty()) return Truth::yes;
    cursor.skip_any(kBlanks);
    Truth holds = Truth::maybe;
    if (keyword.ends_with("def")) {
      if (variables_.contains(cursor.rest)) holds = truth(!variables_.find(cursor.rest)->second.text.empty());
    } else if (cursor.peek() == '(') {
      const auto [left, right] = cut(cursor.take_delimited(), ",");
      const std::string a = expand(trim(left));
      const std::string b = expand(trim(right));
      if (!contains(a + b, kHole)) holds = truth(a == b);
    }
    return keyword.starts_with("ifn") ? negate(holds) : holds;
  }

  void assign(std::string_view line, bool is_override) {
    const auto [left, right] = cut(line, "=");
    const auto words = split_words(left, " \t:?+!");
    if (words.empty()) return;
    const std::string name(words.back());
    const auto old = variables_.find(name);
    const bool exists = old != variables_.end();
    if (exists && (left.ends_with('?') || (old->second.is_override && words.front() != "override"))) return;
    Variable variable{std::string(trim(right)), left.ends_with(':'), is_override};
    if (left.ends_with('+') && exists) {
      old->second.text += " " + (old->second.is_expanded ? expand(variable.text) : variable.text);
      return;
    }
    if (left.ends_with('!')) variable = {expand("$(shell " + variable.text + ")"), true};
    if (left.ends_with(':')) variable.text = expand(variable.text);
    variables_[name] = std::move(variable);
  }

  void add_rule(std::string_view targets, std::string_view rest) {
    const auto [prerequisites, recipe] = cut(rest, ";");
    // A variable of one target counts for all, which errs towards seeing its value.
    if (find_outside(prerequisites, "=") != rest.npos) return assign(rest, false);
    rule_ = &rules_.emplace_back(Rule{expand(prerequisites)});
    if (!recipe.empty()) rule_->recipe.emplace_back(recipe);
    const std::string names = expand(targets);
    for (const std::string_view target : split_words(names)) {
      if (first_goal_.empty() && !target.starts_with('.') && !contains(target, '%')) first_goal_ = target;
      (contains(target, '%') ? pattern_rules_ : targets_)[std::string(target)].push_back(rule_);
    }
  }

  std::string expand(std::string_view text) {
    const Nesting nesting(depth_);
    std::string expanded;
    for (Cursor cursor{text}; !cursor.done();) {
      expanded += cursor.take_until_any("$");
      if (cursor.skip("$$")) {
        expanded += '$';
      } else if (cursor.skip("$")) {
        const std::string value =
            reference(contains("({", cursor.peek()) ? cursor.take_delimited() : cursor.take(1));
        budget_.spend(value.size());
        expanded += value;
      }
    }
    budget_.spend(text.size());
    return expanded;
  }

  /// What `$(text)` stands for.
  std::string reference(std::string_view text) {
    const auto [function, arguments] = cut(text, " \t");
    if (arguments.empty()) return value_of(expand(text));
    if (function == "call") return call(arguments);
    if (has_word("info warning error", function)) return {};
    const std::string expanded = expand(arguments);
    if (function == "shell") code_.push_back({expanded});
    return std::string(has_word("strip wildcard sort abspath realpath", function) ? trim(expanded)
                                                                                  : kUnknown);
  }

  std::string call(std::string_view arguments) {
    auto [name, rest] = cut(arguments, ",");
    std::vector<std::string> values;
    while (!rest.empty()) {
      const auto [argument, later] = cut(rest, ",");
      values.push_back(expand(argument));
      rest = later;
    }
    for (std::size_t at = 0; at < values.size(); ++at)
      variables_[std::to_string(at + 1)] = {values[at], true};
    return value_of(expand(trim(name)));
  }

  std::string value_of(const std::string& name) {
    const auto found = variables_.find(name);
    if (found == variables_.end()) return predefined(name);
    if (found->second.is_expanded) return found->second.text;
    if (!expanding_.insert(name).second) return std::string(kUnknown);
    std::string value = expand(std::string(found->second.text));
    expanding_.erase(name);
    return value;
  }

  static std::string predefined(std::string_view name) {
    constexpr std::pair<std::string_view, std::string_view> kDefaults[] = {
        {"MAKE", "make"},     {"RM", "rm -f"},      {"CC", "cc"},        {"CXX", "c++"},   {"AR", "ar"},
        {"CURDIR", "${PWD}"}, {"SHELL", "/bin/sh"}, {"HOME", "${HOME}"}, {"PWD", "${PWD}"}};
    for (const auto& [known, value] : kDefaults) {
      if (known == name) return std::string(value);
    }
    return std::string(kUnknown);
  }

  /// The rules for a goal, and the stem if they are those of a pattern.
  std::pair<std::vector<Rule*>, std::string> rules_for(const std::string& goal) {
    if (const auto exact = targets_.find(goal); exact != targets_.end()) return {exact->second, ""};
    for (const auto& [pattern, rules] : pattern_rules_) {
      budget_.spend(pattern.size());
      const auto [prefix, suffix] = cut(pattern, "%");
      if (goal.size() >= pattern.size() && goal.starts_with(prefix) && goal.ends_with(suffix)) {
        return {rules, goal.substr(prefix.size(), goal.size() + 1 - pattern.size())};
      }
    }
    return {};
  }

  void build(const std::string& goal) {
    if (!built_.insert(goal).second) return;
    const Nesting nesting(depth_);
    const auto [rules, stem] = rules_for(goal);
    std::string needed;
    for (const Rule* rule : rules) needed += replace_all(rule->prerequisites, "%", stem) + " ";
    budget_.spend(needed.size());
    const auto prerequisites = split_words(needed, " \t|");
    // What a pattern needs is a source file, and following it could go on for ever.
    if (stem.empty()) std::ranges::for_each(prerequisites, [&](auto each) { build(std::string(each)); });
    variables_["@"] = {goal, true};
    variables_["*"] = {stem, true};
    variables_["@D"] = {std::string(parent_path(goal)), true};
    variables_["^"] = {std::string(trim(needed)), true};
    variables_["<"] = {std::string(prerequisites.empty() ? "" : prerequisites.front()), true};
    for (const Rule* rule : rules) add_recipe(*rule);
  }

  void add_recipe(const Rule& rule) {
    std::vector<std::string> commands;
    for (const std::string& line : rule.recipe) {
      const std::string expanded = replace_all(expand(line), "\\\n", " ");
      for (const std::string_view text : split(expanded, '\n')) {
        Cursor command{text};
        command.skip_any(" \t@-+");
        if (!command.done()) commands.emplace_back(command.rest);
      }
    }
    if (targets_.contains(".ONESHELL") && !commands.empty()) commands = {join(commands, "\n")};
    for (std::string& command : commands) code_.push_back({std::move(command)});
  }

  struct Branch {
    Truth holds = Truth::yes;
    /// Whether a later `else` can still hold.
    Truth is_open = Truth::yes;
  };

  std::map<std::string, Variable, std::less<>> variables_;
  std::deque<Rule> rules_;
  std::map<std::string, std::vector<Rule*>> targets_, pattern_rules_;
  /// The rule that a recipe line would belong to.
  Rule* rule_ = nullptr;
  std::vector<Branch> branches_;
  std::string first_goal_;
  std::set<std::string> expanding_, built_;
  unsigned depth_ = 0;
  Budget budget_;
  std::vector<Value> code_;
};

}  // namespace

std::vector<Value> make_code(std::string_view makefile, const std::vector<Value>& words) {
  return Makefile().code(makefile, words);
}

}  // namespace seatbelt::code
