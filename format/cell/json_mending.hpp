// Makes valid JSON of what well-known writers put out in its place.
#pragma once

#include <string>
#include <string_view>

namespace swell {

// Sets `mended` to the row with null for NaN and infinity, U+FFFD for each half of a surrogate pair
// that stands alone, and no byte-order mark. False if that changes nothing.
bool mend_json(std::string_view row, std::string& mended);

}  // namespace swell
