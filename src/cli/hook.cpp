// The hook as a process: a payload on standard input, a reply on standard output.
#include <unistd.h>

#include <array>
#include <csignal>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

#include "agents/protocol.hpp"
#include "classifier/classifier.hpp"
#include "cli/subcommand.hpp"
#include "effect/limits.hpp"
#include "guard/output.hpp"
#include "guard/pipeline.hpp"
#include "host/files.hpp"
#include "host/system_host.hpp"

namespace seatbelt {
namespace {

constexpr int kRefused = 2;
/// Both lie within the 30 seconds that `seatbelt install` gives the hook.
constexpr unsigned kDeadlineSeconds = 5;
constexpr unsigned kClassifierDeadlineSeconds = kMaxClassifierTime.count() + 2;

/// After a call: the reply that withholds its output.
const Reply* last_resort = nullptr;

/// Safe in a signal handler, and with no memory left.
[[noreturn]] void refuse(std::string_view cause) {
  if (last_resort != nullptr) {
    write_all(STDOUT_FILENO, last_resort->out);
    print_error(last_resort->error);
    _exit(last_resort->status);
  }
  print_error("seatbelt refused this call because it could not judge it: ");
  print_error(cause);
  print_error(".\n");
  _exit(kRefused);
}

void on_signal(int signal) {
  if (signal == SIGALRM || signal == SIGXCPU) refuse("the deadline passed");
  if (signal == SIGSEGV || signal == SIGBUS) refuse("it crashed with a memory fault or a stack overflow");
  if (signal == SIGABRT) refuse("it aborted, from an internal error or a lack of memory");
  refuse("it was stopped by a signal");
}

/// Most agents run the call if the hook dies or is late.
void refuse_on_faults() {
  static std::array<char, 64U << 10U> spare_stack;
  stack_t stack{};
  stack.ss_sp = spare_stack.data();
  stack.ss_size = spare_stack.size();
  sigaltstack(&stack, nullptr);

  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGALRM, SIGXCPU, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, SIGSYS,
                           SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
    sigaction(signal, &action, nullptr);
  }
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
  // With these ignored, the write fails instead.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  std::set_new_handler([] { refuse("it ran out of memory"); });
  alarm(kDeadlineSeconds);
}

std::string receive_payload() {
  auto text = read_all(STDIN_FILENO, kMaxPayloadBytes);
  if (!text) throw_system_error("read", "standard input");
  if (text->size() > kMaxPayloadBytes) {
    throw std::runtime_error("the payload is larger than the limit of " +
                             std::to_string(kMaxPayloadBytes >> 20U) + " MB");
  }
  return std::move(*text);
}

}  // namespace

int run_hook(std::string_view entry) {
  refuse_on_faults();
  try {
    const Timing timing{.before_classifier = [] { alarm(kClassifierDeadlineSeconds); }};
    const std::string text = receive_payload();
    Payload payload = read_payload(text);
    payload.entry = entry;
    if (!payload.output.empty()) {
      static const Reply withholding = reply_to(payload, {.output = withheld(payload.output)});
      last_resort = &withholding;
    }
    const Reply reply = reply_to(payload, answer_event(payload, SystemHost(), timing));
    print_out(reply.out);
    print_error(reply.error);
    return reply.status;
  } catch (const std::exception& error) {
    refuse(error.what());
  }
}

Subcommand hook_subcommand() {
  return {
      .name = "hook",
      .summary = "Judge the tool call that an agent sends on standard input",
      .description =
          "Agents run this; `seatbelt install` registers it. It tells the agent from the payload and "
          "replies as that agent needs. If it cannot judge the call, it exits 2 with the cause on "
          "standard error.",
      .parameters = {{"--entry", "Names this entry, so that a call is judged once if several run", "NAME"}},
      .run = [](const CommandLine& arguments) { return run_hook(arguments.value("--entry").value_or("")); }};
}

}  // namespace seatbelt
