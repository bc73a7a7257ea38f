// The hook entries of a JSON settings file: finding seatbelt's, adding them and taking them out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agents/install/setup.hpp"

namespace seatbelt::agents {

class HookFile {
 public:
  /// An entry is seatbelt's if it starts its program, or any program named `seatbelt`, with `hook`.
  /// Throws UnusableSettings unless the text is blank or a JSON object.
  HookFile(Installation installation, std::string path, std::string text);

  const std::string& text() const { return text_; }
  /// By event, and then in the order of the file.
  std::vector<HookEntry> entries() const;
  /// It has no entry, and no other setting.
  bool holds_nothing() const;
  /// Throws UnusableSettings if the agent would not load hooks from this file.
  void require_loadable() const;

  /// Leaves one current entry for each event. Others' entries keep their order.
  void add_ours();
  /// Also removes the lists that this leaves empty.
  void remove_ours();

 private:
  Json document() const;
  void register_for(std::string_view event);
  void remove(const HookEntry& entry);

  Installation installation_;
  const Setup& setup_;
  std::string path_, text_;
};

/// Gives a member of a JSON object a value, or removes it if `json` is empty, and leaves the rest of the text
/// as it is. The objects on the way to it must exist.
void set_member(std::string& text, const std::vector<std::string_view>& keys, std::string_view json);
/// Makes the array under a key at the top hold that string, or not. A missing array is made, and an emptied
/// one goes.
void set_listed(std::string& text, std::string_view key, std::string_view item, bool is_listed);

}  // namespace seatbelt::agents
