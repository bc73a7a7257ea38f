// Opening and closing descriptors. streams.cpp reads and writes them.
#include <algorithm>
#include <iterator>

#include "machine/devices.hpp"
#include "shell/run/streams.hpp"
#include "shell/run/variables.hpp"
#include "shell/words/expand.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Redirection::Kind;

constexpr int kFirstAllocated = 10;
constexpr std::size_t kMostDescriptors = 1024;

void drop_streams(Interpreter& shell, std::size_t kept) {
  shell.streams.resize(std::min(shell.streams.size(), std::max(kept, shell.kept_streams)));
}

/// The number that `{name}>file` opens, or that `{name}>&-` closes.
int named_descriptor(Interpreter& shell, const Redirection& redirection) {
  const Reference name{std::string(redirection.variable)};
  if (redirection.target->bare() == "-") {
    return static_cast<int>(parse_integer(value_of(shell, name).value_or(Value{}).pattern).value_or(-1));
  }
  int number = kFirstAllocated;
  for (const Descriptor& open : shell.descriptors) number = std::max(number, open.number + 1);
  assign(shell, name, {std::to_string(number)});
  return number;
}

/// Bash refuses a word that becomes several, but zsh and dash do not, so each is taken.
Value target_of(Interpreter& shell, const Word& word) {
  std::vector<Value> paths = values_of(expand_words(shell, {&word, 1}).arguments);
  return paths.empty() ? Value{} : pick_value(shell, std::move(paths));
}

}  // namespace

SavedDescriptors::SavedDescriptors(Interpreter& shell)
    : shell_(shell), descriptors_(shell.descriptors), streams_(shell.streams.size()) {}

SavedDescriptors::~SavedDescriptors() {
  shell_.descriptors = std::move(descriptors_);
  shell_.kept_streams = std::min(shell_.kept_streams, streams_);
  drop_streams(shell_, streams_);
}

Redirections::Redirections(Interpreter& shell, std::span<const Redirection> redirections)
    : shell_(shell), first_stream_(shell.streams.size()) {
  for (const Redirection& redirection : redirections) open(redirection);
  end_stream_ = shell.streams.size();
}

void Redirections::remember(int number) {
  if (shell_.descriptors.size() > kMostDescriptors) {
    throw LimitExceeded("The call opens more than " + std::to_string(kMostDescriptors) + " descriptors.");
  }
  const auto is_it = [&](const Descriptor& open) { return open.number == number; };
  if (std::find(changed_.begin(), changed_.end(), number) == changed_.end()) {
    changed_.push_back(number);
    std::copy_if(shell_.descriptors.begin(), shell_.descriptors.end(), std::back_inserter(replaced_), is_it);
  }
  std::erase_if(shell_.descriptors, is_it);
}

void Redirections::duplicate(int number, int original) {
  std::vector<Descriptor> copies;
  for (const Descriptor& open : shell_.descriptors) {
    if (open.number == original) copies.push_back({number, open.stream});
  }
  remember(number);
  shell_.descriptors.insert(shell_.descriptors.end(), copies.begin(), copies.end());
  if (!copies.empty()) return;
  // It may be one that the shell inherited: what is written shows, and what is read is unknown.
  open_input(shell_, number, {Value::unknown()});
  shell_.streams.back().kind = Stream::Kind::terminal;
}

void Redirections::open(const Redirection& redirection) {
  const int number =
      redirection.variable.empty() ? redirection.descriptor : named_descriptor(shell_, redirection);
  if (redirection.kind == Kind::document || redirection.kind == Kind::string) {
    std::vector<Value> texts;
    Value& text = texts.emplace_back(expand_text(shell_, *redirection.target));
    if (redirection.kind == Kind::string) text.pattern += '\n';
    remember(number);
    return open_input(shell_, number, std::move(texts));
  }
  const Value target = target_of(shell_, *redirection.target);
  if (redirection.kind == Kind::duplicate) {
    if (target.pattern == "-") return open_file({}, number, {"/dev/null"});
    const auto original = parse_integer(trim(target.pattern, "-"));
    if (original || !redirection.with_errors || target.is_hole()) {
      return duplicate(number, static_cast<int>(original.value_or(-1)));
    }
  }
  if (const auto original = descriptor_named(target.pattern); original && *original < kFirstOffer) {
    duplicate(number, *original);
  } else {
    open_file(redirection, number, target);
  }
  if (redirection.with_errors && number == 1) duplicate(2, 1);
}

void Redirections::open_file(const Redirection& redirection, int number, const Value& path) {
  remember(number);
  if (path.pattern == "/dev/null" || path.pattern.empty()) {
    open_input(shell_, number, {Value{}});
    return;
  }
  const Scope scope = current_scope(shell_);
  Stream stream{.kind = Stream::Kind::file,
                .path = path.with(join_path(scope.folder.pattern, path.pattern)),
                .appends = redirection.kind != Kind::write && redirection.kind != Kind::duplicate,
                .untouched = redirection.kind != Kind::read};
  failed_ = shell_.joiner.join(failed_, supposed(shell_, shell_.state));
  if (redirection.kind != Kind::read && redirection.kind != Kind::read_write) {
    shell_.descriptors.push_back({number, shell_.streams.size()});
    shell_.streams.push_back(std::move(stream));
    return;
  }
  if (redirection.kind == Kind::read && !stream.path.pattern.starts_with("/dev/") &&
      shell_.machine.kind(path, scope) == FileKind::missing) {
    failed_ = shell_.state;
  }
  const auto& effects = shell_.machine.analysis().effects;
  const std::size_t first = effects.size();
  open_input(shell_, number, {shell_.machine.read(path, scope)});
  for (std::size_t effect = first; effect < effects.size(); ++effect) reads_.push_back(effect);
  stream.input = shell_.streams.back().input;
  shell_.streams.back() = std::move(stream);
}

void Redirections::blame(CommandId command) {
  for (const std::size_t effect : reads_) shell_.machine.analysis().effects[effect].command = command;
}

void Redirections::touch_files(const Scope& scope) {
  for (std::size_t at = first_stream_; at < end_stream_; ++at) {
    Stream& stream = shell_.streams[at];
    if (std::exchange(stream.untouched, false))
      shell_.machine.write(stream.path, {}, scope, {.appends = stream.appends});
  }
}

void Redirections::keep() {
  if (shell_.state.reach != Reach::possible) return;
  shell_.kept_streams = shell_.streams.size();
  const bool may_be_skipped = !shell_.origin.definite_only && (shell_.state.doubts > 0 || shell_.chained > 0);
  for (const Descriptor& old : replaced_) {
    if (may_be_skipped && !is_open_on(shell_, old.number, old.stream)) shell_.descriptors.push_back(old);
  }
  changed_.clear();
  replaced_.clear();
}

Exits Redirections::close(Exits exits) {
  std::erase_if(shell_.descriptors, [&](const Descriptor& open) {
    return std::find(changed_.begin(), changed_.end(), open.number) != changed_.end();
  });
  shell_.descriptors.insert(shell_.descriptors.end(), replaced_.begin(), replaced_.end());
  if (shell_.consumers.empty()) drop_streams(shell_, first_stream_);
  failed_.status = Truth::no;
  // Where the command may fail anyway, this path would only add its lack of output.
  if (failed_.reach > exits.failure.reach) exits.failure = std::move(failed_);
  return exits;
}

}  // namespace seatbelt::bash
