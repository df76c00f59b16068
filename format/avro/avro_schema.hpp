// Avro's schemas, and the type of Swell's that holds the values of each.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/data_type.hpp"
#include "data/json_view.hpp"

namespace swell::avro {

struct Type;

struct RecordField {
  std::string name;
  const Type* type;
  std::vector<std::string> aliases = {};
  std::optional<std::string> default_value = {};  // In the binary encoding.
  bool is_written = true;                         // If not, every record has the default.
};

struct Type {
  enum class Kind : uint8_t {
    null,
    boolean,
    number,  // An int or a long.
    float32,
    float64,
    bytes,
    string,
    fixed,
    enumeration,
    array,
    map,
    choice,  // A union.
    record,
  };

  Kind kind;
  // Maps, unions of several types, and records that hold themselves are json.
  DataType held_as = TypeId::json;
  int64_t unit = 1;                       // What a time is multiplied by to be `held_as`.
  size_t size = 0;                        // The bytes of a `fixed` type.
  bool is_uuid = false;                   // A `fixed` type holds a UUID.
  std::string name = {};                  // Without its namespace.
  std::vector<std::string> symbols = {};  // An enum's symbols.
  std::optional<std::string> default_symbol = {};
  std::vector<const Type*> children = {};  // A union's branches, or the one of an array or a map.
  std::vector<RecordField> fields = {};
};

// Owns the types of one schema, and of those that it refers to.
class Types {
 public:
  // The names that it defines stay known to later calls. Throws BadRow.
  const Type& parse(Text json);

  // The writer's type, with its fields named as the reader's aliases say, and with the reader's
  // defaults for the fields that it lacks. It keeps any field that the reader lacks. `reader` must
  // outlive the result.
  const Type& resolve(const Type& writer, const Type& reader);
  const Type& resolve(Type&& writer, const Type& reader) = delete;

 private:
  const Type& parse(JsonView json, const std::string& space);
  const Type& named(const std::string& name, const std::string& space);
  Type& define(Type::Kind kind, JsonView json, std::string& space);
  void parse_fields(Type& record, JsonView json, const std::string& space);
  void resolve_fields(Type& record, const Type& reader);

  std::deque<Type> all_;
  std::map<std::string, Type*> by_name_;
  std::map<const Type*, bool> open_records_;  // Being parsed, and whether each holds itself.
  std::map<std::pair<const Type*, const Type*>, const Type*> resolved_;
};

}  // namespace swell::avro
