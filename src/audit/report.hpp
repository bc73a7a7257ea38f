// The audit log as one HTML page that needs no other file and no network.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>

#include "audit/reader.hpp"

namespace seatbelt {

class AuditReport {
 public:
  /// Entries come oldest first.
  void add(const LogEntry& entry, bool can_be_undone = false);
  std::string html() const;

  struct Tally {
    std::size_t passed = 0, asked = 0, denied = 0;

    std::size_t stops() const { return asked + denied; }
    std::size_t all() const { return passed + stops(); }
    Tally& operator+=(const Tally& other);
  };

 private:
  struct Stop {
    LogTime time;
    Decision verdict = Decision::ask;
    bool is_enforced = true;
    bool is_approved = false;
    std::string id, agent, folder, rule, call, reason;
  };

  std::string body() const;
  std::string charts() const;
  std::string rules() const;
  std::string stops() const;
  std::string undoable() const;

  Tally total_;
  std::size_t approvals_ = 0;
  /// By the hour on the user's clock.
  std::map<LogTime, Tally> hours_;
  std::map<std::string, Tally> rules_;
  /// The latest, oldest first.
  std::deque<Stop> stops_;
  std::size_t stops_left_out_ = 0;
  /// Rows of a table: the latest, newest first.
  std::deque<std::string> undoable_;
};

}  // namespace seatbelt
