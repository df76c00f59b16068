// Reads values in Avro's binary encoding.
#pragma once

#include <string>

#include "data/datum.hpp"
#include "format/avro/avro_binary.hpp"
#include "format/avro/avro_schema.hpp"

namespace swell::avro {

// It serves one message. Every call may throw BadRow.
class ValueReader {
 public:
  explicit ValueReader(Text bytes) : in_(bytes) {}

  size_t remaining() const { return in_.remaining(); }

  // A value of `type.held_as`. Text views the message, the schema or `room`.
  Datum read(const Type& type, std::string& room);
  Datum read(const RecordField& field, std::string& room);
  // The branch that comes next, if the type is a union, and else the type.
  const Type& branch_of(const Type& type) {
    return type.kind == Type::Kind::choice ? *type.children[in_.index_below(type.children.size())]
                                           : type;
  }
  const Type& branch_of(Type&& type) = delete;

 private:
  class Descent;

  Datum read_scalar(const Type& type, std::string& room);
  void append_items(std::string& out, const Type& type);
  void append_as_json(std::string& out, const Type& type);
  auto at_field(const RecordField& field, const auto& read);
  void for_each_item(const std::string& out, const auto& read);

  Input in_;
  size_t depth_ = 0;
};

}  // namespace swell::avro
