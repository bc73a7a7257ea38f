// What library functions return: the operations that lead to an argument. results.cpp picks one, and
// path_results.cpp, text_results.cpp and list_results.cpp have those of each family.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "languages/runtime.hpp"

namespace seatbelt::languages {

class ResultMaker {
 public:
  ResultMaker(const library::Function& function, const Arguments& arguments, Runtime& runtime)
      : function_(function), arguments_(arguments), runtime_(runtime) {}

  /// `outcome` is from `perform`.
  Object make(Object outcome);

 private:
  Object subject(std::size_t index) const { return index < subjects_.size() ? subjects_[index] : Object{}; }
  Value text(std::size_t index) { return heap_.value_of(subject(index)); }
  /// Made from all the arguments, in some way.
  Object unknown();
  Object arguments();

  Object path(bool restarts_at_root);
  Object part_of_path(std::string_view part);
  Object expanded();
  Object matches();
  Object walk();
  Object typed(Value path) const;

  Object joined();
  Object pieces();
  Object lines();
  Object replaced();
  Object formatted();
  Object printed();
  Object literal();
  Object shell_word();

  Object item();
  Object sliced();
  Object fields(bool with_keys);
  Object numbered();
  Object zipped();
  Object extended();
  Object mapped();
  Object called();

  const library::Function& function_;
  const Arguments& arguments_;
  Runtime& runtime_;
  Heap& heap_ = runtime_.heap();
  Process& process_ = runtime_.process();
  std::vector<Object> subjects_ = subjects_of(function_, arguments_);
};

}  // namespace seatbelt::languages
