// Secrets that are known by the variable, option, header or field before them.
#include <algorithm>
#include <string>

#include "audit/password_options.hpp"
#include "audit/secret_values.hpp"
#include "audit/secrets.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// Words that may stand between `Authorization:` and the secret.
constexpr std::string_view kSchemes = "bearer basic token digest negotiate bot apikey";
/// After one of these, a quoted `NAME=value` is one setting, blanks and all, and not a command.
constexpr std::string_view kBeforeSettings =
    "-e --env --build-arg --set --from-literal --data-urlencode -F -H --header export echo env";

constexpr std::size_t kLongestWord = 256;

class NamedSecrets : SecretValues {
 public:
  NamedSecrets(std::string_view text, std::vector<Span>& found) : SecretValues(text, found) {}

  void find() {
    for (std::size_t start = 0; start < text_.size();) {
      const std::size_t end = end_of_run(text_, start, is_token_char);
      if (end == start) {
        if (contains(";|&\n", text_[start]) && before(start) != '\\' && quote_at(start) == '\0')
          programs_.clear();
        ++start;
        continue;
      }
      const std::string_view word = text_.substr(start, end - start);
      start = std::max(end, word.size() <= kLongestWord ? after_word(word, start) : end);
      previous_word_ = word;
    }
  }

 private:
  std::size_t add_password_after_user(std::size_t start, char separator) {
    const std::string_view word = text_.substr(start, kLongestWord);
    const std::size_t name_end = word.substr(0, word.find_first_of(kBlanks)).find(separator);
    if (name_end == word.npos) return start;
    const bool is_quoted = is_quote(at(start)) && quote_at(start + name_end) == at(start);
    return add_value(start + name_end + 1, is_quoted ? Until::end_of_line : Until::operator_or_blank);
  }

  std::size_t after_password_option(const PasswordOption& option, std::size_t start) {
    std::size_t value = start + option.length;
    if (at(value) == '=') ++value;
    if (!option.is_attached) value = skip_spaces(value);
    for (std::size_t left = option.operands_before;
         left > 0 && value < text_.size() && !contains(";|&\n", at(value));) {
      if (at(value) != '-') --left;
      value = skip_spaces(std::min(text_.find_first_of(" \t\n;|&", value), text_.size()));
    }
    return option.after_user != 0 ? add_password_after_user(value, option.after_user) : add_value(value);
  }

  bool is_ordinary_value(std::size_t start, Secrecy secrecy) const {
    if (is_quote(at(start))) ++start;
    const std::size_t end =
        end_of_run(text_, start, [](char c) { return is_identifier_char(c) || c == '.'; });
    const std::string word = lower(text_.substr(start, std::min(end - start, kLongestWord)));
    const bool is_whole = end == text_.size() || contains(" \t\r\n\"'\\,;&|)]}", at(end));
    if (is_whole && has_word("true false null none undefined 0 1 str string", word)) return true;
    return secrecy == Secrecy::likely && (has(start, "/") || has(start, "./") || has(start, "~/"));
  }

  /// `token = next(words)` and `token = row["id"]` are code.
  bool is_expression(std::size_t start) const {
    const std::size_t end =
        end_of_run(text_, start, [](char c) { return is_identifier_char(c) || c == '.'; });
    return end > start && (at(end) == '(' || at(end) == '[');
  }

  bool starts_line(std::size_t position) const {
    while (position > 0 && is_space(text_[position - 1])) --position;
    return before(position) == '\n';
  }

  /// `name` is followed by `=` or `:` at `sign`.
  std::size_t after_setting(Span name, std::size_t sign, Secrecy secrecy) {
    const std::string_view word = name.of(text_);
    const bool is_quoted = sign > name.end && !is_space(at(name.end));
    const bool opens_quote = is_quote(before(name.begin)) && !is_quoted;
    const bool is_colon = at(sign) == ':' && !contains("=-", at(sign + 1));
    std::size_t value = sign + (at(sign) == ':' ? (is_colon ? 1 : 2) : at(sign + 1) == '>' ? 2 : 1);
    if (is_colon && !is_quoted) {
      const bool is_prose = secrecy == Secrecy::likely && has_word("pass auth credentials key", lower(word));
      const bool is_header = opens_quote || has_word("-H --header", previous_word_);
      if (is_prose || !(is_space(at(value)) || is_quote(at(value)) || is_header)) return name.end;
    }
    if (is_colon || sign > name.end) value = skip_spaces(value);
    const std::size_t scheme_end = end_of_run(text_, value + (is_quote(at(value)) ? 1 : 0), is_letter);
    const std::string scheme = lower(trim(text_.substr(value, scheme_end - value), "\"'"));
    if (is_space(at(scheme_end)) && has_word(kSchemes, scheme)) return add_value(skip_spaces(scheme_end));
    if (is_ordinary_value(value, secrecy) || is_expression(value)) return name.end;

    const bool in_quotes = quote_at(value) != '\0';
    if (opens_quote && in_quotes && has_word(kBeforeSettings, previous_word_))
      return add_value(value, Until::end_of_line);
    if (in_document() && !in_quotes && !is_quoted && starts_line(name.begin)) {
      return add_value(value, is_colon || sign > name.end ? Until::end_of_line : Until::blank);
    }
    return add_value(value);
  }

  /// Whether a blank alone parts the word from a secret: `--password x`, `set api_key x`, `PASSWORD 'x'`.
  bool takes_next_word(std::string_view word, std::size_t value) const {
    if (word.starts_with('-')) return at(value) != '-' && secrecy_of(word) != Secrecy::none;
    const std::string lowered = lower(word);
    if (lowered == "password" || lowered == "by") {
      return at(value) == '\'' && (lowered == "password" || lower(previous_word_) == "identified");
    }
    if (lowered == "bearer" || word == "Basic") {
      const std::string_view token = text_.substr(value, end_of_run(text_, value, is_token_char) - value);
      return token.size() >= 8 &&
             !std::all_of(token.begin() + 1, token.end(), [](char c) { return c >= 'a'; });
    }
    const bool is_set = has_word("set setenv ENV", previous_word_) || word == "_authToken";
    return is_set && at(value) != '-' && secrecy_of(word) != Secrecy::none;
  }

  /// Whether the `echo` before `start` is piped into a command that says it reads a secret there.
  bool is_piped_secret(std::size_t start) const {
    std::string_view rest = text_.substr(start, 2 * kLongestWord);
    const std::size_t pipe = rest.find_first_of("|;\n");
    if (pipe == rest.npos || rest[pipe] != '|') return false;
    rest.remove_prefix(pipe + 1);
    rest = rest.substr(0, rest.find_first_of("|;&\n"));
    return contains(rest, "password-stdin") || contains(rest, "--with-token");
  }

  std::size_t after_word(std::string_view word, std::size_t start) {
    const std::size_t end = start + word.size();
    if (is_space(at(end))) programs_.note(word);
    if (word[0] == '-' ? is_space(before(start)) : is_space(at(end))) {
      if (const auto option = programs_.take_option(word)) return after_password_option(*option, start);
    }
    // A quoted name, as in `"token":`, `\"token\":` and `env["TOKEN"] =`.
    const std::size_t name_end =
        is_quote(before(start)) ? end_of_run(text_, end, [](char c) { return contains("\\\"']", c); }) : end;
    const std::size_t next = skip_spaces(name_end);
    if ((at(next) == '=' || at(next) == ':') && at(next + 1) != at(next)) {
      const bool in_query =
          contains("?&", before(start)) && has_word("key sig signature pwd x-amz-signature", lower(word));
      const Secrecy secrecy = in_query ? Secrecy::certain : secrecy_of(word);
      return secrecy == Secrecy::none ? end : after_setting(span_between(start, end), next, secrecy);
    }
    // `"--password", "x"`, in a list of arguments.
    if (at(next) == ',' && name_end > end && word.starts_with("--") && secrecy_of(word) != Secrecy::none) {
      return add_value(skip_spaces(next + 1));
    }
    if (!is_space(at(end))) return end;
    if (takes_next_word(word, next) && !is_ordinary_value(next, secrecy_of(word))) return add_value(next);
    if (word == "echo" && is_piped_secret(next))
      return add_value(has(next, "-n ") ? skip_spaces(next + 2) : next);
    return end;
  }

  std::string_view previous_word_;
  PasswordPrograms programs_;
};

}  // namespace

void find_named_secrets(std::string_view text, std::vector<Span>& found) { NamedSecrets(text, found).find(); }

}  // namespace seatbelt
