#include "transport/shm/reader.hpp"

#include <deque>
#include <mutex>

#include <fmt/format.h>

#include "transport/core/connection.hpp"
#include "transport/shm/parcel.hpp"
#include "transport/shm/reader_control.hpp"

namespace swell::shm {

// Everything that must stay alive while a record is leased. That includes the socket, since closing
// it lets the writer reuse the pages.
class Reader::View : public std::enable_shared_from_this<View> {
 public:
  View(const ReaderSetup& given, Descriptor socket, std::vector<Descriptor> memories)
      : setup(given),
        pages(std::make_shared<const Pages>(std::move(memories[0]),
                                            given.slots * given.generation_bytes)),
        control(std::move(socket), memories[1]),
        left_(given.start.generation) {}

  Bytes rest_of_generation(const Position& at) const {
    return pages->mapping.bytes().subspan(at.slot * setup.generation_bytes + at.offset,
                                          setup.generation_bytes - at.offset);
  }

  Lease enter_generation() {
    const std::scoped_lock lock(mutex_);
    entered_.emplace_back().view = shared_from_this();
    return Lease(&entered_.back());
  }

  const ReaderSetup setup;
  const std::shared_ptr<const Pages> pages;
  const ReaderControl control;

 private:
  struct Generation final : Leasable {
    void on_release() noexcept override {
      const std::shared_ptr<View> owner = view;
      owner->leave(*this);
    }

    std::shared_ptr<View> view;  // Set while it is leased.
  };

  // The newest generation is released only by closing the socket, so that destroying a forked copy
  // of a reader does not release the pages that the original is reading.
  void leave(Generation& generation) {
    const std::scoped_lock lock(mutex_);
    generation.view.reset();
    const uint64_t before = left_;
    for (; entered_.size() > 1 && !entered_.front().view; entered_.pop_front()) ++left_;
    if (left_ != before) control.advance(control.state().left, left_);
  }

  std::mutex mutex_;
  std::deque<Generation> entered_;
  uint64_t left_;
};

Reader::Reader(Descriptor socket) {
  ReaderSetup setup;
  auto memories = receive_parcel(socket, std::as_writable_bytes(std::span(&setup, 1)), 2);
  if (!memories || setup.version != channel_version) {
    throw Malformed("this is not a channel's socket, or it is from another version");
  }
  if (setup.slots > UINT32_MAX || setup.generation_bytes > UINT32_MAX ||
      setup.start.slot >= setup.slots || setup.start.offset > setup.generation_bytes ||
      (setup.generation_bytes | setup.start.offset) % frame_alignment != 0) {
    throw Malformed("a channel that starts outside its memory");
  }
  view_ = std::make_shared<View>(setup, std::move(socket), std::move(*memories));
  next_ = setup.start;
  published_ = next_.records;
  generation_ = view_->enter_generation();
}

std::shared_ptr<const Pages> Reader::pages() const { return view_->pages; }

bool Reader::has_record() {
  if (next_.records >= published_) published_ = view_->control.state().published.count.load();
  return next_.records < published_;
}

bool Reader::ended() const {
  const ControlBlock& state = view_->control.state();
  return state.closed.load() != 0 && next_.records >= state.published.count.load();
}

// Returns a copy, so that the writer cannot change the header after it has been checked.
RecordHeader Reader::header_here() const {
  return ByteReader(view_->rest_of_generation(next_)).get<RecordHeader>();
}

std::optional<Record> Reader::read() {
  using Kind = RecordHeader::Kind;
  if (!has_record()) {
    if (writer_gone_ && !ended()) throw ConnectionLost("the connection was closed");
    return std::nullopt;
  }
  RecordHeader header = header_here();
  if (header.kind == Kind::link) {
    if (header.length >= view_->setup.slots) {
      throw Malformed(fmt::format("a link to slot {} of {}", header.length, view_->setup.slots));
    }
    next_ = {next_.records, next_.generation + 1, header.length, 0};
    generation_ = view_->enter_generation();
    header = header_here();
  }
  if (header.kind != Kind::last && header.kind != Kind::continued) {
    throw Malformed(fmt::format("a record of kind {}", fmt::underlying(header.kind)));
  }
  ByteReader in(view_->rest_of_generation(next_).subspan(sizeof header));
  const Bytes bytes = in.take(padded(header.length)).first(header.length);
  next_.offset += sizeof header + padded(header.length);
  ++next_.records;
  return Record{bytes, header.kind == Kind::continued, generation_};
}

bool Reader::arm(WakeSet& wakes) {
  const ReaderControl& control = view_->control;
  writer_gone_ = writer_gone_ || control.other_end_has_gone();
  control.await(control.state().published, wakes);
  return !has_record() && !ended() && !writer_gone_;
}

}  // namespace swell::shm
