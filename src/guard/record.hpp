// The part of a conversation's state that every call reads, and its stored form.
#pragma once

#include <ctime>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/judge.hpp"
#include "guard/escalation.hpp"

namespace seatbelt {

struct Record {
  /// An ask that the user may still answer.
  struct Question {
    /// Recognises the call when it has run.
    std::string id;
    /// The ask's entry in the log.
    std::string entry;
    /// A yes also ends the pause.
    bool resumes = false;
  };

  /// Empty in a conversation that has not begun.
  std::string first_folder;
  /// When the conversation was last in use, to within a day.
  std::time_t used = 0;
  std::set<Label> happened;
  /// The labels that have a file of marked paths.
  std::set<Label> marked;
  Escalation escalation;
  std::vector<Question> questions;

  /// The user has stepped in: ends the pause and forgets the denials.
  void resume();
};

std::string encode(const Record& record);
/// Nothing if the text is damaged or of another version. Empty text is a new record.
std::optional<Record> decode_record(std::string_view text);

}  // namespace seatbelt
