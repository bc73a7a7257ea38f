#include "analysis/bash/interpreter/statements.hpp"

#include <algorithm>

#include "analysis/bash/interpreter/builtins.hpp"
#include "analysis/bash/interpreter/variables.hpp"
#include "base/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Statement::Kind;
using Statements = std::span<const Statement>;

/// Takes statements off the front, up to the first whose link is not one that `joins`.
template <class Joins>
Statements take_linked(Statements& statements, const Joins& joins) {
  std::size_t count = 1;
  while (count < statements.size() && joins(statements[count - 1].link)) ++count;
  return std::exchange(statements, statements.subspan(count)).first(count);
}

/// Notes that neither outcome is certain, if both are possible.
void mark_doubt(Exits& exits) {
  if (status_of(exits) != Truth::maybe) return;
  ++exits.success.doubts;
  ++exits.failure.doubts;
}

Exits run_conditional(Interpreter& shell, const std::vector<Clause>& clauses) {
  Ending ends;
  for (std::size_t at = 0; at + 1 < clauses.size(); at += 2) {
    Exits tested = run_condition(shell, clauses[at].body);
    mark_doubt(tested);
    shell.state = std::move(tested.success);
    ends.add(run_list(shell, clauses[at + 1].body), shell.joiner);
    shell.state = std::move(tested.failure);
  }
  ends.add(clauses.size() % 2 == 1 ? run_list(shell, clauses.back().body) : finish(shell), shell.joiner);
  return ends.take(shell.joiner);
}

/// The path from a listing, as far as it fits one of the globs or, if not `fits`, none.
Value narrowed(const Value& listed, const std::vector<PathTest>& globs, bool fits) {
  Selection selection = *listed.referent->listings.front();
  PathTest test{PathTest::Kind::any, globs};
  if (!fits) test = {PathTest::Kind::negation, {test}};
  selection.expression = std::make_shared<PathTest>(
      PathTest{.operands = {std::move(test), selection.expression ? *selection.expression
                                                                  : PathTest{PathTest::Kind::action}}});
  return with_listing(listed, std::move(selection));
}

/// Tells the two outcomes of a clause what it has shown of a variable that holds a listed path.
void narrow(Interpreter& shell, const Word& subject, const std::vector<PathTest>& globs, Exits& tested) {
  const auto is_variable = [](const Part& part) {
    return part.kind == Part::Kind::parameter && !part.inside;
  };
  const auto is_more = [&](const Part& part) { return part.kind != Part::Kind::text || !part.text.empty(); };
  const auto variable = std::ranges::find_if(subject.parts, is_variable);
  if (variable == subject.parts.end() || std::ranges::count_if(subject.parts, is_more) > 1) return;
  for (State* const outcome : {&tested.success, &tested.failure}) {
    if (!outcome->is_reached()) continue;
    const Override state(shell.state, *outcome);
    change_each(shell, shell.names.slot_of(variable->text), [&](Binding& binding) {
      Value& path = binding.value;
      if (path.has_listings() && path.referent->listings.size() == 1 && !path.referent->lists_anything &&
          !path.referent->listings[0]->hides_root && path.text == path.referent->listings[0]->start + kHole)
        path = narrowed(path, globs, outcome == &tested.success);
    });
    *outcome = shell.state;
  }
}

/// Succeeds if the subject of the `case` fits one of the clause's patterns.
Exits test_clause(Interpreter& shell, const Statement& statement, const Clause& clause,
                  const Value& subject) {
  Truth found = Truth::no;
  for (const Word& pattern : clause.patterns) {
    if (shell.state.is_reached() && found != Truth::yes)
      found = either(found, matches(shell, pattern, subject));
  }
  Exits tested = finish(shell, shell.context.distrusts_tests ? Truth::maybe : found);
  mark_doubt(tested);
  if (subject.has_listings() && found == Truth::maybe && statement.clauses.size() <= kMaxAlternatives) {
    std::vector<PathTest> globs;
    for (const Word& pattern : clause.patterns) {
      const bool is_plain =
          !pattern.bare().empty() && pattern.bare().find_first_of("({~") == std::string::npos;
      globs.push_back({.kind = is_plain ? PathTest::Kind::path : PathTest::Kind::unknown,
                       .text = std::string(pattern.bare()),
                       .may_ignore_case = is_on(shell, kNoCaseMatch)});
    }
    narrow(shell, statement.words[0], globs, tested);
  }
  return tested;
}

/// Each clause is followed once, for all the values of the subject that may lead there.
Exits run_selection(Interpreter& shell, const Statement& statement) {
  struct Path {
    Value subject;
    State state;
    bool has_entered = false;
  };
  std::vector<Path> paths;
  for_each_combination(shell, [&] {
    paths.push_back({expand_text(shell, statement.words[0]), shell.state});
    return Exits{};
  });
  Exits all;
  State falling;
  for (const Clause& clause : statement.clauses) {
    State entering;
    for (Path& path : paths) {
      shell.state = std::move(path.state);
      Exits tested =
          for_each_combination(shell, [&] { return test_clause(shell, statement, clause, path.subject); });
      path.has_entered = tested.success.is_reached() || falling.is_reached();
      path.state = std::move(tested.failure);
      entering = shell.joiner.join(entering, tested.success);
    }
    shell.state = shell.joiner.join(entering, std::exchange(falling, {}));
    const Exits exits = run_list(shell, clause.body);
    if (clause.link == Link::next || &clause == &statement.clauses.back()) {
      all = shell.joiner.join(all, exits);
    } else if (clause.link == Link::fall_through) {
      falling = shell.joiner.join(exits);
    } else {
      for (Path& path : paths) {
        if (path.has_entered) path.state = shell.joiner.join(path.state, shell.joiner.join(exits));
      }
      all.failure = shell.joiner.join(all.failure, exits.failure);
    }
  }
  for (Path& path : paths) {
    shell.state = std::move(path.state);
    all = shell.joiner.join(all, finish(shell));
  }
  return all;
}

/// zsh's `always` block also runs when a jump leaves the group.
Exits run_group(Interpreter& shell, const std::vector<Clause>& clauses) {
  if (clauses.size() == 1) return run_list(shell, clauses[0].body);
  const State before = shell.state;
  const std::size_t jumps = shell.progress.jumps;
  const Exits exits = run_list(shell, clauses[0].body);
  shell.state = shell.joiner.join(shell.joiner.join(exits), shell.progress.jumps == jumps ? State{} : before);
  shell.state = shell.joiner.join(run_list(shell, clauses[1].body));
  return finish(shell, status_of(exits));
}

Exits run_dialects(Interpreter& shell, const std::vector<Clause>& clauses) {
  if (clauses.size() > 1) return run_list(shell, clauses[is_zsh(shell) ? 0 : 1].body);
  const auto dialects = shell.state.slots.at(kZsh);
  set_option(shell, "zsh", true);
  Exits exits = run_list(shell, clauses[0].body);
  exits.success.slots.set(kZsh, dialects);
  exits.failure.slots.set(kZsh, dialects);
  return exits;
}

Exits run_compound(Interpreter& shell, const Statement& statement) {
  switch (statement.kind) {
    case Kind::test:
      return run_double_brackets(shell, statement.words);
    case Kind::arithmetic:
      return finish_test(shell, evaluate(shell, expand_text(shell, statement.words[0])).truth(),
                         statement.words);
    case Kind::group:
      return run_group(shell, statement.clauses);
    case Kind::dialects:
      return run_dialects(shell, statement.clauses);
    case Kind::subshell:
      return in_subshell(shell, [&] { return run_list(shell, statement.clauses[0].body); });
    case Kind::conditional:
      return run_conditional(shell, statement.clauses);
    case Kind::selection:
      return run_selection(shell, statement);
    case Kind::unparsed:
      shell.call_state.unseen_code("it is not valid bash", current_scope(shell), shell.origin.holes.flow);
      return finish(shell, Truth::maybe);
    default:
      return run_loop(shell, statement);
  }
}

Exits run_in_background(Interpreter& shell, const std::function<Exits()>& body) {
  const Override forks(shell.context.forks, shell.context.forks + 1);
  const Override uncertain(shell.scope.uncertain, true);
  shell.state = shell.joiner.join(in_subshell(shell, body));
  return finish_supposing(shell, Truth::yes);
}

Exits run_statement(Interpreter& shell, const Statement& statement) {
  if (!statement.defines.empty()) return define_function(shell, statement);
  if (!statement.coprocess) return run_body(shell, statement);
  return run_in_background(shell, [&] {
    open_input(shell, 0, {Value::unknown()});
    return run_body(shell, statement);
  });
}

Exits run_stages(Interpreter& shell, Statements stages) {
  const Override forks(shell.context.forks, shell.context.forks + 1);
  std::vector<Value> piped;
  const auto run_stage = [&](const Statement& stage) {
    if (!piped.empty()) open_input(shell, 0, piped);
    return run_statement(shell, stage);
  };
  bool any_may_fail = false;
  for (const Statement& stage : stages.first(stages.size() - 1)) {
    piped = capture_output(shell, [&] { return run_stage(stage); });
    any_may_fail = any_may_fail || shell.state.status != Truth::yes;
  }
  // zsh runs the last stage in the shell itself, as `lastpipe` does, and `| read x` relies on that.
  const Statement& last = stages.back();
  const bool may_stay = shell.state.slots.at(kLastPipe) || is_surely_on(shell, kZsh) ||
                        (!last.words.empty() && last.words[0].bare() == "read");
  const State before = shell.state;
  Exits exits = in_subshell(shell, [&] { return run_stage(last); });
  if (may_stay) {
    const SavedDescriptors saved(shell);
    shell.state = before;
    exits = shell.joiner.join(exits, run_stage(last));
  }
  // `pipefail` may be on, if only through the options of the shell's own command.
  if (any_may_fail && exits.failure.reach < exits.success.reach) {
    exits.failure = exits.success;
    exits.failure.status = Truth::no;
  }
  return exits;
}

Exits run_pipeline(Interpreter& shell, Statements stages, bool is_tested) {
  const Statement& first = stages[0];
  const Override tested(shell.context.tested, shell.context.tested + (is_tested || first.negated ? 1 : 0));
  // Scripts on disk set these traps to report, so there it is enough to follow them once, at the end.
  const bool fires_traps = !shell.origin.in_disk_script && shell.state.slots.find(kTraps) != nullptr;
  if (fires_traps) shell.state = run_traps(shell, "DEBUG");
  Exits exits = stages.size() == 1 ? run_statement(shell, first) : run_stages(shell, stages);
  if (fires_traps && shell.context.tested == 0 && exits.failure.reach == Reach::possible) {
    shell.state = std::move(exits.failure);
    exits.failure = run_traps(shell, "ERR");
  }
  if (first.negated) {
    std::swap(exits.success, exits.failure);
    std::swap(exits.success.status, exits.failure.status);
  }
  const bool stops_on_error = stages.size() > 1 || first.clauses.empty() || first.kind == Kind::subshell;
  if (shell.context.tested == 0 && stops_on_error && is_surely_on(shell, kErrExit)) {
    leave_process(shell, {.failure = exits.failure});
    exits.failure = supposed(shell, exits.failure);
  }
  return exits;
}

/// `waiting` is the link before the first statement, and `skipping` holds the paths that it leads past it.
Exits run_and_or(Interpreter& shell, Statements statements, Link waiting, JoinPoint& skipping) {
  for (;;) {
    const Statements stages = take_linked(statements, [](Link link) { return link == Link::pipe; });
    const Transcript::Mark before = shell.state.output;
    const Override chained(shell.context.chained, shell.context.chained + (waiting == Link::next ? 0 : 1));
    Exits exits = shell.state.is_reached() ? run_pipeline(shell, stages, !statements.empty()) : Exits{};
    const Link link = stages.back().link;
    // In `a && b || c`, the way to `c` is judged for `a` already, and need not be supposed for `b`.
    if (waiting == Link::on_success && exits.is_certain && exits.failure.reach == Reach::supposed)
      exits.failure = {};
    if (link == Link::on_failure && exits.from_program && stages.size() == 1 &&
        stages[0].kind == Kind::simple)
      exits.failure.output = shell.transcript.without_text(before, exits.failure.output, shell.flows);
    const bool is_last = statements.empty();
    if (waiting != Link::next && (is_last || link != waiting)) {
      State& rejoined = waiting == Link::on_success ? exits.failure : exits.success;
      rejoined = shell.joiner.join(skipping.take(shell.joiner), rejoined);
    }
    if (is_last) return exits;
    // A chain of `&&` is taken to go on, so that what it writes is known to the rest of the chain.
    if (link == Link::on_failure) mark_doubt(exits);
    if (link == Link::on_failure) std::swap(exits.success, exits.failure);
    skipping.add(std::move(exits.failure), shell.joiner);
    shell.state = std::move(exits.success);
    if (waiting == Link::next) {
      shell.call_state.perhaps([&] { exits = run_and_or(shell, statements, link, skipping); });
      return exits;
    }
    waiting = link;
  }
}

// Loops. Rounds that are known are followed one by one; the rest are repeated until nothing new is seen.

/// Rounds of a counting loop that are followed one by one; fewer if each of them may be the last.
constexpr std::size_t kCountedRounds = 128;
constexpr std::size_t kCountedRoundsWithExit = 12;
constexpr unsigned kMostSummaryRounds = 8;

class LoopRunner {
 public:
  LoopRunner(Interpreter& shell, const Statement& statement)
      : shell_(shell),
        statement_(statement),
        jumps_(shell.progress.jumps),
        streams_(shell.files.streams.size()) {}

  Exits run() {
    const Reach reach = shell_.state.reach;
    shell_.process->loops.push_back(&loop_);
    if (statement_.kind == Kind::for_loop) {
      run_for();
    } else {
      run_while();
    }
    shell_.process->loops.pop_back();
    if (shell_.process->returns == nullptr && shell_.process->loops.empty()) shell_.progress.jumps = jumps_;
    const State head = std::exchange(shell_.state, loop_.breaks.take(shell_.joiner));
    // What an endless loop wrote still reaches its reader.
    if (shell_.state.reach < reach) leave_process(shell_, {.failure = head});
    return finish(shell_, may_fail_ ? Truth::maybe : Truth::yes);
  }

 private:
  void run_round() {
    const State head = shell_.state;
    const Exits exits = run_list(shell_, statement_.clauses.back().body);
    may_fail_ = may_fail_ || exits.failure.is_reached();
    shell_.state = shell_.joiner.join(shell_.joiner.join(exits), loop_.continues.take(shell_.joiner));
    if (++rounds_ > kMostSummaryRounds && is_past_exact_budget(shell_) && shell_.state.is_reached())
      widen_older_values(shell_, head);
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
      // Past the exact budget, values are widened from the first round.
      if (!shell_.joiner.absorb(head, shell_.state,
                                is_past_exact_budget(shell_) ? kMostSummaryRounds : count))
        break;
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

  /// Whether the round took lines or parameters from a known list, which it can do only so often.
  bool has_consumed(const State& head) {
    const auto left = [](const State& state, SlotId slot) {
      std::size_t most = 0;
      for (const Binding& one : *state.at(slot)) {
        if (!one.elements) return std::string::npos;
        most = std::max(
            most, slot == kParameters ? one.elements->size() : contents_of(one).text.size() - one.number);
      }
      return most;
    };
    const auto shrinks = [&](SlotId slot) {
      const bool is_opened = slot != kParameters && head.at(slot)->front().number == 0 &&
                             shell_.state.at(slot)->front().number > 0;
      return left(shell_.state, slot) < left(head, slot) || (is_opened && !std::exchange(has_opened_, true));
    };
    return shrinks(kParameters) ||
           std::ranges::any_of(shell_.files.descriptors, [&](const OpenDescriptor& open) {
             const std::optional<SlotId> input = shell_.files.streams[open.stream].input;
             return input && open.stream < streams_ && shrinks(*input);
           });
  }

  void run_while() {
    if (statement_.kind == Kind::counting_loop)
      shell_.state = shell_.joiner.join(calculate(statement_.words[0]));
    for (std::size_t count = 1;; ++count) {
      const State head = shell_.state;
      const std::size_t jumps = shell_.progress.jumps;
      const bool is_certain = run_tested_round();
      if (shell_.state.reach < head.reach || !shell_.state.is_reached()) return;
      if (has_consumed(head)) continue;
      const std::size_t counted = is_past_exact_budget(shell_)     ? 1
                                  : shell_.progress.jumps == jumps ? kCountedRounds
                                                                   : kCountedRoundsWithExit;
      if (!is_certain || count >= counted || !differs(head, shell_.state)) {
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

  /// zsh's `for a b in ...`.
  void run_tuples(std::vector<Value> items) {
    const std::size_t width = 1 + statement_.assignments.size();
    items.resize((items.size() + width - 1) / width * width);
    for (auto item = items.begin(); item != items.end() && shell_.state.is_reached();) {
      const Value& first = *item++;
      for (const Assignment& other : statement_.assignments)
        assign(shell_, {std::string(other.name)}, *item++);
      run_item(first);
    }
    loop_.breaks.add(shell_.state, shell_.joiner);
  }

  void run_for() {
    const Words words = expand_words(shell_, std::span(statement_.words).subspan(1));
    if (!statement_.assignments.empty()) return run_tuples(values_of(words.arguments));
    const bool asks_user = statement_.source.starts_with("select");
    const bool is_costly = shell_.origin.in_disk_script && (shell_.process->loops.size() > 1 ||
                                                            words.arguments.size() > kCountedRoundsWithExit);
    Alternatives skipped;
    for (const Argument& word : words.arguments) {
      const bool is_number =
          parse_integer(word.value.text) && (&word != &words.arguments.back() || shell_.context.is_revisited);
      const auto is_repeated = [&] {
        return !shell_.progress.items.emplace(&statement_, word.value.text).second;
      };
      if (is_past_exact_budget(shell_) && (is_number || (is_costly && is_repeated()))) {
        skipped.push_back(Binding::text(word.value));
      } else if (asks_user || (words.open && !word.value.is_known())) {
        summarise_item(word.value);
        // A word may end inside its hole.
        const std::size_t end = word.value.text.find(kHole) + 1;
        if (end > 0 && end < word.value.text.size())
          summarise_item(word.value.with(word.value.text.substr(0, end)));
      } else {
        run_item(word.value);
      }
    }
    if (!skipped.empty())
      summarise_item(skipped.size() == 1 ? skipped[0].value : widen(skipped, shell_.flows).value);
    loop_.breaks.add(shell_.state, shell_.joiner);
  }

  Interpreter& shell_;
  const Statement& statement_;
  std::size_t jumps_;
  std::size_t streams_;
  std::size_t rounds_ = 0;
  /// A round has read the first line of a file, whose text was a hole until then.
  bool has_opened_ = false;
  Loop loop_;
  bool may_fail_ = false;
};

}  // namespace

Exits run_body(Interpreter& shell, const Statement& statement) {
  shell.budget.charge();
  const Override span(shell.scope.span, shell.origin.is_call_text ? statement.span : shell.scope.span);
  const Override revisited(shell.context.is_revisited,
                           is_past_exact_budget(shell) && std::exchange(statement.is_visited, true));
  if (statement.kind == Kind::simple) return run_simple_command(shell, statement);
  const Override depth(shell.scope.depth, shell.scope.deeper());
  return for_each_combination(shell, [&] {
    const std::size_t consumers = shell.files.consumers.size();
    Redirections redirections(shell, statement.redirections);
    if (!statement.redirections.empty()) redirections.touch_files(current_scope(shell));
    return run_consumers_after(shell, consumers, redirections.close(run_compound(shell, statement)));
  });
}

Exits run_list(Interpreter& shell, Statements statements) {
  Exits exits = finish(shell);
  const auto continues = [](Link link) { return link != Link::next && link != Link::background; };
  while (!statements.empty() && shell.state.is_reached()) {
    const Statements chain = take_linked(statements, continues);
    const State before = shell.state;
    const std::size_t jumps = shell.progress.jumps;
    JoinPoint skipping;
    const auto run = [&] { return run_and_or(shell, chain, Link::next, skipping); };
    exits = chain.back().link == Link::background ? run_in_background(shell, run) : run();
    exits.success.doubts = exits.failure.doubts = before.doubts + (shell.progress.jumps == jumps ? 0 : 1);
    if (statements.empty()) break;
    shell.state = shell.joiner.join(exits);
    // What follows a plain `exit` in the call's own text is still judged.
    if (!shell.state.is_reached() && shell.origin.is_call_text && chain.size() == 1 &&
        chain[0].kind == Kind::simple) {
      shell.state = supposed(shell, before);
    }
  }
  return exits;
}

Exits run_condition(Interpreter& shell, const List& statements) {
  const Override tested(shell.context.tested, shell.context.tested + 1);
  return run_list(shell, statements);
}

Exits run_loop(Interpreter& shell, const Statement& statement) { return LoopRunner(shell, statement).run(); }

}  // namespace seatbelt::bash
