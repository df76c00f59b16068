#include "engine/wire/encoding.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>

#include "data/gather.hpp"
#include "data/limits.hpp"
#include "data/simd.hpp"
#include "transport/core/frame.hpp"

namespace swell {
namespace {

// A batch opens with its row count, then a byte for each column: 1 if it has validity bits.
size_t header_bytes(size_t columns) { return sizeof(uint32_t) + columns; }
size_t offset_bytes(size_t rows) { return (rows + 1) * sizeof(uint32_t); }

void write_header(std::span<const Column> columns, uint32_t rows, std::byte* out) {
  std::memcpy(out, &rows, sizeof rows);
  std::ranges::transform(columns, out + sizeof rows, [](const Column& column) {
    return std::byte{column.validity != nullptr};
  });
}

[[noreturn, gnu::cold]] void refuse_count(uint32_t count, size_t least, size_t most,
                                          const char* what) {
  throw Malformed(fmt::format("{} {}, expected {} to {}", count, what, least, most));
}

uint32_t get_count(ByteReader& in, size_t least, size_t most, const char* what) {
  const auto count = in.get<uint32_t>();
  if (count < least || count > most) refuse_count(count, least, most, what);
  return count;
}

template <class T>
const T* take_buffer(ByteReader& in, size_t bytes) {
  return reinterpret_cast<const T*>(in.take(padded(bytes)).data());
}

SWELL_SIMD bool offsets_rise(const uint32_t* offsets, size_t rows) {
  uint32_t falls = offsets[0];
  for (size_t i = 0; i < rows; ++i) falls |= uint32_t{offsets[i] > offsets[i + 1]};
  return falls == 0;
}

void encode_type(DataType type, ByteWriter& out) {
  out.put(type.id);
  if (is_decimal(type)) out.put(std::array{type.precision, type.scale});
  if (is_struct(type)) out.put(static_cast<uint32_t>(type.members().size()));
  for (const Member& member : type.members()) {
    if (is_struct(type)) out.put_text(member.name);
    encode_type(member.type, out);
  }
}

DataType decode_type(ByteReader& in, size_t depth = 0) {
  const DataType type = in.get_enum(TypeId::marker, "column type");
  if (is_decimal(type)) {
    const auto [precision, scale] = in.get<std::array<uint8_t, 2>>();
    if (precision < 1 || precision > max_precision || scale > precision)
      throw Malformed("an impossible decimal type");
    return DataType::decimal(precision, scale);
  }
  if (!is_nested(type)) return type;
  if (depth > max_nesting) throw Malformed("a type that is nested too deep");
  if (is_list(type)) return DataType::list_of(decode_type(in, depth + 1));
  std::vector<Member> members(get_count(in, 1, max_columns, "members"));
  for (Member& member : members) member = {in.get_text(), decode_type(in, depth + 1)};
  return DataType::struct_of(std::move(members));
}

}  // namespace

struct Encoding {
  std::span<const Column> columns;
  uint32_t rows;
  Bytes bytes;
};

void encode_schema(const Schema& schema, ByteWriter& out) {
  out.put(uint8_t{schema.open});
  out.put(uint8_t{schema.may_grow});
  out.put(static_cast<uint32_t>(schema.fields.size()));
  for (const Field& field : schema.fields) {
    encode_type(field.type, out);
    out.put(field.tentative);
    out.put_text(field.name);
    out.put(static_cast<uint32_t>(field.path.size()));
    for (const std::string& key : field.path) out.put_text(key);
  }
}

Schema decode_schema(ByteReader& in) {
  Schema schema;
  schema.open = in.get<uint8_t>() != 0;
  schema.may_grow = in.get<uint8_t>() != 0;
  schema.fields.resize(get_count(in, 0, max_columns, "columns"));
  for (Field& field : schema.fields) {
    field.type = decode_type(in);
    field.tentative = in.get<Tentative>();
    if (field.tentative > Tentative::whole_numbers) throw Malformed("an unknown kind of doubt");
    field.name = in.get_text();
    field.path.resize(get_count(in, 0, max_nesting + 1, "nested keys"));
    for (std::string& key : field.path) key = in.get_text();
  }
  return schema;
}

size_t encoded_size(std::span<const Column> columns, Selection rows) {
  size_t size = padded(header_bytes(columns.size()));
  for (const Column& column : columns) {
    if (column.validity) size += padded(validity_bytes(rows.count));
    if (column.layout == Layout::text) size += padded(offset_bytes(rows.count));
    size += padded(value_bytes(column, rows));
  }
  return size;
}

void encode_batch(std::span<const Column> columns, Selection rows, std::byte* out) {
  const auto claim = [&out](size_t bytes) {
    std::fill(out + bytes, out + padded(bytes), std::byte{0});
    return std::exchange(out, out + padded(bytes));
  };
  write_header(columns, rows.count, claim(header_bytes(columns.size())));
  for (const Column& column : columns) {
    if (column.validity) {
      gather_validity(column, rows, reinterpret_cast<uint8_t*>(claim(validity_bytes(rows.count))));
    }
    auto* offsets = column.layout == Layout::text ? claim(offset_bytes(rows.count)) : nullptr;
    gather_values(column, rows, claim(value_bytes(column, rows)),
                  reinterpret_cast<uint32_t*>(offsets));
  }
}

std::span<const Bytes> encode_in_place(const Batch& batch, Arena& arena) {
  static constexpr std::array<std::byte, frame_alignment> zeros{};
  // The header and three buffers a column, each with its padding.
  const auto pieces = arena.allocate<Bytes>(2 * (1 + 3 * batch.columns.size()));
  size_t count = 0;
  const auto add = [&](const void* data, size_t bytes) {
    if (bytes == 0) return;
    const Bytes piece(static_cast<const std::byte*>(data), bytes);
    if (count > 0 && std::to_address(pieces[count - 1].end()) == piece.data()) {
      pieces[count - 1] = {pieces[count - 1].data(), pieces[count - 1].size() + bytes};
    } else {
      pieces[count++] = piece;
    }
    if (bytes != padded(bytes)) pieces[count++] = Bytes(zeros).last(padded(bytes) - bytes);
  };

  const auto header = arena.allocate<std::byte>(header_bytes(batch.columns.size()));
  write_header(batch.columns, batch.size(), header.data());
  add(header.data(), header.size());
  for (const Column& column : batch.columns) {
    if (column.validity) add(column.validity, validity_bytes(batch.size()));
    if (column.layout == Layout::text) add(column.offsets, offset_bytes(batch.size()));
    add(column.values, value_bytes(column, batch.rows));
  }
  return pieces.first(count);
}

Batch decode_batch(std::span<const Layout> layouts, ByteReader& in, Arena& arena) {
  const size_t before = in.remaining();
  const size_t width = layouts.size();
  const Bytes start = in.take(padded(header_bytes(width)));
  ByteReader header(start);
  const auto rows = Selection::all(get_count(header, 1, max_batch_rows, "rows in a batch"));
  const auto columns = arena.allocate<Column>(width);
  for (size_t i = 0; i < columns.size(); ++i) {
    Column& column = columns[i] = {layouts[i]};
    if (header.get<uint8_t>() != 0) {
      if (column.layout == Layout::none)
        throw Malformed("validity bits on a column with no values");
      column.validity = take_buffer<uint8_t>(in, validity_bytes(rows.count));
    }
    if (column.layout == Layout::text) {
      column.offsets = take_buffer<uint32_t>(in, offset_bytes(rows.count));
      if (!offsets_rise(column.offsets, rows.count)) {
        throw Malformed("the offsets of a text column do not rise from 0");
      }
    }
    column.values = take_buffer<std::byte>(in, value_bytes(column, rows));
  }
  const Bytes bytes(start.data(), before - in.remaining());
  return {columns,
          rows,
          bytes.size(),
          {},
          &(arena.allocate<Encoding>(1)[0] = {columns, rows.count, bytes})};
}

void encode_watermark(const Watermark& watermark, std::byte* out) {
  const std::array<int64_t, 2> words{int64_t{watermark.idle} << 32, watermark.time};
  std::memcpy(out, words.data(), encoded_watermark_bytes);
}

std::optional<Watermark> decode_watermark(ByteReader& in) {
  if (ByteReader(in).get<uint32_t>() != 0) return std::nullopt;
  const bool idle = in.get<uint64_t>() != 0;
  return Watermark{in.get<EventTime>(), idle};
}

Bytes encoded_form(const Batch& batch) {
  const Encoding* from = batch.decoded_from;
  const bool same = from && from->columns.data() == batch.columns.data() &&
                    from->columns.size() == batch.columns.size() && batch.rows.is_prefix() &&
                    from->rows == batch.size();
  return same ? from->bytes : Bytes();
}

}  // namespace swell
