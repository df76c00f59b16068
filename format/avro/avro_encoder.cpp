#include "format/avro/avro_encoder.hpp"

#include <cctype>

#include <fmt/format.h>

#include "data/error.hpp"
#include "data/items.hpp"
#include "data/suggestion.hpp"
#include "data/value_text.hpp"
#include "format/avro/avro_binary.hpp"
#include "transport/core/log.hpp"

namespace swell::avro {
namespace {

void check_name(const std::string& name) {
  const auto is_plain = [](char c) {
    return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
  };
  if (!name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_plain)) return;
  throw QueryError("format", "a name in Avro has only letters, digits and _, so rename " +
                                 quote(name) + " with AS");
}

std::string logical(Text type, Text name, const std::string& more = "") {
  return fmt::format(R"({{"type":"{}","logicalType":"{}"{}}})", type, name, more);
}

std::string nullable_schema(DataType type, const std::string& name);

// `name` is one that no other type in the schema has.
std::string record_schema(std::span<const Member> members, const std::string& name) {
  std::string fields;
  for (const Member& member : members) {
    check_name(member.name);
    fields +=
        fmt::format(R"({}{{"name":"{}","type":{},"default":null}})", fields.empty() ? "" : ",",
                    member.name, nullable_schema(member.type, name + "." + member.name));
  }
  return fmt::format(R"({{"type":"record","name":"{}.Row","fields":[{}]}})", name, fields);
}

std::string value_schema(DataType type, const std::string& name) {
  switch (type.id) {
    case TypeId::boolean:
      return R"("boolean")";
    case TypeId::int64:
      return R"("long")";
    case TypeId::float64:
      return R"("double")";
    case TypeId::blob:
      return R"("bytes")";
    case TypeId::date:
      return logical("int", "date");
    case TypeId::time:
      return logical("long", "time-micros");
    case TypeId::timestamp:
    case TypeId::timestamp_us:
      return logical("long", "timestamp-micros");
    case TypeId::decimal:
      return logical("bytes", "decimal",
                     fmt::format(R"(,"precision":{},"scale":{})", type.precision, type.scale));
    case TypeId::interval:
      return logical("fixed", "duration", fmt::format(R"(,"name":"{}.Duration","size":12)", name));
    case TypeId::list:
      return fmt::format(R"({{"type":"array","items":{}}})", nullable_schema(type.item(), name));
    case TypeId::structure:
      return record_schema(type.members(), name);
    default:
      return R"("string")";
  }
}

std::string nullable_schema(DataType type, const std::string& name) {
  return R"(["null",)" + value_schema(type, name) + "]";
}

void put_decimal(std::string& out, __int128_t number) {
  int length = 1;
  while (length < 16 && number >> (8 * length - 1) != (number < 0 ? -1 : 0)) ++length;
  put_number(out, length);
  while (length-- > 0) out += static_cast<char>(number >> (8 * length));
}

void put_duration(std::string& out, const Interval& span) {
  constexpr int64_t ns_per_ms = 1'000'000;
  if (span.months < 0 || span.days < 0 || span.ns < 0 || span.ns % ns_per_ms != 0 ||
      span.ns / ns_per_ms > UINT32_MAX) {
    throw std::runtime_error("Avro's duration cannot hold " + describe(TypeId::interval, span) +
                             ", since it counts whole milliseconds from 0; cast it to text");
  }
  put_little_endian(out, span.months);
  put_little_endian(out, span.days);
  put_little_endian(out, static_cast<uint32_t>(span.ns / ns_per_ms));
}

class Encoder final : public RecordEncoder {
 public:
  Encoder(const Schema& schema, const RegistryOptions& registry, std::string subject,
          const StopEvent& stop)
      : label_(registry.retry.label),
        registry_(registry, stop),
        subject_(std::move(subject)),
        types_(schema.types()) {
    std::vector<Member> members;
    for (const Field& field : schema.fields) {
      if (!field.is_marker()) members.push_back({field.name, field.type});
    }
    schema_ = record_schema(members, "swell");
  }

  void open(bool is_resuming) override {
    if (is_resuming) registry_.trust_address();
    put_little_endian(prefix_ = {0}, __builtin_bswap32(registry_.add(subject_, schema_)));
  }

  bool append(std::string& out, std::span<const Column> columns, size_t row) override {
    out += prefix_;
    for (size_t i = 0; i < types_.size(); ++i) {
      if (types_[i] != TypeId::marker) put(out, types_[i], datum_at(columns[i], row));
    }
    return true;
  }

 private:
  void put(std::string& out, DataType type, const Datum& value) {
    put_number(out, is_null(value) ? 0 : 1);
    if (is_null(value)) return;
    switch (type.id) {
      case TypeId::boolean:
        return out.push_back(static_cast<char>(std::get<uint8_t>(value) != 0));
      case TypeId::int64:
      case TypeId::date:
      case TypeId::timestamp_us:
        return put_number(out, std::get<int64_t>(value));
      case TypeId::time:
      case TypeId::timestamp:
        return put_number(out, microseconds(std::get<int64_t>(value)));
      case TypeId::float64:
        return put_little_endian(out, std::get<double>(value));
      case TypeId::decimal:
        return put_decimal(out, unscaled(value));
      case TypeId::interval:
        return put_duration(out, std::get<Interval>(value));
      case TypeId::list:
      case TypeId::structure:
        return put_items(out, type, std::get<Text>(value));
      default:
        return put_bytes(out, std::get<Text>(value));
    }
  }

  void put_items(std::string& out, DataType type, Text bytes) {
    ItemReader items(bytes);
    if (is_struct(type)) {
      for (const Member& member : type.members()) put(out, member.type, items.next(member.type));
      return;
    }
    if (!items.at_end()) put_number(out, static_cast<int64_t>(count_items(bytes, type.item())));
    while (!items.at_end()) put(out, type.item(), items.next(type.item()));
    put_number(out, 0);
  }

  // Few readers know Avro's times in nanoseconds.
  int64_t microseconds(int64_t ns) {
    if (ns % 1000 != 0 && !std::exchange(has_warned_, true))
      log_warning("{}: times are written in microseconds, and lose any digits past those", label_);
    return floor_divide(ns, 1000);
  }

  std::string label_;
  SchemaRegistry registry_;
  std::string subject_;
  std::vector<DataType> types_;
  std::string schema_;
  std::string prefix_;
  bool has_warned_ = false;
};

}  // namespace

MakeEncoder encoders(const RegistryOptions& registry, const std::string& subject) {
  return [=](const Schema& schema, const StopEvent& stop) {
    return std::make_unique<Encoder>(schema, registry, subject, stop);
  };
}

}  // namespace swell::avro
