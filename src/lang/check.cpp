#include "lang/check.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "effect/call.hpp"
#include "effect/limits.hpp"
#include "lang/codes.hpp"
#include "lang/literals.hpp"
#include "lang/settings.hpp"
#include "lang/walk.hpp"
#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using syntax::Token;
using syntax::Type;

/// Each suggestion compares a name with all the others, so only the first findings get one.
constexpr std::size_t kMaxSuggestions = 100;

std::string name_of(Type type) { return std::string(syntax::kTypeNames[static_cast<std::size_t>(type)]); }

class Checker {
 public:
  Checker(std::span<const syntax::File> files, const Surroundings& surroundings, Diagnostics& diagnostics)
      : files_(files), surroundings_(surroundings), diagnostics_(diagnostics) {}

  void run() {
    for (const std::string_view name : syntax::kPredefinedSets) sets_.try_emplace(name);
    for (const Surroundings::Set& set : surroundings_.sets) {
      auto& members = sets_.try_emplace(set.name, KnownSet{set.type}).first->second.members;
      members.insert(members.end(), set.members.begin(), set.members.end());
    }
    each(&syntax::File::sets, &Checker::define_set);
    each(&syntax::File::sets, &Checker::check_set);
    each(&syntax::File::sets, &Checker::check_cycle);
    each(&syntax::File::rules, &Checker::define_rule);
    each(&syntax::File::rules, &Checker::check_rule);
    each(&syntax::File::tests, &Checker::check_test);
    for (const syntax::File& file : files_) check_settings(file, diagnostics_);
  }

 private:
  struct KnownSet {
    Type type = Type::paths;
    std::vector<std::string_view> members;
    enum class Visit : std::uint8_t { not_yet, open, done } visit = Visit::not_yet;
    /// The length of the longest chain of sets below it.
    std::size_t height = 0;
  };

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
  template <class Map>
  void complain_unknown(Code code, const Token& name, std::string_view what, const Map& known,
                        std::string help) {
    const bool is_early = diagnostics_.size() < kMaxSuggestions;
    for (const syntax::File& file : files_) {
      const auto mentions = [&](Span item) { return contains(item.of(file.source->text), name.text); };
      if (is_early && std::ranges::any_of(file.broken, mentions)) return;
    }
    std::vector<std::string_view> names;
    if (is_early) {
      for (const auto& entry : known) names.push_back(entry.first);
    }
    suggest(complain(code, name.span, std::string("no ").append(what).append(" is named ") + cited(name.text),
                     std::move(help)),
            names);
  }

  void define_set(const syntax::Set& set) {
    if (!set.type) return;
    if (has_word("any unknown", set.name.text) ||
        !sets_.try_emplace(set.name.text, KnownSet{*set.type}).second) {
      complain(Code::redefined_name, set.name.span,
               "the name " + cited(set.name.text) + " is already defined",
               "choose another name, or add to the set with `+=`");
    }
  }

  void check_set(const syntax::Set& set) {
    const auto known = sets_.find(set.name.text);
    if (known == sets_.end()) {
      if (!set.type)
        complain_unknown(Code::unknown_set, set.name, "set", sets_, "define it first with `let`");
      return;
    }
    check_targets(set.targets, set.type.value_or(known->second.type));
    syntax::for_each_target(set.targets, [&](const syntax::Target& target) {
      if (syntax::names_set(target)) known->second.members.emplace_back(target.token.text);
    });
  }

  void check_cycle(const syntax::Set& set) {
    const auto problem = descend(set.name.text, 0);
    if (!problem) return;
    complain(*problem, set.name.span,
             "the set " + cited(set.name.text) +
                 (problem == Code::set_cycle ? " leads to a set that contains itself"
                                             : " is made of too long a chain of sets"));
  }

  /// Each cycle, and each chain that is too long, is found once.
  std::optional<Code> descend(std::string_view name, std::size_t depth) {
    const auto found = sets_.find(name);
    if (found == sets_.end()) return std::nullopt;
    KnownSet& set = found->second;
    if (set.visit == KnownSet::Visit::open) return Code::set_cycle;
    if (depth + set.height > kMaxNesting) return Code::nested_too_deep;
    if (set.visit == KnownSet::Visit::done) return std::nullopt;
    set.visit = KnownSet::Visit::open;
    std::optional<Code> problem;
    for (const std::string_view member : set.members) {
      problem = descend(member, depth + 1);
      if (problem) break;
      if (sets_.contains(member)) set.height = std::max(set.height, sets_[member].height + 1);
    }
    set.visit = KnownSet::Visit::done;
    return problem;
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
      const auto set = sets_.find(token.text);
      if (set == sets_.end()) {
        complain_unknown(Code::unknown_set, token, "set", sets_,
                         type == Type::commands ? "a command is written in backticks"
                                                : name_of(type) + " are written in double quotes");
      } else if (set->second.type != type) {
        complain(Code::wrong_type, token.span,
                 "expected " + name_of(type) + ", but " + cited(token.text) + " is a set of " +
                     name_of(set->second.type));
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

  std::map<std::string_view, Surroundings::Rule>& rules() {
    if (!rules_) {
      rules_.emplace();
      for (const Surroundings::Rule& rule : surroundings_.rules()) rules_->try_emplace(rule.name, rule);
    }
    return *rules_;
  }

  void define_rule(const syntax::Rule& rule) {
    if (!rule.name) return;
    const auto [known, is_new] = rules().try_emplace(rule.name->text);
    if (!is_new && known->second.reserves_name) {
      complain(Code::redefined_name, rule.name->span, "a rule is already named " + cited(rule.name->text),
               "choose another name; to soften that rule, name it in `overrides`");
    } else {
      known->second = {rule.name->text, rule.is_protected};
    }
  }

  void check_rule(const syntax::Rule& rule) {
    check_scope(rule.effects, rule.targets);
    syntax::for_each_fact(rule.conditions, [&](const syntax::Condition& fact) { check_fact(fact); });
    check_examples(rule.matches);
    check_examples(rule.ignores);
    if (rule.is_protected && !surroundings_.builtin) {
      complain(Code::protected_rule, rule.span, "only built-in rules can be `protected`",
               "nothing overrides the rules in the administrator's policy");
    }
    for (const Token& name : rule.overrides) {
      const auto other = rules().find(name.text);
      if (other == rules().end()) {
        complain_unknown(Code::unknown_rule, name, "rule", rules(),
                         "`seatbelt rules` lists the rules in force");
      } else if (rule.name && rule.name->text == name.text) {
        complain(Code::unknown_rule, name.span, "a rule cannot override itself",
                 "to leave a case out, use `except` or `unless`");
      } else if (other->second.is_protected) {
        complain(Code::protected_rule, name.span, "the rule " + cited(name.text) + " cannot be overridden",
                 "it is the administrator's, or protects the root, the home folder or seatbelt itself");
      }
    }
  }

  std::span<const syntax::File> files_;
  const Surroundings& surroundings_;
  Diagnostics& diagnostics_;
  const syntax::File* file_ = nullptr;
  std::map<std::string_view, KnownSet> sets_;
  std::optional<std::map<std::string_view, Surroundings::Rule>> rules_;
};

}  // namespace

void check(std::span<const syntax::File> files, const Surroundings& surroundings, Diagnostics& diagnostics) {
  Checker(files, surroundings, diagnostics).run();
}

}  // namespace seatbelt
