// Checks every byte of a line of JSON, and lists its values by key. It lies below format/json
// because a cell of any format may have the type json.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "format/cell/cell.hpp"
#include "format/cell/key_tree.hpp"

namespace swell {

struct JsonMember {
  JsonKey* key;
  Cell cell;
  std::string_view written;  // The value as the line spells it.
  uint64_t visit;            // As JsonKey::last_visit.

  bool is_object() const { return written.front() == '{'; }
};

class JsonWalker {
 public:
  explicit JsonWalker(KeyTree& keys);
  ~JsonWalker();

  // The members of the object in `row`, and of each object under a key that opens. They are valid
  // until the next call. `row` has no spaces around it, and read_padding after it. Throws BadRow.
  std::span<const JsonMember> walk(std::string_view row);

 private:
  class Walk;

  friend bool is_json(std::string_view text);

  std::unique_ptr<Walk> walk_;
};

// True if `text` is exactly one JSON value, within the limit on nesting.
bool is_json(std::string_view text);

}  // namespace swell
