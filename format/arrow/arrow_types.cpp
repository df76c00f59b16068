// Finds an ArrowColumn's type and storage in its schema.
#include <map>

#include <fmt/format.h>

#include "data/limits.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "format/arrow/arrow_column.hpp"
#include "format/arrow/buffers.hpp"
#include "format/bytes/characters.hpp"

namespace swell {
namespace {

// The metadata is a count, and then keys and values, each after its length.
std::string extension_of(const ArrowSchema& schema) {
  const char* at = schema.metadata;
  const auto take_number = [&at] {
    return load<int32_t>(std::exchange(at, at + sizeof(int32_t)), 0);
  };
  const auto take_text = [&] {
    const auto length = static_cast<size_t>(take_number());
    return Text(std::exchange(at, at + length), length);
  };
  for (int32_t count = at ? take_number() : 0; count > 0; --count) {
    const Text key = take_text();
    if (const Text value = take_text(); key == extension_key) return std::string(value);
  }
  return "";
}

int64_t number_after(Text format, char mark) {
  const Text rest = format.substr(std::min(format.find(mark), format.size() - 1) + 1);
  return parse_int64(rest.substr(0, rest.find(','))).value_or(0);
}

}  // namespace

ArrowColumn::ArrowColumn(const ArrowSchema& schema, size_t depth)
    : name_(as_utf8(schema.name ? schema.name : "")) {
  if (depth > max_nesting) misfit_ = fmt::format("more than {} levels of nesting", max_nesting);
  if (depth > max_nesting) return;
  for (const ArrowSchema* child :
       std::span(schema.children, static_cast<size_t>(schema.n_children)))
    children_.emplace_back(*child, depth + 1);
  read_format(schema.format);
  if (schema.dictionary) {
    children_ = {*this, ArrowColumn(*schema.dictionary, depth + 1)};
    set(Storage::dictionary, children_[1].type_);
  }
  read_extension(extension_of(schema));
  for (const ArrowColumn& child : children_) {
    if (misfit_.empty()) misfit_ = child.misfit_;
  }
  if (!misfit_.empty()) type_ = TypeId::null;
}

void ArrowColumn::set(Storage storage, DataType type, size_t width) {
  storage_ = storage;
  type_ = type;
  width_ = width;
}

void ArrowColumn::read_format(Text format) {
  using enum Storage;
  const auto place_in = [&](Text letters) {
    return format.size() == 1 ? letters.find(format[0]) : Text::npos;
  };
  if (format == "n") return;
  if (format == "b") return set(bits, TypeId::boolean);
  if (format == "L") return set(unsigned_integer, DataType::decimal(20, 0), 8);
  if (const size_t i = place_in("csil"); i != Text::npos)
    return set(signed_integer, TypeId::int64, size_t{1} << i);
  if (const size_t i = place_in("CSI"); i != Text::npos)
    return set(unsigned_integer, TypeId::int64, size_t{1} << i);
  if (const size_t i = place_in("efg"); i != Text::npos)
    return set(real, TypeId::float64, size_t{2} << i);
  if (const size_t i = place_in("uUzZ"); i != Text::npos)
    return set(bytes, i < 2 ? TypeId::string : TypeId::blob, size_t{4} << (i % 2));
  if (format == "vu" || format == "vz")
    return set(byte_views, format == "vu" ? TypeId::string : TypeId::blob);
  if (format.starts_with("w:"))
    return set(fixed_bytes, TypeId::blob, static_cast<size_t>(number_after(format, ':')));
  if (format.starts_with('t')) return read_time_format(format);
  if (!format.starts_with("d:")) return read_nested_format(format);

  const int64_t precision = number_after(format, ':');
  const int64_t scale = number_after(format, ',');
  const Text bit_count = format.substr(format.find(',') + 1);
  if (precision > max_precision || scale < 0 || scale > precision) {
    misfit_ = fmt::format("a decimal({},{})", precision, scale);
    return;
  }
  set(decimal, DataType::decimal(static_cast<int>(precision), static_cast<int>(scale)),
      bit_count.find(',') == Text::npos ? 16
                                        : static_cast<size_t>(number_after(bit_count, ',') / 8));
}

void ArrowColumn::read_time_format(Text format) {
  using enum Storage;
  const Text kind = format.substr(0, 2);
  const char unit = format.size() > 2 ? format[2] : ' ';
  const int64_t ns = unit == 's' ? ns_per_second : unit == 'm' ? 1'000'000 : unit == 'u' ? 1000 : 1;
  if (kind == "td") {
    counts_ms_ = unit == 'm';
    set(signed_integer, TypeId::date, counts_ms_ ? 8 : 4);
  } else if (kind == "tt" || kind == "tD") {
    multiplier_ = ns;
    set(signed_integer, kind == "tt" ? TypeId::time : TypeId::interval,
        kind == "tt" && ns > 1000 ? 4 : 8);
  } else if (kind == "ts") {
    multiplier_ = std::max<int64_t>(ns / 1000, 1);
    set(signed_integer, ns == 1 ? TypeId::timestamp : TypeId::timestamp_us, 8);
  } else {
    set(unit == 'M' ? months : unit == 'D' ? days_and_ms : months_days_ns, TypeId::interval);
  }
}

// A map is laid out as a list of structs.
void ArrowColumn::read_nested_format(Text format) {
  using enum Storage;
  if (format == "+r") return set(runs, children_.at(1).type_);
  if (format == "+s" && !children_.empty()) {
    std::vector<Member> members;
    members.reserve(children_.size());
    for (const ArrowColumn& child : children_) members.push_back({child.name_, child.type_});
    return set(structure, DataType::struct_of(members));
  }
  const std::map<Text, std::pair<Storage, size_t>> lists{{"+l", {list, 4}},
                                                         {"+m", {list, 4}},
                                                         {"+L", {list, 8}},
                                                         {"+vl", {list_view, 4}},
                                                         {"+vL", {list_view, 8}}};
  if (format.starts_with("+w:"))
    return set(fixed_list, DataType::list_of(children_.at(0).type_),
               static_cast<size_t>(number_after(format, ':')));
  if (const auto found = lists.find(format); found != lists.end())
    return set(found->second.first, DataType::list_of(children_.at(0).type_), found->second.second);
  misfit_ = format.starts_with("+u") ? "a union"
            : format == "+s"         ? "an empty struct"
                                     : "the Arrow type " + quote(format);
}

// Any other is read as the type that stores it.
void ArrowColumn::read_extension(Text name) {
  if (name == "arrow.json" && type_ == TypeId::string && storage_ != Storage::dictionary)
    type_ = TypeId::json;
  if (name == "arrow.bool8" && storage_ == Storage::signed_integer) type_ = TypeId::boolean;
  if (storage_ != Storage::fixed_bytes) return;
  if (name == "arrow.uuid" && width_ == 16) set(Storage::uuid, TypeId::string, width_);
  if (name == parquet_interval && width_ == 12)
    set(Storage::parquet_span, TypeId::interval, width_);
}

}  // namespace swell
