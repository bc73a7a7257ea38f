#include "guard/pipeline.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "analysis/analyse.hpp"
#include "audit/reader.hpp"
#include "base/hash.hpp"
#include "base/strings.hpp"
#include "classifier/classifier.hpp"
#include "embedded.hpp"
#include "guard/approvals.hpp"
#include "guard/assess.hpp"
#include "guard/confinement.hpp"
#include "guard/conversation.hpp"
#include "guard/layers.hpp"
#include "guard/output.hpp"
#include "guard/policy_cache.hpp"
#include "guard/shared_answer.hpp"
#include "guard/storage.hpp"
#include "host/places.hpp"
#include "launcher/ticket.hpp"
#include "secrets/redact.hpp"
#include "undo/save.hpp"

namespace seatbelt {

std::optional<LogSettings> log_settings(const Policy& policy, const Host& host) {
  const auto setting = [&](std::string_view name) { return policy.setting(name, Layer::user).value_or(""); };
  if (setting("log") == "off") return std::nullopt;
  LogSettings settings{log_folder(state_folder(host))};
  settings.days = parse_integer(setting("log.max-days")).value_or(settings.days);
  settings.megabytes = parse_integer(setting("log.max-megabytes")).value_or(settings.megabytes);
  return settings;
}

namespace {

std::string short_hexadecimal(std::uint64_t digest) {
  constexpr std::size_t kDigits = 12;
  std::string text;
  for (; text.size() < kDigits; digest /= 16) text += "0123456789abcdef"[digest % 16];
  return text;
}

}  // namespace

std::string new_entry_id() {
  const auto time = std::chrono::system_clock::now().time_since_epoch().count();
  return short_hexadecimal(quick_hash(std::to_string(time) + " " + std::to_string(getpid())));
}

std::string digest_of(const Layers& layers) {
  std::uint64_t digest = quick_hash(embedded::kVersion);
  for (const PolicyFile& file : layers.files) {
    digest = quick_hash(file.is_trusted() ? '+' : '-', quick_hash(name_of(file.layer), digest));
    digest = quick_hash(std::to_string(file.loaded.digest), digest);
  }
  return short_hexadecimal(digest);
}

std::string undo_project(const std::string& project, const std::string& folder, const Host& host) {
  return resolve_links(project.empty() ? folder : project, host);
}

void log_consent(std::string_view entry, const Host& host) {
  if (const auto settings = log_settings(load_layers({}, host).trusted(), host))
    log_approval(*settings, entry);
}

namespace {

constexpr std::size_t kMaxQuestions = 16;
constexpr std::size_t kLongestSummary = 2000;

/// Matches an ask with the event that shows that the call ran.
std::string question_id(const Payload& payload) {
  return payload.call_id.empty() ? fingerprint(payload.call) : sha256(payload.call_id);
}

/// A user can write the stored answers, so the administrator's entry takes none that lifts a denial.
bool may_repeat(const Answer& answer, const Payload& payload, const Host& host) {
  if (payload.entry != kManagedEntry || answer.decision == Decision::deny) return true;
  const Layers layers = load_layers(payload.call.policy_folders({}), host);
  return assess(payload.call, enforced_layers(layers).value_or(layers), host, History()).decision !=
         Decision::deny;
}

/// The places that the call names or is set up for, as far as they are known.
std::vector<LoggedPlace> places_of(const Assessment& assessment) {
  constexpr std::size_t kMostNames = 64;
  std::vector<LoggedPlace> places;
  std::size_t seen = 0;
  for (EffectId id = 0; id < assessment.analysis.effects.size() && seen < kMostNames; ++id) {
    for (Place::Name& name : place_names(assessment, id)) {
      ++seen;
      if (name.text.starts_with(kHole) || name.origin.empty()) continue;
      LoggedPlace place{std::move(name.kind), std::move(name.text)};
      if (std::ranges::count(places, place) == 0) places.push_back(std::move(place));
    }
  }
  return places;
}

/// Takes the question about this call out of the record, if there is one.
std::optional<Record::Question> take_question(const Payload& payload, Conversation& conversation) {
  const std::vector<Record::Question>& open = conversation.record().questions;
  if (open.empty()) return std::nullopt;
  const auto found = std::ranges::find(open, question_id(payload), &Record::Question::id);
  if (found == open.end()) return std::nullopt;
  Record::Question question = *found;
  conversation.update([&](Record& record) {
    std::erase_if(record.questions, [&](const Record::Question& other) { return other.id == question.id; });
  });
  return question;
}

/// If the call was asked about, the user said yes.
void after_tool(const Payload& payload, Conversation& conversation, const Host& host) {
  if (conversation.record().used != 0) conversation.note_end();
  const auto question = take_question(payload, conversation);
  if (!question) return;
  conversation.update([&](Record& record) { record.approve(*question); });
  log_consent(question->entry, host);
}

/// Logs what the launcher hid or missed, and redacts the output. Empty if that may stay as it is.
std::string checked_output(const Payload& payload, const Passage& passage, const Conversation& conversation,
                           const Host& host) {
  const Call& call = payload.call;
  const bool has_news = passage.is_missed || !passage.redacted.empty();
  if (!has_news && payload.output.empty()) return {};
  const Layers layers = cached_layers(call.policy_folders(conversation.record().first_folder), host);
  const auto log = [&](const std::vector<std::string>& kinds, bool missed_door) {
    const auto settings = log_settings(layers.trusted(), host);
    if (!settings) return;
    log_decision(*settings, call,
                 {.id = new_entry_id(),
                  .project = layers.project,
                  .redacted = kinds,
                  .missed_door = missed_door,
                  .policies = digest_of(layers)},
                 Detector(layers.trusted()));
  };
  if (has_news && needs_launcher(enforced_layers(layers).value_or(layers))) {
    if (passage.is_missed) launcher::note_missed_door(call.agent, host);
    log(passage.redacted, passage.is_missed);
  }
  if (payload.output.empty() || !is_redacting(layers)) return {};
  auto output = redact_output(payload, layers, host);
  if (!output) return {};
  log(output->kinds, false);
  return std::move(output->json);
}

/// Notes where a conversation began, and keeps it from expiring. True once a day.
bool keep_alive(const Call& call, Conversation& conversation, const Host& host, std::time_t now) {
  if (now - conversation.record().used < kDay) return false;
  conversation.update([&](Record& record) {
    if (record.first_folder.empty()) record.first_folder = call.workspace;
    record.used = now;
  });
  return expire_conversations(host, now);
}

/// The way of a call that has not run yet.
class Gate {
 public:
  Gate(const Payload& payload, Conversation& conversation, const Host& host, const Timing& timing)
      : payload_(payload),
        call_(payload.call),
        conversation_(conversation),
        host_(host),
        timing_(timing),
        layers_(cached_layers(call_.policy_folders(conversation.record().first_folder), host)),
        enforced_(enforced_layers(layers_)),
        assessment_(assess(call_, enforced_ ? *enforced_ : layers_, host, conversation)),
        answer_{assessment_.decision, reason_for(call_, assessment_, layers_)} {}

  Answer run(bool begins_day) {
    conversation_.pause_if_damaged();
    if (answer_.decision == Decision::review) review();
    if (answer_.decision == Decision::deny) {
      count_denial();
    } else {
      apply_pause();
      const Admission admission = issue_ticket(payload_, assessment_, enforced_ ? *enforced_ : layers_, host_,
                                               conversation_, conversation_.record().first_folder);
      if (!admission.fault.empty()) raise_to_ask(admission.fault);
      save();
      if (answer_.decision != Decision::ask) let_through();
      if (answer_.decision == Decision::ask) can_ask(payload_) ? ask() : ask_by_code();
      if (answer_.decision == Decision::deny && admission.has_ticket) withdraw_ticket(payload_, host_);
    }
    log();
    if (begins_day) {
      undo::sweep(undo::settings_of(layers_.trusted(), host_), time_now());
      launcher::expire_tickets(host_, timing_.now);
      expire_answers(host_, timing_.now);
      expire_cached_layers(host_, timing_.now);
    }
    return std::move(answer_);
  }

 private:
  /// Also in a paused conversation, where it could still deny what would otherwise only ask.
  void review() {
    answer_.decision = Decision::ask;
    const auto settings = classifier_settings(layers_.trusted());
    if (!settings) return;
    if (timing_.before_classifier) timing_.before_classifier();
    const Review review = review_call(
        *settings,
        {call_, assessment_.analysis, assessment_.verdict.effect_verdicts, layers_.project, detector_},
        host_);
    classifier_reason_ = review.reason;
    if (review.decision == Decision::pass) {
      answer_ = {};
    } else if (review.decision == Decision::deny) {
      answer_ = {Decision::deny, "seatbelt denied `" + part_of(call_, assessment_) + "`.\nRule " +
                                     cite(*assessment_.rule()) +
                                     " sent it to the classifier, which said: " + review.reason};
    } else {
      raise_to_ask(review.reason);
    }
  }

  /// Makes the answer an ask, or adds to the reason of one.
  void raise_to_ask(const std::string& why) {
    if (answer_.decision != Decision::ask) answer_ = {Decision::ask, "seatbelt asks before this call."};
    answer_.reason += "\n" + why;
  }

  std::string resume_command() const { return "`seatbelt resume " + conversation_.code() + "`"; }

  void count_denial() {
    const Denial denial = denial_of(assessment_);
    Pause reached = Pause::none;
    conversation_.update([&](Record& record) {
      reached = record.escalation.count(denial, thresholds_of(layers_.trusted()), timing_.now);
    });
    if (reached != Pause::none) {
      answer_.halts = true;
      answer_.reason +=
          "\nStop here. After " + std::string(describe(reached)) +
          " the user must step in: tell them what you were trying to do. Every call that is not "
          "read-only now asks, until they approve one or run " +
          resume_command() + ".";
    } else if (conversation_.record().escalation.row > 1) {
      answer_.reason +=
          "\nThis is a repeated denial. Do not work around the rule with another tool, spelling or script. "
          "Take the safer way, or tell the user what you need.";
    }
  }

  void apply_pause() {
    const Pause pause = conversation_.record().escalation.pause;
    if (pause == Pause::none ||
        is_read_only({call_, assessment_.analysis, host_, conversation_, layers_.project}))
      return;
    resumes_ = true;
    raise_to_ask("This conversation is paused after " + std::string(describe(pause)) +
                 ". The user's approval of this call ends the pause, and so does " + resume_command() + ".");
  }

  void save() {
    const Query query{call_, assessment_.analysis, host_, conversation_, layers_.project};
    if (!undo::may_destroy(query)) return;
    const undo::Settings settings = undo::settings_of(layers_.trusted(), host_);
    if (!settings.is_on) return;
    may_have_saved_ = true;
    const std::string problem = undo::save(
        query, layers_.trusted(), settings,
        {entry_, time_now(), undo_project(layers_.project, call_.workspace, host_),
         shorten(redact(summary_of(recorded()), detector_), kLongestSummary), conversation_.folder()});
    if (!problem.empty() && !enforced_) raise_to_ask(problem);
  }

  void let_through() {
    if (!conversation_.remember(assessment_.verdict.traces)) {
      raise_to_ask("Later calls are judged by what this one does, and that cannot be stored in " +
                   printable(state_folder(host_)) + ".");
      return;
    }
    // If the same call was once refused by the user, its running now is no answer of theirs.
    if (payload_.call_id.empty()) take_question(payload_, conversation_);
    if (const Escalation& known = conversation_.record().escalation; known.row == 0 && known.attempts.empty())
      return;
    conversation_.update([](Record& record) {
      record.escalation.row = 0;
      record.escalation.count_call();
    });
  }

  Record::Question question() const {
    return {question_id(payload_), entry_, resumes_, requests_asked(assessment_)};
  }

  /// The traces are kept now, since a later call may be judged before this one is reported.
  void ask() {
    conversation_.remember(assessment_.verdict.traces);
    conversation_.update([&](Record& record) {
      if (record.questions.size() >= kMaxQuestions) record.questions.erase(record.questions.begin());
      record.questions.push_back(question());
      record.escalation.count_call();
    });
  }

  /// A grant lifts only the asks that the user was shown: not those of a script that changed since.
  std::string approval_key() const {
    std::string text = fingerprint(call_) + '\0' + call_.folder + '\0' + (resumes_ ? "paused" : "") +
                       reason_for(call_, assessment_, layers_);
    for (std::size_t at = 0; at < assessment_.verdict.effect_verdicts.size(); ++at) {
      const EffectVerdict& effect_verdict = assessment_.verdict.effect_verdicts[at];
      if (effect_verdict.decision < Decision::review) continue;
      text.append(1, '\0')
          .append(label_of(*effect_verdict.rule))
          .append(assessment_.analysis.effects[at].target.text);
    }
    return sha256(text);
  }

  void ask_by_code() {
    const Approvals approvals(host_, timing_.now);
    const std::string key = approval_key();
    if (approvals.use_grant(key)) {
      answer_ = {};
      conversation_.remember(assessment_.verdict.traces);
      conversation_.update([&](Record& record) {
        record.escalation.count_call();
        record.approve(question());
      });
      return;
    }
    const auto code = approvals.request({key, std::string(name_of(call_.agent)), call_.folder,
                                         redact(exact_text(call_), detector_), answer_.reason, entry_});
    if (may_have_saved_) undo::discard(undo_folder(host_), entry_);
    answer_.decision = Decision::deny;
    answer_.reason += "\nThis needs the user's consent, and ";
    answer_.reason +=
        payload_.in_skill ? "a skill cannot prompt for it. " : "this agent cannot prompt for it. ";
    answer_.reason += code ? "Ask the user to run `seatbelt approve " + *code +
                                 "` in their own terminal, then repeat the call unchanged."
                           : "No request for approval could be stored, so ask the user to do it themselves.";
  }

  const Call& recorded() const { return declared_ ? *declared_ : call_; }

  void log() const {
    const auto settings = log_settings(layers_.trusted(), host_);
    if (!settings) return;
    const auto label = [](const Rule* rule) { return rule != nullptr ? label_of(*rule) : ""; };
    LoggedDecision entry{
        entry_,        layers_.project, answer_.decision, assessment_.decision, label(assessment_.rule()),
        answer_.reason};
    entry.classifier = classifier_reason_;
    entry.policies = digest_of(assessment_.wider_layers ? *assessment_.wider_layers : layers_);
    entry.places = places_of(assessment_);
    if (enforced_) {
      const Assessment whole = assess(call_, layers_, host_, conversation_);
      if (whole.decision > assessment_.decision && whole.decision >= Decision::review) {
        entry.unenforced = whole.decision;
        entry.unenforced_rule = label(whole.rule());
      }
    }
    entry.microseconds = (std::chrono::steady_clock::now() - timing_.start) / std::chrono::microseconds(1);
    log_decision(*settings, recorded(), entry, detector_);
  }

  const Payload& payload_;
  const Call& call_;
  Conversation& conversation_;
  const Host& host_;
  const Timing& timing_;
  const Layers layers_;
  const std::optional<Layers> enforced_;
  const Assessment assessment_;
  const Detector detector_{layers_.trusted()};
  const std::string entry_ = new_entry_id();
  const std::optional<Call> declared_ =
      call_.needs_declaration() ? std::optional(with_declared_input(call_, layers_.all())) : std::nullopt;
  Answer answer_;
  std::string classifier_reason_;
  /// The user's yes to this call ends a pause.
  bool resumes_ = false;
  bool may_have_saved_ = false;
};

}  // namespace

Answer answer_event(const Payload& payload, const Host& host, const Timing& timing) {
  if (payload.event == Event::other) return {};
  if (std::max(payload.call.folder.size(), payload.call.workspace.size()) >= PATH_MAX) {
    throw std::runtime_error("the name of its folder is longer than any path can be");
  }
  const SharedAnswer shared(payload, host);
  Conversation conversation(conversation_folder(payload.call, host), host);
  if (payload.event == Event::after_tool) {
    after_tool(payload, conversation, host);
    const Passage passage = shared.end() ? collect_ticket(payload, host) : Passage();
    return {.output = checked_output(payload, passage, conversation, host)};
  }
  if (auto given = shared.take(timing.now); given && may_repeat(*given, payload, host))
    return std::move(*given);
  const bool begins_day = keep_alive(payload.call, conversation, host, timing.now);
  Answer answer = Gate(payload, conversation, host, timing).run(begins_day);
  shared.give(answer);
  return answer;
}

}  // namespace seatbelt
