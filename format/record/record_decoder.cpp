#include "format/record/record_decoder.hpp"

#include "engine/wire/encoding.hpp"

namespace swell {

std::string RecordDecoder::listed_bytes() const {
  ByteWriter out;
  encode_schema({options_.columns, options_.infer}, out);
  return out.text();
}

bool RecordDecoder::restore(const std::string& saved) {
  if (saved.empty()) return false;
  ByteReader in(saved);
  if (in.get_text() != listed_bytes()) return false;
  schema_ = decode_schema(in);
  load_findings(in.get_text());
  return is_restored();
}

std::optional<Schema> RecordDecoder::open() {
  const std::optional<Schema> found = find_columns();
  return keep(is_restored() ? schema_ : found);
}

std::optional<Schema> RecordDecoder::sampled(bool whole) {
  std::optional<Schema> found = columns_of_sample(whole);
  if (!found && whole) found = {options_.columns, true};
  return keep(found);
}

std::optional<Schema> RecordDecoder::keep(std::optional<Schema> found) {
  if (!found) return found;
  schema_ = *found;
  ByteWriter out;
  out.put_text(listed_bytes());
  encode_schema(schema_, out);
  out.put_text(save_findings(schema_.fields));
  saved_ = schema_.open ? "" : out.text();
  return found;
}

void RecordDecoder::settle(std::span<const Field> wanted) {
  decoded_.assign(wanted.begin(), wanted.end());
  for (size_t i = 0; i < std::min(wanted.size(), schema_.fields.size()); ++i)
    decoded_[i].tentative = schema_.fields[i].tentative;
  decoded_ = options_.batch_fields(decoded_);
  start_decoding(decoded_);
}

}  // namespace swell
