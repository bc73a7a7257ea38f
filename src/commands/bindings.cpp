#include "commands/bindings.hpp"

#include "commands/templates.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// Forms may name forms; a cycle among them ends here.
constexpr unsigned kMaxFormDepth = 8;

bool takes_words_together(const Slot& slot) {
  switch (slot.role) {
    case Role::run:
    case Role::argument:
    case Role::git_alias:
    case Role::package_task:
    case Role::make_task:
    case Role::just_task:
      return true;
    default:
      return slot.repeated && is_code(slot.role) && !slot.is(Refinement::script);
  }
}

/// Matches a form's case, which is in lower case, and returns what each `{}` took. Every wildcard
/// takes as little as it can, so no choice has to be undone.
std::optional<std::vector<std::string_view>> capture(std::string_view pattern, std::string_view text) {
  const std::string lowered = lower(text);
  const auto next_wildcard = [&] {
    return std::min({pattern.find('*'), pattern.find("{}"), pattern.size()});
  };
  std::size_t at = next_wildcard();
  if (!lowered.starts_with(pattern.substr(0, at))) return std::nullopt;
  pattern.remove_prefix(at);

  std::vector<std::string_view> captures;
  while (!pattern.empty()) {
    const bool captured = pattern[0] == '{';
    pattern.remove_prefix(captured ? 2 : 1);
    const auto literal = pattern.substr(0, next_wildcard());
    pattern.remove_prefix(literal.size());
    const std::size_t end = pattern.empty() ? lowered.rfind(literal) : lowered.find(literal, at);
    if (end == lowered.npos || end < at) return std::nullopt;
    if (captured) captures.push_back(text.substr(at, end - at));
    at = end + literal.size();
  }
  return at == text.size() ? std::optional(std::move(captures)) : std::nullopt;
}

class Binder {
 public:
  explicit Binder(Step& step) : step_(step), arguments_(step.arguments) {}

  void bind_all() {
    bool has_negation = false;
    for (const GivenOption& option : arguments_.options) {
      const std::size_t before = step_.bindings.size();
      bind_option(option);
      // In `! -newer x -name y` the negation is of the test that has no role.
      if (has_negation && step_.bindings.size() == before) step_.bindings.push_back({Role::text});
      has_negation =
          has_negation || (!step_.bindings.empty() && step_.bindings.back().role == Role::negation);
    }
    bind_slots(arguments_.latest(&Behaviour::operands), arguments_.operands);
    if (!arguments_.command.declared) bind_named_files(arguments_);
    bind_script_arguments();

    implied_ = true;
    bind_variables();
    bind_implied([](const Slot& slot) { return slot.role == Role::chdir; });
    change_folder();
    bind_implied([](const Slot& slot) { return slot.role != Role::chdir; });
    std::erase_if(step_.bindings, [&](const Binding& binding) {
      return binding.is(Refinement::existing) && !binding.words.empty() &&
             step_.machine.kind(binding.value(), step_.scope_of(binding)).value_or(FileKind::missing) ==
                 FileKind::missing;
    });
  }

 private:
  void bind_option(const GivenOption& given) {
    if (given.declaration == nullptr) return;
    const OptionDeclaration& option = *given.declaration;
    if (option.takes_value) return bind_slots({option.slots.begin(), option.slots.size()}, given.values);
    for (const Slot& slot : option.slots) step_.bindings.push_back({slot.role, slot.refinements});
  }

  void bind_slots(std::span<const Slot> slots, std::span<const Argument> words) {
    for (std::size_t at = 0; at < slots.size() && !words.empty(); ++at) {
      const Slot& slot = slots[at];
      std::size_t count = 1, skipped = 0;
      if (!slot.until.empty()) {
        const auto ends = [&](const Argument& word) { return has_word(slot.until, word.value.pattern); };
        count = static_cast<std::size_t>(std::find_if(words.begin(), words.end(), ends) - words.begin());
        skipped = count < words.size() ? 1 : 0;
      } else if (slot.repeated) {
        count = words.size() - std::min(slots.size() - at - 1, words.size() - 1);
      }
      if (takes_words_together(slot) && count > 0) {
        step_.bindings.push_back(
            {slot.role, slot.refinements, {words.begin(), words.begin() + std::ssize(words.first(count))}});
      } else {
        for (const Argument& word : words.first(count)) bind(slot, word);
      }
      words = words.subspan(count + skipped);
    }
  }

  void bind(const Slot& slot, const Argument& word, Flags<Refinement> outer = {}, unsigned depth = 0) {
    const Flags<Refinement> refinements = outer | slot.refinements;
    if (slot.role == Role::text || slot.role == Role::use) return;
    if (slot.role != Role::form) return step_.bindings.push_back({slot.role, refinements, {word}, implied_});
    const Form* form = step_.session.form(slot.form);
    if (form == nullptr || depth == kMaxFormDepth) return;
    for (const Form::Case& one : form->cases) {
      const auto captures = capture(one.pattern, word.value.pattern);
      if (!captures) continue;
      for (std::size_t at = 0; at < one.slots.size(); ++at) {
        Argument part = word;
        if (!captures->empty()) part.value.pattern = (*captures)[std::min(at, captures->size() - 1)];
        bind(one.slots[at], part, refinements, depth + 1);
      }
      return;
    }
  }

  /// Nothing says what such a program does with its arguments, so it may read each file that they name.
  void bind_named_files(const ParsedArguments& arguments) {
    const auto read_if_file = [&](const Argument& word) {
      const std::string& text = word.value.pattern;
      const bool is_file =
          word.value.is_known()
              ? text.size() < 1024 && step_.machine.kind(word.value, step_.scope) == FileKind::file
              : step_.machine.is_listed(word.value, step_.scope);
      if (is_file) step_.bindings.push_back({Role::read, {}, {word}});
    };
    std::vector<bool> is_taken(arguments.operands.size());
    for (std::size_t at = 0; at < arguments.options.size(); ++at) {
      const Option& option = arguments.command.options[at];
      const OptionDeclaration* usual = step_.session.usual_option(option.names);
      if (usual != nullptr && option.next_operand) {
        is_taken[*option.next_operand] = true;
        bind(usual->slots[0], arguments.operands[*option.next_operand]);
      }
      for (const Argument& value : arguments.options[at].values) {
        usual != nullptr ? bind(usual->slots[0], value) : read_if_file(value);
      }
    }
    for (std::size_t at = 0; at < arguments.operands.size(); ++at) {
      if (!is_taken[at]) read_if_file(arguments.operands[at]);
    }
  }

  /// A script that is not followed into every library is as good as an undeclared program.
  void bind_script_arguments() {
    const auto find = [&](auto fits) { return std::ranges::find_if(step_.bindings, fits); };
    const auto script =
        find([](const Binding& one) { return one.is(Refinement::script) && one.role != Role::shell; });
    const auto given = find([](const Binding& one) { return one.role == Role::argument; });
    if (script == step_.bindings.end() || given == step_.bindings.end()) return;
    if (!step_.session.declarations_of(base_name(script->value().pattern)).empty()) return;
    bind_named_files(parse_arguments(given->words, nullptr));
  }

  void bind_variables() {
    if (step_.scope.environment == Environment::inherited) return;
    for (const Behaviour* behaviour : arguments_.behaviours) {
      for (const Implied& variable : behaviour->variables) {
        const auto* value = step_.machine.analysis().variable(step_.scope.environment, variable.text);
        if (value == nullptr || !*value) continue;
        bind(variable.slot, {**value, step_.scope.span});
        // What the variable starts must not see it again, or `PAGER=git git` would never end.
        step_.scope.environment =
            step_.machine.analysis().bind(step_.scope.environment, std::string(variable.text), {});
      }
    }
  }

  template <class Filter>
  void bind_implied(Filter wanted) {
    if (step_.is(Trait::help)) return;
    const auto given = step_.bindings.size();
    for (const Behaviour* behaviour : arguments_.own()) {
      for (const Implied& implied : behaviour->does) {
        if (wanted(implied.slot) &&
            !(implied.slot.is(Refinement::by_default) && is_given(implied.slot.role, given))) {
          bind_template(implied);
        }
      }
    }
  }

  bool is_given(Role role, std::size_t among) const {
    const auto first = std::span(step_.bindings).first(among);
    return (step_.invocation.input && step_.input_is(role)) ||
           std::any_of(first.begin(), first.end(),
                       [&](const Binding& binding) { return binding.role == role; });
  }

  void bind_template(const Implied& implied) {
    if (!takes_words_together(implied.slot) || is_code(implied.slot.role)) {
      for (Argument& word : fill_template(implied.text, step_)) bind(implied.slot, word);
      return;
    }
    Binding binding{implied.slot.role, implied.slot.refinements, {}, true};
    for (const std::string_view piece : template_words(implied.text)) {
      const auto words = fill_template(piece, step_);
      if (words.empty() && piece != "{*}") return;
      binding.words.insert(binding.words.end(), words.begin(), words.end());
    }
    step_.bindings.push_back(std::move(binding));
  }

  void change_folder() {
    for (const Binding& binding : step_.bindings) {
      if (binding.role != Role::chdir) continue;
      const Value folder = step_.machine.locate(binding.value(), step_.scope_of(binding));
      const bool elsewhere = step_.is(Trait::remote) || binding.is(Refinement::remote);
      (elsewhere ? step_.remote_folder : step_.scope.folder) = folder;
    }
  }

  Step& step_;
  const ParsedArguments& arguments_;
  bool implied_ = false;
};

}  // namespace

void bind_roles(Step& step) { Binder(step).bind_all(); }

}  // namespace seatbelt
