// Schemas and batches as bytes. A batch's wire layout is its memory layout, so decoding checks a
// few numbers and copies nothing. docs/design/protocol.md describes both.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/arena.hpp"
#include "data/batch.hpp"
#include "data/event_time.hpp"
#include "data/schema.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

// Encodes a source's schema: only its fields' names, types and paths, and whether it is open.
void encode_schema(const Schema& schema, ByteWriter& out);
// Throws Malformed.
Schema decode_schema(ByteReader& in);

// A multiple of frame_alignment.
size_t encoded_size(std::span<const Column> columns, Selection rows);

// Copies the rows to `out`, which is aligned and has room for encoded_size().
void encode_batch(std::span<const Column> columns, Selection rows, std::byte* out);

// The same bytes without the copy, as pieces that view the columns and the arena. The selection
// must be a prefix.
std::span<const Bytes> encode_in_place(const Batch& batch, Arena& arena);

// The bytes that `batch` was decoded from, if it still has the same columns and all of their rows.
// Otherwise none.
Bytes encoded_form(const Batch& batch);

// Takes one batch from `in`, which is aligned. The result has no lease: it views the bytes of `in`
// and the arena. Throws Malformed.
Batch decode_batch(std::span<const Layout> layouts, ByteReader& in, Arena& arena);

// A watermark lies among batches, as one of no rows.
inline constexpr size_t encoded_watermark_bytes = 16;
void encode_watermark(const Watermark& watermark, std::byte* out);
// Takes one from `in`, if that is what comes next. Throws Malformed.
std::optional<Watermark> decode_watermark(ByteReader& in);

}  // namespace swell
