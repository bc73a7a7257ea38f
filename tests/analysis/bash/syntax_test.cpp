// `bash -n` says which code is valid.
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "analysis/bash/syntax/ast.hpp"
#include "host/process.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::testing {
namespace {

bool bash_accepts(const std::string& code) {
  return run_process({.arguments = {"bash", "-O", "extglob", "-n"}, .input = code}).succeeded();
}

bool parses(const std::string& code) {
  const bash::Ast tree = bash::parse(code);
  return std::none_of(tree.statements.begin(), tree.statements.end(),
                      [](const bash::Statement& one) { return one.kind == bash::Statement::Kind::unparsed; });
}

TEST_CASE("code parses if and only if bash accepts it") {
  const std::vector<std::string> rows{"",
                                      "# note",
                                      "a &",
                                      "a &&",
                                      "| a",
                                      "a | | b",
                                      "a ; ; b",
                                      "a;;",
                                      "a && fi",
                                      "a >",
                                      "a > > b",
                                      "a <<",
                                      "(a",
                                      "a)",
                                      "(a) (b)",
                                      "{ a }",
                                      "{ a; }",
                                      "{a;}",
                                      "{ (a) }",
                                      "if a; then b",
                                      "if a; fi",
                                      "if (a) then (b) fi",
                                      "if a; then b; done",
                                      "if a; then b; else c; elif d; then e; fi",
                                      "while a; do b; fi",
                                      "while a; b; do c; done > f &",
                                      "do a; done",
                                      "for x; do a; done",
                                      "for x in; do a; done",
                                      "for x\nin a\ndo b; done",
                                      "for x in a do b; done",
                                      "for ((;;)) do a; done",
                                      "case a in",
                                      "case a in esac",
                                      "case a\nin a) ;; esac",
                                      "case a in a b) ;; esac",
                                      "case a in (esac) b; esac",
                                      "case a in @(a|b)) c;; esac",
                                      "case a in a) (b) ;; b) { c; } esac",
                                      "case a in a) b & ;; esac",
                                      "f() { a; } > b",
                                      "f()",
                                      "f ( ) ( a )",
                                      "function f\n{ a; }",
                                      "function f ( a )",
                                      "a-b.c:d() { e; }",
                                      "a=(1 # note\n 2) b",
                                      "a=(1",
                                      "a[1 + 1]=b",
                                      "declare -a a=([1]=b) c=()",
                                      "[[ a =~ ^(b c|d)$ && (e < f) ]]",
                                      "[[ a == @(b|c) ]]",
                                      "[[ ! -e a\n]]",
                                      "[[ a",
                                      "[[ a =~ [(] ]] || [[ b =~ \\) ]]",
                                      "((a = (1 + 2) * 3))",
                                      "((a) )",
                                      "((a",
                                      "a $(b",
                                      "a $()",
                                      "a ${b",
                                      "a ${b:-$(c })}",
                                      "a \"b",
                                      "a 'b",
                                      "a `b",
                                      "a $'b\\'",
                                      "a <(b) >(c) 2>(d)",
                                      "a {b}>c 4<&- 5>&6- &>>d >|e <>f",
                                      "time",
                                      "! a | b",
                                      "a \\",
                                      "coproc n { a; }",
                                      "a <<E",
                                      "a | time b"};
  for (const std::string& code : rows) {
    INFO(code);
    CHECK(parses(code) == bash_accepts(code));
  }
}

TEST_CASE("the shell scripts of this machine parse") {
  constexpr std::uintmax_t kLargest = 100'000;
  std::size_t scripts = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/usr/bin")) {
    std::error_code error;
    if (entry.is_symlink() || entry.file_size(error) > kLargest) continue;
    const std::string code = read_text(entry.path());
    if (!code.starts_with("#!/bin/sh") && !code.starts_with("#!/bin/bash")) continue;
    ++scripts;
    INFO(entry.path());
    CHECK((parses(code) || !bash_accepts(code)));
  }
  CHECK(scripts > 0);
}

}  // namespace
}  // namespace seatbelt::testing
