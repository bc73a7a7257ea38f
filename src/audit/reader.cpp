#include "audit/reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <variant>

#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/files.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kBlockBytes = 64U << 10U;

std::string_view bare(std::string_view line) { return trim(without_byte_order_mark(line)); }

/// Visits the finished lines that are not empty, from the last, for as long as `visit` returns true. Returns
/// where the last of them ends.
std::uint64_t read_lines_backward(const std::string& path, std::uint64_t size,
                                  const std::function<bool(std::string_view)>& visit) {
  const Descriptor file = open_file(path, O_RDONLY);
  if (!file) throw_system_error("read", path);
  std::optional<std::uint64_t> end;
  std::string text;
  for (std::uint64_t offset = size; offset > 0;) {
    // A long line is read in growing blocks, so that it is not copied over and over.
    text.resize(std::min(text.size(), kMaxPayloadBytes));
    const std::size_t bytes = std::min<std::uint64_t>(offset, std::max(kBlockBytes, text.size()));
    offset -= bytes;
    text.insert(0, bytes, '\0');
    if (pread(file.get(), text.data(), bytes, static_cast<off_t>(offset)) < 0)
      throw_system_error("read", path);
    if (offset == 0) text.insert(0, 1, '\n');
    for (std::size_t at = 0; (at = text.rfind('\n')) != text.npos; text.resize(at)) {
      const std::string_view line = bare(std::string_view(text).substr(at + 1));
      if (end && !line.empty() && !visit(line)) return *end;
      if (!end) end = offset == 0 ? at : offset + at + 1;
    }
  }
  return end.value_or(0);
}

}  // namespace

std::uint64_t read_lines(const std::string& path, const std::function<void(std::string_view)>& visit,
                         LineRange range) {
  const Descriptor file = open_file(path, O_RDONLY);
  if (!file) throw_system_error("read", path);
  std::string line;
  const auto end_line = [&] {
    if (const auto text = bare(line); !text.empty()) visit(text);
    line.clear();
  };
  std::vector<char> buffer(kBlockBytes);
  std::uint64_t offset = range.start;
  std::uint64_t line_start = offset;
  while (const ssize_t count = pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(offset))) {
    if (count < 0) throw_system_error("read", path);
    for (std::string_view rest(buffer.data(), static_cast<std::size_t>(count)); !rest.empty();) {
      const std::string_view piece = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
      line += piece.substr(0, kMaxPayloadBytes - line.size());
      rest.remove_prefix(piece.size());
      offset += piece.size();
      if (!piece.ends_with('\n')) break;
      line_start = offset;
      end_line();
    }
  }
  if (range.is_growing) return line_start;
  end_line();
  return offset;
}

std::uint64_t file_size(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
}

namespace {

std::vector<std::string> texts_in(const Json& list) {
  std::vector<std::string> texts;
  for (const Json& element : list.elements()) texts.push_back(element.text_or_empty());
  return texts;
}

std::optional<Decision> decision_in(const Json& word) { return kDecisions.find(word.text_or_empty()); }

action::Search search_of(const Json& object) {
  Selection selection{.include = texts_in(object["include"]),
                      .exclude = texts_in(object["exclude"]),
                      .type = Selection::Type::file,
                      .skips_ignored = object["skips_ignored"].is_true(),
                      .lines = texts_in(object["lines"]),
                      .syntax = Selection::Syntax::extended,
                      .ignores_case = object["ignores_case"].is_true()};
  return {object["path"].text_or_empty(), std::move(selection), object["shows_lines"].is_true(),
          object["shows_context"].is_true()};
}

Action action_of(const Json& object) {
  const std::string kind = object["kind"].text_or_empty();
  if (kind == "shell") return action::Shell{object["command"].text_or_empty()};
  if (kind == "read") return action::Read{object["path"].text_or_empty()};
  if (kind == "write") return action::Write{object["path"].text_or_empty()};
  if (kind == "delete") return action::Delete{object["path"].text_or_empty()};
  if (kind == "search") return search_of(object);
  if (kind == "fetch") return action::Fetch{object["url"].text_or_empty()};
  if (kind == "patch") return action::Patch{object["outline"].text_or_empty()};
  if (kind == "sql") return action::Sql{object["text"].text_or_empty()};
  return action::OpaqueCode{object["language"].text_or_empty()};
}

Call call_of(const Json& line, Agent agent) {
  Call call{.agent = agent,
            .conversation = line["conversation"].text_or_empty(),
            .subagent = line["subagent"].text_or_empty(),
            .folder = line["folder"].text_or_empty(),
            .workspace = line[line["workspace"] ? "workspace" : "folder"].text_or_empty(),
            .tool = line["tool"].text_or_empty(),
            .tool_aliases = texts_in(line["aliases"]),
            .input = line["input"],
            .unchecked_input = line["unchecked_input"].is_true(),
            .roots = texts_in(line["roots"]),
            .declared_input = line["input"]};
  if (line["command"]) call.actions.emplace_back(action::Shell{line["command"].text_or_empty()});
  for (const Json& action : line["actions"].elements()) call.actions.push_back(action_of(action));
  return call;
}

std::optional<LogEntry> entry_of(const Json& line) {
  const auto time = parse_log_time(line["time"].text_or_empty());
  if (line["version"].integer() != kLogVersion || !time) return std::nullopt;
  LogEntry entry{.time = *time, .is_approval = line["event"].text() == "approval"};
  if (entry.is_approval) {
    entry.decision.id = line["id"].text_or_empty();
    return entry;
  }
  const auto agent = kAgents.find(line["agent"].text_or_empty());
  const bool missed_door = line["event"].text() == "no-door";
  const auto verdict = line["redacted"] || missed_door ? Decision::pass : decision_in(line["verdict"]);
  if (!agent || !verdict) return std::nullopt;
  entry.call = call_of(line, *agent);
  entry.is_cut = line["cut"].is_true();
  entry.decision = {.id = line["id"].text_or_empty(),
                    .project = line["project"].text_or_empty(),
                    .verdict = *verdict,
                    .policy = decision_in(line["policy"]).value_or(*verdict),
                    .rule = line["rule"].text_or_empty(),
                    .reason = line["reason"].text_or_empty(),
                    .classifier = line["classifier"].text_or_empty(),
                    .unenforced = decision_in(line["unenforced"]).value_or(Decision::pass),
                    .unenforced_rule = line["unenforced_rule"].text_or_empty(),
                    .microseconds = line["microseconds"].integer().value_or(0)};
  entry.decision.missed_door = missed_door;
  for (const Json& kind : line["redacted"].elements())
    entry.decision.redacted.push_back(kind.text_or_empty());
  return entry;
}

struct ActionSummary {
  std::string operator()(const action::Shell& shell) const { return shell.command; }
  std::string operator()(const action::Fetch& fetch) const { return fetch.url; }
  std::string operator()(const action::Sql& sql) const { return sql.text; }
  std::string operator()(const action::OpaqueCode& code) const { return code.language; }
  std::string operator()(const action::Search& search) const {
    return shell_quote(join(search.selection.lines, "|")) + " " + search.path;
  }
  std::string operator()(const action::Patch& patch) const {
    std::vector<std::string_view> paths;
    for (const std::string_view line : split(patch.text, '\n')) {
      if (line.starts_with("*** ") && contains(line, ": ")) paths.push_back(line.substr(line.find(": ") + 2));
    }
    return join(paths, " ");
  }
  std::string operator()(const auto& on_file) const { return on_file.path; }
};

}  // namespace

std::optional<LogEntry> parse_log_entry(std::string_view line) {
  return entry_of(Json::parse_or_nothing(line));
}

std::string summary_of(const Call& call) {
  if (const std::string* command = call.command()) return *command;
  std::string summary = call.tool;
  for (const Action& action : call.actions) summary.append(" ").append(std::visit(ActionSummary{}, action));
  call.declared_input.for_each_text([&](std::string_view text) { summary.append(" ").append(text); });
  return summary;
}

bool LogEntry::is_ask() const {
  if (decision.verdict != Decision::deny) return decision.verdict == Decision::ask;
  // A review, a pause and a file that cannot be saved ask too, and only the reason shows that.
  return decision.policy == Decision::ask || decision.reason.starts_with("seatbelt asks ");
}

std::vector<Call> undeclared_calls(const std::string& folder) {
  std::map<std::string, Call> by_tool;
  const auto read_line = [&](std::string_view line) {
    const auto entry = contains(line, R"("undeclared":true)") ? parse_log_entry(line) : std::nullopt;
    if (entry) by_tool.try_emplace(entry->call.tool, entry->call);
  };
  for (const std::string& path : log_files(folder)) {
    if (access(path.c_str(), R_OK) == 0 && file_size(path) > 0) read_lines(path, read_line);
  }
  std::vector<Call> calls;
  calls.reserve(by_tool.size());
  for (auto& [tool, call] : by_tool) calls.push_back(std::move(call));
  return calls;
}

bool LogFilter::admits(const LogEntry& entry) const {
  if (entry.time < since || entry.is_approval) return entry.time >= since;
  const LoggedDecision& decision = entry.decision;
  const auto is_among = [](const std::vector<std::string>& wanted, std::string_view name) {
    return wanted.empty() || std::ranges::find(wanted, name) != wanted.end();
  };
  const auto is_rule = [&](const std::string& name) {
    return name == rule || name.starts_with(rule + '.') || name.ends_with('/' + rule);
  };
  const bool has_verdict =
      is_among(verdicts, name_of(decision.verdict)) || (entry.is_ask() && is_among(verdicts, "ask"));
  return has_verdict && is_among(agents, name_of(entry.call.agent)) &&
         (rule.empty() || is_rule(decision.rule) || is_rule(decision.unenforced_rule)) &&
         (project.empty() || is_within(entry.call.folder, project) || is_within(decision.project, project));
}

std::vector<LogReader::File> LogReader::files() const {
  const std::string first_date = format_log_time(std::max(filter_.since, LogTime())).substr(0, kDateLength);
  std::vector<File> found;
  for (const std::string& path : log_files(folder_)) {
    if (struct stat status{}; base_name(path) >= first_date && stat(path.c_str(), &status) == 0)
      found.push_back({path, status.st_ino, static_cast<std::uint64_t>(status.st_size)});
  }
  return found;
}

std::optional<LogEntry> LogReader::admitted(std::string_view line) {
  auto entry = parse_log_entry(line);
  if (!entry) ++unreadable_lines_;
  if (entry && !filter_.admits(*entry)) entry.reset();
  return entry;
}

void LogReader::read_latest(const std::function<bool(const LogEntry&, std::string_view)>& visit) {
  bool wants_more = true;
  const auto read_line = [&](std::string_view line) {
    if (const auto entry = admitted(line)) wants_more = visit(*entry, line);
    return wants_more;
  };
  const std::vector<File> all = files();
  for (auto file = all.rbegin(); file != all.rend(); ++file)
    offsets_[file->inode] = wants_more ? read_lines_backward(file->path, file->size, read_line) : file->size;
}

void LogReader::read_new(const Visitor& visit) {
  const auto read_line = [&](std::string_view line) {
    if (const auto entry = admitted(line)) visit(*entry, line);
  };
  std::map<ino_t, std::uint64_t> reached;
  for (const auto& [path, inode, size] : files()) {
    const std::uint64_t offset = offsets_[inode];
    reached[inode] = offset == size ? size : read_lines(path, read_line, {offset < size ? offset : 0, true});
  }
  offsets_ = std::move(reached);
}

}  // namespace seatbelt
