// The scanner's reading of redirections and here-documents.
#include <algorithm>
#include <array>
#include <utility>

#include "shell/syntax/scanner.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Redirection::Kind;

struct Arrow {
  std::string_view text;
  Kind kind;
  int descriptor;
  bool with_errors = false;
};

constexpr std::array<Arrow, 12> kArrows{{{"<<<", Kind::string, 0},
                                         {"<<-", Kind::document, 0},
                                         {"<<", Kind::document, 0},
                                         {"<>", Kind::read_write, 0},
                                         {"<&", Kind::duplicate, 0},
                                         {"<", Kind::read, 0},
                                         {">>", Kind::append, 1},
                                         {">&", Kind::duplicate, 1, true},
                                         {">|", Kind::write, 1},
                                         {">", Kind::write, 1},
                                         {"&>>", Kind::append, 1, true},
                                         {"&>", Kind::write, 1, true}}};

constexpr std::size_t kLongestDescriptor = 9;

/// The word without its quotes. Nothing in a delimiter is expanded.
std::string delimiter_of(const Word& word) {
  std::string delimiter;
  for (const Part& part : word.parts) {
    if (part.kind != Part::Kind::text) {
      delimiter = word.source;
      std::erase_if(delimiter, [](char c) { return contains("'\"\\", c); });
      break;
    }
    delimiter += part.text;
  }
  return delimiter;
}

bool is_continued(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

}  // namespace

bool Scanner::redirection(Statement& statement) {
  const std::size_t start = at_;
  const std::string_view number = take_while(is_digit);
  std::string_view variable;
  if (number.empty() && accept("{")) {
    variable = take_while(is_identifier_char);
    if (!is_identifier(variable) || !accept("}")) at_ = start;
  }
  const bool is_arrow = peek() == '<' || peek() == '>' ? at_word_end() : at_ == start && looks_at("&>");
  if (!is_arrow || number.size() > kLongestDescriptor) {
    at_ = start;
    return false;
  }
  const Arrow& arrow = *std::find_if(kArrows.begin(), kArrows.end(), [&](auto& a) { return accept(a.text); });
  skip_blanks();
  Redirection& added = statement.redirections.emplace_back(
      Redirection{.kind = arrow.kind,
                  .descriptor = static_cast<int>(parse_integer(number).value_or(arrow.descriptor)),
                  .with_errors = arrow.with_errors,
                  .variable = variable,
                  .target = std::make_shared<Word>(word())});
  if (arrow.kind == Kind::document) await_document(added, arrow.text == "<<-");
  return true;
}

void Scanner::await_document(Redirection& redirection, bool strips_tabs) {
  Word& word = *redirection.target;
  const bool quoted =
      std::any_of(word.parts.begin(), word.parts.end(), [](auto& part) { return part.quoted; });
  // To bash a carriage return is part of the delimiter.
  pending_.push_back(
      {delimiter_of(word) + (looks_at("\r\n") ? "\r" : ""), !quoted, strips_tabs, redirection.target});
  word = {};
}

void Scanner::newline() {
  ++at_;
  for (const PendingDocument& document : std::exchange(pending_, {})) {
    const std::size_t start = at_;
    const std::string_view text = document_text(document);
    if (document.expands) {
      *document.body = inner(text, start).whole_text();
    } else {
      document.body->parts.push_back({.quoted = true, .text = text});
      document.body->source = text;
      document.body->span = span_from(start);
    }
  }
}

std::string_view Scanner::document_text(const PendingDocument& document) {
  const auto take_line = [&] {
    const std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
    at_ = std::min(at_ + line.size() + 1, text_.size());
    return line;
  };
  const std::size_t start = at_;
  std::size_t end = at_;
  std::string joined;
  std::string stripped;
  for (; at_ < text_.size(); end = at_) {
    std::string_view line = take_line();
    if (document.expands && is_continued(line)) {
      for (joined = line; is_continued(line) && at_ < text_.size(); joined += line) {
        joined.pop_back();
        line = take_line();
      }
      line = joined;
    }
    if (line == document.delimiter) break;
    if (document.strips_tabs) line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
    if (line == document.delimiter) break;
    // Inside `$(...)`, bash also ends it at a delimiter that has the closing bracket later on its line.
    if (in_substitution_ && line.starts_with(document.delimiter) &&
        contains(line.substr(document.delimiter.size()), ')')) {
      at_ -= line.size() - document.delimiter.size() + (text_[at_ - 1] == '\n' ? 1 : 0);
      break;
    }
    if (document.strips_tabs) stripped.append(line).append("\n");
  }
  const std::string_view text =
      document.strips_tabs ? keep(std::move(stripped)) : text_.substr(start, end - start);
  return document.delimiter.ends_with('\r') ? keep(replace_all(text, "\r\n", "\n")) : text;
}

}  // namespace seatbelt::bash
