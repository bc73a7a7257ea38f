// Keys for the parts of a policy. Parts that mean the same have the same key, however they are
// ordered and laid out.
#pragma once

#include <string>
#include <vector>

#include "lang/syntax.hpp"

namespace seatbelt::lint {

/// Its name, reason and examples do not count.
std::string key_of(const syntax::Rule& rule);
std::string key_of(const syntax::Target& target);
std::string key_of(const syntax::Targets& targets);
std::string key_of(const syntax::Condition& condition);
/// The sorted keys of the conditions that must all hold.
std::vector<std::string> conjuncts_of(const std::vector<syntax::Condition>& conditions);

}  // namespace seatbelt::lint
