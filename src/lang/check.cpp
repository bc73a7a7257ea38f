#include "lang/check.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "effect/call.hpp"
#include "lang/codes.hpp"
#include "lang/literals.hpp"
#include "lang/set_graph.hpp"
#include "lang/settings.hpp"
#include "lang/walk.hpp"
#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using syntax::Token;
using syntax::Type;

std::string name_of(Type type) { return std::string(syntax::kTypeNames[static_cast<std::size_t>(type)]); }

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
    const bool may_hide = !farther || (!farther->reserves_name && farther->type == *set.type);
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
    if (std::ranges::count(kAgentNames, agent.text) > 0) return;
    complain(Code::bad_value, agent.span, "no agent is named " + cited(agent.text),
             "the agents are " + join(kAgentNames, ", "));
  }

  void check_examples(const std::vector<syntax::Example>& examples) {
    for (const syntax::Example& example : examples) {
      for (const auto& [keyword, values] : example.context) {
        if (keyword.text == "agent") check_agent(values.front());
        if (keyword.text == "input") check_pointer(values.front());
      }
    }
  }

  void check_test(const syntax::Test& test) { check_examples(test.examples); }

  std::optional<Surroundings::Rule> find_rule(std::string_view name) const {
    const auto own = own_rules_.find(name);
    return own == own_rules_.end() ? surroundings_.rule(name) : own->second;
  }

  void define_rule(const syntax::Rule& rule) {
    if (!rule.name) return;
    if (const auto known = find_rule(rule.name->text); known && known->reserves_name) {
      complain(Code::redefined_name, rule.name->span, "a rule is already named " + cited(rule.name->text),
               "choose another name; to soften that rule, name it in `overrides`");
    } else {
      own_rules_[rule.name->text] = {rule.is_protected};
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

void check(std::span<const syntax::File> files, const Surroundings& surroundings, Diagnostics& diagnostics) {
  Checker(files, surroundings, diagnostics).run();
}

}  // namespace seatbelt
