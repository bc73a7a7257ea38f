// The roles that narrow a tree by name and type, combined as in an expression of `find`.
#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "analysis/programs/step.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

/// The filters between two `or`s. What the selection cannot express is left out, which only widens it.
struct Branch {
  std::vector<std::string> include, exclude;
  Selection::Type type = Selection::Type::any;
  std::string path_expression;
  bool only_empty = false;
  bool prunes = false;
  bool has_acted = false;
};

Selection::Type type_named(std::string_view name) {
  if (has_word("f file", name)) return Selection::Type::file;
  if (has_word("d directory", name)) return Selection::Type::folder;
  return has_word("l symlink p pipe s socket b c", name) ? Selection::Type::special : Selection::Type::any;
}

/// Dialects differ in which operators take a backslash, so here all count with or without one.
PathFilter path_filter(std::string expression) {
  for (const char sign : std::string_view("(){}|+?"))
    expression = replace_all(expression, std::string{'\\', sign}, {&sign, 1});
  return {{.lines = {std::move(expression)}, .syntax = Selection::Syntax::extended, .ignores_case = true}};
}

bool is_action(const BoundWords& binding) {
  return binding.role == Role::remove || binding.role == Role::run || binding.role == Role::print;
}

/// The glob with each letter in both cases.
std::string in_any_case(std::string_view glob) {
  std::string either;
  bool in_brackets = false;
  for (const char c : glob) {
    in_brackets = c == '[' || (in_brackets && c != ']');
    // A bracket expression is widened to any character.
    if (c == ']') either += '?';
    if (in_brackets || c == ']') continue;
    either +=
        is_letter(c) ? std::string{'[', lower(c), static_cast<char>(std::toupper(c)), ']'} : std::string{c};
  }
  return either;
}

void add_name(Branch& branch, const BoundWords& binding, bool negated) {
  std::string_view glob = binding.value().text;
  if (!binding.value().is_known()) return;
  bool excludes = negated != (binding.role == Role::exclude);
  if (glob.starts_with('!')) {
    glob.remove_prefix(1);
    excludes = !excludes;
  }
  if (glob.starts_with("./")) glob.remove_prefix(2);
  std::vector<std::string>& globs = excludes ? branch.exclude : branch.include;
  if (!binding.is(Refinement::folder)) globs.emplace_back(glob);
  const bool reaches_below = binding.is(Refinement::recursive) && glob.ends_with('*') && !contains(glob, '/');
  if (binding.is(Refinement::folder) || reaches_below) globs.push_back(join_path(glob, "*"));
}

/// Takes the rest of a group off the front of the filters. In `-not ( -name a -o -name b )` each name
/// is left out; a group of any other form is passed over.
void add_negated_group(Branch& branch, std::span<const BoundWords>& filters) {
  Branch names;
  bool is_plain = true, follows_name = false;
  for (unsigned depth = 1; depth > 0 && !filters.empty(); filters = filters.subspan(1)) {
    const BoundWords& binding = filters.front();
    if (binding.role == Role::group_start) ++depth;
    if (binding.role == Role::group_end) --depth;
    if (binding.role == Role::include) add_name(names, binding, true);
    const bool ends_name = binding.role == Role::alternative || binding.role == Role::prune || depth == 0;
    is_plain = is_plain && (ends_name || (binding.role == Role::include && !follows_name));
    follows_name = binding.role == Role::include || binding.role == Role::prune;
  }
  if (is_plain) branch.exclude.insert(branch.exclude.end(), names.exclude.begin(), names.exclude.end());
}

std::vector<Branch> branches_of(std::span<const BoundWords> filters) {
  std::vector<Branch> branches(1);
  for (bool negated = false; !filters.empty();) {
    const BoundWords& binding = std::exchange(filters, filters.subspan(1)).front();
    if (binding.role == Role::alternative) branches.emplace_back();
    Branch& branch = branches.back();
    if (binding.role == Role::prune) branch.prunes = true;
    // `find . -delete -name x` deletes before it tests the name.
    branch.has_acted = branch.has_acted || is_action(binding);
    negated = negated && !branch.has_acted;
    if (branch.has_acted && !binding.implied) continue;
    if (binding.role == Role::include || binding.role == Role::exclude) add_name(branch, binding, negated);
    if (negated) {
      if (binding.role == Role::group_start) add_negated_group(branch, filters);
    } else if (binding.role == Role::type) {
      branch.type = type_named(binding.value().text);
    } else if (binding.role == Role::path_regex && binding.value().is_known()) {
      branch.path_expression = binding.value().text;
    } else if (binding.role == Role::empty) {
      branch.only_empty = true;
    }
    negated = binding.role == Role::negation && !negated;
  }
  return branches;
}

/// In a search the last filter that matches wins, and a file that none matches is searched unless an
/// `include` comes first.
void widen_after_exclude(const Step& step, Selection& selection) {
  const auto first = std::ranges::find_if(step.bindings, [](const BoundWords& binding) {
    return binding.role == Role::include ||
           (binding.role == Role::exclude && !binding.is(Refinement::folder));
  });
  if (first == step.bindings.end() || first->role != Role::exclude) return;
  for (const std::string& included : std::exchange(selection.include, {})) {
    std::erase_if(selection.exclude, [&](const std::string& excluded) {
      return !contains(excluded, '/') && (glob_match(included, excluded) || glob_match(excluded, included));
    });
  }
}

}  // namespace

void select_names(const Step& step, Selection& selection) {
  const auto add = [](auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); };
  std::vector<Branch> branches = branches_of(step.bindings);
  // `-name a -o -name b -prune -o ...` leaves out both names, unless they meet an action too,
  // as they do if the expression has none. A `-prune` at the end leaves out nothing.
  const auto last_pruning =
      std::find_if(branches.rbegin() + 1, branches.rend(), [](const Branch& one) { return one.prunes; });
  const std::span pruned(branches.begin(), last_pruning.base());
  if (branches.back().has_acted && std::ranges::none_of(pruned, &Branch::has_acted)) {
    for (const Branch& branch : pruned) add(selection.exclude, branch.include);
    branches.erase(branches.begin(), last_pruning.base());
  }

  const bool all_name =
      std::none_of(branches.begin(), branches.end(), [](const Branch& one) { return one.include.empty(); });
  if (branches.size() == 1) selection.type = branches[0].type;
  if (branches.size() == 1 && !branches[0].path_expression.empty())
    selection.filters.push_back(path_filter(branches[0].path_expression));
  for (const Branch& branch : branches) {
    if (all_name) add(selection.include, branch.include);
    if (branches.size() == 1 || (all_name && &branch == &branches.back()))
      add(selection.exclude, branch.exclude);
  }
  if (step.has(Role::search)) widen_after_exclude(step, selection);
  if (step.is(Trait::ignores_case))
    std::ranges::transform(selection.include, selection.include.begin(), in_any_case);
}

std::shared_ptr<const Selection> files_not_excluded(const Step& step) {
  // An `include` beside the excludes may bring files back, as in rsync.
  if (!step.has(Role::exclude) || step.has(Role::include)) return nullptr;
  auto selection = std::make_shared<Selection>(Selection{.type = Selection::Type::file});
  selection->exclude = branches_of(step.bindings)[0].exclude;
  return selection;
}

bool lists_only_empty(const Step& step) {
  return std::ranges::all_of(branches_of(step.bindings), &Branch::only_empty);
}

}  // namespace seatbelt
