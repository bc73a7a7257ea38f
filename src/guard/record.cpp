#include "guard/record.hpp"

#include <algorithm>

#include "guard/fingerprint.hpp"
#include "guard/storage.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kHeader = "seatbelt-conversation 1\n";
constexpr std::string_view kChecksum = "\nend ";

template <class... Numbers>
void add_line(std::string& text, std::string_view key, Numbers... numbers) {
  text += key;
  ((text += " " + std::to_string(numbers)), ...);
  text += '\n';
}

void read_line(std::string_view line, Record& record) {
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() < 2) return;
  const std::string_view key = words[0];
  const auto digest = [&] { return parse_unsigned(words[1]); };
  const auto number = [&](std::size_t at) {
    return at < words.size() ? parse_integer(words[at]).value_or(0) : 0;
  };
  Escalation& escalation = record.escalation;
  if (key == "folder") record.first_folder = percent_decode(line.substr(key.size() + 1));
  if (key == "used") record.used = number(1);
  if (key == "happened") record.happened.insert(digest());
  if (key == "marked") record.marked.insert(digest());
  if (key == "row") escalation.row = number(1);
  if (key == "total") escalation.total = number(1);
  if (key == "secrets") escalation.secrets_time = number(1);
  if (key == "call") escalation.call = digest();
  if (key == "attempt") escalation.attempts.push_back({digest(), number(2)});
  if (key == "pause") escalation.pause = std::min(static_cast<Pause>(number(1)), Pause::damage);
  if (key == "question" && words.size() > 2) {
    record.questions.push_back({std::string(words[1]), std::string(words[2]), number(3) != 0});
  }
}

}  // namespace

void Record::resume() {
  escalation = {};
  for (Question& question : questions) question.resumes = false;
}

std::string encode(const Record& record) {
  std::string text(kHeader);
  add_line(text, "folder " + escape_line(record.first_folder));
  add_line(text, "used", record.used);
  for (const Label label : record.happened) add_line(text, "happened", label);
  for (const Label label : record.marked) add_line(text, "marked", label);
  const Escalation& escalation = record.escalation;
  add_line(text, "row", escalation.row);
  add_line(text, "total", escalation.total);
  add_line(text, "secrets", escalation.secrets_time);
  add_line(text, "call", escalation.call);
  add_line(text, "pause", static_cast<int>(escalation.pause));
  for (const Escalation::Attempt& attempt : escalation.attempts)
    add_line(text, "attempt", attempt.target, attempt.row);
  for (const Record::Question& question : record.questions) {
    add_line(text, "question " + question.id + " " + question.entry, question.resumes ? 1 : 0);
  }
  text.pop_back();
  const std::uint64_t checksum = quick_digest(text);
  return text.append(kChecksum).append(std::to_string(checksum)).append("\n");
}

std::optional<Record> decode_record(std::string_view text) {
  Record record;
  if (text.empty()) return record;
  const std::size_t end = text.find(kChecksum);
  if (!text.starts_with(kHeader) || end == text.npos) return std::nullopt;
  const std::string_view body = text.substr(0, end);
  if (parse_unsigned(text.substr(end + kChecksum.size())) != quick_digest(body)) return std::nullopt;
  for (const std::string_view line : split(body, '\n')) read_line(line, record);
  return record;
}

}  // namespace seatbelt
