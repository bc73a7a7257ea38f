// Targets that cannot match as they are written.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "authoring/lint/checks.hpp"
#include "authoring/lint/keys.hpp"
#include "engine/domain.hpp"
#include "lang/codes.hpp"
#include "lang/literals.hpp"
#include "lang/walk.hpp"
#include "text/strings.hpp"

namespace seatbelt::lint {
namespace {

using syntax::Token;
using syntax::Type;

/// The first shell operator of a pattern that is not quoted and not inside a choice. `&` and `;`
/// count only at the edge of a word, since URLs and code hold them too.
Span find_operator(const Token& pattern) {
  const std::string bare = without_quoted(pattern.text) + ' ';
  bool in_choice = false;
  for (std::uint32_t at = 0; at < bare.size(); ++at) {
    if (contains("()", bare[at])) in_choice = bare[at] == '(';
    if (in_choice || !contains("|&;<>", bare[at])) continue;
    const auto end = static_cast<std::uint32_t>(bare.find_first_not_of("|&;<>", at));
    const bool at_edge = at == 0 || bare[at - 1] == ' ' || bare[end] == ' ';
    if (at_edge || bare[at] == '|' || end - at > 1)
      return {pattern.span.begin + 1 + at, pattern.span.begin + 1 + end};
  }
  return {};
}

/// Starts that no value of an effect has, with what was probably meant.
struct FalseStart {
  Type type;
  std::string_view typed, meant, why;
};

constexpr FalseStart kFalseStarts[] = {
    {Type::paths, "$HOME", "~", "variables are not expanded in a policy; the home folder is `~`"},
    {Type::paths, "${HOME}", "~", "variables are not expanded in a policy; the home folder is `~`"},
    {Type::paths, "$PWD/", "./", "variables are not expanded in a policy; paths are relative to its folder"},
    {Type::paths, "${", "", "variables are not expanded in a policy"},
    {Type::paths, "!", "", "`!` does not negate a path; leave paths out with `except`"},
    {Type::names, "refs/heads/", "", "a branch is named without `refs/heads/`"},
};

class TargetChecker {
 public:
  TargetChecker(const syntax::File& file, const Policy& policy, Diagnostics& findings)
      : file_(file), policy_(policy), findings_(findings) {}

  void check_file() {
    for (const syntax::Set& set : file_.sets)
      check(set.targets, type_of_set(set.name.text), set.name.text == "secrets");
    for (const syntax::Rule& rule : file_.rules) {
      check(rule.targets, syntax::type_of(rule.effects.front()),
            rule.decision >= Decision::ask && rule.overrides.empty());
      syntax::for_each_fact(rule.conditions, [&](const syntax::Condition& fact) {
        // The values of variables and of a tool's input may be any text, and `exists` looks in one folder.
        if (fact.key.span.empty() && fact.kind != syntax::Condition::Kind::exists)
          check(fact.targets, syntax::type_of(fact), false);
      });
    }
  }

 private:
  Type type_of_set(std::string_view name) const {
    return policy_.parts.back().unit->sets_named(name).front().type;
  }

  Diagnostic& warn(Code code, Span span, std::string message, std::string help) {
    return report(findings_, code, file_.source, span, std::move(message), std::move(help));
  }

  /// Only where the targets restrict does a fix make them match more.
  void check(const syntax::Targets& targets, Type type, bool restricts) {
    check_list(targets.included, type, restricts);
    check_list(targets.excepted, type, false);
  }

  void check_list(std::span<const syntax::Target> list, Type type, bool may_widen) {
    std::set<std::string> seen;
    for (std::size_t at = 0; at < list.size(); ++at) {
      const Token& token = list[at].token;
      if (!seen.insert(key_of(list[at])).second) {
        warn_duplicate(token, list[at - 1].token);
      } else if (token.kind == Token::Kind::pattern) {
        check_pattern(token);
      } else if (token.kind == Token::Kind::string) {
        check_string(token, type, may_widen);
      }
    }
  }

  void warn_duplicate(const Token& token, const Token& before) {
    Diagnostic& found = warn(Code::duplicate, token.span,
                             fmt::format("{} is in this list twice", cited(token.text)), "remove one");
    const Span removed{before.span.end, token.span.end};
    if (!contains(Span{removed.begin, token.span.begin}.of(file_.source->text), '#'))
      found.fix = Fix{removed, ""};
  }

  void check_pattern(const Token& pattern) {
    const Span sign = find_operator(pattern);
    if (sign.empty()) return check_arguments(pattern, file_, policy_, findings_);
    const std::string_view typed = sign.of(file_.source->text);
    warn(Code::shell_operator, sign,
         fmt::format("a pattern is one command, so it never sees {}", cited(typed)),
         typed == "|" ? "for a pipe, write run `second` when from run `first`; a choice is `(a|b)`"
         : typed.find_first_of("<>") != typed.npos
             ? "a redirection is a `write` or a `read` of its file"
             : "each command is judged by itself, so list them with commas");
  }

  void check_string(const Token& token, Type type, bool may_widen) {
    const std::string& text = token.text;
    const auto* start = std::ranges::find_if(kFalseStarts, [&](const FalseStart& known) {
      return known.type == type && text.starts_with(known.typed);
    });
    if (start != std::end(kFalseStarts)) {
      Diagnostic& found =
          warn(Code::never_matches, token.span, fmt::format("{} is taken literally", cited(start->typed)),
               std::string(start->why));
      const bool is_mendable = !start->meant.empty() || type == Type::names;
      if (may_widen && is_mendable)
        found.fix = retyped(token, fmt::format("{}{}", start->meant, text.substr(start->typed.size())));
    } else if (type == Type::paths && text.starts_with("*.") && !contains(text, '/')) {
      Diagnostic& found =
          warn(Code::top_level_glob, token.span,
               fmt::format("{} matches only next to this policy, not in the folders below", cited(text)),
               fmt::format(R"(write "**/{0}" for any depth, or "./{0}" for this folder alone)", text));
      if (may_widen) found.fix = retyped(token, "**/" + text);
    } else if (type == Type::domains && contains(text, '/') && !parse_domain(text).bits) {
      warn(Code::never_matches, token.span, fmt::format("{} is not a network", cited(text)),
           R"(a network has a whole address, as in "10.0.0.0/8")");
    }
  }

  const syntax::File& file_;
  const Policy& policy_;
  Diagnostics& findings_;
};

}  // namespace

void check_targets(const Specimen& specimen, Diagnostics& findings) {
  for (const syntax::File& file : specimen.files) TargetChecker(file, specimen.policy, findings).check_file();
}

}  // namespace seatbelt::lint
