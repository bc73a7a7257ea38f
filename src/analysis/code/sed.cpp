// The sed commands that reach beyond the stream: `e`, `r`, `R`, `w`, `W`, `s///e` and `s///w`.
#include <string>

#include "analysis/code/code.hpp"
#include "base/cursor.hpp"
#include "base/strings.hpp"

namespace seatbelt::code {
namespace {

class SedReader {
 public:
  explicit SedReader(Process& process)
      : process_(process), cursor_{without_byte_order_mark(process.snippet.source.text)} {}

  void follow() {
    while (true) {
      skip_addresses();
      if (cursor_.done()) return;
      follow_command(cursor_.take(1).front());
    }
  }

 private:
  /// A hole here is most likely a line number, as in `"${line}p"`.
  void skip_addresses() {
    while (true) {
      cursor_.take_while([](char c) { return c == kHole || contains(" \t\r\n;{}!,~+$IM0123456789", c); });
      if (!cursor_.skip("\\") && cursor_.peek() != '/') return;
      cursor_.take_regex();
    }
  }

  Value rest_of_line() { return process_.quote(trim(cursor_.take_through("\n"))); }

  void follow_command(char command) {
    if (contains("aic", command)) {
      while (!cursor_.done() && trim(cursor_.take_through("\n"), "\r").ends_with('\\')) continue;
    } else if (command == '#') {
      cursor_.take_through("\n");
    } else if (contains(":btTv", command)) {
      cursor_.take_until_any(";\n");
    } else if (command == 'r' || command == 'R') {
      process_.print(process_.state.read(rest_of_line(), process_.scope).flow);
    } else if (command == 'w' || command == 'W') {
      write(rest_of_line());
    } else if (command == 'e') {
      const Value code = rest_of_line();
      process_.run_shell(code.text.empty() ? input() : code);
    } else if (command == 's' || command == 'y') {
      follow_substitution();
    }
  }

  void follow_substitution() {
    const char delimiter = cursor_.peek();
    const auto regex = cursor_.take_regex();
    const std::string replacement = take_replacement(delimiter);
    if (contains(cursor_.take_while([](char c) { return contains("gpiImMe0123456789", c); }), 'e')) {
      // What the expression leaves of the line is part of the command.
      const bool replaces_line = regex == ".*" || regex == "^.*$" || regex == "^.*" || regex == ".*$";
      Value code = process_.quote(replacement + (replaces_line ? "" : std::string(1, kHole)));
      code.flow = process_.merge(code.flow, process_.snippet.input_flow());
      process_.run_shell(code);
    }
    if (cursor_.skip("w")) write(rest_of_line());
  }

  /// With a hole for each part of the matched text.
  std::string take_replacement(char delimiter) {
    std::string replacement;
    while (!cursor_.done() && !cursor_.skip({&delimiter, 1})) {
      const bool escaped = cursor_.skip("\\");
      const char next = cursor_.peek();
      cursor_.take(1);
      const bool is_match = escaped ? is_digit(next) : next == '&';
      replacement += is_match ? kHole : escaped && next == 'n' ? '\n' : next;
    }
    return replacement;
  }

  Value input() const { return Value::unknown(process_.snippet.input_flow()); }
  void write(const Value& path) {
    if (!path.text.empty()) process_.state.write(path, input(), process_.scope);
  }

  Process& process_;
  Cursor cursor_;
};

}  // namespace

void follow_sed(Process& process) { SedReader(process).follow(); }

}  // namespace seatbelt::code
