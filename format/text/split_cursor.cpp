#include "format/text/split_cursor.hpp"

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
  if (count_ == 0) count_ = count();
  input_.open_split(index_ = index);
  name_ = input_.name();
  rows_.emplace(input_, merger_.get(), options_, formats_, sampling);
}

bool SplitCursor::advance() {
  if (rows_->end() != EndReason::complete || index_ + 1 >= count_) return false;
  // As in the sample, so that the dialect comes out the same.
  open(index_ + 1, /*sampling=*/true);
  rows_->rewind();
  return true;
}

}  // namespace swell
