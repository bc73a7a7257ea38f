#include "audit/log.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <utility>
#include <variant>

#include "audit/arguments.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "embedded.hpp"
#include "host/files.hpp"
#include "host/system_host.hpp"
#include "secrets/redact.hpp"

namespace seatbelt {
namespace {

using std::chrono::days;
using std::chrono::milliseconds;

constexpr std::string_view kBlankTime = "0000-00-00T00:00:00.000Z";

struct TimeField {
  std::size_t start, length;
};
constexpr std::array<TimeField, 7> kTimeFields{{{0, 4}, {5, 2}, {8, 2}, {11, 2}, {14, 2}, {17, 2}, {20, 3}}};

/// A longer text is cut, and its entry is not replayed.
constexpr std::size_t kLongestText = 32U << 10U;
constexpr std::size_t kMostItems = 64;

/// The fields of an entry, redacted and bounded. Empty values are left out.
class EntryFields {
 public:
  explicit EntryFields(const Detector* detector = nullptr) : detector_(detector) {}

  EntryFields part() const { return EntryFields(detector_); }
  /// An agent's ids look random.
  void id(std::string_view name, std::string_view id) {
    if (!id.empty()) word(name, detector_->likely_tokens(id).empty() ? shorten(id, kLongestText) : kRedacted);
  }
  void number(std::string_view name, long long number) { object_.number(name, number); }
  /// For seatbelt's own words, which hold no secret.
  void word(std::string_view name, std::string_view word) { object_.text(name, word); }
  void text(std::string_view name, std::string_view text) {
    if (!text.empty()) object_.json(name, quoted(text));
  }
  void flag(std::string_view name, bool is_set) {
    if (is_set) object_.boolean(name, true);
  }
  void texts(std::string_view name, const std::vector<std::string>& texts) {
    list(name, texts, [&](const std::string& text) { return quoted(text); });
  }
  template <class T, class ToJson>
  void list(std::string_view name, const std::vector<T>& items, ToJson to_json) {
    std::vector<std::string> values;
    for (const T& item : items) {
      if (values.size() < kMostItems) values.push_back(to_json(item));
    }
    was_cut = was_cut || items.size() > kMostItems;
    if (!values.empty()) object_.json(name, json_array(values));
  }
  /// An object whose members are lists of texts.
  void lists(std::string_view name, const Json& lists) {
    EntryFields members = part();
    for (const std::string& key : lists.keys())
      members.list(key, lists[key].elements(),
                   [&](const Json& text) { return quoted(text.text_or_empty()); });
    was_cut = was_cut || members.was_cut;
    object_.json(name, members.finish());
  }
  void arguments(const Json& input) { object_.json("arguments", redacted_arguments(input, *detector_)); }
  std::string finish() const { return object_.str(); }

  bool was_cut = false;

 private:
  std::string quoted(std::string_view text) {
    was_cut = was_cut || text.size() > kLongestText;
    return json_quote(redact_start(text, kLongestText, *detector_));
  }

  /// Null if it takes only words and numbers.
  const Detector* detector_;
  JsonObject object_;
};

/// The lines that name files, without those of their contents.
std::string outline_of_patch(std::string_view patch) {
  std::string outline;
  for (const std::string_view line : split(patch, '\n')) {
    const bool is_contents = line.starts_with(' ') && !contains(line, " File: ");
    if (trim(line).starts_with("*** ") && !is_contents) outline.append(trim(line)) += '\n';
  }
  return outline;
}

struct ActionWriter {
  EntryFields& fields;

  void operator()(const action::Shell& shell) { write("shell", "command", shell.command); }
  void operator()(const action::Read& read) { write("read", "path", read.path); }
  void operator()(const action::Write& written) { write("write", "path", written.path); }
  void operator()(const action::Delete& deleted) { write("delete", "path", deleted.path); }
  void operator()(const action::Fetch& fetch) { write("fetch", "url", fetch.url); }
  void operator()(const action::Patch& patch) { write("patch", "outline", outline_of_patch(patch.text)); }
  void operator()(const action::Sql& sql) { write("sql", "text", sql.text); }
  void operator()(const action::OpaqueCode& code) { write("code", "language", code.language); }
  void operator()(const action::Search& search) {
    const Selection& selection = search.selection;
    write("search", "path", search.path);
    fields.texts("lines", selection.lines);
    fields.texts("include", selection.include);
    fields.texts("exclude", selection.exclude);
    fields.flag("ignores_case", selection.ignores_case);
    fields.flag("skips_ignored", selection.skips_ignored);
    fields.flag("shows_lines", search.shows_lines);
    fields.flag("shows_context", search.shows_context);
  }

  void write(std::string_view kind, std::string_view name, std::string_view text) {
    fields.word("kind", kind);
    fields.text(name, text);
  }
};

void add_call(const Call& call, EntryFields& line) {
  line.word("agent", name_of(call.agent));
  line.id("conversation", call.conversation);
  line.id("subagent", call.subagent);
  line.text("folder", call.folder);
  if (call.workspace != call.folder) line.text("workspace", call.workspace);
  line.text("tool", call.tool);
  line.texts("aliases", call.tool_aliases);
  line.flag("unchecked_input", call.unchecked_input);
  line.texts("roots", call.roots);
  if (call.declared_input) line.lists("input", call.declared_input);
  const auto is_mcp = [](std::string_view name) { return name.starts_with("mcp__"); };
  if (call.input && (is_mcp(call.tool) || std::ranges::any_of(call.tool_aliases, is_mcp)))
    line.arguments(call.input);
  if (call.command() != nullptr && call.actions.size() == 1) return line.text("command", *call.command());
  line.list("actions", call.actions, [&](const Action& action) {
    EntryFields fields = line.part();
    std::visit(ActionWriter{fields}, action);
    line.was_cut = line.was_cut || fields.was_cut;
    return fields.finish();
  });
}

EntryFields start_line(LogTime now, std::string_view event, std::string_view id, const Detector* detector) {
  EntryFields line(detector);
  line.number("version", kLogVersion);
  line.word("time", format_log_time(now));
  line.word("event", event);
  line.word("id", id);
  line.word("user", user_name());
  line.word("machine", machine_name());
  line.word("seatbelt", embedded::kVersion);
  return line;
}

/// A day's file is set aside at this share of the bound, so that the oldest entries can go first.
constexpr long long kFilesPerBound = 8;

long long most_bytes(const LogSettings& settings) {
  return std::clamp(settings.megabytes, 1LL, 1LL << 30) << 20;
}

void remove_old_files(const LogSettings& settings, LogTime now) {
  const std::chrono::days kept(std::clamp(settings.days, 1LL, 36'500LL));
  const std::string oldest_date = format_log_time(now - kept).substr(0, kDateLength);
  const std::vector<std::string> files = log_files(settings.folder);
  // Room is left for the newest file to fill.
  long long room = most_bytes(settings) - most_bytes(settings) / kFilesPerBound;
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    struct stat status {};
    if (lstat(file->c_str(), &status) == 0) room -= status.st_size;
    if (room < 0 || base_name(*file) < oldest_date) unlink(file->c_str());
  }
}

/// Ends the torn line that comes before `start`, at the cost of its last byte. What lies before an
/// append is complete, so this cannot mistake another process's write for a torn one.
void end_torn_line(const Descriptor& file, off_t start) {
  char last = '\n';
  if (pread(file.get(), &last, 1, start - 1) != 1 || last == '\n') return;
  if (fcntl(file.get(), F_SETFL, 0) == 0 && lseek(file.get(), start - 1, SEEK_SET) >= 0)
    write_all(file.get(), "\n");
}

}  // namespace

LogTime log_time_now() { return std::chrono::floor<milliseconds>(std::chrono::system_clock::now()); }

std::string format_log_time(LogTime time) {
  const auto midnight = std::chrono::floor<days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  std::array<long long, kTimeFields.size()> numbers{
      static_cast<int>(date.year()),     static_cast<unsigned>(date.month()),
      static_cast<unsigned>(date.day()), clock.hours().count(),
      clock.minutes().count(),           clock.seconds().count(),
      clock.subseconds().count()};
  std::string text(kBlankTime);
  for (std::size_t field = 0; field < numbers.size(); ++field) {
    const auto [start, length] = kTimeFields[field];
    for (std::size_t at = start + length; at > start; numbers[field] /= 10) {
      text[--at] = static_cast<char>('0' + numbers[field] % 10);
    }
  }
  return text;
}

std::optional<LogTime> parse_log_time(std::string_view text) {
  if (text.ends_with('Z')) text.remove_suffix(1);
  if (text.size() < kDateLength || text.size() >= kBlankTime.size()) return std::nullopt;
  const std::string whole = std::string(text).append(kBlankTime.substr(text.size()));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (kBlankTime[at] == '0' ? !is_digit(whole[at]) : whole[at] != kBlankTime[at]) return std::nullopt;
  }
  const auto number = [&](std::size_t field) {
    return static_cast<int>(
        *parse_integer(whole.substr(kTimeFields[field].start, kTimeFields[field].length)));
  };
  const std::chrono::year_month_day date = std::chrono::year(number(0)) / number(1) / number(2);
  if (!date.ok() || number(3) > 23 || number(4) > 59 || number(5) > 60) return std::nullopt;
  return std::chrono::sys_days(date) + std::chrono::hours(number(3)) + std::chrono::minutes(number(4)) +
         std::chrono::seconds(number(5)) + milliseconds(number(6));
}

LogTime local_time(LogTime time) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm local{};
  localtime_r(&seconds, &local);
  return time + std::chrono::seconds(local.tm_gmtoff);
}

std::string format_local_time(LogTime time) {
  return format_log_time(local_time(time)).substr(0, kBlankTime.find('.')).replace(kDateLength, 1, " ");
}

std::optional<LogTime> parse_since(std::string_view text, LogTime now) {
  constexpr std::pair<char, long long> kUnits[] = {
      {'s', 1}, {'m', 60}, {'h', 3'600}, {'d', 86'400}, {'w', 604'800}};
  constexpr long long kMostUnits = 1'000'000;
  text = trim(text);
  for (const auto& [unit, seconds] : kUnits) {
    const auto count = text.ends_with(unit) ? parse_integer(text.substr(0, text.size() - 1)) : std::nullopt;
    if (count && *count >= 0 && *count <= kMostUnits) return now - std::chrono::seconds(*count * seconds);
  }
  const auto time = parse_log_time(replace_all(text, " ", "T"));
  return !time || text.ends_with('Z') ? time : *time - (local_time(*time) - *time);
}

std::string log_folder(std::string_view state_folder) { return join_path(state_folder, "log"); }

std::string user_name() {
  constexpr std::size_t kLongestName = 256;
  for (const char* const variable : {"USER", "LOGNAME"}) {
    if (const char* const name = std::getenv(variable); name != nullptr && *name != '\0')
      return shorten(name, kLongestName);
  }
  return std::to_string(getuid());
}

std::string machine_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

bool log_decision(const LogSettings& settings, const Call& call, const LoggedDecision& decision,
                  const Detector& detector) {
  const LogTime now = log_time_now();
  const char* const event = decision.is_verdict()  ? "decision"
                            : decision.missed_door ? "no-door"
                                                   : "redaction";
  EntryFields line = start_line(now, event, decision.id, &detector);
  add_call(call, line);
  line.flag("cut", line.was_cut);
  line.flag("undeclared", call.needs_declaration() && !call.declared_input && decision.redacted.empty());
  line.text("project", decision.project);
  if (!decision.policies.empty()) line.word("policies", decision.policies);
  line.list("places", decision.places, [&](const LoggedPlace& place) {
    EntryFields fields = line.part();
    fields.word("kind", place.kind);
    fields.text("name", place.name);
    return fields.finish();
  });
  line.texts("redacted", decision.redacted);
  if (decision.is_verdict()) line.word("verdict", name_of(decision.verdict));
  if (decision.policy != decision.verdict) line.word("policy", name_of(decision.policy));
  line.text("rule", decision.rule);
  line.text("reason", decision.reason);
  line.text("classifier", decision.classifier);
  if (decision.unenforced != Decision::pass) line.word("unenforced", name_of(decision.unenforced));
  line.text("unenforced_rule", decision.unenforced_rule);
  line.number("microseconds", decision.microseconds);
  return append_log_line(settings, now, line.finish() + '\n');
}

bool log_approval(const LogSettings& settings, std::string_view id) {
  const LogTime now = log_time_now();
  return append_log_line(settings, now, start_line(now, "approval", id, nullptr).finish() + '\n');
}

std::vector<std::string> log_files(const std::string& folder) {
  constexpr std::size_t kMostFiles = 100'000;
  std::vector<std::string> paths;
  for (const FolderEntry& entry : SystemHost().list(folder, kMostFiles)) {
    const bool is_log =
        entry.name.ends_with(kLogExtension) && parse_log_time(entry.name.substr(0, kDateLength));
    if (is_log && entry.kind == FileKind::file) paths.push_back(join_path(folder, entry.name));
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool append_log_line(const LogSettings& settings, LogTime now, std::string_view line) {
  const std::string time = format_log_time(now);
  const std::string path = join_path(settings.folder, time.substr(0, kDateLength)).append(kLogExtension);
  constexpr int kFlags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW;
  Descriptor file = open_file(path, kFlags);
  if (!file && errno == ENOENT && make_folders(settings.folder)) file = open_file(path, kFlags);
  // One write, never the rest of a short one: that could land inside another process's line.
  const ssize_t written = file ? write(file.get(), line.data(), line.size()) : -1;
  if (written < 0) return false;

  const off_t end = lseek(file.get(), 0, SEEK_CUR);
  if (end > written) end_torn_line(file, end - written);
  const bool is_full = end > most_bytes(settings) / kFilesPerBound;
  if (is_full) {
    // A process that has the file open still appends to it. A digit sorts before the extension.
    const std::string aside = time.substr(0, kDateLength) + '.' +
                              replace_all(time.substr(kDateLength + 1), ":", "") + '.' +
                              std::to_string(getpid()) + '.' + std::to_string(end);
    std::rename(path.c_str(), join_path(settings.folder, aside).append(kLogExtension).c_str());
  }
  if (is_full || end == written) remove_old_files(settings, now);
  if (static_cast<std::size_t>(written) == line.size()) return true;
  errno = ENOSPC;
  return false;
}

}  // namespace seatbelt
