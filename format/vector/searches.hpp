// The functions of byte_search.hpp, as they were compiled for one instruction set.
#pragma once

#include "format/vector/byte_search.hpp"

namespace swell {

struct Searches {
  int64_t target;  // Highway's number for the instruction set.
  decltype(matches_in_block)* block_matches;
  decltype(find_any)* first_match;
  decltype(mark_json)* json_marks;
};

}  // namespace swell
