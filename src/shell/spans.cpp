#include "shell/spans.hpp"

#include <string>

#include "shell/syntax/parse.hpp"

namespace seatbelt {
namespace {

using Kind = CodeSpan::Kind;

struct Collector {
  std::vector<CodeSpan> spans;

  void add_inside(const bash::Word& word) {
    for (const bash::Part& part : word.parts) {
      if (!part.inside) continue;
      for (const bash::Word& operand : part.inside->operands) add_inside(operand);
      for (const bash::Assignment& element : part.inside->elements) add(Kind::word, element.value);
      add(part.inside->statements);
    }
  }

  void add(Kind kind, const bash::Word& word, Span name = {}) {
    if (!word.span.empty()) spans.push_back({kind, word.span, name});
    add_inside(word);
  }

  void add(const bash::Assignment& assignment) {
    const std::uint32_t limit = (assignment.subscript ? *assignment.subscript : assignment.value).span.begin;
    const auto length = static_cast<std::uint32_t>(assignment.name.size());
    const std::uint32_t end = limit - (assignment.appends && !assignment.subscript ? 2 : 1);
    add(Kind::assigned_value, assignment.value, {end - length, end});
  }

  void add(const bash::List& statements) {
    for (const bash::Statement& statement : statements) {
      if (statement.kind == bash::Statement::Kind::unparsed)
        spans.push_back({Kind::unparsed, statement.span});
      for (const bash::Assignment& assignment : statement.assignments) add(assignment);
      for (const bash::Word& word : statement.words) {
        const bool is_name =
            statement.kind == bash::Statement::Kind::simple && &word == statement.words.data();
        add(is_name ? Kind::command_name : Kind::word, word);
      }
      for (const bash::Clause& clause : statement.clauses) add(clause.body);
      for (const bash::Redirection& redirection : statement.redirections) {
        add(redirection.kind == bash::Redirection::Kind::document ? Kind::document : Kind::word,
            *redirection.target);
      }
    }
  }
};

}  // namespace

std::vector<CodeSpan> code_spans(std::string_view code) {
  Collector collector;
  collector.add(bash::parse(std::string(code)).statements);
  return std::move(collector.spans);
}

}  // namespace seatbelt
