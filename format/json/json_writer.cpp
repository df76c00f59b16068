#include "format/json/json_writer.hpp"

#include <deque>
#include <map>
#include <set>
#include <utility>

#include "data/json_string.hpp"
#include "data/value_text.hpp"

namespace swell {
namespace {

// A column, and the keys that lead to it from the object that is being laid out.
struct Leaf {
  size_t column;
  std::deque<std::string> keys;
};

// One key cannot hold both a value and an object, so there the object's members take dotted keys.
void flatten_clashes(std::vector<Leaf>& members) {
  for (bool changed = true; std::exchange(changed, false);) {
    std::set<std::string> values;
    for (const Leaf& member : members) {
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
std::vector<std::vector<Leaf>> group_by_first_key(std::vector<Leaf> members) {
  std::vector<std::vector<Leaf>> groups;
  std::map<std::string, size_t> places;
  for (Leaf& member : members) {
    const size_t place = places.try_emplace(member.keys[0], groups.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(std::move(member));
  }
  return groups;
}

void append_cell_as_json(std::string& out, const Column& column, DataType type, size_t row) {
  if (!column.has_value(row)) {
    out += "null";
  } else if (type == TypeId::string) {
    append_json_string(out, column.text(row));
  } else if (type == TypeId::int64 || type == TypeId::float64) {
    append_plain(out, column, type, row);
  } else {
    append_json(out, type, datum_at(column, row), Spelling::sink);
  }
}

class JsonWriter final : public RowWriter {
 public:
  explicit JsonWriter(const Schema& schema) : types_(schema.types()) {
    std::vector<Leaf> members;
    for (size_t column = 0; column < schema.fields.size(); ++column) {
      const Field& field = schema.fields[column];
      if (field.is_marker()) {
        if (!field.path.empty()) markers_[field.name] = column;
        continue;
      }
      members.push_back({column, {field.path.begin(), field.path.end()}});
      if (field.path.empty()) members.back().keys = {field.name};
    }
    lay_out(std::move(members), "");
    tail_ += '\n';
  }

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      out += piece.before;
      if (piece.kind == Piece::Kind::value) {
        append_cell_as_json(out, columns[piece.column], types_[piece.column], row);
      } else if (piece.kind == Piece::Kind::object && is_missing(i, columns, row)) {
        out += "null";
        i = piece.last;
      }
    }
    out += tail_;
  }

 private:
  struct Piece {
    // An object's column is its marker, and its pieces run up to `last`, which only has text.
    enum class Kind { value, object, end };

    std::string before;
    Kind kind;
    size_t column = 0;
    size_t last = 0;
  };

  // A union may give values to the columns of an object whose marker is null.
  bool is_missing(size_t object, std::span<const Column> columns, size_t row) const {
    return std::none_of(&pieces_[object], &pieces_[pieces_[object].last], [&](const Piece& piece) {
      return piece.kind != Piece::Kind::end && columns[piece.column].has_value(row);
    });
  }

  // `prefix` is the keys that lead to the object, each with a dot after it.
  void lay_out(std::vector<Leaf> members, const std::string& prefix) {
    const auto marker = markers_.find(prefix);
    const size_t first = pieces_.size();
    if (marker != markers_.end())
      pieces_.push_back({std::exchange(tail_, ""), Piece::Kind::object, marker->second});
    flatten_clashes(members);
    tail_ += '{';
    const char* separator = "";
    for (std::vector<Leaf>& group : group_by_first_key(std::move(members))) {
      const std::string key = group[0].keys[0];
      append_json_string(tail_ += std::exchange(separator, ","), key);
      tail_ += ':';
      if (group[0].keys.size() == 1) {
        pieces_.push_back({std::exchange(tail_, ""), Piece::Kind::value, group[0].column});
      } else {
        for (Leaf& member : group) member.keys.pop_front();
        lay_out(std::move(group), prefix + key + '.');
      }
    }
    tail_ += '}';
    if (marker == markers_.end()) return;
    pieces_[first].last = pieces_.size();
    pieces_.push_back({std::exchange(tail_, ""), Piece::Kind::end});
  }

  std::map<std::string, size_t> markers_;  // Their columns, by name.
  std::vector<DataType> types_;
  std::vector<Piece> pieces_;
  std::string tail_;  // What follows the last piece.
};

}  // namespace

std::unique_ptr<RowWriter> make_json_writer(const Schema& schema) {
  return std::make_unique<JsonWriter>(schema);
}

}  // namespace swell
