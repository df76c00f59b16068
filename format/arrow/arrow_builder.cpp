#include "format/arrow/arrow_builder.hpp"

#include <ranges>

#include <fmt/format.h>

#include "data/error.hpp"
#include "data/items.hpp"
#include "data/value_text.hpp"

namespace swell {
namespace {

// What an exported schema or array owns.
template <class Plain>
struct Exported {
  Lease lease;
  std::array<std::string, 3> buffers;
  std::array<const void*, 3> buffer_pointers{};
  std::vector<ArrowOwned<Plain>> children;
  std::vector<Plain*> child_pointers;

  // Sets what the two structs have in common.
  static void hand_over(std::unique_ptr<Exported> own, Plain& plain) {
    for (Plain& child : own->children) own->child_pointers.push_back(&child);
    plain.n_children = std::ssize(own->children);
    plain.children = own->child_pointers.data();
    plain.private_data = own.release();
    plain.release = [](Plain* released) {
      delete static_cast<Exported*>(released->private_data);
      released->release = nullptr;
    };
  }
};

void push_bit(std::string& bits, int64_t index, bool is_set) {
  if (index % 8 == 0) bits += '\0';
  if (is_set) bits.back() = static_cast<char>(bits.back() | 1 << (index % 8));
}

std::string extension_metadata(Text name) {
  std::string bytes;
  const auto put_number = [&bytes](size_t number) {
    bytes.append(std::bit_cast<std::array<char, 4>>(static_cast<int32_t>(number)).data(), 4);
  };
  put_number(1);
  for (const Text text : {Text(extension_key), name}) {
    put_number(text.size());
    bytes += text;
  }
  return bytes;
}

}  // namespace

ArrowBuilder::ArrowBuilder(std::string name, DataType type, ArrowIntervals intervals)
    : name_(std::move(name)), type_(type), intervals_(intervals) {
  for (const Member& member : type.members())
    children_.push_back({is_list(type) ? "element" : member.name, member.type, intervals});
}

ArrowBuilder::ArrowBuilder(const Schema& schema, ArrowIntervals intervals)
    : type_(TypeId::structure), intervals_(intervals), is_object_(true) {
  for (size_t column = 0; column < schema.fields.size(); ++column) {
    if (!schema.fields[column].is_marker()) add_field(schema, column, 0);
  }
}

// Where a column has the name of an object, that object's keys keep their dots.
void ArrowBuilder::add_field(const Schema& schema, size_t column, size_t depth) {
  const Field& field = schema.fields[column];
  size_t start = 0;
  for (size_t i = 0; i < depth; ++i) start += field.path[i].size() + 1;
  const std::string object =
      depth + 1 < field.path.size() ? field.name.substr(0, start + field.path[depth].size()) : "";
  if (object.empty() || schema.find(object)) {
    children_.push_back({field.name.substr(start), field.type, intervals_});
    children_.back().column_ = column;
    return;
  }
  auto inner = std::ranges::find(children_, field.path[depth], &ArrowBuilder::name_);
  if (inner == children_.end()) {
    inner = children_.insert(inner, {field.path[depth], TypeId::structure, intervals_});
    inner->is_object_ = true;
    inner->column_ = schema.find(object + ".");
  }
  inner->add_field(schema, column, depth + 1);
}

std::string ArrowBuilder::format() const {
  switch (type_.id) {
    case TypeId::null:
      return "n";
    case TypeId::boolean:
      return "b";
    case TypeId::int64:
      return "l";
    case TypeId::float64:
      return "g";
    case TypeId::date:
      return "tdD";
    case TypeId::time:
      return "ttn";
    case TypeId::timestamp:
      return "tsn:";
    case TypeId::timestamp_us:
      return "tsu:";
    case TypeId::interval:
      return std::array{"u", "tin", "tDn"}.at(static_cast<size_t>(intervals_));
    case TypeId::decimal:
      return fmt::format("d:{},{}", type_.precision, type_.scale);
    case TypeId::blob:
      return "z";
    case TypeId::list:
      return "+l";
    case TypeId::structure:
      return "+s";
    default:
      return "u";
  }
}

bool ArrowBuilder::has_offsets() const {
  return type_ == TypeId::interval ? intervals_ == ArrowIntervals::text
                                   : type_.layout() == Layout::text && !is_struct(type_);
}

OwnedSchema ArrowBuilder::schema() const {
  constexpr int64_t nullable = 2;
  auto own = std::make_unique<Exported<ArrowSchema>>();
  own->buffers = {format(), name_, extension_metadata("arrow.json")};
  for (const ArrowBuilder& child : children_) own->children.push_back(child.schema());
  OwnedSchema schema;
  schema.format = own->buffers[0].c_str();
  schema.name = own->buffers[1].c_str();
  schema.metadata = type_ == TypeId::json ? own->buffers[2].data() : nullptr;
  schema.flags = nullable;
  Exported<ArrowSchema>::hand_over(std::move(own), schema);
  return schema;
}

void ArrowBuilder::push_validity(bool is_valid) {
  push_bit(validity_, length_++, is_valid);
  nulls_ += is_valid ? 0 : 1;
}

// A union may give values to the columns of an object whose marker is null.
bool ArrowBuilder::has_value(std::span<const Column> columns, size_t row) const {
  const auto has_its_value = [&](const ArrowBuilder& child) {
    return child.has_value(columns, row);
  };
  return !column_ || columns[*column_].has_value(row) ||
         (is_object_ && std::ranges::any_of(children_, has_its_value));
}

void ArrowBuilder::append(std::span<const Column> columns, size_t row) {
  if (!is_object_) return append(datum_at(columns[*column_], row));
  push_validity(has_value(columns, row));
  for (ArrowBuilder& child : children_) child.append(columns, row);
}

void ArrowBuilder::append(const Datum& value) {
  const bool is_valid = !is_null(value);
  const auto word = [&] { return is_valid ? std::get<int64_t>(value) : 0; };
  if (type_ == TypeId::boolean)
    push_bit(values_, length_, is_valid && std::get<uint8_t>(value) != 0);
  push_validity(is_valid);
  if (is_nested(type_)) {
    ItemReader items(is_valid ? std::get<Text>(value) : "");
    while (is_list(type_) && !items.at_end()) children_[0].append(items.next(type_.item()));
    if (is_list(type_)) return push(static_cast<int32_t>(children_[0].length_));
    for (ArrowBuilder& member : children_)
      member.append(is_valid ? items.next(member.type_) : Datum());
  } else if (has_offsets()) {
    if (is_valid && type_ == TypeId::interval) append_value(text_, type_, value, Spelling::sink);
    if (is_valid && type_ != TypeId::interval) text_ += std::get<Text>(value);
    push(static_cast<int32_t>(text_.size()));
  } else if (type_ == TypeId::interval) {
    const Interval span = is_valid ? std::get<Interval>(value) : Interval();
    if (intervals_ == ArrowIntervals::exact) return push(span);
    if (span.length() != static_cast<int64_t>(span.length()))
      throw RowError(describe(type_, value) + " is too long for a duration in nanoseconds");
    push(static_cast<int64_t>(span.length()));
  } else if (is_decimal(type_)) {
    push(is_valid ? unscaled(value) : 0);
  } else if (type_ == TypeId::float64) {
    push(is_valid ? std::get<double>(value) : 0);
  } else if (type_ == TypeId::date) {
    push(static_cast<int32_t>(word()));
  } else if (type_.layout() == Layout::int64) {
    push(word());
  }
}

size_t ArrowBuilder::bytes() const {
  size_t total = values_.size() + text_.size();
  for (const ArrowBuilder& child : children_) total += child.bytes();
  return total;
}

bool ArrowBuilder::can_view(const Column& column) const {
  switch (column.layout) {
    case Layout::none:
    case Layout::byte:
      return false;
    case Layout::int128:  // Some readers need a wider alignment than Swell does.
      return reinterpret_cast<uintptr_t>(column.values) % alignof(__int128_t) == 0;
    case Layout::interval:
      return intervals_ == ArrowIntervals::exact;
    default:
      return type_ != TypeId::date && !is_decimal(type_) && !is_nested(type_);
  }
}

OwnedArray ArrowBuilder::array_of(const Batch& batch) {
  const auto rows = std::views::iota(batch.rows.first, batch.rows.first + batch.size());
  if (!is_object_ && !can_view(batch.columns[*column_])) {
    for (const uint32_t row : rows) append(batch.columns, row);
    return finish();
  }
  auto own = std::make_unique<Exported<ArrowArray>>();
  OwnedArray array;
  array.length = batch.size();
  if (is_object_) {
    if (column_) {
      for (const uint32_t row : rows)
        push_bit(own->buffers[0], row - batch.rows.first, has_value(batch.columns, row));
      own->buffer_pointers[0] = own->buffers[0].data();
    }
    for (ArrowBuilder& child : children_) own->children.push_back(child.array_of(batch));
    array.n_buffers = 1;
  } else {
    const Column& column = batch.columns[*column_];
    own->lease = batch.lease;
    own->buffer_pointers = {column.validity, has_offsets() ? column.offsets : column.values,
                            column.values};
    array.n_buffers = has_offsets() ? 3 : 2;
    array.offset = batch.rows.first;
  }
  array.null_count = own->buffer_pointers[0] ? -1 : 0;  // The reader counts them if it needs to.
  array.buffers = own->buffer_pointers.data();
  Exported<ArrowArray>::hand_over(std::move(own), array);
  return array;
}

OwnedArray ArrowBuilder::finish() {
  auto own = std::make_unique<Exported<ArrowArray>>();
  if (has_offsets()) values_.insert(0, sizeof(int32_t), '\0');
  own->buffers = {std::exchange(validity_, {}), std::exchange(values_, {}),
                  std::exchange(text_, {})};
  // A short string lies within its object, where it would not be aligned for a decimal.
  for (std::string& buffer : own->buffers) buffer.reserve(2 * sizeof(Int128));
  std::ranges::transform(own->buffers, own->buffer_pointers.begin(),
                         [](const std::string& buffer) { return buffer.data(); });
  for (ArrowBuilder& child : children_) own->children.push_back(child.finish());
  OwnedArray array;
  array.length = std::exchange(length_, 0);
  array.null_count = std::exchange(nulls_, 0);
  array.n_buffers = type_ == TypeId::null              ? 0
                    : is_struct(type_)                 ? 1
                    : has_offsets() && !is_list(type_) ? 3
                                                       : 2;
  array.buffers = own->buffer_pointers.data();
  Exported<ArrowArray>::hand_over(std::move(own), array);
  return array;
}

}  // namespace swell
