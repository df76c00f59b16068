#include "data/column_builder.hpp"
#include "operators/analytic/window_function.hpp"

namespace swell {
namespace {

struct PeerGroup {
  int64_t end = 0;
  int64_t rank = 0;
};

class Ranking final : public WindowFunction {
 public:
  explicit Ranking(const WindowInput& input) : kind_(input.call.kind), peers_(input.frame()) {}

  void resize(size_t partitions) override {
    if (kind_ != WindowCall::Kind::row_number) groups_.resize(partitions);
  }
  size_t bytes() const override { return groups_.bytes(); }
  void begin_piece() override { ranks_.clear(); }

  int64_t step(uint32_t id, const Partition& partition) override {
    int64_t rank = partition.current() + 1;
    if (kind_ != WindowCall::Kind::row_number) {
      PeerGroup& group = groups_[id];
      if (partition.current() == group.end) {
        group = {peers_.after({0, group.end}, partition).end,
                 kind_ == WindowCall::Kind::rank ? rank : group.rank + 1};
      }
      rank = group.rank;
    }
    ranks_.push_back(rank);
    return partition.size();
  }

  Column results(size_t first, size_t count, Arena& arena) override {
    return build_column<int64_t>(Layout::int64, count, arena,
                                 [&](size_t i) { return std::optional(ranks_[first + i]); });
  }

  void save(uint32_t id, ByteWriter& out) override {
    if (!groups_.empty()) out.put(std::array{groups_[id].end, groups_[id].rank});
  }
  void restore(uint32_t id, ByteReader& in, const Partition& /*partition*/) override {
    if (!groups_.empty()) groups_[id] = {in.get<int64_t>(), in.get<int64_t>()};
  }

 private:
  WindowCall::Kind kind_;
  FrameFinder peers_;               // It ends with the current row's last peer.
  GrowingArray<PeerGroup> groups_;  // The latest of each partition.
  std::vector<int64_t> ranks_;
};

}  // namespace

std::unique_ptr<WindowFunction> make_ranking(const WindowInput& input) {
  return std::make_unique<Ranking>(input);
}

}  // namespace swell
