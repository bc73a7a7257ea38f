// Loops. Rounds that are known are followed one by one; the rest are repeated until nothing new is seen.
#include <algorithm>

#include "shell/run/statements.hpp"
#include "shell/run/variables.hpp"
#include "shell/words/arithmetic.hpp"
#include "shell/words/expand.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Statement::Kind;

/// Rounds of a counting loop that are followed one by one; fewer if each of them may be the last.
constexpr std::size_t kCountedRounds = 128;
constexpr std::size_t kCountedRoundsWithExit = 12;
constexpr unsigned kMostSummaryRounds = 8;

class LoopRunner {
 public:
  LoopRunner(Interpreter& shell, const Statement& statement)
      : shell_(shell), statement_(statement), jumps_(shell.jumps) {}

  Exits run() {
    const Reach reach = shell_.state.reach;
    shell_.process->loops.push_back(&loop_);
    if (statement_.kind == Kind::for_loop) {
      run_for();
    } else {
      run_while();
    }
    shell_.process->loops.pop_back();
    if (shell_.process->returns == nullptr && shell_.process->loops.empty()) shell_.jumps = jumps_;
    const State head = std::exchange(shell_.state, loop_.breaks.take(shell_.joiner));
    // What an endless loop wrote still reaches its reader.
    if (shell_.state.reach < reach) leave_process(shell_, {.failure = head});
    return finish(shell_, may_fail_ ? Truth::maybe : Truth::yes);
  }

 private:
  void run_round() {
    const Exits exits = run_list(shell_, statement_.clauses.back().body);
    may_fail_ = may_fail_ || exits.failure.is_reached();
    shell_.state = shell_.joiner.join(shell_.joiner.join(exits), loop_.continues.take(shell_.joiner));
  }

  /// After a round that started in `head`, follows any number more. Leaves the state that covers the
  /// start of each.
  void summarise_after(State head, const std::function<void()>& round) {
    ++head.doubts;
    for (unsigned count = 0; count < kMostSummaryRounds && shell_.state.reach == head.reach; ++count) {
      if (shell_.state.output != head.output) {
        shell_.state.output =
            shell_.transcript.write(shell_.state.output, Transcript::kEveryCapture, Value::unknown());
      }
      // In a hurry, values are blurred from the first round.
      if (!shell_.joiner.absorb(head, shell_.state, is_hurried(shell_) ? kMostSummaryRounds : count)) break;
      shell_.state = head;
      round();
    }
    shell_.state = std::move(head);
  }

  /// Follows the body any number of times, or none, for an item.
  void summarise_item(const Value& item) {
    if (!shell_.state.is_reached()) return;
    State head = shell_.state;
    ++shell_.state.doubts;
    run_item(item);
    summarise_after(std::move(head), [&] { run_item(item); });
  }

  Exits test() {
    if (statement_.kind != Kind::counting_loop) {
      Exits exits = run_condition(shell_, statement_.clauses[0].body);
      if (statement_.kind == Kind::until_loop) std::swap(exits.success, exits.failure);
      return exits;
    }
    if (trim(statement_.words[1].source).empty()) return finish_supposing(shell_, Truth::yes);
    return calculate(statement_.words[1]);
  }

  Exits calculate(const Word& word) {
    if (!shell_.state.is_reached()) return {};
    return for_each_combination(
        shell_, [&] { return finish(shell_, evaluate(shell_, expand_text(shell_, word)).truth()); });
  }

  /// Says whether the condition was certain.
  bool run_tested_round() {
    Exits tested = test();
    const bool is_certain = status_of(tested) != Truth::maybe;
    loop_.breaks.add(std::move(tested.failure), shell_.joiner);
    shell_.state = std::move(tested.success);
    if (!is_certain) ++shell_.state.doubts;
    run_round();
    if (statement_.kind == Kind::counting_loop)
      shell_.state = shell_.joiner.join(calculate(statement_.words[2]));
    return is_certain;
  }

  void run_while() {
    if (statement_.kind == Kind::counting_loop)
      shell_.state = shell_.joiner.join(calculate(statement_.words[0]));
    for (std::size_t count = 1;; ++count) {
      const State head = shell_.state;
      const std::size_t jumps = shell_.jumps;
      const std::size_t lines = shell_.lines_read;
      const bool is_certain = run_tested_round();
      if (shell_.state.reach < head.reach || !shell_.state.is_reached()) return;
      const std::size_t counted = is_hurried(shell_)      ? 1
                                  : shell_.jumps == jumps ? kCountedRounds
                                                          : kCountedRoundsWithExit;
      const std::size_t most = shell_.lines_read == lines ? counted : kMaxExpansion;
      if (!is_certain || count >= most || !differs(head, shell_.state)) {
        return summarise_after(head, [&] { run_tested_round(); });
      }
    }
  }

  void run_item(const Value& item) {
    if (!shell_.state.is_reached()) return;
    shell_.state = shell_.joiner.join(for_each_combination(shell_, [&] {
      assign(shell_, {std::string(statement_.words[0].bare())}, item);
      return finish(shell_);
    }));
    run_round();
  }

  void run_for() {
    const Words words = expand_words(shell_, std::span(statement_.words).subspan(1));
    const bool asks_user = statement_.source.starts_with("select");
    const bool is_costly = shell_.origin.definite_only && (shell_.process->loops.size() > 1 ||
                                                           words.arguments.size() > kCountedRoundsWithExit);
    std::size_t numbers = 0;
    Alternatives skipped;
    for (const Argument& word : words.arguments) {
      const bool is_number = parse_integer(word.value.pattern).has_value();
      if (is_hurried(shell_) ? is_number || is_costly : is_number && ++numbers > kCountedRounds) {
        skipped.push_back(Binding::text(word.value));
      } else if (asks_user || (words.open && !word.value.is_known())) {
        summarise_item(word.value);
        // A word may end inside its hole.
        const std::size_t end = word.value.pattern.find(kHole) + 1;
        if (end > 0 && end < word.value.pattern.size())
          summarise_item(word.value.with(word.value.pattern.substr(0, end)));
      } else {
        run_item(word.value);
      }
    }
    if (!skipped.empty())
      summarise_item(skipped.size() == 1 ? skipped[0].value : blur(skipped, shell_.flows).value);
    loop_.breaks.add(shell_.state, shell_.joiner);
  }

  Interpreter& shell_;
  const Statement& statement_;
  std::size_t jumps_;
  Loop loop_;
  bool may_fail_ = false;
};

}  // namespace

Exits run_loop(Interpreter& shell, const Statement& statement) { return LoopRunner(shell, statement).run(); }

}  // namespace seatbelt::bash
