// Policy text to a syntax tree.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "policy/syntax/diagnostic.hpp"
#include "policy/syntax/syntax.hpp"

namespace seatbelt {

/// A token as typed, with what its spelling alone does not tell. Only blanks and comments lie between two.
struct Lexeme {
  enum class Role : std::uint8_t {
    other,
    item,         // the first token of one
    member,       // a member's keyword
    member_word,  // in a member's head or tail
    target,       // the first token of one
    protection,   // the clause `protected`
  };
  Span span;
  Role role = Role::other;
};

/// After a syntax error it goes on with the next item, so the tree holds the items that are whole.
syntax::File parse_policy(std::shared_ptr<const Source> source, Diagnostics& diagnostics,
                          std::vector<Lexeme>* lexemes = nullptr);

}  // namespace seatbelt
