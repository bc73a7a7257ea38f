#include "policy/syntax/check.hpp"

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>

#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/strings.hpp"
#include "effect/call.hpp"
#include "effect/limits.hpp"
#include "policy/syntax/syntax_error.hpp"
#include "policy/syntax/version.hpp"

namespace seatbelt {
namespace {

using syntax::Token;

Diagnostic fault(Code code, const Token& token, std::string message, std::string help) {
  return {code, Severity::error, nullptr, token.span, std::move(message), std::move(help)};
}

/// Inside a word such a character may be part of a file's name, unless it stands for a space.
std::optional<Diagnostic> find_lookalike(const Token& token, std::string_view bare) {
  for (std::uint32_t at = 0; at < bare.size();) {
    const auto [code, bytes] = first_character(bare.substr(at));
    const Span span{token.span.begin + 1 + at, token.span.begin + 1 + at + static_cast<std::uint32_t>(bytes)};
    const auto similar = code < 0x80 ? std::nullopt : lookalike(code);
    if (similar && (trim(similar->meant).empty() || at == 0 || contains(" (|", bare[at - 1]))) {
      return Diagnostic{Code::bad_character,
                        Severity::error,
                        nullptr,
                        span,
                        format_text("this pattern holds {}", similar->name),
                        "if a command really has that character, put quotes around its word",
                        Fix{span, similar->meant}};
    }
    at += bytes;
  }
  return std::nullopt;
}

std::string_view problem_with_choices(std::string_view bare) {
  for (auto open = bare.find_first_of("()"); open != bare.npos; open = bare.find_first_of("()")) {
    const auto close = bare.find_first_of("()", open + 1);
    if (bare[open] == ')' || close == bare.npos) return "the parentheses of this pattern do not pair up";
    if (bare[close] == '(') return "a choice cannot hold another choice";
    for (const std::string_view choice : split(bare.substr(open + 1, close - open - 1), '|')) {
      if (split_words(choice).size() > 1) return "each side of a choice must be one word";
    }
    bare.remove_prefix(close + 1);
  }
  return {};
}

/// Each word is compiled to all of its spellings.
bool has_too_many_spellings(std::string_view bare) {
  constexpr std::size_t kMaxSpellings = 4096, kMaxBytes = 256U << 10U;
  std::size_t spellings = 1, sides = 0, shared_bytes = 0;
  for (const char c : bare) {
    if (c == '(' || (c == '|' && sides > 0)) {
      ++sides;
    } else if (c == ')') {
      spellings *= std::exchange(sides, 0);
    } else if (sides == 0 && contains(kBlanks, c)) {
      spellings = 1;
      shared_bytes = 0;
    } else if (sides == 0) {
      ++shared_bytes;
    }
    if (spellings > kMaxSpellings || (spellings - 1) * shared_bytes > kMaxBytes) return true;
  }
  return false;
}

std::optional<Diagnostic> check_pattern(const Token& token) {
  const std::string bare = without_quoted(token.text);
  if (auto found = find_lookalike(token, bare)) return found;
  const std::string_view text = trim(bare);
  if (text.empty() || text == "..." || text.starts_with('-')) {
    return fault(Code::bad_pattern, token, "a pattern starts with a program",
                 "`*` is any program, and `any` without backticks any command");
  }
  if (text.starts_with("... ") || contains(text, " ... ")) {
    return fault(Code::bad_pattern, token, "`...` may only end a pattern",
                 "`*` is one operand, and a pattern that restricts allows gaps anyway");
  }
  if (const std::string_view problem = problem_with_choices(text); !problem.empty()) {
    return fault(Code::bad_pattern, token, std::string(problem),
                 "a choice is `(a|b)`; for more, list several patterns with commas");
  }
  if (has_too_many_spellings(text)) {
    return fault(Code::bad_pattern, token, "the choices in one word of this pattern make too many spellings",
                 "put `*` in place of a choice, or list several patterns with commas");
  }
  return std::nullopt;
}

bool is_number_up_to(std::string_view text, long long limit) {
  const long long number = parse_integer(text).value_or(-1);
  return number >= 0 && number <= limit;
}

/// The host and port of a URL, or of `user@host`. A network stays as it is.
std::string_view authority_of(std::string_view text) {
  if (const auto scheme = text.find("://"); scheme != text.npos) text.remove_prefix(scheme + 3);
  const auto slash = text.find('/');
  const bool is_address = text.find_first_not_of("0123456789.") == slash || std::ranges::count(text, ':') > 1;
  const bool is_network =
      is_address && slash != text.npos && slash + 1 < text.size() && is_digit(text[slash + 1]);
  if (!is_network) text = text.substr(0, slash);
  return text.substr(text.rfind('@') + 1);
}

std::optional<Diagnostic> check_domain(const Token& token) {
  constexpr long long kMaxPort = 65535;
  const std::string_view text = token.text;
  const std::string_view authority = authority_of(text);
  if (authority.empty() || text.find_first_of(" \t,") != text.npos) {
    return fault(Code::bad_domain, token, format_text("{} is not one domain", cited(text)),
                 "each domain has its own quotes");
  }
  if (authority != text || text.starts_with('.')) {
    const std::string meant = format_text("{}{}", authority.starts_with('.') ? "*" : "", authority);
    Diagnostic found = fault(Code::bad_domain, token,
                             format_text("expected a domain, but {} is {}", cited(text),
                                         authority == text ? "only the end of one" : "a URL"),
                             format_text("rules see the host and the port alone: write \"{}\"", meant));
    // Dropping a path would make a rule that loosens much wider than it was meant.
    if (trim(text, "/").ends_with(authority)) found.fix = retyped(token, meant);
    return found;
  }
  if (const auto slash = text.find('/'); slash != text.npos) {
    const long long most_bits = std::ranges::count(text, ':') > 1 ? 128 : 32;
    const std::string_view bits = text.substr(slash + 1, text.find_first_of(":]", slash) - slash - 1);
    if (!is_number_up_to(bits, most_bits)) {
      return fault(Code::bad_domain, token, format_text("a network has at most {} bits", most_bits),
                   "as in \"10.0.0.0/8\"");
    }
  }
  if (std::ranges::count(text, ':') == 1 && !is_number_up_to(text.substr(text.find(':') + 1), kMaxPort)) {
    return fault(Code::bad_domain, token, "a port is a number up to 65535",
                 "without a port, a domain covers every port");
  }
  return std::nullopt;
}

/// Which set names which, for finding those that could not be followed in bounded time.
class SetGraph {
 public:
  using Id = Surroundings::SetId;
  enum class Problem : std::uint8_t { none, cycle, too_deep, too_many };
  /// The scope of the sets that the files being checked define.
  static constexpr std::size_t kOwnScope = ~std::size_t{0};

  explicit SetGraph(const Surroundings& surroundings) : surroundings_(surroundings) {}

  void add_member(Id set, Id member) { node(set).members.push_back(member); }
  /// Each problem is found once, for the first set that leads to it.
  Problem problem_below(Id set, std::size_t depth = 0);

 private:
  struct Node {
    std::vector<Id> members;
    enum class Visit : std::uint8_t { not_yet, open, done } visit = Visit::not_yet;
    /// The length of the longest chain of sets below it, and how many visits following them all takes.
    std::size_t height = 0, visits = 1;
  };
  Node& node(Id set);

  const Surroundings& surroundings_;
  std::map<Id, Node> nodes_;
};

SetGraph::Node& SetGraph::node(Id set) {
  const auto [known, is_new] = nodes_.try_emplace(set);
  if (is_new && set.scope != kOwnScope) known->second.members = surroundings_.sets_in(set);
  return known->second;
}

SetGraph::Problem SetGraph::problem_below(Id set, std::size_t depth) {
  constexpr std::size_t kMaxVisits = 100'000;
  Node& outer = node(set);
  if (outer.visit == Node::Visit::open) return Problem::cycle;
  if (depth + outer.height > kMaxNesting) return Problem::too_deep;
  if (outer.visit == Node::Visit::done) return Problem::none;
  outer.visit = Node::Visit::open;
  Problem problem = Problem::none;
  for (const Id& member : outer.members) {
    problem = problem_below(member, depth + 1);
    if (problem != Problem::none) break;
    outer.height = std::max(outer.height, node(member).height + 1);
    outer.visits += node(member).visits;
  }
  outer.visit = Node::Visit::done;
  if (outer.visits <= kMaxVisits) return problem;
  outer.visits = 1;
  return Problem::too_many;
}

struct Known {
  enum class Value : std::uint8_t { choice, count, text, version };
  std::string_view name;
  Value value;
  std::string_view choices;
};

constexpr long long kMaxCount = 1'000'000;

constexpr Known kSettings[] = {
    {"requires", Known::Value::version},
    {"approve", Known::Value::choice, "on off"},
    {"mode", Known::Value::choice, "enforce audit"},
    {"escalation.row", Known::Value::count},
    {"escalation.total", Known::Value::count},
    {"escalation.secret-minutes", Known::Value::count},
    {"redact", Known::Value::choice, "on off"},
    {"confine", Known::Value::choice, "on off"},
    {"log", Known::Value::choice, "on off"},
    {"log.max-megabytes", Known::Value::count},
    {"log.max-days", Known::Value::count},
    {"undo", Known::Value::choice, "on off"},
    {"undo.max-megabytes", Known::Value::count},
    {"undo.max-days", Known::Value::count},
    {"undo.call-megabytes", Known::Value::count},
    {"classifier.api", Known::Value::choice, "anthropic openai"},
    {"classifier.url", Known::Value::text},
    {"classifier.model", Known::Value::text},
    {"classifier.key-env", Known::Value::text},
    {"classifier.timeout", Known::Value::count},
    {"classifier.environment", Known::Value::text},
    {"classifier.command", Known::Value::text},
};

std::vector<std::string_view> setting_names() {
  std::vector<std::string_view> names;
  std::ranges::transform(kSettings, std::back_inserter(names), &Known::name);
  return names;
}

void check_value(const Known& known, const syntax::Token& value, const syntax::File& file,
                 Diagnostics& diagnostics) {
  const auto refuse = [&](std::string_view allowed) {
    report(diagnostics, Code::bad_value, file.source, value.span,
           format_text("`{}` cannot be {}", known.name, cited(value.text)),
           format_text("it takes {}", allowed));
  };
  if (known.value == Known::Value::choice && !has_word(known.choices, value.text)) {
    refuse(replace_all(known.choices, " ", " or "));
  } else if (known.value == Known::Value::count) {
    const long long count = parse_integer(value.text).value_or(-1);
    if (count < 0 || count > kMaxCount) refuse(format_text("a whole number from 0 to {}", kMaxCount));
  } else if (known.value == Known::Value::version) {
    // Only a version that is spelled out can be found in a file that does not parse.
    if (!parse_version(value.span.of(file.source->text))) refuse(R"(a version, such as "0.2")");
  }
}

void check_settings(const syntax::File& file, Diagnostics& diagnostics) {
  std::bitset<std::size(kSettings)> seen;
  for (const auto& [name, value] : file.settings) {
    const Known* known = std::ranges::find(kSettings, std::string_view(name.text), &Known::name);
    if (known == std::end(kSettings)) {
      report_unknown(diagnostics, Code::unknown_setting, file.source, name.span, "setting", setting_names());
      continue;
    }
    if (seen[known - kSettings]) {
      report(diagnostics, Code::redefined_name, file.source, name.span,
             format_text("`{}` is set twice in this file", known->name),
             "order means nothing, so keep only one");
    }
    seen.set(known - kSettings);
    check_value(*known, value, file, diagnostics);
  }
}

using syntax::Type;

std::string name_of(Type type) { return std::string(syntax::kTypes.word(type)); }

class Checker {
 public:
  Checker(std::span<const syntax::File> files, const Surroundings& surroundings, Diagnostics& diagnostics)
      : files_(files), surroundings_(surroundings), diagnostics_(diagnostics) {}

  void run() {
    each(&syntax::File::sets, &Checker::define_set);
    each(&syntax::File::sets, &Checker::check_set);
    each(&syntax::File::sets, &Checker::check_nesting);
    each(&syntax::File::rules, &Checker::define_rule);
    each(&syntax::File::rules, &Checker::check_rule);
    each(&syntax::File::secrets, &Checker::check_secret);
    each(&syntax::File::tests, &Checker::check_test);
    for (const syntax::File& file : files_) check_settings(file, diagnostics_);
  }

 private:
  template <class Item>
  void each(std::vector<Item> syntax::File::*items, void (Checker::*step)(const Item&)) {
    for (const syntax::File& file : files_) {
      file_ = &file;
      for (const Item& item : file.*items) (this->*step)(item);
    }
  }

  Diagnostic& complain(Code code, Span span, std::string message, std::string help = {}) {
    return report(diagnostics_, code, file_->source, span, std::move(message), std::move(help));
  }

  /// A name whose definition was lost to a syntax error gets no second finding.
  void complain_unknown(Code code, const Token& name, std::string help) {
    const bool is_set = code == Code::unknown_set;
    std::vector<std::string_view> names;
    if (diagnostics_.size() < kMaxSuggestions) {
      for (const syntax::File& file : files_) {
        const auto mentions = [&](Span item) { return contains(item.of(file.source->text), name.text); };
        if (std::ranges::any_of(file.broken, mentions)) return;
      }
      names = is_set ? surroundings_.set_names() : surroundings_.rule_names();
      if (is_set) {
        for (const auto& own : own_sets_) names.push_back(own.first);
      } else {
        for (const auto& own : own_rules_) names.push_back(own.first);
      }
      std::ranges::sort(names);
    }
    report_unknown(diagnostics_, code, file_->source, name.span, is_set ? "set" : "rule", names,
                   std::move(help));
  }

  std::optional<Surroundings::Set> find_set(std::string_view name) const {
    const auto own = own_sets_.find(name);
    if (own == own_sets_.end()) return surroundings_.set(name);
    return Surroundings::Set{{name, SetGraph::kOwnScope}, own->second};
  }

  void define_set(const syntax::Set& set) {
    if (!set.type) return;
    const std::string& name = set.name.text;
    const auto farther = surroundings_.set(name);
    // Keeping the type lets a nearer policy be judged with and without this one.
    const bool may_hide = !farther || farther->is_builtin || farther->type == *set.type;
    if (has_word("any unknown", name) || !may_hide || !own_sets_.try_emplace(name, *set.type).second) {
      complain(Code::redefined_name, set.name.span, "the name " + cited(name) + " is already defined",
               "choose another name, or add to the set with `+=`");
    }
  }

  void check_set(const syntax::Set& set) {
    const auto known = find_set(set.name.text);
    if (!known) {
      if (!set.type) complain_unknown(Code::unknown_set, set.name, "define it first with `let`");
      return;
    }
    check_targets(set.targets, set.type.value_or(known->type));
    syntax::for_each_target(set.targets, [&](const syntax::Target& target) {
      const auto member = syntax::names_set(target) ? find_set(target.token.text) : std::nullopt;
      if (member) graph_.add_member(known->id, member->id);
    });
  }

  void check_nesting(const syntax::Set& set) {
    using enum SetGraph::Problem;
    const auto known = find_set(set.name.text);
    const auto problem = known ? graph_.problem_below(known->id) : none;
    if (problem == none) return;
    complain(problem == cycle ? Code::set_cycle : Code::nested_too_deep, set.name.span,
             "the set " + cited(set.name.text) +
                 (problem == cycle      ? " leads to a set that contains itself"
                  : problem == too_deep ? " is made of too long a chain of sets"
                                        : " is made of too many sets"));
  }

  void check_targets(const syntax::Targets& targets, Type type) {
    syntax::for_each_target(targets, [&](const syntax::Target& target) { check_target(target, type); });
  }

  void check_target(const syntax::Target& target, Type type) {
    const Token& token = target.token;
    if (target.itself && type != Type::paths)
      complain(Code::wrong_type, token.span, "`itself` applies to paths only");
    if (token.kind == Token::Kind::string && type == Type::commands) {
      Diagnostic& found =
          complain(Code::wrong_type, token.span, "expected a command pattern, but this is a string",
                   "a command is written in backticks");
      if (token.text.find_first_of("`\n") == token.text.npos)
        found.fix = Fix{token.span, "`" + token.text + "`"};
    } else if (token.kind == Token::Kind::pattern && type != Type::commands) {
      Diagnostic& found = complain(Code::wrong_type, token.span,
                                   "expected " + name_of(type) + ", but this is a command pattern",
                                   name_of(type) + " are written in double quotes");
      found.fix = retyped(token, token.text);
    } else if (syntax::names_set(target)) {
      const auto set = find_set(token.text);
      if (!set) {
        complain_unknown(Code::unknown_set, token,
                         type == Type::commands ? "a command is written in backticks"
                                                : name_of(type) + " are written in double quotes");
      } else if (set->type != type) {
        complain(Code::wrong_type, token.span,
                 "expected " + name_of(type) + ", but " + cited(token.text) + " is a set of " +
                     name_of(set->type));
      }
    } else if (auto found = token.kind == Token::Kind::word ? std::nullopt : check_literal(token, type)) {
      found->source = file_->source;
      diagnostics_.push_back(std::move(*found));
    }
  }

  /// Effects that are listed together share their targets, unless those fit every type.
  void check_scope(const std::vector<EffectKind>& effects, const syntax::Targets& targets) {
    const Type type = syntax::type_of(effects.front());
    const auto other =
        std::ranges::find_if(effects, [&](EffectKind kind) { return syntax::type_of(kind) != type; });
    const bool prints = std::ranges::count(effects, EffectKind::print) > 0;
    if (other == effects.end() && !prints) return check_targets(targets, type);
    syntax::for_each_target(targets, [&](const syntax::Target& target) {
      if (target.token.kind == Token::Kind::word && !syntax::names_set(target)) return;
      if (other == effects.end()) {
        complain(Code::wrong_type, target.token.span, "the only target of `print` is `any`",
                 "say whose data is printed, as in `print any when from read secrets`");
      } else {
        complain(Code::wrong_type, target.token.span,
                 cited(seatbelt::name_of(effects.front())) + " and " + cited(seatbelt::name_of(*other)) +
                     " have targets of different types",
                 "write a rule for each");
      }
    });
  }

  void check_fact(const syntax::Condition& fact) {
    if (!fact.effects.empty()) return check_scope(fact.effects, fact.targets);
    check_targets(fact.targets, syntax::type_of(fact));
    if (fact.kind == syntax::Condition::Kind::input) check_pointer(fact.key);
    if (fact.kind != syntax::Condition::Kind::agent) return;
    syntax::for_each_target(fact.targets, [&](const syntax::Target& target) {
      if (target.token.kind == Token::Kind::string && !is_glob(target.token.text)) check_agent(target.token);
    });
  }

  void check_pointer(const Token& pointer) {
    if (pointer.text.empty() || pointer.text.starts_with('/')) return;
    complain(Code::bad_value, pointer.span, "a JSON pointer starts with `/`",
             R"(as in `input "/repo" "acme/*"`)")
        .fix = retyped(pointer, '/' + pointer.text);
  }

  void check_agent(const Token& agent) {
    if (kAgents.find(agent.text)) return;
    complain(Code::bad_value, agent.span, "no agent is named " + cited(agent.text),
             "the agents are " + join(kAgents.words(), ", "));
  }

  void check_examples(const std::vector<syntax::Example>& examples) {
    for (const syntax::Example& example : examples) {
      for (const auto& [keyword, values] : example.context) {
        if (keyword.text == "agent") check_agent(values.front());
        if (keyword.text == "input") check_pointer(values.front());
      }
    }
  }

  void check_secret(const syntax::Secret& secret) {
    for (const Token& host : secret.hosts) check_target({host}, Type::domains);
  }

  void check_test(const syntax::Test& test) { check_examples(test.examples); }

  std::optional<Surroundings::Rule> find_rule(std::string_view name) const {
    const auto own = own_rules_.find(name);
    return own == own_rules_.end() ? surroundings_.rule(name) : own->second;
  }

  void define_rule(const syntax::Rule& rule) {
    if (!rule.name) return;
    if (!own_rules_.try_emplace(rule.name->text, Surroundings::Rule{rule.is_protected}).second) {
      complain(Code::redefined_name, rule.name->span, "a rule is already named " + cited(rule.name->text),
               "choose another name; to soften that rule, name it in `overrides`");
    }
  }

  void check_rule(const syntax::Rule& rule) {
    check_scope(rule.effects, rule.targets);
    syntax::for_each_fact(rule.conditions, [&](const syntax::Condition& fact) { check_fact(fact); });
    check_examples(rule.matches);
    check_examples(rule.ignores);
    if (rule.is_protected && !surroundings_.is_builtin()) {
      complain(Code::protected_rule, rule.span, "only built-in rules can be `protected`",
               "nothing overrides the rules in the administrator's policy");
    }
    for (const Token& name : rule.overrides) {
      const auto other = find_rule(name.text);
      if (!other) {
        complain_unknown(Code::unknown_rule, name, "`seatbelt rules` lists the rules in force");
      } else if (rule.name && rule.name->text == name.text) {
        complain(Code::unknown_rule, name.span, "a rule cannot override itself",
                 "to leave a case out, use `except` or `unless`");
      } else if (other->is_protected) {
        complain(Code::protected_rule, name.span, "the rule " + cited(name.text) + " cannot be overridden",
                 "it is the administrator's, or protects the root, the home folder or seatbelt itself");
      }
    }
  }

  std::span<const syntax::File> files_;
  const Surroundings& surroundings_;
  Diagnostics& diagnostics_;
  const syntax::File* file_ = nullptr;
  std::map<std::string_view, Type> own_sets_;
  std::map<std::string_view, Surroundings::Rule> own_rules_;
  SetGraph graph_{surroundings_};
};

}  // namespace

std::vector<std::string_view> setting_words(std::string_view name) {
  if (name.empty()) return setting_names();
  const Known* known = std::ranges::find(kSettings, name, &Known::name);
  return split_words(known == std::end(kSettings) ? "" : known->choices);
}

std::optional<Diagnostic> check_literal(const Token& token, syntax::Type type) {
  if (type == syntax::Type::commands) return check_pattern(token);
  if (type == syntax::Type::domains) return check_domain(token);
  if (type == syntax::Type::paths && token.text.empty()) {
    return fault(Code::bad_pattern, token, "a path cannot be empty", "the policy's own folder is \".\"");
  }
  return std::nullopt;
}

std::string without_quoted(std::string pattern) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    const std::size_t end = c == '\\'               ? at + 1
                            : c == '"' || c == '\'' ? pattern.find(c, at + 1)
                                                    : pattern.npos;
    if (end >= pattern.size()) continue;
    pattern.replace(at, end - at + 1, end - at + 1, '_');
    at = end;
  }
  return pattern;
}

Fix retyped(const Token& token, const std::string& text) {
  std::string escaped;
  for (const char c : escape(text, "\"\\")) {
    escaped += static_cast<unsigned char>(c) < ' ' ? format_text("\\u{:04x}", static_cast<int>(c))
                                                   : std::string(1, c);
  }
  return {token.span, format_text("\"{}\"", escaped)};
}

void check(std::span<const syntax::File> files, const Surroundings& surroundings, Diagnostics& diagnostics) {
  Checker(files, surroundings, diagnostics).run();
}

}  // namespace seatbelt
