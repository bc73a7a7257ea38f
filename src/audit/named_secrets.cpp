#include <algorithm>
#include <optional>
#include <string>

#include "audit/quoting.hpp"
#include "audit/secrets.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// An option that takes a secret though its name does not say so. These are not in stdlib/, because
/// text is redacted also when no policy could be loaded.
struct SecretOption {
  enum class Takes : std::uint8_t { value, attached_value, user_and_password };
  std::string_view programs, options;
  Takes takes = Takes::value;
};

constexpr SecretOption kSecretOptions[] = {
    {"mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump 7z", "-p",
     SecretOption::Takes::attached_value},
    {"curl", "-u --user -U --proxy-user", SecretOption::Takes::user_and_password},
    {"sshpass login mongo mongosh mongodump mongorestore", "-p"},
    {"redis-cli", "-a"},
    {"sqlcmd zip unzip", "-P"},
    {"ldapsearch ldapmodify ldapadd", "-w"},
    {"openssl", "-k -passin -passout"},
    {"secret", "-b --body"}};

/// Words that may stand between `Authorization:` and the secret.
constexpr std::string_view kSchemes = "bearer basic token digest negotiate bot apikey";
/// After one of these, a quoted `NAME=value` is one setting, blanks and all, and not a command.
constexpr std::string_view kBeforeSettings =
    "-e --env --build-arg --set --from-literal --data-urlencode -F -H --header export echo env";

constexpr bool is_name_char(char c) { return is_identifier_char(c) || c == '-'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_quote(char c) { return c == '"' || c == '\''; }

class NamedSecrets {
 public:
  NamedSecrets(std::string_view text, std::vector<Span>& found) : text_(text), found_(found), quotes_(text) {}

  void find() {
    for (std::size_t start = 0; start < text_.size();) {
      const std::size_t end = end_of_run(text_, start, is_name_char);
      if (end == start) {
        if (contains(";|&\n", text_[start]) && before(start) != '\\' && is_outside_quotes(start))
          program_ = nullptr;
        ++start;
        continue;
      }
      const std::string_view word = text_.substr(start, end - start);
      start = std::max(end, word.size() <= kLongestWord ? after_word(word, start) : end);
      previous_word_ = word;
    }
  }

 private:
  static constexpr std::size_t kLongestWord = 256;
  /// How far a value that is not quoted goes.
  enum class Until : std::uint8_t { operator_or_blank, blank, end_of_line };

  char at(std::size_t position) const { return position < text_.size() ? text_[position] : '\0'; }
  char before(std::size_t position) const { return position > 0 ? text_[position - 1] : '\n'; }
  bool has(std::size_t position, std::string_view part) const {
    return position <= text_.size() && text_.substr(position).starts_with(part);
  }
  std::size_t skip_spaces(std::size_t position) const {
    position = end_of_run(text_, position, is_space);
    return has(position, "\\\n") ? end_of_run(text_, position + 2, is_space) : position;
  }
  char quote_at(std::size_t position) {
    quotes_.advance_to(position);
    return quotes_.quote();
  }
  bool is_outside_quotes(std::size_t position) { return quote_at(position) == '\0'; }
  bool starts_substitution(std::size_t position) const {
    return has(position, "$(") || has(position, "${") || at(position) == '`';
  }

  /// `$TOKEN` says where a secret is kept, and is none itself.
  bool is_reference(std::size_t position, bool may_be_literal) const {
    if (at(position) != '$' || is_quote(at(position + 1))) return false;
    const auto is_capital = [](char c) { return is_identifier_char(c) && (c < 'a' || c > 'z'); };
    const char after = at(end_of_run(text_, position + 1, is_capital));
    return !may_be_literal || (!is_identifier_char(after) && after != '$');
  }

  /// Adds the text from `start` until `ends`. Each of the functions below returns where to go on.
  template <class Ends>
  std::size_t add_until(std::size_t start, bool escapes, Ends ends) {
    std::size_t end = start;
    while (end < text_.size() && !ends(end)) end += escapes && text_[end] == '\\' ? 2 : 1;
    end = std::min(end, text_.size());
    found_.push_back(span_between(start, end));
    return end;
  }

  /// `mark` is the quote that opens it at `start`, perhaps escaped, inside the `outer` one.
  std::size_t add_quoted(std::size_t start, std::string_view mark, char outer) {
    start += mark.size();
    const bool is_literal = outer == '\'' || (outer == '\0' && mark == "'");
    if (is_reference(start, is_literal || quotes_.in_document())) return start;
    const bool escapes = mark != "'" || outer == '"' || before(start - 1) == '$';
    const std::size_t end = add_until(start, escapes, [&](std::size_t position) {
      const bool leaves_outer =
          (outer != '\0' && at(position) == outer) || (quotes_.in_document() && at(position) == '\n');
      return has(position, mark) || leaves_outer || (!is_literal && starts_substitution(position));
    });
    return has(end, mark) ? end + mark.size() : end;
  }

  std::size_t add_bare(std::size_t start, Until until, char outer) {
    if (is_reference(start, outer == '\'' || quotes_.in_document())) return start;
    return add_until(start, outer != '\'', [&](std::size_t position) {
      const char c = text_[position];
      if (c == '\n' || c == '\r' || starts_substitution(position) || (outer != '\0' && c == outer))
        return true;
      if (c == '\\' && (at(position + 1) == '\n' || (outer != '\0' && contains("\"n", at(position + 1)))))
        return true;
      if (until != Until::operator_or_blank) return until == Until::blank && is_space(c);
      const bool ends_item = contains(",}", c) && !is_identifier_char(at(position + 1));
      return is_space(c) || is_quote(c) || contains(";&|<>()", c) || ends_item;
    });
  }

  std::size_t add_value(std::size_t start, Until until = Until::operator_or_blank) {
    char outer = quote_at(start);
    if (outer != '\0' && at(start) == outer) {
      // It closes a quote, as in `grep "token=" log`, unless an apostrophe misled the tracker.
      if (!is_identifier_char(at(start + 1))) return start;
      outer = '\0';
    }
    if (outer == '"' && has(start, "\\\"")) return add_quoted(start, "\\\"", outer);
    // Outside quotes, a word may be made of several parts.
    for (std::size_t end = start;; start = end) {
      if (has(start, "$'")) ++start;
      const bool is_quoted = is_quote(at(start));
      end = is_quoted ? add_quoted(start, text_.substr(start, 1), outer) : add_bare(start, until, outer);
      const bool may_go_on = !quotes_.in_document() || (!is_quoted && is_quote(at(end)));
      if (end == start || outer != '\0' || !may_go_on || !is_outside_quotes(end)) return end;
    }
  }

  std::size_t add_password_after_user(std::size_t start) {
    const std::string_view word = text_.substr(start, kLongestWord);
    const std::size_t colon = word.substr(0, word.find_first_of(kBlanks)).find(':');
    if (colon == word.npos) return start;
    const bool is_quoted = is_quote(at(start)) && quote_at(start + colon) == at(start);
    return add_value(start + colon + 1, is_quoted ? Until::end_of_line : Until::operator_or_blank);
  }

  std::optional<std::size_t> after_secret_option(std::string_view word, std::size_t start) {
    const bool is_long = has_word(program_->options, word);
    // A short one may have its value attached, or end a bundle.
    const bool has_attached = !is_long && has_word(program_->options, word.substr(0, 2));
    const bool takes_user = program_->takes == SecretOption::Takes::user_and_password;
    const bool ends_bundle =
        takes_user && word[1] != '-' && has_word(program_->options, std::string{'-', word.back()});
    if (!is_long && !has_attached && !ends_bundle) return std::nullopt;
    std::size_t value = start + (has_attached ? 2 : word.size());
    if (at(value) == '=') ++value;
    if (program_->takes != SecretOption::Takes::attached_value) value = skip_spaces(value);
    // sshpass goes on with another program's options.
    if (has_word(program_->programs, "sshpass")) program_ = nullptr;
    return takes_user ? add_password_after_user(value) : add_value(value);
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
    if (quotes_.in_document() && !in_quotes && !is_quoted && starts_line(name.begin)) {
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
      const std::string_view token = text_.substr(value, end_of_run(text_, value, is_name_char) - value);
      return token.size() >= 8 &&
             !std::all_of(token.begin() + 1, token.end(), [](char c) { return c >= 'a'; });
    }
    const bool is_set = has_word("set setenv ENV", previous_word_) || word == "_authToken";
    return is_set && at(value) != '-' && secrecy_of(word) != Secrecy::none;
  }

  std::size_t after_word(std::string_view word, std::size_t start) {
    const std::size_t end = start + word.size();
    if (program_ != nullptr && word.size() > 1 && word[0] == '-' && is_space(before(start))) {
      if (const auto next = after_secret_option(word, start)) return *next;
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
    const auto is_program = [&](const SecretOption& one) { return has_word(one.programs, word); };
    const auto* program = std::ranges::find_if(kSecretOptions, is_program);
    if (program != std::end(kSecretOptions) && program_ == nullptr) program_ = program;
    return end;
  }

  std::string_view text_;
  std::vector<Span>& found_;
  QuoteTracker quotes_;
  std::string_view previous_word_;
  /// The program of the command at hand, if it has options that take secrets.
  const SecretOption* program_ = nullptr;
};

}  // namespace

void find_named_secrets(std::string_view text, std::vector<Span>& found) { NamedSecrets(text, found).find(); }

}  // namespace seatbelt
