#include "expr/aggregates/records.hpp"

#include <algorithm>
#include <array>

namespace swell::expr {
namespace {

using Lengths = std::array<uint32_t, 2>;

// Throws Malformed.
void for_each_record(std::span<const char> bytes, auto visit) {
  for (ByteReader in(std::as_bytes(std::span(bytes))); in.remaining() > 0;) {
    const auto [key_bytes, value_bytes] = in.get<Lengths>();
    const char* key =
        reinterpret_cast<const char*>(in.take(size_t{key_bytes} + value_bytes).data());
    visit(Records::Record{{key, key_bytes}, {key + key_bytes, value_bytes}});
  }
}

}  // namespace

void Records::append(Record record) {
  const Lengths lengths{static_cast<uint32_t>(record.key.size()),
                        static_cast<uint32_t>(record.value.size())};
  bytes_.append({reinterpret_cast<const char*>(&lengths), sizeof lengths});
  bytes_.append(record.key);
  bytes_.append(record.value);
}

void Records::add(Record record) {
  append(record);
  drop_repeats_if_due();
}

void Records::remove(Record record) {
  const char* first = nullptr;
  for_each_record(bytes_, [&](Record each) {
    if (!first && each.key == record.key && each.value == record.value) first = each.key.data();
  });
  if (!first) return;
  char* const start = bytes_.begin() + (first - bytes_.data()) - sizeof(Lengths);
  const size_t length = sizeof(Lengths) + record.key.size() + record.value.size();
  std::copy(start + length, bytes_.end(), start);
  bytes_.resize(bytes_.size() - length);
}

void Records::merge(const Records& other) {
  bytes_.append(other.bytes_);
  drop_repeats_if_due();
}

void Records::sort_into(GrowingArray<Record>& records) const {
  records.resize(0);
  for_each_record(bytes_, [&](Record each) { records.push_back(each); });
  const auto precedes = [](const Record& a, const Record& b) {
    const int order = a.key.compare(b.key);
    return order != 0 ? order < 0 : a.key.data() < b.key.data();
  };
  if (!std::ranges::is_sorted(records, precedes)) std::ranges::sort(records, precedes);
  if (distinct_)
    records.resize(records.size() - std::ranges::unique(records, {}, &Record::key).size());
}

void Records::load(ByteReader& in) {
  const Bytes saved = in.take(in.remaining());
  for_each_record({reinterpret_cast<const char*>(saved.data()), saved.size()},
                  [this](Record each) { append(each); });
}

// Each time the buffer has doubled, so that a row costs the logarithm of the distinct ones.
void Records::drop_repeats_if_due() {
  if (!distinct_ || bytes_.size() < 2 * distinct_bytes_ + 256) return;
  thread_local GrowingArray<Record> records;
  Records kept;
  sort_into(records);
  for (const Record record : records) kept.append(record);
  records.resize(0);
  bytes_ = std::move(kept.bytes_);
  distinct_bytes_ = bytes_.size();
}

}  // namespace swell::expr
