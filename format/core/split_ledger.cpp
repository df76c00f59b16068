#include "format/core/split_ledger.hpp"

#include <filesystem>
#include <numeric>

#include <fmt/format.h>

#include "data/packed_rows.hpp"

namespace swell {
namespace {

std::string last_part_of(const std::string& path) { return std::filesystem::path(path).filename(); }

uint64_t digest_with(uint64_t earlier, const Split& split) {
  return Digest(fmt::format("{} {}", last_part_of(split.name), split.size), earlier).low;
}

}  // namespace

uint64_t SplitLedger::digest_of(const std::vector<Split>& splits) {
  return std::accumulate(splits.begin(), splits.end(), uint64_t{0}, digest_with);
}

void SplitLedger::begin(std::vector<Split> splits) {
  splits_ = std::move(splits);
  marks_.assign(splits_.size(), {});
  digests_ = {0};
  for (const Split& split : splits_) digests_.push_back(digest_with(digests_.back(), split));
}

std::optional<size_t> SplitLedger::next_from(size_t index) const {
  for (; index < marks_.size(); ++index) {
    if (index % share_.count == share_.index && marks_[index].position != finished) return index;
  }
  return std::nullopt;
}

// An entry says that all the copy's earlier splits are finished. Unless it is the source's only
// copy, its share follows, and then an entry for each later split that another copy had begun.
std::string SplitLedger::save() const {
  if (share_.index >= marks_.size()) return "";
  const size_t last = marks_.size() - 1 - (marks_.size() - 1 - share_.index) % share_.count;
  const size_t current = next_from(0).value_or(last);
  ByteWriter out;
  put_entry(out, current);
  ByteWriter later;
  for (size_t index = current + share_.count; index <= last; index += share_.count) {
    if (marks_[index].position > 0) put_entry(later, index);
  }
  if (share_.count > 1 || !later.bytes().empty()) out.put(uint64_t{share_.count});
  return out.text() + later.text();
}

void SplitLedger::restore(const std::string& saved) {
  if (saved.empty()) return;
  ByteReader in(saved);
  const size_t current = take_entry(in);
  const uint64_t copies = in.remaining() > 0 ? in.get<uint64_t>() : 1;
  for (size_t index = current % copies; index < current; index += copies) finish(index);
  while (in.remaining() > 0) take_entry(in);
}

size_t SplitLedger::place_of(const std::string& saved) {
  ByteReader in(saved);
  in.get_text();
  return in.get<uint64_t>();
}

void SplitLedger::put_entry(ByteWriter& out, size_t index) const {
  const SplitMark& mark = marks_[index];
  out.put_text(splits_[index].name);
  out.put(std::array<uint64_t, 5>{index, digests_[index], mark.position, mark.digest, mark.lines});
  out.put(mark.after_cr);
}

size_t SplitLedger::take_entry(ByteReader& in) {
  const std::string name = in.get_text();
  const auto [index, earlier, position, digest, lines] = in.get<std::array<uint64_t, 5>>();
  if (index >= splits_.size() || digests_[index] != earlier)
    throw changed_input(name, "the files up to it are not the same ones");
  if (last_part_of(splits_[index].name) != last_part_of(name))
    throw changed_input(name, splits_[index].name + " is in its place");
  const SplitMark mark{position, digest, lines, in.get<bool>()};
  if (position >= marks_[index].position) marks_[index] = mark;
  return index;
}

}  // namespace swell
