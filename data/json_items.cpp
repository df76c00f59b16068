#include "data/json_items.hpp"

#include "data/items.hpp"

namespace swell {

bool JsonItemReader::append_items(std::string& out, JsonView json, DataType type) {
  if (is_struct(type)) {
    const size_t outer = members_.size();
    const bool fits = json.kind() == JsonView::Kind::object && append_members(out, json, type);
    members_.resize(outer);
    return fits;
  }
  for (JsonView::Children items(json); json.kind() == JsonView::Kind::array && items.next();) {
    if (!append_child(out, items.value(), type.item())) return false;
  }
  return json.kind() == JsonView::Kind::array;
}

bool JsonItemReader::append_members(std::string& out, JsonView json, DataType type) {
  const std::span<const Member> members = type.members();
  const size_t first = members_.size();
  members_.resize(first + members.size());
  size_t likely = 0;  // Keys mostly come in the order of the struct.
  for (JsonView::Children children(json); children.next();) {
    const Text key = children.key().as_text(key_);
    const auto place =
        likely < members.size() && members[likely].name == key ? likely : type.find(key);
    if (!place) {
      if (!leaves_out(key)) return false;
      continue;
    }
    // The last value of a repeated key wins. One in another letter case is another key.
    if (!members_[first + *place].empty() && members[*place].name != key) return false;
    members_[first + *place] = children.value().text();
    likely = *place + 1;
  }
  for (size_t i = 0; i < members.size(); ++i) {
    if (!append_child(out, JsonView(members_[first + i]), members[i].type)) return false;
  }
  return true;
}

bool JsonItemReader::append_child(std::string& out, JsonView json, DataType type) {
  const size_t start = out.size();
  if (json.kind() != JsonView::Kind::null) {
    if (type == TypeId::json) return append_text_item(out, json.text()), true;
    if (is_nested(type)) out += value_tag;
    if (is_nested(type) ? append_items(out, json, type) : append_scalar(out, json, type)) {
      if (is_list(type)) out += end_tag;
      return true;
    }
    if (!nulls_misfits()) return false;
  }
  out.resize(start);
  out += null_tag;
  return true;
}

}  // namespace swell
