#include "format/json/json_writer.hpp"

#include <deque>
#include <map>
#include <set>
#include <utility>

#include "data/json_string.hpp"

namespace swell {
namespace {

// A column, and the keys that lead to it from the object that is being laid out.
struct Member {
  size_t column;
  std::deque<std::string> keys;
};

// One key cannot hold both a value and an object, so there the object's members take dotted keys.
void flatten_clashes(std::vector<Member>& members) {
  for (bool changed = true; std::exchange(changed, false);) {
    std::set<std::string> values;
    for (const Member& member : members) {
      if (member.keys.size() == 1) values.insert(member.keys[0]);
    }
    for (auto& [column, keys] : members) {
      if (keys.size() == 1 || !values.contains(keys[0])) continue;
      keys[1] = keys[0] + '.' + keys[1];
      keys.pop_front();
      changed = true;
    }
  }
}

// In the order in which the keys first appear.
std::vector<std::vector<Member>> group_by_first_key(std::vector<Member> members) {
  std::vector<std::vector<Member>> groups;
  std::map<std::string, size_t> places;
  for (Member& member : members) {
    const size_t place = places.try_emplace(member.keys[0], groups.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(std::move(member));
  }
  return groups;
}

void append_value(std::string& out, const Column& column, DataType type, size_t row) {
  if (!column.has_value(row)) {
    out += "null";
  } else if (type == TypeId::string) {
    append_json_string(out, column.text(row));
  } else if (type == TypeId::date || type == TypeId::timestamp) {
    append_plain(out += '"', column, type, row);
    out += '"';
  } else {
    append_plain(out, column, type, row);
  }
}

class JsonWriter final : public RowWriter {
 public:
  explicit JsonWriter(const Schema& schema) : types_(schema.types()) {
    std::vector<Member> members;
    for (const Field& field : schema.fields) {
      members.push_back({members.size(), {field.path.begin(), field.path.end()}});
      if (field.path.empty()) members.back().keys = {field.name};
    }
    lay_out(std::move(members));
    tail_ += '\n';
  }

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    for (const auto& [before, column] : pieces_)
      append_value(out += before, columns[column], types_[column], row);
    out += tail_;
  }

 private:
  struct Piece {
    std::string before;
    size_t column;
  };

  void lay_out(std::vector<Member> members) {
    flatten_clashes(members);
    tail_ += '{';
    const char* separator = "";
    for (std::vector<Member>& group : group_by_first_key(std::move(members))) {
      append_json_string(tail_ += std::exchange(separator, ","), group[0].keys[0]);
      tail_ += ':';
      if (group[0].keys.size() == 1) {
        pieces_.push_back({std::exchange(tail_, ""), group[0].column});
      } else {
        for (Member& member : group) member.keys.pop_front();
        lay_out(std::move(group));
      }
    }
    tail_ += '}';
  }

  std::vector<DataType> types_;
  std::vector<Piece> pieces_;
  std::string tail_;  // What follows the last piece.
};

}  // namespace

std::unique_ptr<RowWriter> make_json_writer(const Schema& schema) {
  return std::make_unique<JsonWriter>(schema);
}

}  // namespace swell
