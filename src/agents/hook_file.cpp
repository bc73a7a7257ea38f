#include "agents/hook_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "agents/json_edit.hpp"
#include "text/path.hpp"
#include "text/plain_words.hpp"
#include "text/strings.hpp"
#include "text/utf8.hpp"

namespace seatbelt::agents {
namespace {

/// The program that an entry starts with the single argument `hook`, if it does.
std::string hook_program(const HookEntry& entry) {
  if (const auto command = entry.shell_command()) {
    const auto words = plain_words(trim(*command), Dollars::kept);
    return words && words->size() == 2 && words->back() == "hook" ? words->front() : "";
  }
  const Json& hook = entry.hook;
  return hook["args"].compact() == R"(["hook"])" ? hook[hook["exec"] ? "exec" : "command"].text_or_empty()
                                                 : "";
}

/// The nodes from the top of the file down to an entry.
std::vector<const JsonNode*> path_to(const HookEntry& entry, const JsonNode& root, bool grouped) {
  std::vector<const JsonNode*> path{&root, root.member("hooks")};
  path.push_back(path.back()->member(entry.event));
  path.push_back(&path.back()->children[entry.group]);
  if (grouped) {
    path.push_back(path.back()->member("hooks"));
    path.push_back(&path.back()->children[entry.index]);
  }
  return path;
}

}  // namespace

HookFile::HookFile(const Setup& setup, std::string path, std::string text, std::string program)
    : setup_(setup), path_(std::move(path)), text_(std::move(text)), program_(std::move(program)) {
  if (trim(text_).empty() || trim(text_) == kByteOrderMark) text_ += "{}\n";
  try {
    if (!document().is_object()) throw UnusableSettings(path_, "it is not a JSON object");
  } catch (const InvalidJson& error) {
    throw UnusableSettings(path_, error.what());
  }
}

Json HookFile::document() const { return Json::parse(text_, Json::Comments::skipped); }

std::vector<HookEntry> HookFile::entries() const {
  const Json events = document()["hooks"];
  std::vector<HookEntry> found;
  for (const std::string& event : events.keys()) {
    const std::vector<Json> groups = events[event].elements();
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const auto hooks =
          setup_.groups_entries ? groups[group]["hooks"].elements() : std::vector{groups[group]};
      for (std::size_t index = 0; index < hooks.size(); ++index) {
        HookEntry entry{event, group, index, hooks[index], groups[group]["matcher"]};
        const std::string program = hook_program(entry);
        if (program == program_ || base_name(program) == "seatbelt") entry.program = program;
        found.push_back(std::move(entry));
      }
    }
  }
  return found;
}

void HookFile::require_loadable() const {
  const auto refuse = [&](std::string_view what) {
    throw UnusableSettings(path_, fmt::format("it has {}, so {} loads no hook from it", what, setup_.title));
  };
  if (!setup_.takes_byte_order_mark && text_.starts_with(kByteOrderMark)) refuse("a byte-order mark");
  if (!setup_.takes_comments && has_comment(text_, 0, text_.size())) refuse("a comment");
  const JsonNode root = outline_of(text_);
  const JsonNode* events = root.member("hooks");
  if (events == nullptr) return;
  if (text_[events->begin] != '{') refuse("a `hooks` that is not an object");
  for (const std::string_view event : split_words(setup_.events)) {
    const JsonNode* list = events->member(event);
    if (list != nullptr && text_[list->begin] != '[')
      refuse(fmt::format("a `{}` that is not an array", event));
  }
}

void HookFile::add_ours() {
  require_loadable();
  if (const JsonNode root = outline_of(text_); !setup_.groups_entries && root.member("version") == nullptr) {
    append_child(text_, root, R"("version":1)");
  }
  if (const JsonNode root = outline_of(text_); root.member("hooks") == nullptr) {
    append_child(text_, root, R"("hooks":{})");
  }
  for (const std::string_view event : split_words(setup_.events)) register_for(event);
}

void HookFile::register_for(std::string_view event) {
  const std::string wanted = setup_.entry(program_, event == setup_.guarding_event());
  std::vector<HookEntry> ours = entries();
  std::erase_if(ours, [&](const HookEntry& entry) { return !entry.is_ours() || entry.event != event; });
  const auto kept = std::ranges::find_if(ours, &HookEntry::sees_every_tool);
  const JsonNode root = outline_of(text_);
  if (kept == ours.end()) {
    const std::string item = setup_.groups_entries ? fmt::format(R"({{"hooks":[{}]}})", wanted) : wanted;
    const JsonNode& events = *root.member("hooks");
    if (const JsonNode* list = events.member(event)) {
      append_child(text_, *list, item);
    } else {
      append_child(text_, events, fmt::format(R"("{}":[{}])", event, item));
    }
  } else {
    if (kept->hook.compact() != Json::parse(wanted).compact()) {
      replace_value(text_, *path_to(*kept, root, setup_.groups_entries).back(), wanted);
    }
    ours.erase(kept);
  }
  std::for_each(ours.rbegin(), ours.rend(), [&](const HookEntry& entry) { remove(entry); });
}

void HookFile::remove_ours() {
  const std::vector<HookEntry> all = entries();
  // From the end, so that the positions of the rest hold.
  for (auto entry = all.rbegin(); entry != all.rend(); ++entry) {
    if (entry->is_ours()) remove(*entry);
  }
}

void HookFile::remove(const HookEntry& entry) {
  const JsonNode root = outline_of(text_);
  const std::vector<const JsonNode*> path = path_to(entry, root, setup_.groups_entries);
  constexpr std::size_t kGroup = 3;
  // A file with a version must keep its `hooks`.
  const std::size_t highest = setup_.groups_entries ? 1 : 2;
  std::size_t level = path.size() - 1;
  const auto parent_goes_too = [&] {
    const JsonNode& parent = *path[level - 1];
    if (has_comment(text_, parent.start, parent.end)) return false;
    return level - 1 == kGroup || parent.children.size() == 1;
  };
  while (level > highest && parent_goes_too()) --level;
  // A group needs its list, even an empty one.
  if (level == kGroup + 1) ++level;
  remove_child(text_, *path[level - 1], *path[level]);
}

}  // namespace seatbelt::agents
