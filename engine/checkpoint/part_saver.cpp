#include "engine/checkpoint/part_saver.hpp"

namespace swell {

PartSaver::PartSaver(std::shared_ptr<const Resumption> resumption, Storage& storage,
                     std::string prefix, Handlers handlers)
    : resumption_(std::move(resumption)),
      storage_(storage),
      prefix_(std::move(prefix)),
      handlers_(std::move(handlers)),
      last_(resumption_->merged()) {}

void PartSaver::restore(Saveable& part) {
  last_.tables = part.state_tables();
  last_.horizons.assign(last_.tables.size(), min_time);
  if (last_.has_ended) return;
  if (const SavedPart* own = resumption_->exact_copy(last_.tables)) {
    inherited_ = own->files;
    last_.horizons = own->horizons;
  } else {
    base_ = std::make_unique<StateFileWriter>(storage_, prefix_ + "0.state");
  }
  resumption_->restore(storage_, part, base_.get());
  part.resume(last_.marks);
}

void PartSaver::save(std::optional<uint64_t> epoch, const std::function<void(Snapshot&)>& fill) {
  if (!epoch) note_change();
  epoch_ = epoch.value_or(epoch_ + 1);
  has_changed_ = false;
  auto snapshot = std::make_shared<Snapshot>(epoch_, last_);
  snapshot->is_last = !epoch;
  snapshot->base = std::move(base_);
  snapshot->inherited = std::exchange(inherited_, {});
  fill(*snapshot);
  last_ = snapshot->part;
  handlers_.saved(std::move(snapshot));
}

}  // namespace swell
