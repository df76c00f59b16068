#include "expr/evaluate/operation.hpp"

#include <algorithm>

#include "data/limits.hpp"
#include "expr/evaluate/mask.hpp"

namespace swell::expr {

void refuse_length(size_t row) {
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

VectorFunction by_appending(RowAppender function) {
  return [function = std::move(function), out = std::string()](const Call& call) mutable {
    Text* values = call.work.filled(call.rows, Text());
    auto* valid = call.work.allocate<uint8_t>(call.rows);
    for_each_row(call, [&](size_t row) {
      out.clear();
      valid[row] = function(call, row, out) && Stored<NewText>::put({out}, values[row], call.work);
    });
    return Vector{.values = values, .valid = valid};
  };
}

bool Stored<NewText>::put(NewText value, Text& slot, Workspace& work) {
  check_length(value.text.size());
  slot = work.copy(value.text);
  return true;
}

}  // namespace swell::expr
