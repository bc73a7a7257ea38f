// `undo`: shows what calls destroyed, and puts it back.
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "audit/log.hpp"
#include "audit/reader.hpp"
#include "base/display.hpp"
#include "base/format.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "cli/subcommand.hpp"
#include "cli/terminal.hpp"
#include "guard/journal.hpp"
#include "guard/layers.hpp"
#include "guard/pipeline.hpp"
#include "host/system_host.hpp"
#include "undo/restore.hpp"

namespace seatbelt {
namespace {

using undo::Change;
using undo::Entry;
using Kind = undo::Item::Kind;

constexpr std::size_t kLongestCall = 100;
constexpr std::size_t kMostRows = 40;

LogTime log_time_of(FileTime time) {
  return std::chrono::floor<std::chrono::milliseconds>(
      std::chrono::sys_time<std::chrono::nanoseconds>(std::chrono::nanoseconds(time)));
}

std::string_view action_of(const Change& change) {
  return change.item.kind == Kind::absent ? "remove" : change.replaces ? "replace" : "restore";
}

class Undo {
 public:
  explicit Undo(const CommandLine& arguments) : arguments_(arguments) {
    for (const std::string& given : arguments.all("--path")) {
      const std::string path = absolute_path(given);
      paths_.push_back(
          resolve_links(path, false, [&](const std::string& at) { return host_.link_target(at); }));
    }
  }

  int run() {
    std::vector<Entry> entries = chosen_entries();
    if (arguments_.has("--list")) return list(entries);
    std::vector<Change> changes;
    if (arguments_.has("--since") || arguments_.has("ENTRY")) {
      changes = plan(entries);
    } else {
      while (!entries.empty() && (changes = plan({entries.back()})).empty()) entries.pop_back();
      if (!entries.empty()) entries = {entries.back()};
    }
    if (changes.empty()) {
      if (as_json_) print_json({}, {}, "");
      print_error(entries.empty() ? "Nothing that was saved" + scope() + " is gone or changed.\n"
                                  : "All is as it was before.\n");
      return 1;
    }
    if (!as_json_) print_plan(entries, changes);
    if (arguments_.has("--dry-run") || !is_confirmed()) {
      if (as_json_) print_json(entries, changes, "");
      return arguments_.has("--dry-run") ? 0 : 1;
    }
    return restore(entries, changes);
  }

 private:
  std::string scope() const { return paths_.empty() ? " in " + printable(project_) : " for that path"; }

  std::vector<Entry> chosen_entries() const {
    std::vector<Entry> entries = undo::entries_in(settings_.folder);
    if (const auto name = arguments_.value("ENTRY")) {
      std::erase_if(entries, [&](const Entry& entry) { return !entry.id.starts_with(*name); });
      if (entries.size() == 1) return entries;
      throw std::runtime_error(format_text("{} named {}; `seatbelt undo --list` shows what is saved",
                                           entries.empty() ? "no saved call is" : "several saved calls are",
                                           printable(*name)));
    }
    const LogTime since = chosen_filter(arguments_).since;
    std::erase_if(entries,
                  [&](const Entry& entry) { return log_time_of(entry.time) < since || !is_wanted(entry); });
    return entries;
  }

  /// A path picks entries from any project.
  bool is_wanted(const Entry& entry) const {
    try {
      const undo::EntryReader reader(entry);
      if (paths_.empty() && reader.heading().project != project_) return false;
      const auto fits = [&](const undo::Item& item) {
        return paths_.empty() || std::ranges::any_of(paths_, [&](const std::string& path) {
                 return is_within(item.path, path);
               });
      };
      return std::ranges::any_of(reader.items(), fits);
    } catch (const std::runtime_error& error) {
      print_error(format_text("seatbelt: {}, and is left out\n", error.what()));
      return false;
    }
  }

  std::vector<Change> plan(const std::vector<Entry>& entries) const {
    return undo::plan(entries, paths_, [&](const undo::Heading& heading) {
      // Where no end was reported, the call is taken to have been quick.
      return Journal(heading.conversation, host_).end_after(heading.time).value_or(heading.time + kSecond);
    });
  }

  static JsonObject json_of(const Entry& entry) {
    const undo::Heading heading = undo::EntryReader(entry).heading();
    JsonObject object;
    object.text("entry", entry.id)
        .text("time", format_log_time(log_time_of(entry.time)))
        .text("project", heading.project);
    return object.text("call", heading.call).number("bytes", entry.size);
  }

  static std::vector<std::string> row_of(const Entry& entry) {
    return {printable(entry.id.substr(0, kEntryNameLength)), format_local_time(log_time_of(entry.time)),
            printable(shorten(undo::EntryReader(entry).heading().call, kLongestCall))};
  }

  int list(const std::vector<Entry>& entries) const {
    std::vector<std::vector<std::string>> rows{{"ENTRY", "TIME", "SAVED", "CALL"}};
    std::vector<std::string> objects;
    for (const Entry& entry : entries) {
      const std::size_t items = undo::EntryReader(entry).items().size();
      objects.push_back(json_of(entry).number("items", items).str());
      rows.push_back(row_of(entry));
      rows.back().insert(rows.back().end() - 1, counted(items, "item"));
    }
    if (as_json_)
      print_out(ascii_json(JsonObject().number("version", 1).json("entries", json_array(objects)).str()) +
                '\n');
    if (!as_json_ && !entries.empty()) print_out(columns(rows));
    if (entries.empty()) print_error("Nothing is saved" + scope() + ".\n");
    return 0;
  }

  std::string shown(const undo::Item& item) const {
    if (item.kind == Kind::branch) return "the branch " + printable(item.name());
    if (item.kind == Kind::stash) return "the stash " + printable(item.name());
    const bool is_below = item.path != folder_ && is_within(item.path, folder_) && folder_ != "/";
    return printable(item.path.substr(is_below ? folder_.size() + 1 : 0)) +
           (item.kind == Kind::folder ? "/" : "");
  }

  void print_plan(const std::vector<Entry>& entries, const std::vector<Change>& changes) const {
    std::vector<std::vector<std::string>> calls, rows;
    std::ranges::transform(entries, std::back_inserter(calls), row_of);
    for (const Change& change : changes) {
      const std::string note = !change.obstacle.empty() ? " (" + printable(change.obstacle) + ")"
                               : change.changed_since   ? " (it has changed since the call)"
                                                        : "";
      if (rows.size() < kMostRows || !note.empty() || arguments_.has("--dry-run"))
        rows.push_back(
            {std::string(change.obstacle.empty() ? action_of(change) : "skip"), shown(change.item) + note});
    }
    print_out(columns(calls) + "\n" + columns(rows, "  "));
    if (rows.size() < changes.size())
      print_out(format_text("  and {} more; --dry-run lists all\n", changes.size() - rows.size()));
  }

  static void print_json(const std::vector<Entry>& entries, const std::vector<Change>& changes,
                         std::string_view saved_as) {
    std::vector<std::string> calls, objects;
    calls.reserve(entries.size());
    for (const Entry& entry : entries) calls.push_back(json_of(entry).str());
    for (const Change& change : changes) {
      const undo::Item& item = change.item;
      JsonObject object = JsonObject().text("path", item.path).text("action", action_of(change));
      if (item.is_ref()) object.text(item.kind == Kind::branch ? "branch" : "stash", item.detail);
      if (!change.obstacle.empty()) object.text("obstacle", change.obstacle);
      objects.push_back(object.boolean("changed_since", change.changed_since).str());
    }
    JsonObject all;
    all.number("version", 1)
        .json("entries", json_array(calls))
        .json("changes", json_array(objects))
        .boolean("done", !saved_as.empty());
    print_out(ascii_json((saved_as.empty() ? all : all.text("saved_as", saved_as)).str()) + '\n');
  }

  /// Unlike other questions, this one is not answered by the lack of a terminal.
  bool is_confirmed() const {
    if (arguments_.has("--yes") || (isatty(STDIN_FILENO) != 0 && !as_json_))
      return confirm("Undo this?", arguments_);
    print_error("Nothing was changed. Add --yes to undo this.\n");
    return false;
  }

  int restore(const std::vector<Entry>& entries, std::vector<Change>& changes) const {
    const std::string project = undo::EntryReader(entries.back()).heading().project;
    const undo::Heading heading{new_entry_id(), time_now(), project,
                                "seatbelt undo " + entries.front().id.substr(0, kEntryNameLength)};
    undo::restore(changes, settings_, heading);
    std::size_t failed = 0;
    for (const Change& change : changes) {
      failed += change.obstacle.empty() ? 0 : 1;
      if (!change.obstacle.empty())
        print_error(format_text("seatbelt: {} is not restored: {}\n", shown(change.item),
                                printable(change.obstacle)));
    }
    const bool is_saved = std::ranges::count(undo::entries_in(settings_.folder), heading.id, &Entry::id) > 0;
    if (as_json_) {
      print_json(entries, changes, heading.id);
    } else {
      print_out(format_text(
          "Made {}.{}\n", counted(changes.size() - failed, "change"),
          is_saved ? " `seatbelt undo " + heading.id.substr(0, kEntryNameLength) + "` takes that back."
                   : ""));
    }
    return failed == 0 ? 0 : 1;
  }

  const CommandLine& arguments_;
  const bool as_json_ = arguments_.has("--json");
  const SystemHost host_{};
  const std::string folder_ = working_folder();
  const std::string project_ = undo_project(project_of(folder_, host_), folder_, host_);
  const undo::Settings settings_ = undo::settings_of(load_layers({}, host_).trusted(), host_);
  std::vector<std::string> paths_;
};

}  // namespace

Subcommand undo_subcommand() {
  return {
      .name = "undo",
      .summary = "Bring back what a call deleted or overwrote",
      .description =
          "Shows the latest call in this project that destroyed something, and restores that once you "
          "confirm. "
          "What it replaces is saved first, so an undo can be undone. Exits 1 if there is nothing to undo, "
          "or if something was not restored.",
      .parameters = {{"ENTRY", "The call to undo, as `seatbelt log` or --list names it"},
                     {"--list", "List the saved calls, and change nothing"},
                     {"--since", "Undo every call since then, such as 20m or 2027-01-31", "TIME"},
                     {"--path", "Only this file or folder, from whichever project", "PATH",
                      CliParameter::Count::many},
                     {"--dry-run", "Say what would change, and change nothing"},
                     {"--json", "Print one JSON object"},
                     yes_parameter()},
      .run = [](const CommandLine& arguments) { return Undo(arguments).run(); }};
}

}  // namespace seatbelt
