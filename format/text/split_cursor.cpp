#include "format/text/split_cursor.hpp"

#include <fmt/format.h>

namespace swell {
namespace {

std::unique_ptr<SplitMerger> merger_for(Connector& connector, const ReadOptions& options,
                                        FormatChoice& formats) {
  auto* pushing = dynamic_cast<PushConnector*>(&connector);
  return pushing ? std::make_unique<SplitMerger>(*pushing, options, formats) : nullptr;
}

}  // namespace

SplitCursor::SplitCursor(Connector& connector, const ReadOptions& options, FormatChoice& formats)
    : options_(options),
      formats_(formats),
      merger_(merger_for(connector, options, formats)),
      input_(merger_ ? *merger_ : dynamic_cast<PullConnector&>(connector)) {}

void SplitCursor::open(size_t index, bool sampling) {
  rows_.reset();
  input_.open_split(index_ = index);
  name_ = input_.name();
  rows_.emplace(input_, merger_.get(), options_, formats_, sampling);
}

// As in the sample, so that the dialect comes out the same.
void SplitCursor::reopen(size_t index) {
  open(index, /*sampling=*/true);
  rows_->rewind();
}

bool SplitCursor::advance() {
  const auto next =
      rows_->end() == EndReason::complete ? ledger_.next_from(index_ + 1) : std::nullopt;
  if (!next) return false;
  ledger_.finish(index_);
  reopen(*next);
  return true;
}

bool SplitCursor::go_to_first() {
  const std::optional<size_t> first = ledger_.next_from(0);
  if (first && (!is_open() || index_ != *first)) reopen(*first);
  return first.has_value();
}

std::optional<RowReader::Bookmark> SplitCursor::earlier_place() const {
  const SplitMark mark = ledger_.has_begun() ? ledger_.mark_of(index_) : SplitMark();
  if (mark.position <= rows_->position()) return std::nullopt;
  return RowReader::Bookmark{mark.position, mark.digest, {mark.lines, mark.after_cr}};
}

std::string SplitCursor::note_place() {
  if (earlier_place()) return "";
  const auto [position, digest, count] = rows_->bookmark();
  ledger_.note(index_, {position, digest, count.lines, count.after_cr});
  return fmt::format("{}, after line {} (byte {})", name_, count.lines, position);
}

}  // namespace swell
