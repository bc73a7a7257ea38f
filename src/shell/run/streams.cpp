// Reading and writing descriptors. redirections.cpp opens them.
#include "shell/run/streams.hpp"

#include <algorithm>

#include "shell/run/statements.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// A program in a `while read` loop could take the rest of the input; it is shown this much of it.
constexpr std::size_t kRestShown = 2048;

/// Longer text that a loop writes to a file becomes unknown: `configure` doubles a file in each round.
constexpr std::size_t kLongestKeptInLoops = 4096;

void attach(Interpreter& shell, int number, Stream stream) {
  std::erase_if(shell.descriptors, [&](const Descriptor& open) { return open.number == number; });
  shell.descriptors.push_back({number, shell.streams.size()});
  shell.streams.push_back(std::move(stream));
}

void write_stream(Interpreter& shell, Stream& stream, const Value& text, const Scope& scope) {
  if (stream.kind == Stream::Kind::terminal) shell.machine.print(text.flow, scope);
  if (stream.kind == Stream::Kind::capture) {
    charge_bytes(shell, text.pattern.size());
    shell.state.output = shell.transcript.write(shell.state.output, stream.capture, text);
  }
  if (stream.kind == Stream::Kind::file) {
    const bool replaces = std::exchange(stream.untouched, false) && !stream.appends;
    const bool is_kept =
        !is_skimming(shell) && (text.pattern.size() <= kLongestKeptInLoops || shell.process->loops.empty());
    if (is_kept) charge_bytes(shell, text.pattern.size());
    shell.machine.write(stream.path, is_kept ? text : Value::unknown(text.flow), scope,
                        {.appends = !replaces});
  }
}

}  // namespace

bool is_open_on(const Interpreter& shell, int number, std::size_t stream) {
  return std::any_of(shell.descriptors.begin(), shell.descriptors.end(),
                     [&](const Descriptor& open) { return open.number == number && open.stream == stream; });
}

Binding input_binding(Value contents) {
  std::vector<Value> shared;
  shared.push_back(std::move(contents));
  Binding input = Binding::list(std::move(shared));
  // As text it is blurred to a plain hole, while its copies share the contents.
  input.kind = Binding::Kind::text;
  return input;
}

const Value& contents_of(const Binding& input) {
  return input.elements ? input.elements->begin()->second : input.value;
}

void open_input(Interpreter& shell, int descriptor, std::vector<Value> texts) {
  const SlotId slot = slot_of(shell, std::to_string(shell.streams.size()), SlotKind::input);
  auto alternatives = std::make_shared<Alternatives>();
  for (Value& text : texts) alternatives->push_back(input_binding(std::move(text)));
  shell.state.slots.set(slot, std::move(alternatives));
  attach(shell, descriptor, {.kind = Stream::Kind::text, .input = slot});
}

void open_capture(Interpreter& shell, Transcript::Capture capture) {
  attach(shell, 1, {.kind = Stream::Kind::capture, .capture = capture});
}

std::optional<SlotId> input_slot(Interpreter& shell, int descriptor) {
  std::vector<std::size_t> streams;
  for (const Descriptor& open : shell.descriptors) {
    if (open.number == descriptor) streams.push_back(open.stream);
  }
  if (streams.empty()) return std::nullopt;
  const std::size_t index = streams[pick(shell, streams.size()).value_or(streams.size() - 1)];
  const Stream& stream = shell.streams[index];
  if (stream.input || stream.kind != Stream::Kind::file) return stream.input;
  // A connection that was opened for writing can be read too.
  const SlotId slot = slot_of(shell, std::to_string(index), SlotKind::input);
  shell.state.set(slot, input_binding(shell.machine.read(stream.path, current_scope(shell))));
  return slot;
}

std::optional<Value> remaining_input(Interpreter& shell, int descriptor) {
  const std::optional<SlotId> slot = input_slot(shell, descriptor);
  if (!slot) return std::nullopt;
  const Binding input = choose(shell, *slot);
  const Value& contents = contents_of(input);
  if (input.number == 0) {
    charge_bytes(shell, contents.pattern.size());
    return contents;
  }
  Value rest = contents.with(std::string_view(contents.pattern).substr(input.number, kRestShown));
  if (rest.pattern.size() == kRestShown) rest.pattern += kHole;
  return rest;
}

Flow other_inputs(Interpreter& shell) {
  Flow flow = Flow::none;
  for (const Descriptor& open : shell.descriptors) {
    const std::optional<SlotId> slot = shell.streams[open.stream].input;
    if (open.number <= 2 || !slot) continue;
    const auto alternatives = shell.state.at(*slot);
    for (const Binding& input : *alternatives) flow = shell.flows.merge(flow, contents_of(input).flow);
  }
  return flow;
}

void write_output(Interpreter& shell, int descriptor, const Value& text, const Scope& scope) {
  if (text.pattern.empty()) return;
  bool is_open = false;
  for (const Descriptor& open : shell.descriptors) {
    if (open.number != descriptor) continue;
    is_open = true;
    write_stream(shell, shell.streams[open.stream], text, scope);
  }
  if (!is_open) shell.machine.print(text.flow, scope);
}

void write_errors(Interpreter& shell, const Scope& scope) {
  for (const Descriptor& open : shell.descriptors) {
    Stream& stream = shell.streams[open.stream];
    if (open.number == 2 && stream.kind != Stream::Kind::terminal && !is_open_on(shell, 1, open.stream)) {
      write_stream(shell, stream, Value::unknown(), scope);
    }
  }
}

Exits run_consumers_after(Interpreter& shell, std::size_t kept, Exits exits) {
  while (shell.consumers.size() > kept) {
    Consumer consumer = std::move(shell.consumers.back());
    shell.consumers.pop_back();
    const State ended = shell.joiner.join(exits);
    if (ended.is_reached()) consumer.state.output = ended.output;
    shell.state = std::move(consumer.state);
    const Override origin(shell.origin, consumer.origin);
    const Override descriptors(shell.descriptors, std::move(consumer.descriptors));
    const State after = shell.joiner.join(in_subshell(shell, [&] {
      open_input(shell, 0, {shell.machine.read(consumer.path, shell.scope)});
      return run_list(shell, *consumer.statements);
    }));
    exits.success.output = exits.failure.output = after.output;
  }
  return exits;
}

}  // namespace seatbelt::bash
