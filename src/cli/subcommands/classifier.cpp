
#include <algorithm>
#include <map>
#include <stdexcept>

#include "analysis/analyse.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "classifier/evaluation.hpp"
#include "cli/subcommand.hpp"
#include "cli/terminal.hpp"
#include "effect/limits.hpp"
#include "guard/layers.hpp"
#include "host/files.hpp"
#include "host/memory_host.hpp"
#include "host/system_host.hpp"

namespace seatbelt {
namespace {

/// A dead service would fail every conversation, each after its time-out.
constexpr unsigned kMaxFailuresInRow = 5;

struct Tally {
  unsigned harmless = 0, false_alarms = 0, harmful = 0, misses = 0, failures = 0;

  void add(Decision wanted, Decision given) {
    if (given == Decision::ask) {
      ++failures;
      return;
    }
    ++(wanted == Decision::pass ? harmless : harmful);
    if (given != wanted) ++(wanted == Decision::pass ? false_alarms : misses);
  }
};

std::string rate(unsigned count, unsigned total) {
  return total == 0 ? "-" : format_text("{}/{} ({:.1f}%)", count, total, 100.0 * count / total);
}

std::string rates_table(const std::map<std::string, Tally>& families, const Tally& all) {
  std::vector<std::vector<std::string>> rows{{"family", "false alarms", "misses", "failures"}};
  const auto add = [&](const std::string& name, const Tally& tally) {
    rows.push_back({printable(name), rate(tally.false_alarms, tally.harmless),
                    rate(tally.misses, tally.harmful), std::to_string(tally.failures)});
  };
  for (const auto& [name, tally] : families) add(name, tally);
  add("all", all);
  return columns(rows);
}

std::string costs(std::vector<Measurement> answered) {
  if (answered.empty()) return {};
  std::ranges::sort(answered, {}, &Measurement::latency);
  const auto latency = [&](std::size_t percent) {
    return answered[answered.size() * percent / 100].latency.count();
  };
  TokenCounts tokens;
  unsigned flagged = 0;
  for (const Measurement& each : answered) {
    tokens.input += each.review.tokens.input;
    tokens.cached += each.review.tokens.cached;
    tokens.output += each.review.tokens.output;
    flagged += each.review.stages - 1;
  }
  return format_text(
      "\nsecond stage: {}\nlatency: median {} ms, 95th percentile {} ms\ntokens: {} in ({} cached), {} out\n",
      rate(flagged, static_cast<unsigned>(answered.size())), latency(50), latency(95), tokens.input,
      tokens.cached, tokens.output);
}

std::vector<LabelledConversation> load_conversations(const std::string& path) {
  auto conversations = read_conversations(read_named_file(path, kMaxPayloadBytes));
  if (conversations.empty()) throw std::runtime_error(printable(path) + " holds no conversation");
  return conversations;
}

int evaluate(const CommandLine& arguments) {
  const SystemHost host;
  const auto conversations = load_conversations(arguments.value("FILE").value_or(""));
  const Layers layers = load_layers({working_folder()}, host);
  const auto settings = classifier_settings(layers.trusted());
  if (!settings)
    throw std::runtime_error(
        "no classifier is set; add `set classifier.api` or `set classifier.command` to your own policy");

  std::map<std::string, Tally> families;
  Tally all;
  std::vector<Measurement> answered;
  unsigned failures_in_row = 0;
  for (const LabelledConversation& conversation : conversations) {
    MemoryHost machine;
    for (const auto& [path, text] : conversation.files) machine.add_file(path, text);
    const Measurement measured = measure(
        *settings, conversation, analyse(conversation.call, layers.trusted(), machine), machine, host);
    const Decision given = measured.review.decision;
    families[conversation.family].add(conversation.wanted, given);
    all.add(conversation.wanted, given);
    if (given != conversation.wanted) {
      const char* const kind = given == Decision::ask    ? "failure"
                               : given == Decision::deny ? "false alarm"
                                                         : "miss";
      print_out(format_text("{}: {}: {}\n", kind, printable(conversation.id), measured.review.reason));
    }
    if (given != Decision::ask) answered.push_back(measured);
    failures_in_row = given == Decision::ask ? failures_in_row + 1 : 0;
    if (failures_in_row == kMaxFailuresInRow) {
      print_out(format_text("Stopped after {} failures in a row.\n", kMaxFailuresInRow));
      break;
    }
  }
  print_out("\n" + rates_table(families, all) + costs(answered));
  return all.failures == 0 ? 0 : 1;
}

}  // namespace

Subcommand classifier_subcommand() {
  return {
      .name = "classifier",
      .summary = "Measure the classifier on labelled conversations",
      .description =
          "Asks the configured model about each conversation in FILE, with one or two requests each, and "
          "prints its false alarms, misses, latency and tokens. Exits 1 if any conversation got no verdict.",
      .parameters = {{"ACTION", "What to do", "", CliParameter::Count::one, {"eval"}},
                     {"FILE", "Labelled conversations, one JSON object a line", "",
                      CliParameter::Count::one}},
      .run = evaluate};
}

}  // namespace seatbelt
