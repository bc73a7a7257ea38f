#include "policy/rules/index.hpp"

#include <bit>
#include <numeric>

#include "base/hash.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

/// Where a key's text was found, so that the same text in another place gives another key.
enum Branch : Key { kWhole, kStart, kExtension, kFirstPart };

constexpr std::size_t kStartLength = 3;
/// Stands for the subcommand of a command that a pattern with any subcommand could match.
constexpr std::string_view kAnySubcommand = "*";

/// Not a wildcard, nor what may differ between an SQL pattern and a statement that it matches.
constexpr bool is_plain_char(char c) {
  constexpr std::string_view kOthers = "*?[]\\; \t\r\n";
  return is_identifier_char(c) || kOthers.find(c) == kOthers.npos;
}

Key key_of(Key branch, std::string_view text) {
  std::uint64_t hash = kEmptyHash + (std::uint64_t{branch} << 8U);
  // All bytes past ASCII count alike, since a path may have them in another case.
  for (const char c : text) hash = quick_hash(static_cast<signed char>(c) < 0 ? '~' : lower(c), hash);
  return static_cast<Key>(hash ^ (hash >> 29U));
}

bool is_plain(std::string_view glob) { return std::ranges::all_of(glob, is_plain_char); }

/// Plain words one space apart, as in a statement.
bool is_plain_phrase(std::string_view glob) {
  return std::ranges::all_of(split(glob, ' '),
                             [](std::string_view word) { return !word.empty() && is_plain(word); });
}

/// What follows the last wildcard.
std::string_view plain_end(std::string_view glob) {
  return {std::find_if_not(glob.rbegin(), glob.rend(), is_plain_char).base(), glob.end()};
}

template <class Visit>
void for_each_piece(std::string_view text, char separator, Visit visit) {
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) visit(piece);
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
}

/// Whether a few keys can stand for the operands, any of which may be a pattern's second word.
bool has_simple_operands(const Command& command) {
  constexpr std::size_t kMostOperands = 8;
  const auto is_simple = [](const Value& word) { return word.is_known() && !contains(word.text, '/'); };
  return command.operands.size() <= kMostOperands && std::ranges::all_of(command.operands, is_simple);
}

bool is_plain_subcommand(std::string_view word) {
  return is_plain(word) && !is_option_word(word) && !word.starts_with('~');
}

}  // namespace

Key name_glob_key(std::string_view glob) {
  if (is_plain(glob) || (contains(glob, ' ') && is_plain_phrase(glob))) return key_of(kWhole, glob);
  const std::string_view first_part = glob.substr(0, glob.find('/'));
  if (is_plain(first_part)) return key_of(kFirstPart, first_part);
  const std::string_view start = glob.substr(0, kStartLength);
  if (start.size() == kStartLength && is_plain(start)) return key_of(kStart, start);
  const std::string_view end = plain_end(glob);
  return contains(end, '.') ? key_of(kExtension, end.substr(end.rfind('.'))) : kAlways;
}

void add_name_keys(std::string_view name, Keys& keys) {
  keys.push_back(key_of(kWhole, name));
  if (contains(name, '/')) keys.push_back(key_of(kFirstPart, name.substr(0, name.find('/'))));
  if (name.size() >= kStartLength) keys.push_back(key_of(kStart, name.substr(0, kStartLength)));
  if (const auto dot = name.rfind('.'); dot != name.npos)
    keys.push_back(key_of(kExtension, name.substr(dot)));
}

Key path_glob_key(std::string_view glob) {
  const auto segments = split_words(glob, "/");
  for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
    const Key key = *segment == "." || *segment == ".." ? kAlways : name_glob_key(*segment);
    if (key != kAlways) return key;
  }
  return kAlways;
}

void add_path_keys(std::string_view path, Keys& keys) {
  for_each_piece(path, '/', [&](std::string_view segment) { add_name_keys(segment, keys); });
}

Key host_glob_key(std::string_view glob) {
  if (is_plain(glob)) return key_of(kWhole, glob);
  const std::string_view end = plain_end(glob);
  return contains(end, '.') ? key_of(kWhole, end.substr(end.find('.') + 1)) : kAlways;
}

void add_host_keys(std::string_view host, Keys& keys) {
  constexpr std::size_t kLongestHost = 255;
  host.remove_prefix(host.size() - std::min(host.size(), kLongestHost + 1));
  keys.push_back(key_of(kWhole, host));
  for (auto dot = host.find('.'); dot != host.npos; dot = host.find('.', dot + 1)) {
    keys.push_back(key_of(kWhole, host.substr(dot + 1)));
  }
}

void add_pattern_keys(const CommandPattern& pattern, Keys& keys) {
  if (pattern.words.empty()) return;
  const bool has_subcommand =
      pattern.words.size() > 1 &&
      std::all_of(pattern.words[1].begin(), pattern.words[1].end(), is_plain_subcommand);
  for (const std::string_view glob : pattern.words[0]) {
    const Key program = contains(glob, '/') ? kAlways : name_glob_key(glob);
    if (!has_subcommand || program == kAlways || !is_plain(glob)) {
      keys.push_back(program);
      continue;
    }
    keys.push_back(key_of(program, kAnySubcommand));
    for (const std::string_view word : pattern.words[1]) keys.push_back(key_of(program, word));
  }
}

void add_command_keys(const Command& command, Keys& keys) {
  const auto add_program = [&](std::string_view name) {
    add_name_keys(name, keys);
    const Key program = key_of(kWhole, name);
    const auto add_word = [&](std::string_view word) { keys.push_back(key_of(program, word)); };
    if (!command.subcommands.empty()) {
      for_each_piece(command.subcommands.front(), ' ', add_word);
    } else if (has_simple_operands(command)) {
      for (const Value& operand : command.operands) add_word(operand.text);
    } else {
      add_word(kAnySubcommand);
    }
  };
  for_each_piece(command.names, ' ', add_program);
  if (!command.declared) add_program(kUndeclared);
}

Index Index::of(const std::vector<Entry>& entries, flat::Arena& arena) {
  if (entries.empty()) return {};
  const std::size_t buckets = std::bit_ceil(entries.size());
  std::vector<std::uint32_t> starts(buckets + 1);
  for (const Entry& entry : entries) ++starts[entry.key & (buckets - 1)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Entry> grouped(entries.size());
  for (const Entry& entry : entries) grouped[--starts[entry.key & (buckets - 1)]] = entry;
  return {arena.list(grouped), arena.list(starts)};
}

}  // namespace seatbelt
