// What the model is shown: the user's messages, the tool calls and the analysis, redacted and bounded.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "agents/transcript.hpp"
#include "classifier/classifier.hpp"

namespace seatbelt::classifier {

/// Lines of JSON, in which all untrusted text is inside strings.
struct Evidence {
  /// The user's messages and the earlier calls, oldest first.
  std::string conversation;
  /// The pending call, its effects and its scripts.
  std::string pending;
};

/// Keeps the end of a conversation, within bounds. Repeats of a call, the pending one too, are left
/// out, so that trying a call again does not change the evidence.
class Recollection {
 public:
  explicit Recollection(const Call& pending);

  /// Takes entries from the newest to the oldest.
  void add_earlier(const TranscriptEntry& entry);
  /// Takes those of a transcript, from its end. One that cannot be read has none.
  void add_transcript(const std::string& path);
  std::string text() const;

 private:
  std::vector<std::string> lines_;
  std::set<std::string> calls_;
  std::size_t message_bytes_ = 0;
  bool is_partial_ = false;
};

/// The call itself is never cut. Throws Failure if it is too large to send whole.
std::string describe_pending(const PendingCall& pending, const Host& host);

}  // namespace seatbelt::classifier
