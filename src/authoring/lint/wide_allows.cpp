// `allow` rules that cover far more than anyone has looked at.
#include <fmt/format.h>

#include <algorithm>

#include "authoring/lint/checks.hpp"
#include "lang/codes.hpp"
#include "text/strings.hpp"

namespace seatbelt::lint {
namespace {

/// Reading and connecting change nothing, so they have no row.
std::string_view widest_targets(EffectKind kind) {
  using enum EffectKind;
  if (kind == write || kind == remove) return "any unknown home system / /* /** ** **/* ~ ~/ ~/* ~/**";
  if (kind == send) return "any unknown * *.* *.com 0.0.0.0/0";
  return kind == run || kind == eval || kind == tool || kind == sql ? "any unknown *" : "";
}

bool runs_anything(const Slot& slot) {
  return slot.role == Role::run || slot.role == Role::code ||
         (slot.role >= Role::shell && slot.role <= Role::php);
}

/// Such as `sudo ...` or `python3 -c *`: nothing in the pattern narrows what the program is given to run.
bool leaves_code_open(std::string_view text, const Policy& policy) {
  flat::Arena arena;
  const CommandPattern pattern = compile_pattern(text, arena);
  bool is_open = pattern.open_ended;
  for (std::size_t at = 1; at < pattern.words.size(); ++at) {
    const std::string_view word = pattern.words[at].front();
    if (word != "*" && (!is_option_word(word) || word.starts_with("--"))) return false;
    is_open = is_open || word == "*";
  }
  return is_open && std::ranges::any_of(pattern.words.front(), [&](std::string_view program) {
           const auto takes_code = [](const Declaration* declaration) {
             return std::ranges::any_of(declaration->body().behaviour.operands, runs_anything);
           };
           return program == "*" || std::ranges::any_of(policy.declarations_of(program), takes_code);
         });
}

void check_rule(const Specimen& specimen, const syntax::File& file, const syntax::Rule& rule,
                Diagnostics& findings) {
  for (const auto& [token, itself] : rule.targets.included) {
    const auto kind = std::ranges::find_if(rule.effects, [&, &text = token.text](EffectKind effect) {
      return has_word(widest_targets(effect), text);
    });
    if (kind != rule.effects.end() && !itself) {
      report(findings, Code::wide_allow, file.source, token.span,
             fmt::format("this allows nearly every `{}`", name_of(*kind)),
             "name what you mean, or narrow the rule with `when`");
    } else if (token.kind == syntax::Token::Kind::pattern && !specimen.is_shipped &&
               leaves_code_open(token.text, specimen.policy)) {
      report(findings, Code::wide_allow, file.source, token.span,
             "this allows a program to run whatever it is given",
             "name the command or the script that it may run");
    }
  }
}

}  // namespace

void check_wide_allows(const Specimen& specimen, Diagnostics& findings) {
  for (const syntax::File& file : specimen.files) {
    for (const syntax::Rule& rule : file.rules) {
      if (rule.decision == Decision::allow && rule.conditions.empty())
        check_rule(specimen, file, rule, findings);
    }
  }
}

}  // namespace seatbelt::lint
