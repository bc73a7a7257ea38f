#include "policy/syntax/parse.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <tao/pegtl/contrib/analyze.hpp>

#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "grammar/policy.hpp"
#include "policy/syntax/diagnostic.hpp"
#include "policy/syntax/format.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

using Kind = syntax::Condition::Kind;
using namespace std::string_view_literals;

std::shared_ptr<const Source> source_of(std::string_view text) {
  return std::make_shared<const Source>(Source{"p", std::string(text)});
}

syntax::File parsed(std::string_view text) {
  Diagnostics errors;
  syntax::File file = parse_policy(source_of(text), errors);
  if (!errors.empty()) FAIL(render(errors.front()));
  return file;
}

std::string errors_in(std::string_view text) {
  Diagnostics errors;
  parse_policy(source_of(text), errors);
  std::string shown;
  for (const Diagnostic& error : errors) shown += render(error);
  return shown;
}

std::string formatted(std::string_view text) {
  Diagnostics errors;
  return format_policy(source_of(text), errors).value_or("refused");
}

TEST_CASE("the grammar has no loop that makes no progress") {
  CHECK(tao::pegtl::analyze<grammar::file>() == 0);
}

TEST_CASE("a rule's parts reach the tree") {
  const syntax::File file =
      parsed(R"(default ask git.x: read, delete itself home, "a\t\u00e9\ud83d\ude00" except b
      when not subagent and remote or env A "1" unless by `a \* b` because "why" overrides c, d
      matches read "f" with file "f" "text" with subagent, "ls" ignores "pwd")");
  const syntax::Rule& rule = file.rules.at(0);
  CHECK((rule.is_default && rule.decision == Decision::ask && rule.name->text == "git.x"));
  CHECK(rule.effects == std::vector{EffectKind::read, EffectKind::remove});
  CHECK((rule.targets.included.at(0).itself && !rule.targets.included.at(1).itself));
  CHECK(rule.targets.included.at(1).token.text == "a\té😀");
  CHECK(rule.targets.excepted.at(0).token.text == "b");
  const syntax::Condition& either = rule.conditions.at(0);
  CHECK((either.kind == Kind::any && either.operands.at(0).kind == Kind::all));
  CHECK(either.operands.at(0).operands.at(0).kind == Kind::negation);
  CHECK(either.operands.at(1).targets.included.at(0).token.text == "1");
  CHECK(rule.conditions.at(1).operands.at(0).targets.included.at(0).token.text == "a \\* b");
  CHECK((rule.reason->text == "why" && rule.overrides.size() == 2 && rule.ignores.size() == 1));
  CHECK((rule.matches.size() == 2 && rule.matches[0].tool->text == "read" && !rule.matches[1].tool));
  CHECK(rule.matches[0].context.at(0).values.at(1).text == "text");
}

TEST_CASE("a member ends at the next keyword, except where a name is due") {
  const syntax::File file =
      parsed("command flag g++ { option -o, -p: write operands read..., text command is }");
  const syntax::Member& command = file.declarations.at(0);
  CHECK(command.head.at(0).size() == 2);
  REQUIRE(command.body.size() == 3);
  CHECK((command.body[0].head.size() == 2 && command.body[0].tail.at(0).at(0).text == "write"));
  CHECK(command.body[1].head.at(0).at(1).text == "...");
  CHECK(command.body[2].head.at(0).at(0).text == "is");
}

TEST_CASE("words that are keywords only in one place can name sets") {
  const syntax::File file =
      parsed(R"(let protected = names "main" deny push protected protected += "x" test += "y")");
  CHECK((file.sets.size() == 3 && !file.rules.at(0).is_protected));
}

TEST_CASE("a syntax error names its cause") {
  constexpr std::string_view kRows[][2] = {
      {"deny reed \"a\"", "p:1:6: error[SB1001]: expected a kind of effect after `deny`, found `reed`"},
      {"deny read \"a\"\n  becuse \"b\"", "the nearest name is `because`"},
      {"deny read", "found the end of the file"},
      {"deny read “a”", "a curly quote (U+201C)"},
      {"deny read \"a”", "a curly quote in place of a straight one"},
      {"deny\u3000read \"a\"", "a full-width space (U+3000)"},
      {"deny read \"a\"，\"b\"", "a full-width character"},
      {"deny read \"a\nb\"", "this string is not closed"},
      {R"(deny read "C:\dir")", "this backslash starts no escape"},
      {R"(deny read "\u0000")", "stands for NUL"},
      {R"(deny read "\ud800")", "half a character"},
      {"deny read \"\x8c\xda\"", "not valid UTF-8"},
      {"\xFF\xFE"
       "d\0"sv,
       "UTF-16"},
      {"deny read \"a\" # b\0\0"sv, "(U+0000)"},
      {R"(deny read "a" because "b" because "c")", "has a `because` already"},
      {"command a {\n  flag -a\n\ndeny read \"a\"\n",
       "p:4:1: error[SB1001]: expected the `}` for the `{` of line 1"},
  };
  for (const auto& [policy, says] : kRows) {
    INFO(errors_in(policy));
    CHECK(contains(errors_in(policy), says));
  }
}

TEST_CASE("parsing goes on after an error, and keeps only whole items") {
  Diagnostics errors;
  const syntax::File file =
      parse_policy(source_of("deny read\nask read \"a\"\nallow read \"b\"\n  wen subagent\n"
                             "command a {\n  flag ,\n  command b\n}\ndeny read \"c\"\n"),
                   errors);
  CHECK(errors.size() == 3);
  REQUIRE(file.rules.size() == 2);
  CHECK((file.rules[0].decision == Decision::ask && file.rules[1].decision == Decision::deny));
  CHECK(file.declarations.empty());
}

TEST_CASE("nesting has a limit, and length has none") {
  const auto nested = [](std::size_t depth) {
    return "deny run any when " + std::string(depth, '(') + "subagent" + std::string(depth, ')');
  };
  CHECK(errors_in(nested(kMaxNesting)).empty());
  CHECK(contains(errors_in(nested(kMaxNesting + 1)), "SB1004"));
  std::string chain = "deny run any when subagent";
  for (int count = 0; count < 5000; ++count) chain += " or remote";
  CHECK(parsed(chain).rules.at(0).conditions.at(0).operands.size() == 5001);
}

TEST_CASE("fmt gives one layout, and keeps comments") {
  constexpr std::string_view kRows[][2] = {
      {"", ""},
      {"\n\ndeny   read\n\"a\" ,\"b\"when( not subagent )\n\n\n\nuse cautious",
       "deny read \"a\", \"b\" when (not subagent)\n\nuse cautious\n"},
      {R"(deny x : read "a" because "b")", "deny x: read \"a\"\n  because \"b\"\n"},
      {"# a\ndeny read \"a\", # b  \n# c\n\"d\"\n\n# e",
       "# a\ndeny read\n  \"a\",  # b\n  # c\n  \"d\"\n\n# e\n"},
      {"command a{flag -a:recursive\noperands read ...}",
       "command a { flag -a: recursive  operands read... }\n"},
      {"command a{\n\ncommand b{}#c\n#d\n\n}", "command a {\n  command b {}  #c\n  #d\n}\n"},
      {"\xEF\xBB\xBFuse\tcautious\r\n# 顧客\r\n", "\xEF\xBB\xBFuse cautious\r\n# 顧客\r\n"},
      {"deny reed", "refused"},
      {"  #\0\0"sv, "refused"},
  };
  for (const auto& [before, after] : kRows) CHECK(formatted(before) == after);
}

}  // namespace
}  // namespace seatbelt
