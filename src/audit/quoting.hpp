// Which quotes are open at each point of a text that may be a shell command. It never fails, so that
// prose and commands that do not parse can be redacted too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

class QuoteTracker {
 public:
  explicit QuoteTracker(std::string_view text) : text_(text) {}

  /// Positions must not decrease.
  void advance_to(std::size_t position);
  /// `'`, `"`, or 0 outside quotes.
  char quote() const { return open_.empty() || open_.back() == '(' ? '\0' : open_.back(); }
  /// In a here-document, where the shell's operators are ordinary text.
  bool in_document() const { return in_document_; }

 private:
  void step();
  void start_line();
  void note_document();

  std::string_view text_;
  std::size_t at_ = 0;
  /// The open quotes and parentheses, outermost first.
  std::string open_;
  /// The delimiters of the here-documents, and how many of those have ended.
  std::vector<std::string_view> delimiters_;
  std::size_t ended_ = 0;
  /// How much of `open_` was there before the here-document or comment, whose quotes end with the line.
  std::size_t outside_ = 0;
  bool in_document_ = false;
  bool in_comment_ = false;
};

}  // namespace seatbelt
