#include "audit/log.hpp"

#include <variant>
#include <vector>

#include <utility>
#include "agents/json.hpp"
#include "audit/log_files.hpp"
#include "audit/redact.hpp"
#include "audit/times.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// A longer text is cut, and its entry is not replayed.
constexpr std::size_t kLongestText = 32U << 10U;
constexpr std::size_t kMostItems = 64;

/// A JSON object in the making. Empty values are left out.
class JsonFields {
 public:
  void raw(std::string_view name, std::string_view json) {
    text_.append(text_.empty() ? "{\"" : ",\"").append(name).append("\":").append(json);
  }
  /// For seatbelt's own words, which need no escapes.
  void word(std::string_view name, std::string_view word) { raw(name, std::string("\"").append(word) + '"'); }
  void text(std::string_view name, std::string_view text) {
    if (!text.empty()) raw(name, quoted(text));
  }
  void flag(std::string_view name, bool is_set) {
    if (is_set) raw(name, "true");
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
    if (!values.empty()) raw(name, '[' + join(values, ",") + ']');
  }
  std::string finish() { return std::move(text_) + '}'; }

  bool was_cut = false;

 private:
  std::string quoted(std::string_view text) {
    was_cut = was_cut || text.size() > kLongestText;
    return json_quote(redact_start(text, kLongestText));
  }

  std::string text_;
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
  JsonFields& fields;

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
  }

  void write(std::string_view kind, std::string_view name, std::string_view text) {
    fields.word("kind", kind);
    fields.text(name, text);
  }
};

void add_call(const Call& call, JsonFields& line) {
  line.word("agent", name_of(call.agent));
  line.text("conversation", call.conversation);
  line.text("subagent", call.subagent);
  line.text("folder", call.folder);
  if (call.workspace != call.folder) line.text("workspace", call.workspace);
  line.text("tool", call.tool);
  line.texts("aliases", call.tool_aliases);
  line.flag("unchecked_input", call.unchecked_input);
  if (call.command() != nullptr && call.actions.size() == 1) return line.text("command", *call.command());
  line.list("actions", call.actions, [&](const Action& action) {
    JsonFields fields;
    std::visit(ActionWriter{fields}, action);
    line.was_cut = line.was_cut || fields.was_cut;
    return fields.finish();
  });
}

JsonFields start_line(LogTime now, std::string_view event, std::string_view id) {
  JsonFields line;
  line.raw("version", std::to_string(kLogVersion));
  line.word("time", format_log_time(now));
  line.word("event", event);
  line.text("id", id);
  return line;
}

}  // namespace

std::string log_folder(std::string_view state_folder) { return join_path(state_folder, "log"); }

bool log_decision(const LogSettings& settings, const Call& call, const LoggedDecision& decision) {
  const LogTime now = log_time_now();
  JsonFields line = start_line(now, "decision", decision.id);
  add_call(call, line);
  line.flag("cut", line.was_cut);
  line.text("project", decision.project);
  line.word("verdict", name_of(decision.verdict));
  if (decision.policy != decision.verdict) line.word("policy", name_of(decision.policy));
  line.text("rule", decision.rule);
  line.text("reason", decision.reason);
  line.text("classifier", decision.classifier);
  if (decision.unenforced != Decision::pass) line.word("unenforced", name_of(decision.unenforced));
  line.text("unenforced_rule", decision.unenforced_rule);
  line.raw("microseconds", std::to_string(decision.microseconds));
  return append_log_line(settings, now, line.finish() + '\n');
}

bool log_approval(const LogSettings& settings, std::string_view id) {
  const LogTime now = log_time_now();
  return append_log_line(settings, now, start_line(now, "approval", id).finish() + '\n');
}

}  // namespace seatbelt
