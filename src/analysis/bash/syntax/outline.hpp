// The nesting of compound statements, parsed by tree-sitter.
//
// tree-sitter-bash misreads here-documents, substitutions inside `${...}`, nested backticks, line
// continuations and words after a redirection. So the scanner reads all of those by bash's own rules,
// and tree-sitter gets a skeleton of reserved words in which `w` stands for a run of simple commands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/bash/syntax/ast.hpp"

namespace seatbelt::bash {

class Outline {
 public:
  /// Adds a statement that holds no others.
  void add_plain(Statement statement);
  /// Adds a piece of a compound statement, as it is written in the skeleton. An opening piece brings the
  /// statement's kind and words, a closing one its redirections and link.
  void add_piece(std::string_view spelling, Statement piece = {});

  /// Nothing if the pieces do not fit together.
  std::optional<List> nest() &&;

 private:
  class Builder;
  /// The statements from `first` up to the next token's belong to the token at `offset` in the skeleton.
  struct OutlineToken {
    std::uint32_t offset = 0;
    std::size_t first = 0;
  };

  List statements_;
  std::string skeleton_;
  std::vector<OutlineToken> tokens_;
  /// The statements before this one have their tokens.
  std::size_t placed_ = 0;

  void place(std::string_view spelling);
};

}  // namespace seatbelt::bash
