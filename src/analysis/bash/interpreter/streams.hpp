// Descriptors and redirections: where a command's output goes, and where its input comes from.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/bash/interpreter/interpreter.hpp"

namespace seatbelt::bash {

/// Opens the descriptor on text that is one of these.
void open_input(Interpreter& shell, int descriptor, std::vector<Value> texts);
void open_capture(Interpreter& shell, Transcript::Capture capture);
bool is_open_on(const Interpreter& shell, int number, std::size_t stream);

/// The slot that holds the descriptor's contents, and how far they are read. Nothing for the terminal.
std::optional<SlotId> input_slot(Interpreter& shell, int descriptor);
/// All the contents of an input slot's binding.
const Value& contents_of(const Binding& input);
Binding input_binding(Value contents);
/// What is left to read.
std::optional<Value> remaining_input(Interpreter& shell, int descriptor);
/// The data that a program could read from descriptors above 2.
Flow other_inputs(Interpreter& shell);

void write_output(Interpreter& shell, int descriptor, const Value& text, const Scope& scope);
/// Notes that a program may have written unknown text to standard error.
void write_errors(Interpreter& shell, const Scope& scope);

/// Follows all but the first `kept` of the `>(...)`, once the command that writes to them has ended.
Exits run_consumers_after(Interpreter& shell, std::size_t kept, Exits exits);

/// Puts the descriptors back at the end of the block.
class SavedDescriptors {
 public:
  explicit SavedDescriptors(Interpreter& shell);
  SavedDescriptors(const SavedDescriptors&) = delete;
  SavedDescriptors& operator=(const SavedDescriptors&) = delete;
  ~SavedDescriptors();

  const std::vector<OpenDescriptor>& descriptors() const { return descriptors_; }

 private:
  Interpreter& shell_;
  std::vector<OpenDescriptor> descriptors_;
  std::size_t streams_;
};

/// The redirections of one command, in force until `close`.
class Redirections {
 public:
  Redirections(Interpreter& shell, std::span<const Redirection> redirections);

  /// Names the command that causes the reads, which came before it.
  void blame(CommandId command);
  /// Creates the files that nothing has been written to yet.
  void touch_files(const Scope& scope);
  /// Lets them last, for `exec`.
  void keep();
  /// Adds the path on which a file could not be opened.
  Exits close(Exits exits);

 private:
  void open(const Redirection& redirection);
  void open_file(const Redirection& redirection, int number, const Value& path);
  void duplicate(int number, int original);
  void remember(int number);

  Interpreter& shell_;
  std::size_t first_stream_;
  std::size_t end_stream_;
  std::vector<int> changed_;
  std::vector<OpenDescriptor> replaced_;
  std::vector<std::size_t> reads_;
  State failed_;
};

}  // namespace seatbelt::bash
