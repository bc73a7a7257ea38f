#include "analysis/bash/interpreter/streams.hpp"

#include <algorithm>
#include <iterator>

#include "analysis/bash/interpreter/expand.hpp"
#include "analysis/bash/interpreter/statements.hpp"
#include "analysis/bash/interpreter/variables.hpp"
#include "analysis/state/call_state.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt::bash {
namespace {

/// A program in a `while read` loop could take the rest of the input; in a long one it is shown this much.
constexpr std::size_t kRestShown = 2048;

/// Longer text that a script's loop, or a long one, copies from file to file becomes unknown: `configure`
/// doubles a file in each round.
constexpr std::size_t kLongestKeptInLoops = 4096;

void attach(Interpreter& shell, int number, OpenFile stream) {
  std::erase_if(shell.files.descriptors, [&](const OpenDescriptor& open) { return open.number == number; });
  shell.files.descriptors.push_back({number, shell.files.streams.size()});
  shell.files.streams.push_back(std::move(stream));
}

void write_stream(Interpreter& shell, OpenFile& stream, const Value& text, const Scope& scope) {
  if (stream.kind == OpenFile::Kind::terminal) shell.call_state.print(text.flow, scope);
  if (stream.kind == OpenFile::Kind::capture) {
    shell.budget.charge_bytes(text.text.size());
    shell.state.output = shell.transcript.write(shell.state.output, stream.capture, text);
  }
  if (stream.kind == OpenFile::Kind::file) {
    const bool replaces = std::exchange(stream.untouched, false) && !stream.appends;
    const bool is_frugal =
        !shell.process->loops.empty() && (shell.origin.in_disk_script || is_past_exact_budget(shell));
    const bool may_grow =
        is_frugal && text.text.size() > kLongestKeptInLoops && shell.call_state.holds_file_data(text.flow);
    const bool is_kept = !may_grow && !(is_widening(shell) && shell.context.is_revisited);
    if (is_kept) shell.budget.charge_bytes(text.text.size());
    shell.call_state.write(stream.path, is_kept ? text : text.widened(), scope, {.appends = !replaces});
  }
}

using Kind = Redirection::Kind;

constexpr int kFirstAllocated = 10;
constexpr std::size_t kMostDescriptors = 1024;

void drop_streams(Interpreter& shell, std::size_t kept) {
  shell.files.streams.resize(std::min(shell.files.streams.size(), std::max(kept, shell.files.kept_streams)));
}

/// The number that `{name}>file` opens, or that `{name}>&-` closes.
int named_descriptor(Interpreter& shell, const Redirection& redirection) {
  const Reference name{std::string(redirection.variable)};
  if (redirection.target->bare() == "-") {
    return static_cast<int>(parse_integer(value_of(shell, name).value_or(Value{}).text).value_or(-1));
  }
  int number = kFirstAllocated;
  for (const OpenDescriptor& open : shell.files.descriptors) number = std::max(number, open.number + 1);
  assign(shell, name, {std::to_string(number)});
  return number;
}

/// Bash refuses a word that becomes several, but zsh and dash do not, so each is taken.
Value target_of(Interpreter& shell, const Word& word) {
  std::vector<Value> paths = values_of(expand_words(shell, {&word, 1}).arguments);
  return paths.empty() ? Value{} : pick_value(shell, std::move(paths));
}

}  // namespace

bool is_open_on(const Interpreter& shell, int number, std::size_t stream) {
  return std::any_of(
      shell.files.descriptors.begin(), shell.files.descriptors.end(),
      [&](const OpenDescriptor& open) { return open.number == number && open.stream == stream; });
}

Binding input_binding(Value contents) {
  std::vector<Value> shared;
  shared.push_back(std::move(contents));
  Binding input = Binding::list(std::move(shared));
  // As text it is widened to a plain hole, while its copies share the contents.
  input.kind = Binding::Kind::text;
  return input;
}

const Value& contents_of(const Binding& input) {
  return input.elements ? input.elements->begin()->second : input.value;
}

void open_input(Interpreter& shell, int descriptor, std::vector<Value> texts) {
  const SlotId slot = shell.names.slot_of(std::to_string(shell.files.streams.size()), SlotKind::input);
  auto alternatives = std::make_shared<Alternatives>();
  for (Value& text : texts) alternatives->push_back(input_binding(std::move(text)));
  shell.state.slots.set(slot, std::move(alternatives));
  attach(shell, descriptor, {.kind = OpenFile::Kind::text, .input = slot});
}

void open_capture(Interpreter& shell, Transcript::Capture capture) {
  attach(shell, 1, {.kind = OpenFile::Kind::capture, .capture = capture});
}

std::optional<SlotId> input_slot(Interpreter& shell, int descriptor) {
  std::vector<std::size_t> streams;
  for (const OpenDescriptor& open : shell.files.descriptors) {
    if (open.number == descriptor) streams.push_back(open.stream);
  }
  if (streams.empty()) return std::nullopt;
  const std::size_t index = streams[pick(shell, streams.size()).value_or(streams.size() - 1)];
  const OpenFile& stream = shell.files.streams[index];
  if (stream.input || stream.kind != OpenFile::Kind::file) return stream.input;
  // A connection that was opened for writing can be read too.
  const SlotId slot = shell.names.slot_of(std::to_string(index), SlotKind::input);
  shell.state.set(slot, input_binding(shell.call_state.read(stream.path, current_scope(shell))));
  return slot;
}

std::optional<Value> remaining_input(Interpreter& shell, int descriptor) {
  const std::optional<SlotId> slot = input_slot(shell, descriptor);
  if (!slot) return std::nullopt;
  const Binding input = choose(shell, *slot);
  const Value& contents = contents_of(input);
  if (input.number == 0) {
    shell.budget.charge_bytes(contents.text.size());
    return contents;
  }
  const std::size_t shown =
      shell.process->loops.empty() || !is_past_exact_budget(shell) ? contents.text.size() : kRestShown;
  Value rest = contents.with(std::string_view(contents.text).substr(input.number, shown));
  if (rest.text.size() == shown) rest.text += kHole;
  shell.budget.charge_bytes(rest.text.size() - std::min(rest.text.size(), kRestShown));
  return rest;
}

Flow other_inputs(Interpreter& shell) {
  Flow flow = Flow::none;
  for (const OpenDescriptor& open : shell.files.descriptors) {
    const std::optional<SlotId> slot = shell.files.streams[open.stream].input;
    if (open.number <= 2 || !slot) continue;
    const auto alternatives = shell.state.at(*slot);
    for (const Binding& input : *alternatives) flow = shell.flows.merge(flow, contents_of(input).flow);
  }
  return flow;
}

void write_output(Interpreter& shell, int descriptor, const Value& text, const Scope& scope) {
  if (text.text.empty()) return;
  bool is_open = false;
  for (const OpenDescriptor& open : shell.files.descriptors) {
    if (open.number != descriptor) continue;
    is_open = true;
    write_stream(shell, shell.files.streams[open.stream], text, scope);
  }
  if (!is_open) shell.call_state.print(text.flow, scope);
}

void write_errors(Interpreter& shell, const Scope& scope) {
  for (const OpenDescriptor& open : shell.files.descriptors) {
    OpenFile& stream = shell.files.streams[open.stream];
    if (open.number == 2 && stream.kind != OpenFile::Kind::terminal && !is_open_on(shell, 1, open.stream)) {
      write_stream(shell, stream, Value::unknown(), scope);
    }
  }
}

Exits run_consumers_after(Interpreter& shell, std::size_t kept, Exits exits) {
  while (shell.files.consumers.size() > kept) {
    Consumer consumer = std::move(shell.files.consumers.back());
    shell.files.consumers.pop_back();
    const State ended = shell.joiner.join(exits);
    if (ended.is_reached()) consumer.state.output = ended.output;
    shell.state = std::move(consumer.state);
    const Override origin(shell.origin, consumer.origin);
    const Override descriptors(shell.files.descriptors, std::move(consumer.descriptors));
    const State after = shell.joiner.join(in_subshell(shell, [&] {
      open_input(shell, 0, {shell.call_state.read(consumer.path, shell.scope)});
      return run_list(shell, *consumer.statements);
    }));
    exits.success.output = exits.failure.output = after.output;
  }
  return exits;
}

SavedDescriptors::SavedDescriptors(Interpreter& shell)
    : shell_(shell), descriptors_(shell.files.descriptors), streams_(shell.files.streams.size()) {}

SavedDescriptors::~SavedDescriptors() {
  shell_.files.descriptors = std::move(descriptors_);
  shell_.files.kept_streams = std::min(shell_.files.kept_streams, streams_);
  drop_streams(shell_, streams_);
}

Redirections::Redirections(Interpreter& shell, std::span<const Redirection> redirections)
    : shell_(shell), first_stream_(shell.files.streams.size()) {
  for (const Redirection& redirection : redirections) open(redirection);
  end_stream_ = shell.files.streams.size();
}

void Redirections::remember(int number) {
  if (shell_.files.descriptors.size() > kMostDescriptors) {
    throw LimitExceeded("The call opens more than " + std::to_string(kMostDescriptors) + " descriptors.");
  }
  const auto is_it = [&](const OpenDescriptor& open) { return open.number == number; };
  if (std::find(changed_.begin(), changed_.end(), number) == changed_.end()) {
    changed_.push_back(number);
    std::copy_if(shell_.files.descriptors.begin(), shell_.files.descriptors.end(),
                 std::back_inserter(replaced_), is_it);
  }
  std::erase_if(shell_.files.descriptors, is_it);
}

void Redirections::duplicate(int number, int original) {
  std::vector<OpenDescriptor> copies;
  for (const OpenDescriptor& open : shell_.files.descriptors) {
    if (open.number == original) copies.push_back({number, open.stream});
  }
  remember(number);
  shell_.files.descriptors.insert(shell_.files.descriptors.end(), copies.begin(), copies.end());
  if (!copies.empty()) return;
  // It may be one that the shell inherited: what is written shows, and what is read is unknown.
  open_input(shell_, number, {Value::unknown()});
  shell_.files.streams.back().kind = OpenFile::Kind::terminal;
}

void Redirections::open(const Redirection& redirection) {
  const int number =
      redirection.variable.empty() ? redirection.descriptor : named_descriptor(shell_, redirection);
  if (redirection.kind == Kind::document || redirection.kind == Kind::string) {
    std::vector<Value> texts;
    Value& text = texts.emplace_back(expand_text(shell_, *redirection.target));
    if (redirection.kind == Kind::string) text.text += '\n';
    remember(number);
    return open_input(shell_, number, std::move(texts));
  }
  const Value target = target_of(shell_, *redirection.target);
  if (redirection.kind == Kind::duplicate) {
    if (target.text == "-") return open_file({}, number, {"/dev/null"});
    const auto original = parse_integer(trim(target.text, "-"));
    if (original || !redirection.with_errors || target.is_hole()) {
      return duplicate(number, static_cast<int>(original.value_or(-1)));
    }
  }
  if (const auto original = descriptor_named(target.text); original && *original < kFirstOffer) {
    duplicate(number, *original);
  } else {
    open_file(redirection, number, target);
  }
  if (redirection.with_errors && number == 1) duplicate(2, 1);
}

void Redirections::open_file(const Redirection& redirection, int number, const Value& path) {
  remember(number);
  if (path.text == "/dev/null" || path.text.empty()) {
    open_input(shell_, number, {Value{}});
    return;
  }
  const Scope scope = current_scope(shell_);
  OpenFile stream{.kind = OpenFile::Kind::file,
                  .path = path.with(join_path(scope.folder.text, path.text)),
                  .appends = redirection.kind != Kind::write && redirection.kind != Kind::duplicate,
                  .untouched = redirection.kind != Kind::read};
  failed_ = shell_.joiner.join(failed_, supposed(shell_, shell_.state));
  if (redirection.kind != Kind::read && redirection.kind != Kind::read_write) {
    shell_.files.descriptors.push_back({number, shell_.files.streams.size()});
    shell_.files.streams.push_back(std::move(stream));
    return;
  }
  if (redirection.kind == Kind::read && !stream.path.text.starts_with("/dev/") &&
      shell_.call_state.kind(path, scope) == FileKind::missing) {
    failed_ = shell_.state;
  }
  const auto& effects = shell_.call_state.analysis().effects;
  const std::size_t first = effects.size();
  open_input(shell_, number, {shell_.call_state.read(path, scope)});
  for (std::size_t effect = first; effect < effects.size(); ++effect) reads_.push_back(effect);
  stream.input = shell_.files.streams.back().input;
  shell_.files.streams.back() = std::move(stream);
}

void Redirections::blame(CommandId command) {
  for (const std::size_t effect : reads_) shell_.call_state.analysis().effects[effect].command = command;
}

void Redirections::touch_files(const Scope& scope) {
  for (std::size_t at = first_stream_; at < end_stream_; ++at) {
    OpenFile& stream = shell_.files.streams[at];
    if (std::exchange(stream.untouched, false))
      shell_.call_state.write(stream.path, {}, scope, {.appends = stream.appends});
  }
}

void Redirections::keep() {
  if (shell_.state.reach != Reach::possible) return;
  shell_.files.kept_streams = shell_.files.streams.size();
  const bool may_be_skipped =
      !shell_.origin.in_disk_script && (shell_.state.doubts > 0 || shell_.context.chained > 0);
  for (const OpenDescriptor& old : replaced_) {
    if (may_be_skipped && !is_open_on(shell_, old.number, old.stream))
      shell_.files.descriptors.push_back(old);
  }
  changed_.clear();
  replaced_.clear();
}

Exits Redirections::close(Exits exits) {
  std::erase_if(shell_.files.descriptors, [&](const OpenDescriptor& open) {
    return std::find(changed_.begin(), changed_.end(), open.number) != changed_.end();
  });
  shell_.files.descriptors.insert(shell_.files.descriptors.end(), replaced_.begin(), replaced_.end());
  if (shell_.files.consumers.empty()) drop_streams(shell_, first_stream_);
  failed_.status = Truth::no;
  // Where the command may fail anyway, this path would only add its lack of output.
  if (failed_.reach > exits.failure.reach) exits.failure = std::move(failed_);
  return exits;
}

}  // namespace seatbelt::bash
