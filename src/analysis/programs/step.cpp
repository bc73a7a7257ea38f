#include "analysis/programs/step.hpp"

#include <set>
#include <utility>

#include "analysis/state/lines.hpp"
#include "base/address.hpp"
#include "base/cursor.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

/// What the command puts into each request.
Request request_of(const Step& step) {
  FlowGraph& flows = step.state.flows();
  Request request{.rest = flows.merge(flows.merge(step.carried, step.files_flow()), step.self)};
  const auto send = [&](Flow data) { request.body = flows.merge(request.body.value_or(Flow::none), data); };
  const auto& input = step.invocation.input;
  const bool relays = input && !trim(input->text).empty() && step.is(Trait::relays);
  if (relays || (input && (step.input_is(Role::body) || step.input_is(Role::upload)))) send(input->flow);
  if (step.is(Trait::sends) || step.has(Role::upload)) send(Flow::none);
  for (const BoundWords& binding : step.bindings) {
    if (binding.role == Role::body) send(binding.value().flow);
    if (binding.role == Role::header) request.headers = flows.merge(request.headers, binding.value().flow);
    if (binding.role == Role::port) request.port = binding.value();
    if (binding.role == Role::method) request.methods.push_back(binding.value());
  }
  if (request.methods.empty() && step.has(Role::upload)) request.methods.push_back(Value::unknown());
  return request;
}

void contact_hosts(Step& step) {
  if (!step.has(Role::connect) && !step.has(Role::send)) return;
  const Request shared = request_of(step);
  for (const BoundWords& binding : step.bindings) {
    if (binding.role != Role::connect && binding.role != Role::send) continue;
    Request request =
        step.is(Trait::dry_run) ? Request{.port = shared.port, .headers = shared.headers} : shared;
    request.address = binding.value();
    if (binding.role == Role::send && !request.body && !step.is(Trait::dry_run)) request.body = Flow::none;
    step.received = step.state.flows().merge(step.received, make_request(request, step.scope, step.state));
  }
}

/// Those that no argument has named already.
void contact_configured_hosts(Step& step) {
  if (step.configured_hosts.empty()) return;
  std::set<std::string> contacted;
  for (const BoundWords& binding : step.bindings) {
    if (binding.role == Role::connect || binding.role == Role::send)
      contacted.insert(parse_address(binding.value().text).host);
  }
  Request shared = step.is(Trait::dry_run) ? Request() : request_of(step);
  if (step.has(Role::send) && !shared.body && !step.is(Trait::dry_run)) shared.body = Flow::none;
  for (const auto& [address, is_addressee] : step.configured_hosts) {
    if (!contacted.insert(parse_address(address.text).host).second) continue;
    Request request = is_addressee ? shared : Request();
    request.address = address;
    make_request(request, step.scope, step.state);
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
  command.words.reserve(step.invocation.words.size());
  for (const Argument& word : step.invocation.words) command.words.push_back(word.value);
  command.foreign_path = program.foreign_path;
  command.parent = step.invocation.scope.command;
  const std::vector<Command>& earlier = step.state.analysis().commands;
  const bool stays = !earlier.empty() && *earlier.back().folder == step.scope.folder;
  command.folder = stays ? earlier.back().folder : step.scope.folder;
  if (auto branch = branch_checked_out(step.session, step.scope)) command.branch = std::move(*branch);
  command.environment = step.invocation.scope.environment;
  command.remote = step.scope.remote;
  command.span = step.scope.span;
  if (step.invocation.input && !step.invocation.input->is_hole()) command.input = step.invocation.input->text;
  const bool is_filter = step.output != Output::unspecified && step.output != Output::summary;
  command.is_opaque =
      !command.declared || (step.is(Trait::partial) && !step.is(Trait::only_looks) && !is_filter);
  step.state.analysis().add(std::move(command));
  if (program.fields != nullptr) return;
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

void read_variable(Step& step, const Value& name, const Scope& scope) {
  const Flow data = name.is_known() && name.text != "*"
                        ? step.state.variable(name.text, scope).value_or(Value{}).flow
                        : step.state.record(EffectKind::getenv, name, scope);
  step.received = step.state.flows().merge(step.received, data);
}

/// Each `$NAME` and `${NAME}`.
void read_substituted(Step& step, const Value& text, const Scope& scope) {
  const Value whole = step.state.reveal(text, kMaxProgramBytes);
  for (Cursor cursor{whole.text}; cursor.take_through("$"), !cursor.done();) {
    cursor.skip("{");
    const std::string_view name = cursor.take_while(is_identifier_char);
    if (is_identifier(name)) read_variable(step, {std::string(name)}, scope);
  }
}

void read_variables(Step& step) {
  for (const BoundWords& binding : step.bindings) {
    if (binding.role == Role::getenv) read_variable(step, binding.value(), step.scope_of(binding));
    if (binding.role == Role::substituted) read_substituted(step, binding.value(), step.scope_of(binding));
  }
  if (step.invocation.input && step.input_is(Role::substituted) && !step.has(Role::substituted))
    read_substituted(step, *step.invocation.input, step.scope);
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

/// Its files, or else its input, if that is lines of files or of the environment.
const Value* lines_taken(const Step& step) {
  const std::optional<Value>& taken = step.files ? step.files : step.invocation.input;
  return taken && taken->is_lines ? &*taken : nullptr;
}

void filter_lines(Step& step) {
  const Value* const lines = lines_taken(step);
  if (lines == nullptr || step.output == Output::summary || step.output == Output::names) return;
  if (const auto filters = line_filters(step))
    step.filtered = through_filters(lines->flow, *filters, step.scope, step.state);
}

/// Whether it prints whole lines of what it reads, or what a filter that can be followed leaves of them.
bool passes_lines_on(const Step& step) {
  if (step.filtered) return true;
  if (step.started) return step.started->output.is_lines && !step.files;
  if ((step.output != Output::input && step.output != Output::lines) || step.has(Role::regex)) return false;
  return step.has(Role::getenv) ? !step.files : lines_taken(step) != nullptr && step.received == Flow::none;
}

/// What the command makes of its inputs, before `prints` decides how much of it is shown.
Value product(const Step& step) {
  FlowGraph& flows = step.state.flows();
  Value made = step.files ? *step.files : step.invocation.input.value_or(Value::unknown());
  const bool keeps_listing = step.output == Output::lines && !made.is_known() && made.file().empty();
  if (step.started) {
    made = step.state.flows().carrying(step.started->output, step.files_flow());
  } else if (step.output != Output::input && !keeps_listing) {
    const auto folder = step.output == Output::lines ? shared_folder(made.text) : std::nullopt;
    const Value source =
        std::exchange(made, Value::unknown(flows.merge(step.files_flow(), step.input_flow())));
    made.add_listings(source);
    if (folder) made.text = any_below(*folder) + '\n';
  }
  if (step.filtered) made.flow = *step.filtered;
  if (step.output == Output::arguments) made = flows.carrying(made.widened(), argument_data(step));
  made = flows.carrying(std::move(made), flows.merge(step.self, step.received));
  made.is_lines = passes_lines_on(step);
  if (const auto text = recoded(step)) made.text = text->text;
  return made;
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
    if (step.started) return made.widened();
    const std::vector<Argument> listed = listed_for(step);
    return listed.empty() ? Value::unknown(step.self) : lines_of(listed, step);
  }
  if (step.output != Output::templates) return made;
  for (const flat::Text& text : step.arguments.latest(&Behaviour::output_templates)) {
    if (const auto lines = fill_template(text, step); !lines.empty()) return lines_of(lines, step);
  }
  return Value::unknown(step.self);
}

}  // namespace

Outcome run_by_declaration(Session& session, const Program& program, const Invocation& invocation) {
  ParsedArguments arguments = program.fields != nullptr
                                  ? *program.fields
                                  : parse_arguments(invocation.words.subspan(1), program.declaration);
  const auto longer = with_more_arguments({session, session.state, invocation, arguments, invocation.scope});
  if (longer) arguments = parse_arguments(*longer, program.declaration);
  Step step{session,   session.state,    invocation,
            arguments, invocation.scope, Value{std::string(kRemoteFolder)}};
  step.scope.command = static_cast<CommandId>(step.state.analysis().commands.size());
  for (const Behaviour* behaviour : arguments.own()) {
    if (behaviour->output != Output::unspecified) step.output = behaviour->output;
  }
  bind_roles(step);
  record_run(step, program);
  find_places(step, program);

  check_subcommand(step);
  read_variables(step);
  const std::vector<Value> sources = read_files(step);
  search_and_list(step);
  filter_lines(step);
  contact_hosts(step);
  contact_configured_hosts(step);
  if (!step.is(Trait::dry_run)) {
    apply_git_roles(step);
    launch(step);
  }
  Value made = product(step);
  if (!step.is(Trait::dry_run)) change_files(step, sources, made);
  return {printed(step, std::move(made)), step.started ? step.started->succeeds : Truth::maybe};
}

}  // namespace seatbelt
