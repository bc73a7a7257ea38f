#include "audit/quoting.hpp"

#include <algorithm>

#include "audit/secrets.hpp"
#include "text/strings.hpp"

namespace seatbelt {

void QuoteTracker::advance_to(std::size_t position) {
  while (at_ < std::min(position, text_.size())) step();
}

void QuoteTracker::note_document() {
  const std::size_t start = end_of_run(text_, at_, [](char c) { return contains("- \t'\"\\", c); });
  const std::size_t end = end_of_run(text_, start, is_identifier_char);
  if (end > start && !is_digit(text_[start])) delimiters_.push_back(text_.substr(start, end - start));
}

void QuoteTracker::start_line() {
  if (in_document_ || in_comment_) open_.resize(outside_);
  in_comment_ = false;
  if (quote() != '\0') return;
  in_document_ = ended_ < delimiters_.size();
  outside_ = open_.size();
  if (in_document_ && trim(text_.substr(at_, text_.find('\n', at_) - at_)) == delimiters_[ended_]) ++ended_;
}

void QuoteTracker::step() {
  const char c = text_[at_++];
  const char before = at_ > 1 ? text_[at_ - 2] : ' ';
  const bool is_prose = in_document_ || in_comment_;
  if (c == '\n') {
    start_line();
  } else if (quote() != '\0' && c == quote()) {
    open_.pop_back();
  } else if (quote() == '\'') {
    return;
  } else if (c == '\\') {
    if (!is_prose || !text_.substr(at_).starts_with('\n')) at_ = std::min(at_ + 1, text_.size());
  } else if (c == '(' && !is_prose && (quote() == '\0' || before == '$')) {
    open_ += c;
  } else if (quote() == '\0') {
    const bool is_apostrophe = c == '\'' && is_prose && is_letter(before);
    if (c == '"' || (c == '\'' && !is_apostrophe)) open_ += c;
    if (is_prose) return;
    if (c == ')' && !open_.empty()) open_.pop_back();
    if (c == '<' && before == '<' && (at_ < 3 || text_[at_ - 3] != '<')) note_document();
    if (c == '#' && contains(kBlanks, before)) {
      in_comment_ = true;
      outside_ = open_.size();
    }
  }
}

}  // namespace seatbelt
