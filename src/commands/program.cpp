#include "commands/program.hpp"

#include "commands/bindings.hpp"
#include "commands/files.hpp"
#include "commands/git.hpp"
#include "commands/launch.hpp"
#include "commands/network.hpp"
#include "commands/search.hpp"
#include "commands/templates.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// Where a remote command starts unless its declaration says otherwise: no folder that a rule singles out.
constexpr std::string_view kRemoteFolder = "/workdir";

Flow argument_data(const Step& step) {
  Flow data = Flow::none;
  for (const Argument& word : step.invocation.words) data = step.machine.flows().merge(data, word.value.flow);
  return data;
}

void record_run(Step& step, const Program& program) {
  Command command = step.arguments.command;
  command.names = program.name;
  if (program.declaration != nullptr) command.names.append(" ").append(program.declaration->names);
  command.foreign_path = program.foreign_path;
  command.parent = step.invocation.scope.command;
  command.folder = step.scope.folder;
  command.branch = branch_checked_out(step.session, step.scope);
  command.environment = step.invocation.scope.environment;
  command.remote = step.scope.remote;
  command.span = step.scope.span;
  step.machine.analysis().commands.push_back(std::move(command));
  const Flow from = step.machine.flows().merge(argument_data(step), step.input_flow());
  step.self = step.machine.record(EffectKind::run, step.invocation.words[0].value.with(program.name),
                                  step.scope, from);
}

/// The subcommand decides what such a program does, as much as its name.
void check_subcommand(Step& step) {
  const Command& command = step.arguments.command;
  if (!command.undeclared_subcommand || !command.operands[0].pattern.starts_with(kHole)) return;
  const auto roles = step.arguments.latest(&Behaviour::operands);
  if (!command.operands[0].may_vanish && (roles.empty() || roles[0].role == Role::git_alias)) {
    step.machine.unseen_code("the subcommand is not known", step.scope, command.operands[0].flow);
  }
}

void read_variables(Step& step) {
  for (const Binding& binding : step.bindings) {
    if (binding.role != Role::getenv) continue;
    const Scope scope = step.scope_of(binding);
    const auto name = binding.value().known();
    const Flow data = name && *name != "*" ? step.machine.variable(*name, scope).value_or(Value{}).flow
                                           : step.machine.record(EffectKind::getenv, binding.value(), scope);
    step.received = step.machine.flows().merge(step.received, data);
  }
}

/// The folder in which all the lines lie, if they are known paths without blanks.
std::optional<std::string> shared_folder(std::string_view text) {
  using namespace std::string_view_literals;
  if (text.empty() || text.find_first_of(" \t\0"sv) != text.npos) return std::nullopt;
  const std::string_view folder = parent_path(text.substr(0, text.find('\n')));
  const auto lies_there = [&](std::string_view line) {
    return parent_path(line) == folder && !has_word(". ..", base_name(line));
  };
  const bool is_shared = folder.size() > 1 && std::ranges::all_of(split_words(text), lies_there);
  return is_shared ? std::optional<std::string>(folder) : std::nullopt;
}

/// What the command makes of its inputs, before `prints` decides how much of it is shown.
Value product(const Step& step) {
  FlowGraph& flows = step.machine.flows();
  Value made = step.files ? *step.files : step.invocation.input.value_or(Value::unknown());
  const bool keeps_listing =
      step.output == Output::lines && !made.is_known() && !step.machine.disk_path_of(made);
  if (step.started) {
    made = step.machine.carry(step.started->output, step.files_flow());
  } else if (step.output != Output::input && !keeps_listing) {
    const auto folder = step.output == Output::lines ? shared_folder(made.pattern) : std::nullopt;
    made = Value::unknown(flows.merge(step.files_flow(), step.input_flow()));
    if (folder) made.pattern = any_below(*folder) + '\n';
    // A node of its own, or the value would still stand for the unchanged file.
    made.flow = flows.merge(made.flow, step.self);
  }
  if (step.output == Output::arguments) made = Value::unknown(flows.merge(made.flow, argument_data(step)));
  return step.machine.carry(std::move(made), flows.merge(step.self, step.received));
}

Value lines_of(const std::vector<Argument>& words, const Step& step) {
  Value text{{}, step.self};
  for (const Argument& word : words) {
    step.machine.flows().append(text, word.value);
    if (!word.value.pattern.empty()) text.pattern += '\n';
  }
  return text;
}

Value printed(const Step& step, Value made) {
  if (step.is(Trait::help) && !step.started && !step.files) return Value::unknown(step.self);
  if (step.output == Output::summary && !writes_to_output(step)) return Value::unknown(step.self);
  if (step.output == Output::names) {
    if (step.started) return Value::unknown(made.flow);
    return step.listed.empty() ? Value::unknown(step.self) : lines_of(step.listed, step);
  }
  if (step.output != Output::templates) return made;
  for (const flat::Text& text : step.arguments.latest(&Behaviour::output_templates)) {
    if (const auto lines = fill_template(text, step); !lines.empty()) return lines_of(lines, step);
  }
  return Value::unknown(step.self);
}

}  // namespace

Outcome run_by_declaration(Session& session, const Program& program, const Invocation& invocation) {
  const ParsedArguments arguments = parse_arguments(invocation.words.subspan(1), program.declaration);
  Step step{session,   session.machine,  invocation,
            arguments, invocation.scope, Value{std::string(kRemoteFolder)}};
  step.scope.command = static_cast<CommandId>(step.machine.analysis().commands.size());
  for (const Behaviour* behaviour : arguments.own()) {
    if (behaviour->output != Output::unspecified) step.output = behaviour->output;
  }
  bind_roles(step);
  record_run(step, program);

  check_subcommand(step);
  read_variables(step);
  const std::vector<Value> sources = read_files(step);
  search_and_list(step);
  contact_hosts(step);
  if (!step.is(Trait::dry_run)) {
    apply_git_roles(step);
    launch(step);
  }
  Value made = product(step);
  if (!step.is(Trait::dry_run)) change_files(step, sources, made);
  return {printed(step, std::move(made)), step.started ? step.started->succeeds : Truth::maybe};
}

}  // namespace seatbelt
