// The machine as the call would leave it. Records effects, and remembers what the call has written
// so far, so that a later step sees it. Paths may be relative to the scope's folder.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "effect/analysis.hpp"
#include "host/host.hpp"
#include "machine/scope.hpp"

namespace seatbelt {

struct Access {
  bool recursive = false;
  bool appends = false;
  std::shared_ptr<const Selection> selection;
};

class Machine {
 public:
  Machine(Analysis& analysis, const Host& host);

  Analysis& analysis() { return analysis_; }
  FlowGraph& flows() { return analysis_.flows; }
  const Host& host() const { return host_; }

  /// Records any effect, and returns the flow of the data that it yields.
  Flow record(EffectKind kind, Value target, const Scope& scope, Flow from = Flow::none);

  /// What reading yields: the text that this call wrote there, or else a hole that `reveal` can fill.
  /// Devices such as /dev/null cause no effect, here and in `write`; /dev/tcp/HOST/PORT is a connection.
  Value read(const Value& path, const Scope& scope, const Access& access = {});
  /// Writing to /dev/stderr, /dev/stdout or /dev/tty is a `print`.
  void write(const Value& path, const Value& contents, const Scope& scope, const Access& access = {});
  void remove(const Value& path, const Scope& scope, const Access& access = {});
  void make_folder(const Value& path, const Scope& scope);
  void make_link(const Value& path, const Value& target, const Scope& scope);
  void make_fifo(const Value& path, const Scope& scope);
  /// A path such as /dev/fd/63 from which `contents` can be read without an effect, for `<(...)`.
  Value offer(Value contents);

  /// Connects to a URL, `host:port` or `user@host`, and returns the flow of the answer.
  /// With `sent`, or with a file's data in the address, it is a send too.
  Flow connect(const Value& address, const Scope& scope, std::optional<Flow> sent = std::nullopt);
  /// Output that the model will see.
  void print(Flow data, const Scope& scope);
  /// `eval unknown`; `why` completes "the code cannot be seen: ...".
  void unseen_code(std::string_view why, const Scope& scope, Flow from = Flow::none);

  /// An exported variable that the shell at hand did not set itself. If the call did not set it
  /// either, this is a `getenv`, and its value is known only if it is a path or the user's name.
  /// Nothing if the call unset it.
  std::optional<Value> variable(std::string_view name, const Scope& scope);

  // These cause no effect.

  /// Absolute and normalised, or starting with a hole.
  Value locate(const Value& path, const Scope& scope) const;
  /// Follows links. Nothing if the path is remote or not known.
  std::optional<FileKind> kind(const Value& path, const Scope& scope) const;
  /// Sorted by name. Throws LimitExceeded on a folder of more than kMaxExpansion entries.
  std::vector<FolderEntry> list(const Value& folder, const Scope& scope) const;

 private:
  Analysis& analysis_;
  const Host& host_;
};

}  // namespace seatbelt
