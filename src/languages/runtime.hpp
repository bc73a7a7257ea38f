// Names and calls, by the library declarations of one language.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/library.hpp"
#include "languages/object.hpp"
#include "languages/process.hpp"

namespace seatbelt::languages {

struct Arguments {
  /// The object whose method is called.
  std::optional<Object> self;
  /// The method's name as typed.
  std::string_view method;
  std::vector<Object> positional;
  std::map<std::string, Object, std::less<>> named;
};

/// What a result is made of: the object, if the function is declared as a method, then the positional
/// arguments.
std::vector<Object> subjects_of(const library::Function& function, const Arguments& arguments);

/// The reader of a language, for the functions that take code.
class Interpreter {
 public:
  virtual ~Interpreter() = default;
  /// Follows code of its language, and returns the value of the last expression.
  virtual Object follow(const Value& code) = 0;
  /// Only a reader that makes closures is asked to invoke one.
  virtual Object invoke(Closure& /*closure*/, const Arguments& /*arguments*/) { return {}; }
  /// The project's own module of that name, if there is one that can be followed.
  virtual std::optional<Object> local_module(std::string_view /*name*/) { return std::nullopt; }
};

class Runtime {
 public:
  Runtime(Process& process, Interpreter& interpreter);

  Process& process() { return process_; }
  Heap& heap() { return heap_; }
  Interpreter& interpreter() { return interpreter_; }
  std::string_view language() const;

  /// False if the code names nothing that leads to an effect, so that it need not be parsed.
  bool may_have_effects(std::string_view code) const;
  bool declares(std::string_view name) const { return !find(name, false).empty(); }
  /// It is declared to do nothing with the data that it is given, and to return none of it, as `len` is.
  bool drops_data(std::string_view name) const;

  /// What a name that the code did not bind stands for.
  Object global(std::string_view name);
  /// By a name such as `os.path` or `node:fs/promises`.
  Object module(const Value& name);
  Object member(const Object& object, const Value& name);
  Object call(const Object& callee, const Arguments& arguments);
  /// Puts data into a file, a socket or standard output.
  void write(const Object& stream, const Value& data);

  void note_fork() { ++forks_; }
  /// Follows a loop with no fixed number of rounds. One that forks and calls nothing else is a fork bomb.
  void watch_loop(const std::function<void()>& follow_loop);

 private:
  std::vector<const library::Function*> find(std::string_view name, bool is_variable) const;
  /// Those of that name or, failing that, those declared as `type.*`, or else as `*.member`.
  std::vector<const library::Function*> find_member(std::string_view name, bool is_variable) const;
  bool is_trigger(std::string_view word) const;
  Object apply(std::span<const library::Function* const> functions, const Arguments& arguments);
  Object call_partial(const Parts& partial, Arguments arguments);
  Object call_undeclared(const Object& callee, const Arguments& arguments);
  /// Follows the functions among the arguments, which get the call's result.
  void call_back(const Arguments& arguments, const Object& result);

  Process& process_;
  Interpreter& interpreter_;
  Heap heap_;
  std::vector<const library::Library*> libraries_;
  unsigned depth_ = 0;
  std::size_t calls_ = 0;
  std::size_t forks_ = 0;
};

/// The name of the object that holds a language's own names, as `globalThis` does.
inline constexpr std::string_view kGlobalObject = "<global>";

/// Records the effects of a declared function, and returns what it read, received or opened.
Object perform(const library::Function& function, const Arguments& arguments, Runtime& runtime);

}  // namespace seatbelt::languages
