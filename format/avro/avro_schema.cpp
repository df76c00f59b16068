#include "format/avro/avro_schema.hpp"

#include <algorithm>

#include <utf8proc.h>

#include "data/decimal.hpp"
#include "data/suggestion.hpp"
#include "format/avro/avro_binary.hpp"
#include "format/cell/json_walker.hpp"

namespace swell::avro {
namespace {

using Kind = Type::Kind;

[[noreturn]] void refuse_schema(const std::string& why) { throw BadRow("its Avro schema " + why); }

std::string text_of(JsonView json) {
  std::string unescaped;
  return std::string(json.as_text(unescaped));
}

JsonView part_of(JsonView json, Text key) {
  const auto member = json.member(key);
  if (!member) refuse_schema("lacks " + quote(key) + " in " + quote(json.text()));
  return *member;
}

std::vector<JsonView> items_of(std::optional<JsonView> array) {
  std::vector<JsonView> items;
  for (JsonView::Children each(array.value_or(JsonView("[]"))); each.next();)
    items.push_back(each.value());
  return items;
}

std::vector<std::string> texts_of(std::optional<JsonView> array) {
  std::vector<std::string> texts;
  std::ranges::transform(items_of(array), std::back_inserter(texts), text_of);
  return texts;
}

int64_t number_in(JsonView json, Text key, int64_t otherwise) {
  const auto member = json.member(key);
  return member ? parse_int64(text_of(*member)).value_or(otherwise) : otherwise;
}

std::optional<Type> primitive(Text name) {
  if (name == "null") return Type{Kind::null, TypeId::null};
  if (name == "boolean") return Type{Kind::boolean, TypeId::boolean};
  if (name == "int" || name == "long") return Type{Kind::number, TypeId::int64};
  if (name == "float") return Type{Kind::float32, TypeId::float64};
  if (name == "double") return Type{Kind::float64, TypeId::float64};
  if (name == "bytes") return Type{Kind::bytes, TypeId::blob};
  if (name == "string") return Type{Kind::string, TypeId::string};
  return std::nullopt;
}

// As the specification asks, a logical type that is unknown or wrong leaves the type under it.
void apply_logical_type(Type& type, JsonView json) {
  const auto stated = json.member("logicalType");
  std::string name = stated ? text_of(*stated) : "";
  if (name.starts_with("local-")) name.erase(0, Text("local-").size());
  const std::map<Text, std::pair<TypeId, int64_t>> times{
      {"date", {TypeId::date, 1}},
      {"time-millis", {TypeId::time, 1'000'000}},
      {"time-micros", {TypeId::time, 1000}},
      {"timestamp-millis", {TypeId::timestamp_us, 1000}},
      {"timestamp-micros", {TypeId::timestamp_us, 1}},
      {"timestamp-nanos", {TypeId::timestamp, 1}}};
  const int64_t precision = number_in(json, "precision", 0);
  const int64_t scale = number_in(json, "scale", 0);
  if (type.kind == Kind::number && times.contains(name)) {
    std::tie(type.held_as, type.unit) = times.at(name);
  } else if (type.held_as == TypeId::blob && name == "decimal" && precision > 0 && scale >= 0 &&
             scale <= std::min<int64_t>(precision, max_precision)) {
    type.held_as = DataType::decimal(static_cast<int>(std::min<int64_t>(precision, max_precision)),
                                     static_cast<int>(scale));
  } else if (name == "duration" && type.size == 12) {
    type.held_as = TypeId::interval;
  } else if (name == "uuid" && type.size == 16) {
    type.held_as = TypeId::string;
    type.is_uuid = true;
  }
}

// A container's type follows from the types that its children are held as.
DataType container_type(const Type& type) {
  if (type.kind == Kind::array) return DataType::list_of(type.children[0]->held_as);
  if (type.kind == Kind::record && !type.fields.empty()) {
    std::vector<Member> members;
    members.reserve(type.fields.size());
    for (const RecordField& field : type.fields)
      members.push_back({field.name, field.type->held_as});
    return DataType::struct_of(members);
  }
  if (type.kind != Kind::choice) return TypeId::json;
  std::vector<const Type*> branches = type.children;
  std::erase_if(branches, [](const Type* branch) { return branch->kind == Kind::null; });
  return branches.empty()       ? TypeId::null
         : branches.size() == 1 ? branches[0]->held_as
                                : TypeId::json;
}

// A default of bytes has a character for each.
std::string bytes_of_default(const std::string& text) {
  std::string bytes;
  const auto* at = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (const auto* end = at + text.size(); at < end;) {
    utf8proc_int32_t code = 0;
    at += std::max<utf8proc_ssize_t>(utf8proc_iterate(at, end - at, &code), 1);
    bytes += static_cast<char>(code);
  }
  return bytes;
}

// False if the value is not one of the type.
bool put_default(std::string& out, const Type& type, JsonView json) {
  using enum JsonView::Kind;
  const auto put_number_if = [&out](std::optional<int64_t> value) {
    if (value) put_number(out, *value);
    return value.has_value();
  };
  const std::optional<double> real = parse_float64(text_of(json));
  switch (type.kind) {
    case Kind::null:
      return json.kind() == null;
    case Kind::boolean:
      out += static_cast<char>(json.text() == "true");
      return json.kind() == boolean;
    case Kind::number:
      return put_number_if(parse_int64(json.text()));
    case Kind::float32:
      put_little_endian(out, static_cast<float>(real.value_or(0)));
      return real.has_value();
    case Kind::float64:
      put_little_endian(out, real.value_or(0));
      return real.has_value();
    case Kind::bytes:
    case Kind::string:
      put_bytes(out, type.kind == Kind::string ? text_of(json) : bytes_of_default(text_of(json)));
      return json.kind() == string;
    case Kind::fixed:
      out += bytes_of_default(text_of(json));
      return bytes_of_default(text_of(json)).size() == type.size;
    case Kind::enumeration: {
      const auto symbol = std::ranges::find(type.symbols, text_of(json));
      return symbol != type.symbols.end() && put_number_if(symbol - type.symbols.begin());
    }
    case Kind::array:
    case Kind::map:
      for (JsonView::Children each(json); each.next();) {
        put_number(out, 1);
        if (type.kind == Kind::map) put_bytes(out, text_of(each.key()));
        if (!put_default(out, *type.children[0], each.value())) return false;
      }
      put_number(out, 0);
      return json.kind() == (type.kind == Kind::map ? object : array);
    case Kind::choice:
      for (size_t i = 0, start = out.size(); i < type.children.size(); ++i, out.resize(start)) {
        put_number(out, static_cast<int64_t>(i));
        if (put_default(out, *type.children[i], json)) return true;
      }
      return false;
    case Kind::record:
      return json.kind() == object && std::ranges::all_of(type.fields, [&](const auto& field) {
               if (const auto member = json.member(field.name))
                 return put_default(out, *field.type, *member);
               out += field.default_value.value_or("");
               return field.default_value.has_value();
             });
  }
  return false;
}

// The reader's type for a value that the writer has as `written`, which is no union.
const Type* counterpart(const Type& written, const Type& reader) {
  if (reader.kind != Kind::choice) return reader.kind == written.kind ? &reader : nullptr;
  const Type* best = nullptr;
  for (const Type* branch : reader.children) {
    if (branch->kind == written.kind && (!best || branch->name == written.name)) best = branch;
  }
  return best;
}

}  // namespace

const Type& Types::parse(Text json) {
  if (!is_json(json)) refuse_schema("is not JSON: " + quote(json));
  return parse(JsonView(json), "");
}

const Type& Types::parse(JsonView json, const std::string& space) {
  if (json.kind() == JsonView::Kind::string) return named(text_of(json), space);
  Type container{Kind::choice};
  if (json.kind() == JsonView::Kind::array) {
    for (const JsonView branch : items_of(json)) {
      if (container.children.emplace_back(&parse(branch, space))->kind == Kind::choice)
        refuse_schema("has a union directly within another");
    }
    container.held_as = container_type(container);
    return all_.emplace_back(container);
  }

  const JsonView stated = part_of(json, "type");
  const std::string kind = text_of(stated);
  std::string inner_space = space;
  if (kind == "array" || kind == "map") {
    container.kind = kind == "map" ? Kind::map : Kind::array;
    container.children = {&parse(part_of(json, kind == "map" ? "values" : "items"), space)};
    container.held_as = container_type(container);
    return all_.emplace_back(container);
  }
  if (kind == "record" || kind == "error") {
    Type& record = define(Kind::record, json, inner_space);
    parse_fields(record, json, inner_space);
    return record;
  }
  if (kind == "enum") {
    Type& symbols = define(Kind::enumeration, json, inner_space);
    symbols.held_as = TypeId::string;
    symbols.symbols = texts_of(part_of(json, "symbols"));
    if (const auto fallback = json.member("default")) symbols.default_symbol = text_of(*fallback);
    return symbols;
  }
  if (kind != "fixed" && !primitive(kind)) return parse(stated, space);
  Type& scalar = kind == "fixed" ? define(Kind::fixed, json, inner_space)
                                 : all_.emplace_back(*primitive(kind));
  if (kind == "fixed") {
    scalar.held_as = TypeId::blob;
    scalar.size = static_cast<size_t>(number_in(json, "size", -1));
  }
  apply_logical_type(scalar, json);
  return scalar;
}

const Type& Types::named(const std::string& name, const std::string& space) {
  if (const auto simple = primitive(name)) return all_.emplace_back(*simple);
  auto found = by_name_.find(space + "." + name);
  if (found == by_name_.end()) found = by_name_.find(name);
  if (found == by_name_.end()) refuse_schema("names the unknown type " + quote(name));
  if (open_records_.contains(found->second)) open_records_[found->second] = true;
  return *found->second;
}

// Sets `space` to the namespace of the names within the type.
Type& Types::define(Kind kind, JsonView json, std::string& space) {
  std::string name = text_of(part_of(json, "name"));
  const auto stated = json.member("namespace");
  if (const size_t dot = name.rfind('.'); dot != name.npos) {
    space = name.substr(0, dot);
    name.erase(0, dot + 1);
  } else if (stated && stated->kind() == JsonView::Kind::string) {
    space = text_of(*stated);
  }
  Type& type = all_.emplace_back(Type{.kind = kind, .name = name});
  by_name_[space.empty() ? name : space + "." + name] = &type;
  return type;
}

void Types::parse_fields(Type& record, JsonView json, const std::string& space) {
  open_records_[&record] = false;
  std::vector<RecordField> fields;
  for (const JsonView stated : items_of(part_of(json, "fields"))) {
    RecordField& field = fields.emplace_back(RecordField{text_of(part_of(stated, "name")),
                                                         &parse(part_of(stated, "type"), space),
                                                         texts_of(stated.member("aliases"))});
    const auto fallback = stated.member("default");
    if (std::string bytes; fallback && put_default(bytes, *field.type, *fallback))
      field.default_value = bytes;
  }
  record.fields = std::move(fields);
  if (!open_records_.extract(&record).mapped()) record.held_as = container_type(record);
}

const Type& Types::resolve(const Type& writer, const Type& reader) {
  const Type* wanted = writer.kind == Kind::choice ? &reader : counterpart(writer, reader);
  if (!wanted || writer.kind < Kind::enumeration) return writer;
  const Type*& known = resolved_[{&writer, wanted}];
  if (known) return *known;
  Type& type = all_.emplace_back(writer);
  known = &type;
  for (std::string& symbol : type.symbols) {
    if (std::ranges::count(wanted->symbols, symbol) == 0)
      symbol = wanted->default_symbol.value_or(symbol);
  }
  for (const Type*& child : type.children)
    child = &resolve(*child, type.kind == Kind::choice ? *wanted : *wanted->children[0]);
  if (type.kind == Kind::record) resolve_fields(type, *wanted);
  if (type.kind != Kind::enumeration && type.held_as != TypeId::json)
    type.held_as = container_type(type);
  return type;
}

void Types::resolve_fields(Type& record, const Type& reader) {
  for (const RecordField& wanted : reader.fields) {
    auto written = std::ranges::find(record.fields, wanted.name, &RecordField::name);
    if (written == record.fields.end())
      written = std::ranges::find_first_of(record.fields, wanted.aliases, {}, &RecordField::name);
    if (written != record.fields.end()) {
      written->name = wanted.name;
      written->type = &resolve(*written->type, *wanted.type);
    } else if (wanted.default_value) {
      record.fields.emplace_back(wanted).is_written = false;
    }
  }
}

}  // namespace swell::avro
