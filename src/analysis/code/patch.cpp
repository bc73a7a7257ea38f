// The files that a patch changes: the `*** Begin Patch` format, and unified diffs.
#include <optional>
#include <string>
#include <vector>

#include "analysis/code/code.hpp"
#include "base/cursor.hpp"

namespace seatbelt::code {
namespace {

class PatchReader {
 public:
  explicit PatchReader(Process& process) : process_(process), lines_(lines_of(process.snippet.source.text)) {}

  void follow() {
    while (at_ < lines_.size()) {
      if (const auto added = header("*** Add File:")) {
        write(*added, added_lines());
      } else if (const auto deleted = header("*** Delete File:")) {
        process_.state.remove(*deleted, process_.scope);
      } else if (const auto updated = header("*** Update File:")) {
        change(*updated, header("*** Move to:").value_or(*updated));
      } else if (const auto renamed = header("rename from ")) {
        change(*renamed, header("rename to ").value_or(*renamed));
      } else if (lines_[at_].starts_with("--- ") && at_ + 1 < lines_.size() &&
                 lines_[at_ + 1].starts_with("+++ ")) {
        follow_diff();
      } else {
        ++at_;
      }
    }
  }

 private:
  /// Takes the next line if it starts so, and gives the rest of it.
  std::optional<Value> header(std::string_view start) {
    if (at_ == lines_.size()) return std::nullopt;
    // Agents' tools accept an indented header, but a diff's context lines are indented too.
    Cursor line{start.starts_with('*') ? trim(lines_[at_]) : lines_[at_]};
    if (!line.skip(start)) return std::nullopt;
    ++at_;
    return process_.quote(trim(line.rest));
  }

  Value added_lines() {
    std::string text;
    for (; at_ < lines_.size() && lines_[at_].starts_with('+'); ++at_)
      text.append(lines_[at_].substr(1)) += '\n';
    return process_.quote(text);
  }

  /// The name on a `---` or `+++` line, without a time and git's `a/` or `b/`.
  Value diff_name(std::string_view line) const {
    Cursor cursor{trim(line.substr(4))};
    const std::string name =
        cursor.peek() == '"' ? unescape(cursor.take_delimited()) : std::string(cursor.take_until_any("\t"));
    return process_.quote(name.starts_with("a/") || name.starts_with("b/") ? name.substr(2) : name);
  }

  void follow_diff() {
    const Value before = diff_name(lines_[at_]);
    const Value after = diff_name(lines_[at_ + 1]);
    at_ += 2;
    if (after.text == "/dev/null") {
      process_.state.remove(before, process_.scope);
    } else if (before.text == "/dev/null" && header("@@")) {
      write(after, added_lines());
    } else {
      change(after, after);
    }
  }

  void change(const Value& from, const Value& to) {
    Flow data = process_.snippet.source.flow;
    if (from.text != to.text) {
      data = process_.merge(data, process_.state.read(from, process_.scope).flow);
      process_.state.remove(from, process_.scope);
    }
    process_.state.write(to, Value::unknown(data), process_.scope, {.edits = from.text == to.text});
  }

  void write(const Value& path, const Value& contents) {
    process_.state.write(path, contents, process_.scope);
  }

  Process& process_;
  std::vector<std::string_view> lines_;
  std::size_t at_ = 0;
};

}  // namespace

void follow_patch(Process& process) { PatchReader(process).follow(); }

}  // namespace seatbelt::code
