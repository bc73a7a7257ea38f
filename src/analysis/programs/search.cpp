// The roles that search or list a tree.
#include <memory>
#include <utility>

#include "analysis/programs/step.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

void select_lines(const Step& step, Selection& selection) {
  if (step.has(Role::read)) return;
  for (const BoundWords& binding : step.bindings) {
    if (binding.role != Role::regex) continue;
    if (!binding.value().is_known() && step.is(Trait::literal)) return selection.lines.clear();
    for (const std::string_view line : split(binding.value().text, '\n')) {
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
  for (const BoundWords& binding : step.bindings) {
    const auto depth = binding.role == Role::depth ? parse_integer(binding.value().text) : std::nullopt;
    if (depth && *depth >= 0) selection.max_depth = static_cast<unsigned>(std::min(*depth, 10'000LL));
  }
  return selection;
}

/// A search of standard input narrows the listings in it.
void filter_input(Step& step) {
  const auto is_vague = [](const BoundWords& binding) {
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
    step.files = step.state.filtered(*step.invocation.input, std::move(filter), step.scope);
}

}  // namespace

void search_and_list(Step& step) {
  if (!step.has(Role::search) && !step.has(Role::list)) {
    if (step.is(Trait::filters_lines)) filter_input(step);
    return;
  }
  std::shared_ptr<Selection> selection;
  for (const BoundWords& binding : step.bindings) {
    if (binding.role != Role::search && binding.role != Role::list) continue;
    const Scope scope = step.scope_of(binding);
    const bool searches = binding.role == Role::search;
    const bool is_listed = step.state.is_listed(binding.value(), scope);
    const bool is_tree = (!searches || step.is_recursive(binding)) && !is_standard_stream(binding.value()) &&
                         step.state.kind(binding.value(), scope) != FileKind::file && !is_listed;
    const bool shows_lines = searches && step.output != Output::names && step.output != Output::summary;
    if ((is_tree || is_listed) && !selection) selection = std::make_shared<Selection>(selection_of(step));
    if (!is_tree || selection->max_depth == 0U) {
      if (is_listed ? shows_lines : searches)
        take_in(step, binding.value(), scope, {.selection = is_listed ? selection : nullptr});
      step.listed.push_back({binding.value(), binding.words[0].span});
      continue;
    }
    selection->hides_root = binding.implied;
    for (PathFilter& filter : selection->filters) filter.start = join_path(binding.value().text, "");
    if (searches) selection->type = Selection::Type::file;
    if (shows_lines) take_in(step, binding.value(), scope, {.selection = selection});
    const bool takes_all = selection->include.empty() && selection->exclude.empty() &&
                           selection->filters.empty() && !searches &&
                           selection->type <= Selection::Type::file && !selection->max_depth;
    step.listed.push_back(
        {step.state.listed(binding.value(), *selection, step.self, scope), binding.words[0].span, takes_all});
  }
}

}  // namespace seatbelt
