// Checks what stands inside the quotes of one target.
#pragma once

#include <optional>
#include <string>

#include "lang/diagnostic.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

/// What makes a string or a pattern malformed as a target of its type. The finding has no source yet.
std::optional<Diagnostic> check_literal(const syntax::Token& token, syntax::Type type);

/// The pattern with `_` for each quoted or escaped byte.
std::string without_quoted(std::string pattern);

/// Replaces the token by a string with this text.
Fix retyped(const syntax::Token& token, const std::string& text);

}  // namespace seatbelt
