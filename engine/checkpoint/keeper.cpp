#include "engine/checkpoint/keeper.hpp"

#include <algorithm>
#include <iterator>

#include "engine/checkpoint/live_rows.hpp"

namespace swell {

namespace {

struct MergeCancelled {};

}  // namespace

std::string NodeShare::encode() const {
  ByteWriter out;
  out.put(bytes_written);
  out.put_text(encode_parts(parts));
  return out.text();
}

NodeShare NodeShare::decode(const std::string& bytes) {
  ByteReader in(bytes);
  return {in.get<uint64_t>(), decode_parts(in.get_text())};
}

Keeper::Keeper(CheckpointSetup setup, JobQueue& writing, JobQueue& merging, const Report& report,
               std::function<void()> ring)
    : setup_(std::move(setup)),
      writing_(writing),
      merging_(merging),
      report_(report),
      ring_(std::move(ring)) {
  setup_.manifest.parts.clear();
}

PartSaver& Keeper::add(PartId id, const Part& part) {
  std::unique_ptr<Kept>& kept = all_[id];
  PartSaver::Handlers handlers{
      .wanted =
          [this](uint64_t epoch) { report_(CheckpointStep{CheckpointStep::Kind::wanted, epoch}); },
      .saved =
          [this, &kept](std::shared_ptr<Snapshot> snapshot) {
            writing_.post([this, &kept, snapshot = std::move(snapshot)] {
              kept->waiting.push_back(snapshot);
              write_if_all_saved();
            });
          },
      .committed = [this] { writing_.post([this] { report_if_committed(); }); }};
  kept = std::make_unique<Kept>(part.gate, part.resumption, setup_.storage,
                                setup_.manifest.prefix() + std::to_string(id) + "-",
                                std::move(handlers));
  return kept->saver;
}

void Keeper::begin(uint64_t epoch, std::vector<GateId> gates, bool suspends) {
  std::vector<Kept*> parts;
  for (const auto& [id, kept] : all_) {
    if (std::ranges::count(gates, kept->gate) > 0) parts.push_back(kept.get());
  }
  writing_.post([this, epoch, suspends, parts = std::move(parts)] {
    taking_part_ = parts;
    open_epoch_ = epoch;
    for (Kept* kept : parts) {
      kept->saver.drains_first.store(suspends);
      kept->saver.barrier_due.store(epoch);
    }
    ring_();
    write_if_all_saved();
  });
}

// A part's next snapshot is that of the open epoch, or else its last.
void Keeper::write_if_all_saved() {
  const auto has_saved = [](const Kept* kept) { return kept->is_over || !kept->waiting.empty(); };
  if (open_epoch_ == 0 || !std::ranges::all_of(taking_part_, has_saved)) return;
  NodeShare share{0, {}};
  for (Kept* kept : taking_part_) {
    if (!kept->is_over) share.bytes_written += write(*kept);
    share.parts.push_back(kept->written);
    if (!kept->is_merging)
      std::ranges::move(std::exchange(kept->obsolete, {}), std::back_inserter(kept->removable));
  }
  const auto has_files = [](const SavedPart& part) {
    return !part.files.empty() || !part.staged.empty();
  };
  if (std::ranges::any_of(share.parts, has_files)) setup_.storage.sync();
  report_(
      CheckpointStep{CheckpointStep::Kind::saved, std::exchange(open_epoch_, 0), share.encode()});
}

uint64_t Keeper::write(Kept& kept) {
  const std::shared_ptr<Snapshot> snapshot = std::move(kept.waiting.front());
  kept.waiting.pop_front();
  std::vector<StateFile>& files = kept.written.files;
  if (!snapshot->inherited.empty()) files = snapshot->inherited;
  if (const auto base = snapshot->base ? snapshot->base->finish() : std::nullopt)
    files.push_back(*base);
  if (snapshot->is_whole) {
    kept.make_obsolete(0, files.size());
    ++kept.merge_generation;
  }
  StateFileWriter writer(setup_.storage, kept.next_name());
  for (const StateBlock& block : std::exchange(snapshot->blocks, {})) writer.add(block);
  const std::optional<StateFile> file = writer.finish();
  if (file) files.push_back(*file);
  snapshot->part.files = std::move(files);
  kept.written = std::move(snapshot->part);
  kept.written_epoch = snapshot->epoch;
  kept.is_over = snapshot->is_last;
  return file ? file->bytes : 0;
}

void Keeper::Kept::make_obsolete(size_t first, size_t count) {
  const auto from = written.files.begin() + static_cast<ptrdiff_t>(first);
  const auto to = from + static_cast<ptrdiff_t>(count);
  std::ranges::transform(from, to, std::back_inserter(obsolete), &StateFile::name);
  written.files.erase(from, to);
}

void Keeper::record(uint64_t epoch, std::vector<std::string> reports, int64_t time) {
  writing_.post([this, epoch, time, reports = std::move(reports)] {
    Manifest manifest = setup_.manifest;
    manifest.number += epoch;
    manifest.time = time;
    for (const std::string& report : reports)
      std::ranges::move(NodeShare::decode(report).parts, std::back_inserter(manifest.parts));
    write_manifest(setup_.storage, manifest);
    report_(CheckpointStep{CheckpointStep::Kind::recorded, epoch,
                           epoch == 1 ? encode_parts(manifest.parts) : ""});
  });
}

void Keeper::commit(uint64_t epoch, bool is_last, const std::string& parts) {
  writing_.post([this, epoch, is_last, parts] {
    for (Kept* kept : taking_part_) {
      if (kept->written.role != SavedPart::Role::step)
        kept->saver.commit_due.store(kept->written_epoch);
    }
    ring_();
    if (!parts.empty()) {
      Manifest first = setup_.manifest;
      first.parts = decode_parts(parts);
      remove_leftovers(setup_.storage, first);
    }
    for (Kept* kept : taking_part_) {
      for (const std::string& name : std::exchange(kept->removable, {}))
        setup_.storage.remove(name);
      if (!is_last && !kept->is_merging) merge(*kept);
    }
    last_epoch_ = is_last ? epoch : 0;
    report_if_committed();
  });
}

void Keeper::report_if_committed() {
  const auto is_behind = [](const Kept* kept) { return kept->saver.is_committing(); };
  if (last_epoch_ == 0 || std::ranges::any_of(taking_part_, is_behind)) return;
  report_(CheckpointStep{CheckpointStep::Kind::committed, std::exchange(last_epoch_, 0)});
}

// The merged file takes the place of its sources in the next checkpoint.
void Keeper::merge(Kept& kept) {
  const std::optional<size_t> first = first_to_merge(kept.written.files);
  if (!first) return;
  kept.is_merging = true;
  merging_.post([this, &kept, first = *first, part = kept.written, name = kept.next_name(),
                 generation = kept.merge_generation] {
    StateFileWriter writer(setup_.storage, name);
    try {
      read_live_rows(setup_.storage, part, first,
                     [&](size_t table, StateChange change, const Batch& rows) {
                       if (cancelled_.load()) throw MergeCancelled();
                       writer.add({table, change, rows.columns, rows.rows});
                     });
    } catch (const MergeCancelled&) {
      return;
    }
    writing_.post([&kept, first, generation, name, count = part.files.size() - first,
                   file = writer.finish()] {
      kept.is_merging = false;
      if (kept.merge_generation != generation) return kept.obsolete.push_back(name);
      kept.make_obsolete(first, count);
      std::vector<StateFile>& files = kept.written.files;
      if (file) files.insert(files.begin() + static_cast<ptrdiff_t>(first), *file);
    });
  });
}

}  // namespace swell
