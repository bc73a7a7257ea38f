#include "tests/analysis/bash/generator.hpp"

#include <random>
#include <span>
#include <string_view>

#include "base/strings.hpp"

namespace seatbelt::testing {
namespace {

// The grammar. In a rule, `%` and a letter stand for a random expansion of another:
//   t text   v variable   w word   a arguments   m arithmetic   q condition   o code that prints
//   c command   x wrapped command   l list   Q a list, quoted   P a program, quoted
//   N a new number   n that number again
using Rules = std::span<const std::string_view>;

constexpr std::string_view kTexts[]{"a", "b", "ab", "abc", "1", "2", "x.y", "p/q", "a:b", "A"};
constexpr std::string_view kVariables[]{"x", "y", "z"};

constexpr std::string_view kWords[]{"%t",
                                    "%t",
                                    "%t",
                                    "'%t  %t'",
                                    R"("%t $%v")",
                                    R"(%t\ %t)",
                                    R"($'\x61\t%t')",
                                    "''",
                                    "$%v",
                                    "$%v",
                                    R"("$%v")",
                                    "${%v}%t",
                                    "%t\\\n%t",
                                    "${%v:-%t}",
                                    R"("${%v:+%t %t}")",
                                    "${u:-$%v}",
                                    "${%v#a}",
                                    "${%v%%.*}",
                                    "${%v##*/}",
                                    R"("${%v%?}")",
                                    "${%v/a/%t}",
                                    R"("${%v//[ab]/_}")",
                                    "${%v:1}",
                                    "${%v:0:1}",
                                    "${#%v}",
                                    "${%v^^}",
                                    "${%v,}",
                                    "${!r}",
                                    R"("${l[@]}")",
                                    "${l[1]}",
                                    R"("${l[*]}")",
                                    "${#l[@]}",
                                    R"("${l[@]:1}")",
                                    "${m[k]}",
                                    R"("$@")",
                                    "$1",
                                    R"("${2:-%t}")",
                                    "$#",
                                    "$*",
                                    "$((%m))",
                                    "%t{1,2}",
                                    "{%t,%t}",
                                    "{1..3}",
                                    "*.txt",
                                    "[ab].*",
                                    "~/%t",
                                    "$(%o)",
                                    R"sh("$(%o)")sh",
                                    "`echo %t`",
                                    "${PWD##*/}",
                                    R"("${%v:-"$%v %t"}")",
                                    "${%v+%t}",
                                    "${l[n]}",
                                    "${l[-1]}",
                                    R"("${!l[@]}")",
                                    R"("${l[@]/a/b}")",
                                    R"("${@:2}")",
                                    R"("a$@b")",
                                    "${%v/#a/%t}",
                                    "${%v: -1}",
                                    R"sh("$(printf %\q "$%v")")sh",
                                    "$e",
                                    R"("${%v#"$%v"}")",
                                    "{a,$%v}b"};

constexpr std::string_view kArguments[]{"%w", "%w %w", "%w %w %w"};
constexpr std::string_view kArithmetic[]{"1 + 2",         "n",          "n * 2", "n += 1", "n++",
                                         "n > 1 ? 5 : 6", "${#%v} % 2", "2 << n"};

constexpr std::string_view kConditions[]{"ok %w",
                                         "no %w",
                                         "true",
                                         "false",
                                         R"([ "$%v" = %t ])",
                                         R"([ -n "$%v" ])",
                                         R"(test -z "$1")",
                                         "[[ $%v == a* ]]",
                                         "[[ $%v != *b || $%v == %t ]]",
                                         "(( %m ))",
                                         "[ $# -gt 1 ]",
                                         "[ -f a.txt ]",
                                         "! ok %w",
                                         "cd sub",
                                         "cd none",
                                         R"([ "$%v" != "$%v" -a -n "$1" ])",
                                         "[[ -v %v ]]",
                                         "[[ $%v =~ ^a ]]",
                                         "[ -d sub ]",
                                         "shift",
                                         "let n++",
                                         "( %c )",
                                         "read -r %v <<< %t",
                                         "ok | no"};

constexpr std::string_view kPrinters[]{"echo %a",
                                       "echo %t",
                                       "echo -n %w; echo %t",
                                       R"(printf '%s\n' %a)",
                                       "printf '%s_' %a",
                                       "cat <<< %t",
                                       "%q && echo %t || echo %t",
                                       "for i in 1 2; do echo %t$i; done",
                                       "echo %t | cat",
                                       "basename p/%t",
                                       "case $%v in a*) echo %t;; *) echo %w;; esac",
                                       "cat <<E\n%t $%v\nE\n",
                                       "say %w"};

constexpr std::string_view kCommands[]{"ok %a",
                                       "ok %a",
                                       "ok %a",
                                       "ok %a",
                                       "ok %a",
                                       "ok %a",
                                       "no %a",
                                       "o'k' %a",
                                       R"(\ok %a)",
                                       "$c %a",
                                       "${u:-ok} %a",
                                       "ok %w >/dev/null %w",
                                       "2>&1 ok %a",
                                       "%v=%w ok %a",
                                       "%v=%w",
                                       "%v=%w",
                                       "%v=%w",
                                       "%v+=%t",
                                       "l=(%a)",
                                       "l+=(%w)",
                                       "l[1]=%t",
                                       "m[k]=%w",
                                       "r=%v",
                                       "export %v=%t",
                                       "declare %v=%t",
                                       "unset %v",
                                       ": ${%v:=%t}",
                                       "set -- %a",
                                       "shift",
                                       "n=$((%m))",
                                       R"(read -r %v %v <<< "%t $%v %t")",
                                       R"(IFS=: read -ra l <<< "$%v")",
                                       "printf -v %v '%s.%s' %w %t",
                                       "mapfile -t l <<< %t",
                                       "cd sub",
                                       "cd \"$top\"",
                                       "%v=",
                                       "e=%t",
                                       "unset 'l[0]'",
                                       "declare -a l=(%t %w)",
                                       "pushd sub",
                                       "popd",
                                       "IFS=b",
                                       "unset IFS",
                                       R"(read %v <<< "a\ $%v")"};

constexpr std::string_view kStatements[]{
    "%c",
    "%c",
    "%c",
    "%c",
    "%q && %c",
    "%q || %c",
    "%q && { %l; } || %c",
    "%c | %c",
    "{ %l; }",
    "( %l )",
    "if %q; then %l; fi",
    "if %q; then %l; elif %q; then %l; else %l; fi",
    "for %v in %a; do %l; done",
    "for %v in %t %t; do %q && continue; %l; %q && break; done",
    "for ((i%N = 0; i%n < 2; i%n++)); do %l; done",
    "k%N=; while [ \"$k%n\" != .. ]; do k%n+=.; %l; done",
    "until %q; do %l; break; done",
    "case %w in a*) %l;; 1|2) %l;& b) %l;; *) %l;; esac",
    "f%N() { %l; }; f%n %a",
    "f%N() { local %v=%w; %q && return; %l; }; %v=%t f%n %a",
    "eval %Q",
    R"(eval "ok $%v")",
    "( IFS=:; %l )",
    "( set -e; %l )",
    "( trap %Q EXIT; %l )",
    "( %q && exit; %l )",
    "{ %l; } & wait",
    ": \"$( %l )\"",
    "{ %o; } | while read -r %v; do ok \"$%v\" %w; done",
    "cat <<E >/dev/null; %c\n%t $(ok %w) `ok %t`\nE\n:",
    "cat <<'E' | %c\n$(ok hidden)\nE\n:",
    "alias a%N='ok %t'\na%n %a",
    "source <(echo %Q)",
    "%v=$(%o)",
    "while getopts ab: o -a -b %t; do ok $o $OPTARG; done; OPTIND=1",
    "while read -r %v; do %l; done < <(%o)",
    "for i in 1 2; do for j in a b; do %q && break 2; %c; done; %c; done",
    "f%N() { ok $1; [ $# -gt 1 ] && { shift; f%n \"$@\"; }; }; f%n %a",
    "f%N() { %c; %q; }; if f%n %w; then %c; else %c; fi",
    "{ read -r %v; read -r %v; } <<E\n%t\n$%v\nE\n:",
    "exec 3<<< %t; read -u 3 %v",
    "%x"};

/// These start real programs, which is slow, so they share one place among the statements.
constexpr std::string_view kWrapped[]{"command ok %a",
                                      "( exec ok %a )",
                                      "env A=1 ok %a",
                                      "timeout 9 nice ok %a",
                                      "echo %t %t | xargs ok %t",
                                      "bash -c %P _ %a",
                                      "echo %P | bash",
                                      "bash <<< %P",
                                      "%v=%t bash -c %P",
                                      "echo %P > \"$SPARE/s%N.$CASE\"; bash \"$SPARE/s%n.$CASE\" %a"};

/// Gives every name a value, in each new shell.
constexpr std::string_view kPrelude =
    "shopt -s expand_aliases; declare -A m; declare -n e=z; unset u; top=$PWD c=ok r=x n=1 l=(%t %t) "
    "x=${x:-%t} y=${y:-%t} "
    "z=${z:-%t}\n";

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  std::string program() { return expand(kPrelude) + list() + "\n" + expand("ok $x $y $z"); }

 private:
  static constexpr int kDeepest = 3;

  std::string one_of(Rules rules) {
    for (;;) {
      const std::string_view rule = rules[random_() % rules.size()];
      const auto has = [&](std::string_view symbol) { return contains(rule, symbol); };
      if (depth_ < kDeepest || !(has("%l") || has("%o") || has("%Q") || has("%x"))) return expand(rule);
    }
  }

  std::string list() {
    std::string text = one_of(kStatements);
    for (auto more = depth_ == 1 ? 2 + random_() % 4 : random_() % 2; more > 0; --more) {
      text += random_() % 2 == 0 ? "; " : "\n";
      text += one_of(kStatements);
    }
    return text;
  }

  std::string nested(char symbol) {
    ++depth_;
    // A printer may end in a here-document, after which `;` cannot stand.
    std::string text = symbol == 'o' ? one_of(kPrinters) : symbol == 'P' ? program() : list();
    if (text.ends_with('\n')) text += ':';
    --depth_;
    return symbol == 'Q' || symbol == 'P' ? shell_quote(text) : text;
  }

  std::string expand(std::string_view rule) {
    std::string text;
    std::string number;
    for (std::size_t at = 0; at < rule.size(); ++at) {
      const char symbol = rule[at] == '%' && at + 1 < rule.size() ? rule[at + 1] : ' ';
      if (!contains("tvwamqcxolQPNn", symbol)) {
        text += rule[at];
        continue;
      }
      ++at;
      if (symbol == 'N') number = std::to_string(++numbers_);
      text += contains("Nn", symbol)     ? number
              : contains("olQP", symbol) ? nested(symbol)
                                         : one_of(rules_of(symbol));
    }
    return text;
  }

  static Rules rules_of(char symbol) {
    const Rules all[]{kTexts, kVariables, kWords, kArguments, kArithmetic, kConditions, kCommands, kWrapped};
    return all[std::string_view("tvwamqcx").find(symbol)];
  }

  std::mt19937_64 random_;
  int depth_ = 1;
  int numbers_ = 0;
};

}  // namespace

std::string generate_program(std::uint64_t seed) { return Generator(seed).program(); }

}  // namespace seatbelt::testing
