#include "analysis/programs/step.hpp"

#include "analysis/programs/session.hpp"
#include "base/address.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

/// What a command puts into each request.
struct Request {
  bool sends = false;
  Flow body = Flow::none;
  Flow headers = Flow::none;
  std::optional<std::string> port;
};

Request request_of(const Step& step) {
  FlowGraph& flows = step.state.flows();
  const bool relays =
      step.invocation.input && !trim(step.invocation.input->text).empty() && step.is(Trait::relays);
  Request request{step.is(Trait::sends) || relays, flows.merge(step.carried, step.files_flow())};
  if (relays || (step.invocation.input && (step.input_is(Role::body) || step.input_is(Role::upload)))) {
    request.sends = true;
    request.body = flows.merge(request.body, step.input_flow());
  }
  for (const BoundWords& binding : step.bindings) {
    if (binding.role == Role::body) request.body = flows.merge(request.body, binding.value().flow);
    if (binding.role == Role::header) request.headers = flows.merge(request.headers, binding.value().flow);
    if (binding.role == Role::port) request.port = binding.value().text;
    const bool changes_state =
        binding.role == Role::method && !has_word("get head options", lower(binding.value().text));
    request.sends =
        request.sends || changes_state || binding.role == Role::body || binding.role == Role::upload;
  }
  return request;
}

void contact_hosts(Step& step) {
  if (!step.has(Role::connect) && !step.has(Role::send)) return;
  const Request request = request_of(step);
  FlowGraph& flows = step.state.flows();
  for (const BoundWords& binding : step.bindings) {
    if (binding.role != Role::connect && binding.role != Role::send) continue;
    Value address = binding.value();
    if (const Address parsed = request.port ? parse_address(address.text) : Address{};
        request.port && parsed.port == 0) {
      address.text = "[" + parsed.host + "]:" + *request.port;
    }
    const bool sends = (request.sends || binding.role == Role::send) && !step.is(Trait::dry_run);
    const auto sent = sends ? std::optional(flows.merge(request.body, step.self)) : std::nullopt;
    step.received =
        flows.merge(step.received, step.state.connect(address, step.scope, sent, request.headers));
  }
}

/// Where a remote command starts unless its declaration says otherwise: no folder that a rule singles out.
constexpr std::string_view kRemoteFolder = "/workdir";

Flow argument_data(const Step& step) {
  Flow data = Flow::none;
  for (const Argument& word : step.invocation.words) data = step.state.flows().merge(data, word.value.flow);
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
  step.state.analysis().commands.push_back(std::move(command));
  const Flow from = step.state.flows().merge(argument_data(step), step.input_flow());
  step.self =
      step.state.record(EffectKind::run, step.invocation.words[0].value.with(program.name), step.scope, from);
}

/// The subcommand decides what such a program does, as much as its name.
void check_subcommand(Step& step) {
  const Command& command = step.arguments.command;
  if (!command.undeclared_subcommand || !command.operands[0].text.starts_with(kHole)) return;
  const auto roles = step.arguments.latest(&Behaviour::operands);
  if (!command.operands[0].may_vanish && (roles.empty() || roles[0].role == Role::git_alias)) {
    step.state.unseen_code("the subcommand is not known", step.scope, command.operands[0].flow);
  }
}

void read_variables(Step& step) {
  for (const BoundWords& binding : step.bindings) {
    if (binding.role != Role::getenv) continue;
    const Scope scope = step.scope_of(binding);
    const auto name = binding.value().known();
    const Flow data = name && *name != "*" ? step.state.variable(*name, scope).value_or(Value{}).flow
                                           : step.state.record(EffectKind::getenv, binding.value(), scope);
    step.received = step.state.flows().merge(step.received, data);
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
  FlowGraph& flows = step.state.flows();
  Value made = step.files ? *step.files : step.invocation.input.value_or(Value::unknown());
  const bool keeps_listing =
      step.output == Output::lines && !made.is_known() && !step.state.disk_path_of(made);
  if (step.started) {
    made = step.state.carry(step.started->output, step.files_flow());
  } else if (step.output != Output::input && !keeps_listing) {
    const auto folder = step.output == Output::lines ? shared_folder(made.text) : std::nullopt;
    made = Value::unknown(flows.merge(step.files_flow(), step.input_flow()));
    if (folder) made.text = any_below(*folder) + '\n';
    // A node of its own, or the value would still stand for the unchanged file.
    made.flow = flows.merge(made.flow, step.self);
  }
  if (step.output == Output::arguments) made = Value::unknown(flows.merge(made.flow, argument_data(step)));
  return step.state.carry(std::move(made), flows.merge(step.self, step.received));
}

Value lines_of(const std::vector<Argument>& words, const Step& step) {
  Value text{{}, step.self};
  for (const Argument& word : words) {
    step.state.flows().append(text, word.value);
    if (!word.value.text.empty()) text.text += '\n';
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
  Step step{session,   session.state,    invocation,
            arguments, invocation.scope, Value{std::string(kRemoteFolder)}};
  step.scope.command = static_cast<CommandId>(step.state.analysis().commands.size());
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
