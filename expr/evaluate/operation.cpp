#include "expr/evaluate/operation.hpp"

#include <algorithm>

#include "data/limits.hpp"
#include "expr/evaluate/mask.hpp"

namespace swell::expr {

void check_length(size_t bytes, size_t row) {
  if (bytes <= max_row_bytes) return;
  throw Fault("a string past the limit of " + std::to_string(max_row_bytes >> 20) + " MiB", row);
}

const uint8_t* joint_validity(const Call& call) {
  const uint8_t* joint = nullptr;
  for (const Vector& argument : call.arguments) {
    if (!argument.valid) continue;
    const Mask valid = where_valid(argument, call.rows, call.work);
    if (joint) {
      auto* both = call.work.allocate<uint8_t>(call.rows);
      std::ranges::copy(valid, both);
      intersect({both, call.rows}, {joint, call.rows});
      joint = both;
    } else {
      joint = valid.data();
    }
  }
  return joint;
}

std::string& blank_draft() {
  thread_local std::string draft;
  draft.clear();
  return draft;
}

bool Stored<NewText>::put(NewText value, Text& slot, Workspace& work) {
  check_length(value.text.size());
  work.charge(value.text.size());
  char* copy = work.allocate<char>(value.text.size());
  slot = {copy, std::ranges::copy(value.text, copy).out};
  return true;
}

}  // namespace swell::expr
