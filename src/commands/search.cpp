#include "commands/search.hpp"

#include <memory>
#include <utility>

#include "commands/files.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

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

void add_name(Branch& branch, const Binding& binding, bool negated) {
  std::string_view glob = binding.value().pattern;
  if (!binding.value().is_known()) return;
  bool excludes = negated != (binding.role == Role::exclude);
  if (glob.starts_with('!')) {
    glob.remove_prefix(1);
    excludes = !excludes;
  }
  if (glob.starts_with("./")) glob.remove_prefix(2);
  (excludes ? branch.exclude : branch.include).emplace_back(glob);
}

/// Takes the rest of a group off the front of the filters. In `-not ( -name a -o -name b )` each name
/// is left out; a group of any other form is passed over.
void add_negated_group(Branch& branch, std::span<const Binding>& filters) {
  Branch names;
  bool is_plain = true, follows_name = false;
  for (unsigned depth = 1; depth > 0 && !filters.empty(); filters = filters.subspan(1)) {
    const Binding& binding = filters.front();
    if (binding.role == Role::group_start) ++depth;
    if (binding.role == Role::group_end) --depth;
    if (binding.role == Role::include) add_name(names, binding, true);
    const bool ends_name = binding.role == Role::alternative || binding.role == Role::prune || depth == 0;
    is_plain = is_plain && (ends_name || (binding.role == Role::include && !follows_name));
    follows_name = binding.role == Role::include || binding.role == Role::prune;
  }
  if (is_plain) branch.exclude.insert(branch.exclude.end(), names.exclude.begin(), names.exclude.end());
}

std::vector<Branch> branches_of(std::span<const Binding> filters) {
  std::vector<Branch> branches(1);
  for (bool negated = false; !filters.empty();) {
    const Binding& binding = std::exchange(filters, filters.subspan(1)).front();
    if (binding.role == Role::alternative) branches.emplace_back();
    Branch& branch = branches.back();
    if (binding.role == Role::prune) branch.prunes = true;
    // `find . -delete -name x` deletes before it tests the name.
    branch.has_acted = branch.has_acted || binding.role == Role::remove || binding.role == Role::run;
    negated = negated && !branch.has_acted;
    if (branch.has_acted && !binding.implied) continue;
    if (binding.role == Role::include || binding.role == Role::exclude) add_name(branch, binding, negated);
    if (negated) {
      if (binding.role == Role::group_start) add_negated_group(branch, filters);
    } else if (binding.role == Role::type) {
      branch.type = type_named(binding.value().pattern);
    } else if (binding.role == Role::path_regex && binding.value().is_known()) {
      branch.path_expression = binding.value().pattern;
    } else if (binding.role == Role::empty) {
      branch.only_empty = true;
    }
    negated = binding.role == Role::negation && !negated;
  }
  return branches;
}

void select_names(const Step& step, Selection& selection) {
  const auto add = [](auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); };
  std::vector<Branch> branches = branches_of(step.bindings);
  // `-name a -o -name b -prune -o ...` leaves out both names; a `-prune` at the end leaves out nothing.
  const auto last_pruning =
      std::find_if(branches.rbegin() + 1, branches.rend(), [](const Branch& one) { return one.prunes; });
  for (auto pruned = branches.begin(); pruned != last_pruning.base(); ++pruned)
    add(selection.exclude, pruned->include);
  branches.erase(branches.begin(), last_pruning.base());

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
}

void select_lines(const Step& step, Selection& selection) {
  if (step.has(Role::read)) return;
  for (const Binding& binding : step.bindings) {
    if (binding.role != Role::regex) continue;
    if (!binding.value().is_known() && step.is(Trait::literal)) return selection.lines.clear();
    for (const std::string_view line : split(binding.value().pattern, '\n')) {
      selection.lines.push_back(replace_all(line, {&kHole, 1}, ".*"));
    }
  }
  selection.ignores_case = step.is(Trait::ignores_case);
  if (step.is(Trait::extended)) selection.syntax = Selection::Syntax::extended;
  if (step.is(Trait::literal)) selection.syntax = Selection::Syntax::literal;
}

Selection selection_of(const Step& step) {
  Selection selection{.skips_hidden = step.is(Trait::skips_hidden),
                      .skips_ignored = step.is(Trait::skips_ignored)};
  select_names(step, selection);
  if (!step.is(Trait::inverted)) select_lines(step, selection);
  for (const Binding& binding : step.bindings) {
    const auto depth = binding.role == Role::depth ? parse_integer(binding.value().pattern) : std::nullopt;
    if (depth && *depth >= 0) selection.max_depth = static_cast<unsigned>(std::min(*depth, 10'000LL));
  }
  return selection;
}

/// A search of standard input narrows the listings in it.
void filter_input(Step& step) {
  const auto is_vague = [](const Binding& binding) {
    return binding.role == Role::regex && !binding.value().is_known();
  };
  if (!step.invocation.input || step.output != Output::lines ||
      std::ranges::any_of(step.bindings, is_vague) ||
      !std::ranges::all_of(step.arguments.command.options, &Option::declared)) {
    return;
  }
  PathFilter filter{.inverted = step.is(Trait::inverted)};
  select_lines(step, filter.search);
  if (!filter.search.lines.empty())
    step.files = step.machine.filtered(*step.invocation.input, std::move(filter), step.scope);
}

}  // namespace

bool lists_only_empty(const Step& step) {
  return std::ranges::all_of(branches_of(step.bindings), &Branch::only_empty);
}

std::shared_ptr<const Selection> files_not_excluded(const Step& step) {
  // An `include` beside the excludes may bring files back, as in rsync.
  if (!step.has(Role::exclude) || step.has(Role::include)) return nullptr;
  auto selection = std::make_shared<Selection>(Selection{.type = Selection::Type::file});
  selection->exclude = branches_of(step.bindings)[0].exclude;
  return selection;
}

void search_and_list(Step& step) {
  if (!step.has(Role::search) && !step.has(Role::list)) {
    if (step.is(Trait::filters_lines)) filter_input(step);
    return;
  }
  std::shared_ptr<Selection> selection;
  for (const Binding& binding : step.bindings) {
    if (binding.role != Role::search && binding.role != Role::list) continue;
    const Scope scope = step.scope_of(binding);
    const bool searches = binding.role == Role::search;
    const bool is_listed = step.machine.is_listed(binding.value(), scope);
    const bool is_tree = (!searches || step.is_recursive(binding)) && !is_standard_stream(binding.value()) &&
                         step.machine.kind(binding.value(), scope) != FileKind::file && !is_listed;
    const bool shows_lines = searches && step.output != Output::names && step.output != Output::summary;
    if ((is_tree || is_listed) && !selection) selection = std::make_shared<Selection>(selection_of(step));
    if (!is_tree || selection->max_depth == 0U) {
      if (is_listed ? shows_lines : searches)
        take_in(step, binding.value(), scope, {.selection = is_listed ? selection : nullptr});
      step.listed.push_back({binding.value(), binding.words[0].span});
      continue;
    }
    selection->hides_root = binding.implied;
    for (PathFilter& filter : selection->filters) filter.start = join_path(binding.value().pattern, "");
    if (searches) selection->type = Selection::Type::file;
    if (shows_lines) take_in(step, binding.value(), scope, {.selection = selection});
    const bool takes_all = selection->include.empty() && selection->exclude.empty() &&
                           selection->filters.empty() && !searches &&
                           selection->type <= Selection::Type::file && !selection->max_depth;
    step.listed.push_back({step.machine.listed(binding.value(), *selection, step.self, scope),
                           binding.words[0].span, takes_all});
  }
}

}  // namespace seatbelt
