#include "transport/shm/channel.hpp"

#include <algorithm>
#include <stdexcept>

namespace swell::shm {
namespace {

constexpr size_t lazy_bytes = 4096;

template <class End>
void wait_at(End& end) {
  if (WakeSet wakes; end.arm(wakes)) poll(wakes.descriptors.data(), wakes.descriptors.size(), -1);
}

}  // namespace

void Sender::check_open() const {
  if (closed_) throw std::logic_error("the channel has been closed");
}

Descriptor Sender::add_receiver() {
  check_open();
  return writer_.add_reader().second;
}

std::span<std::byte> Sender::append(size_t length, RecordHeader::Kind kind) {
  for (;;) {
    if (const auto room = writer_.append(length, kind)) return *room;
    flush();  // Receivers cannot release records that have not been published.
    wait_at(writer_);
  }
}

void Sender::send(Bytes message) {
  check_open();
  for (bool continued = true; continued;) {
    const Bytes part = message.first(std::min(message.size(), writer_.max_record_bytes()));
    message = message.subspan(part.size());
    continued = !message.empty();
    copy_bytes(part, append(part.size(),
                            continued ? RecordHeader::Kind::continued : RecordHeader::Kind::last));
    unpublished_bytes_ += sizeof(RecordHeader) + padded(part.size());
    if (publishing_ == Publishing::eager || unpublished_bytes_ >= lazy_bytes) flush();
  }
}

void Sender::flush() {
  if (std::exchange(unpublished_bytes_, 0) > 0) writer_.publish();
}

void Sender::close() {
  closed_ = true;
  writer_.close();
}

std::optional<Record> Receiver::next_record() {
  for (;; wait_at(reader_)) {
    if (auto record = reader_.read()) return record;
    if (reader_.ended()) return std::nullopt;
  }
}

// A record needs no lease here: the reader stays in its generation until it is asked for another.
std::optional<Bytes> Receiver::receive() {
  std::vector<std::byte> whole = std::move(gathered_);
  whole.clear();
  while (const auto record = next_record()) {
    if (whole.empty() && !record->continued) return record->bytes;
    whole.insert(whole.end(), record->bytes.begin(), record->bytes.end());
    if (!record->continued) return gathered_ = std::move(whole);
  }
  if (!whole.empty()) throw ConnectionLost("the channel was closed in the middle of a message");
  return std::nullopt;
}

}  // namespace swell::shm
