// The machine as the call would leave it. Records effects, and remembers what the call has written
// so far, so that a later step sees it. Paths may be relative to the scope's folder.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/analysis.hpp"
#include "effect/effect.hpp"
#include "effect/limits.hpp"
#include "effect/value.hpp"
#include "host/host.hpp"
#include "secrets/detector.hpp"

namespace seatbelt {

/// Where something happens. Every effect is recorded in a scope.
struct Scope {
  /// Absolute and normalised, or starting with a hole.
  Value folder;
  Environment environment = Environment::inherited;
  /// The command that causes effects here, and encloses commands started here.
  CommandId command = kNoCommand;
  /// The part of the call's command text to blame.
  Span span;
  /// On another machine or in a container.
  bool remote = false;
  /// Inside a script that was read from disk, and that the conversation neither wrote nor changed.
  bool in_disk_script = false;
  /// Under a test runner.
  bool in_test = false;
  /// It may not happen although later commands do, so what it writes does not replace what was there.
  bool uncertain = false;
  /// The path of the script that is being followed, if any; lasts as long as the CallState.
  std::string_view script;
  /// How many commands and scripts enclose this one.
  unsigned depth = 0;

  /// The depth of what it encloses. Throws LimitExceeded past kMaxNesting.
  unsigned deeper() const;
};

/// The scope of what a command or script starts.
Scope nested(Scope scope);

/// One word of a command, after expansion.
struct Argument {
  Value value;
  Span span;
  /// It came from the glob `FOLDER/*` or `*`, which takes the whole folder, whether or not it matched.
  bool sweeps_folder = false;
};

std::vector<Value> values_of(std::span<const Argument> arguments);

/// What a call has done to files so far, laid over the disk. Paths are absolute, with links resolved.
class Overlay {
 public:
  struct File {
    FileKind kind = FileKind::file;
    /// A file's text or a link's target. For a folder or a FIFO, only the flow counts.
    Value contents;
    /// `contents` comes after whatever the disk holds there.
    bool extends_disk = false;
    /// A program has changed the text on disk in some unknown way.
    bool edited = false;
    /// The path that it is an unchanged copy of, if it is part of a copied tree.
    std::string copy_of;
  };

  const File* find(std::string_view path) const;
  /// The entry at the path, which is `fresh` if there was none. Its folders then exist too.
  File& at(const std::string& path, const File& fresh);
  /// The data written to the path; if `above`, into a folder above it; if `below`, to anything under it.
  Flow data_at(std::string_view path, bool above, bool below, FlowGraph& flows) const;
  /// Where the file came from, if the last thing that happened to it was the copying of a tree.
  std::optional<std::string> original_of(std::string_view path) const;
  bool empty() const { return files_.empty(); }
  const auto& files() const { return files_; }
  std::vector<FolderEntry> children(const std::string& folder) const;

 private:
  std::map<std::string, File, std::less<>> files_;
};

/// What an unset TMPDIR stands for.
inline constexpr std::string_view kTemporaryFolder = "/tmp";

/// Bound in the environment of what a program such as `dotenv` starts. No real variable has this name.
inline constexpr std::string_view kSuppliedVariables = "=";

struct FileAccess {
  bool recursive = false;
  bool appends = false;
  bool moves = false;
  std::shared_ptr<const Selection> selection;
  /// As Effect::copy_of.
  std::string copy_of;
  bool edits = false;
};

/// What lies behind a value that stands for a file on disk.
struct DiskFile {
  std::string path;
  /// Followed by what the call appended. Without a byte-order mark, carriage returns or NULs.
  FileText contents;
  bool is_binary = false;
  /// The call has changed it in some unknown way.
  bool edited = false;
};

/// What a path from CallState::listed selects, once it is located; null for any other.
std::shared_ptr<const Selection> selection_behind(const Value& located);
/// The value, whose one listing is now this one.
Value with_listing(const Value& value, Selection selection);

class CallState {
 public:
  CallState(Analysis& analysis, const Host& host, const Policy& policy,
            std::function<const Names&()> authored_earlier = {});

  Analysis& analysis() { return analysis_; }
  FlowGraph& flows() { return analysis_.flows; }
  const Host& host() const { return host_; }
  const Detector& detector() const { return detector_; }

  /// Records any effect, and returns the flow of the data that it yields.
  Flow record(EffectKind kind, Value target, const Scope& scope, Flow from = Flow::none);

  /// What reading yields: the text that this call wrote there, or else a hole that `reveal` can fill.
  /// Devices such as /dev/null cause no effect, here and in `write`; /dev/tcp/HOST/PORT is a connection.
  Value read(const Value& path, const Scope& scope, const FileAccess& access = {});
  /// Writing to /dev/stderr, /dev/stdout or /dev/tty is a `print`.
  void write(const Value& path, const Value& contents, const Scope& scope, const FileAccess& access = {});
  /// Reads a file and writes it back changed.
  void edit(const Value& path, Flow added, const Scope& scope);
  void remove(const Value& path, const Scope& scope, const FileAccess& access = {});
  /// Remembers where files go, so that deleting or replacing them there counts for where they are now.
  void note_move(const Value& source, const Value& destination, const Scope& scope);
  void make_folder(const Value& path, const Scope& scope);
  void make_link(const Value& path, const Value& target, const Scope& scope);
  void make_fifo(const Value& path, const Scope& scope);
  /// A path such as /dev/fd/63 from which `contents` can be read without an effect, for `<(...)`.
  /// What is written to the path is added to them, for `>(...)`.
  Value offer(Value contents);
  /// A path that stands for each one that the selection picks below `root`, as `find` would print
  /// it. `origin` is the flow of the listing command's `run`.
  Value listed(const Value& root, Selection selection, Flow origin, const Scope& scope);
  /// The lines, in which each such path now stands only for those that pass the filter.
  Value filtered(const Value& lines, PathFilter filter, const Scope& scope) const;

  /// Connects to a URL, `host:port` or `user@host`, and returns the flow of the answer.
  /// With `sent`, or with a file's data in the address or the headers, it is a send too.
  Flow connect(const Value& address, const Scope& scope, std::optional<Flow> sent = std::nullopt,
               Flow headers = Flow::none);
  /// Output that the model will see.
  void print(Flow data, const Scope& scope);
  /// `eval unknown`; `why` completes "the code cannot be seen: ...".
  void unseen_code(std::string_view why, const Scope& scope, Flow from = Flow::none);

  /// An exported variable that the shell at hand did not set itself. If the call did not set it
  /// either, this is a `getenv`, and its value is known only if it is a path, the user's name
  /// or a host's. Of a URL, only the scheme, the host and the port are.
  /// Nothing if the call unset it.
  std::optional<Value> variable(std::string_view name, const Scope& scope);

  /// Follows code that may be skipped. It sees what it writes; afterwards each file may have its old text.
  void perhaps(const std::function<void()>& follow);

  // These cause no effect.

  /// The file that a value from `read` stands for, if the call has not replaced its text.
  std::optional<DiskFile> look_behind(const Value& value, std::size_t most = kMaxScriptBytes) const;
  /// The value with the text of that file in place of its hole; unchanged if there is none. With
  /// kMaxProgramBytes the caller needs the text, so a larger file is a limit of the analysis.
  Value reveal(const Value& value, std::size_t most = kMaxScriptBytes) const;
  /// What `read` would yield, for a file that a program consults.
  Value peek(const Value& path, const Scope& scope);
  /// Lasts as long as the CallState.
  std::string_view keep_path(std::string path) { return *script_paths_.insert(std::move(path)).first; }
  /// The files at or below a path, with links resolved, that the call has put text into so far.
  std::map<std::string, std::string, std::less<>> written_below(std::string_view folder) const;
  /// Whether the conversation wrote or changed the file, whose links are resolved.
  bool is_authored(std::string_view path) const;
  /// All such files, some perhaps twice. A folder stands for those below it.
  std::vector<std::string_view> authored() const;
  const Names& authored_now() const { return authored_; }
  bool has_listed() const { return listings_made_ > 0; }
  /// Whether the value is a path from `listed`.
  bool is_listed(const Value& path, const Scope& scope) const {
    return selection_behind(locate(path, scope)) != nullptr;
  }
  /// The files on disk that such a path stands for; nothing if it is not one. Throws LimitExceeded past
  /// kMaxExpansion.
  std::optional<std::vector<Value>> listed_files(const Value& path, const Scope& scope) const;
  /// Whether the flow has an origin that passes the test.
  bool comes_from(Flow flow, const std::function<bool(const Effect&)>& test) const;
  /// Whether data that was read from a file, or the whole environment, reaches the flow.
  bool holds_file_data(Flow flow) const;
  /// Absolute and normalised, or starting with a hole.
  Value locate(const Value& path, const Scope& scope) const;
  /// The same with its links resolved: the overlay's name for a path.
  std::string resolve(const Value& path, const Scope& scope, bool follow_last = true) const;
  /// Follows links. Nothing if the path is remote or not known.
  std::optional<FileKind> kind(const Value& path, const Scope& scope) const;
  /// Sorted by name. Throws LimitExceeded on a folder of more than kMaxExpansion entries.
  std::vector<FolderEntry> list(const Value& folder, const Scope& scope) const;

  /// The scripts and tasks being followed, outermost first, and how many scripts have been in all.
  std::vector<std::string_view> open_scripts;
  std::size_t scripts_followed = 0, bytes_parsed = 0;
  /// What programs have made of encoded literals, without blanks around it.
  Names decoded;
  /// The project's files that each module imports, as far as they have been looked for.
  std::map<std::string, std::vector<std::string>> imports;

 private:
  struct VariableRead {
    Scope scope;
    Flow flow = Flow::none;
  };

  Flow add(Effect effect, const Scope& scope);

  Effect path_effect(EffectKind kind, const Value& path, const Scope& scope, const FileAccess& access) const;
  Value contents_of(const std::string& resolved, Flow flow, const Scope& scope);
  std::optional<Value> read_device(const Value& path, const Scope& scope);
  /// Deletes, where they are now, the files that were moved to what the effect destroys.
  void lose_moved(const Effect& loss, const Scope& scope);
  std::string before_moves(const std::string& path) const;
  void note_author(const Effect& write, const std::string& name, const Value& contents);
  bool write_device(const Value& path, const Value& contents, const Scope& scope);

  Analysis& analysis_;
  const Host& host_;
  Detector detector_;
  Overlay overlay_;
  std::function<const Names&()> authored_earlier_;
  Names authored_;
  /// Inside `perhaps`: the files that have been replaced, as they were.
  std::map<std::string, Overlay::File>* replaced_ = nullptr;
  std::vector<Value> offers_;
  /// The latest `getenv` of each name.
  std::map<std::string, VariableRead> variable_reads_;
  std::uint32_t listings_made_ = 0;
  /// For Scope::script.
  std::set<std::string> script_paths_;
  /// The latest Effect::note that only names a script.
  SharedText script_note_;
  /// The latest path that was found to have no link in it.
  mutable std::string link_free_;
};

/// The descriptors that CallState offers are numbered from here, clear of any that a script opens.
inline constexpr int kFirstOffer = 1000;

/// The number in a path such as /dev/fd/3 or /dev/stdin.
std::optional<int> descriptor_named(std::string_view path);

}  // namespace seatbelt
