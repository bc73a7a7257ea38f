#include "engine/declaration.hpp"

#include <algorithm>

#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {

bool is_spelled(std::string_view names, std::string_view word) {
  if (!contains(names, '*')) return has_word(names, word);
  const auto spellings = split_words(names);
  return std::any_of(spellings.begin(), spellings.end(), [&](auto glob) { return glob_match(glob, word); });
}

const Declaration* Declaration::subcommand(std::string_view name) const {
  const auto& all = body().subcommands;
  const auto* found =
      std::find_if(all.begin(), all.end(), [&](const auto& one) { return is_spelled(one.names, name); });
  return found == all.end() ? nullptr : found;
}

std::vector<const Declaration*> Declarations::find(std::string_view program) const {
  std::vector<const Declaration*> found;
  const auto before = [](const Entry& entry, std::string_view name) { return entry.name.view() < name; };
  const Entry* entry = std::lower_bound(programs.begin(), programs.end(), program, before);
  for (; entry != programs.end() && entry->name == program; ++entry) found.push_back(&entry->declaration);
  if (!found.empty()) return found;
  for (const Entry& glob : program_globs) {
    if (glob_match(glob.name, program)) found.push_back(&glob.declaration);
  }
  return found;
}

const Form* Declarations::form(std::string_view key) const {
  const Form* found =
      std::find_if(forms.begin(), forms.end(), [&](const Form& one) { return one.key == key; });
  return found == forms.end() ? nullptr : found;
}

}  // namespace seatbelt
