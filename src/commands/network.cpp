#include "commands/network.hpp"

#include "machine/address.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// What a command puts into each request.
struct Request {
  bool sends = false;
  Flow body = Flow::none;
  Flow headers = Flow::none;
  std::optional<std::string> port;
};

Request request_of(const Step& step) {
  FlowGraph& flows = step.machine.flows();
  const bool relays =
      step.invocation.input && !trim(step.invocation.input->pattern).empty() && step.is(Trait::relays);
  Request request{step.is(Trait::sends) || relays, flows.merge(step.carried, step.files_flow())};
  if (relays || (step.invocation.input && (step.input_is(Role::body) || step.input_is(Role::upload)))) {
    request.sends = true;
    request.body = flows.merge(request.body, step.input_flow());
  }
  for (const Binding& binding : step.bindings) {
    if (binding.role == Role::body) request.body = flows.merge(request.body, binding.value().flow);
    if (binding.role == Role::header) request.headers = flows.merge(request.headers, binding.value().flow);
    if (binding.role == Role::port) request.port = binding.value().pattern;
    const bool changes_state =
        binding.role == Role::method && !has_word("get head options", lower(binding.value().pattern));
    request.sends =
        request.sends || changes_state || binding.role == Role::body || binding.role == Role::upload;
  }
  return request;
}

}  // namespace

void contact_hosts(Step& step) {
  if (!step.has(Role::connect) && !step.has(Role::send)) return;
  const Request request = request_of(step);
  FlowGraph& flows = step.machine.flows();
  for (const Binding& binding : step.bindings) {
    if (binding.role != Role::connect && binding.role != Role::send) continue;
    Value address = binding.value();
    if (const Address parsed = request.port ? parse_address(address.pattern) : Address{};
        request.port && parsed.port == 0) {
      address.pattern = "[" + parsed.host + "]:" + *request.port;
    }
    const bool sends = (request.sends || binding.role == Role::send) && !step.is(Trait::dry_run);
    const auto sent = sends ? std::optional(flows.merge(request.body, step.self)) : std::nullopt;
    step.received =
        flows.merge(step.received, step.machine.connect(address, step.scope, sent, request.headers));
  }
}

}  // namespace seatbelt
