// Cuts text into chunks at places that its content picks, and compresses those that are new. Any
// other becomes the offset of its first copy. The table of chunks is in two partitions.
#include <zlib.h>

#include <array>
#include <unordered_map>

#include "bench/kernels/stages.hpp"

namespace swell::bench {
namespace {

using Archive = std::vector<Bytef>;

constexpr size_t segment_bytes = 65'536;
constexpr size_t partitions = 2;

struct Chunk {
  std::string_view text;
  size_t hash;
  const char* first_copy = nullptr;  // The table fills it in.

  bool operator==(const Chunk& other) const { return text == other.text; }
};

// A segment's, by partition.
using Chunks = std::vector<Chunk>;
using Segment = std::array<Chunks, partitions>;

[[gnu::noinline]] Segment cut(std::string_view text) {
  Segment segment;
  uint64_t rolling = 0;
  for (size_t start = 0, end = 1; end <= text.size(); ++end) {
    rolling = (rolling << 1) + scramble(static_cast<uint8_t>(text[end - 1]));
    if (rolling >> 52 != 0 && end < text.size()) continue;
    const std::string_view chunk = text.substr(start, end - start);
    const size_t hash = std::hash<std::string_view>()(chunk);
    segment[hash % partitions].push_back({chunk, hash});
    start = end;
  }
  return segment;
}

class ChunkTable {
 public:
  [[gnu::noinline]] Chunks look_up(Chunks chunks) {
    for (Chunk& chunk : chunks)
      chunk.first_copy = seen_.try_emplace(chunk, chunk.text.data()).first->second;
    return chunks;
  }

 private:
  struct Hash {
    size_t operator()(const Chunk& chunk) const { return chunk.hash; }
  };

  std::unordered_map<Chunk, const char*, Hash> seen_;
};

class Dedup final : public Workload {
 public:
  // Half of its passages have come before, so segments take very unlike times.
  explicit Dedup(size_t size) : segments_(8 * size) {
    constexpr size_t passage_words = 8000;
    for (uint64_t passage = 1; text_.size() < segments_ * segment_bytes; ++passage) {
      const uint64_t seed = scramble(passage) % 2 ? passage : scramble(~passage) % passage;
      for (size_t word = 0; word < passage_words; ++word)
        text_ += std::to_string(scramble(scramble(seed * passage_words + word) % 500) >> 48) + ' ';
    }
  }

  Digest run_serial() const override {
    Tables tables;
    Digest digest;
    for (size_t i = 0; i < segments_; ++i) digest.add<Bytef>(packed(look_up(tables, segment(i))));
    return digest;
  }

  Digest run_swell(const RunOptions& options) const override {
    KernelGraph graph;
    const auto queue = [&graph](const char* name) { return graph.queue<Chunks>(name, in_flight); };
    const std::array asked{queue("even"), queue("odd")};
    const std::array answered{queue("even, looked up"), queue("odd, looked up")};
    const auto archive = graph.queue<Archive>("archive", in_flight);

    graph.parallel("cut", {}, {asked.begin(), asked.end()}, [=, this](Activation& now) {
      if (now.ticket() == segments_) return now.finish();
      if (auto got = now.reserve(asked[0].push(), asked[1].push())) {
        auto [even, odd] = segment(now.ticket());
        std::get<0>(*got).push_back(std::move(even));
        std::get<1>(*got).push_back(std::move(odd));
      }
    });
    for (size_t i = 0; i < partitions; ++i) {
      const auto body = [=, table = ChunkTable()](Activation& now) mutable {
        if (auto got = now.reserve(asked[i].pop(), answered[i].push())) {
          auto [in, out] = *got;
          out.push_back(table.look_up(std::move(in[0])));
        }
      };
      graph.sequential("look up", {asked[i]}, {answered[i]}, body, i);
    }
    graph.parallel(
        "compress", {answered.begin(), answered.end()}, {archive}, [=, this](Activation& now) {
          if (auto got = now.reserve(answered[0].pop(), answered[1].pop(), archive.push())) {
            auto [even, odd, out] = *got;
            out.push_back(packed({std::move(even[0]), std::move(odd[0])}));
          }
        });
    Digest digest;
    add_digest(graph, archive, digest);
    graph.run(options);
    return digest;
  }

  Digest run_tbb() const override {
    Tables tables;
    return run_pipeline(
        segments_,
        in_parallel<size_t>([this](size_t index) { return segment(index); }) &
            in_order<Segment>([&](Segment each) { return look_up(tables, std::move(each)); }) &
            in_parallel<Segment>([this](const Segment& each) { return packed(each); }));
  }

 private:
  using Tables = std::array<ChunkTable, partitions>;

  static Segment look_up(Tables& tables, Segment segment) {
    for (size_t i = 0; i < partitions; ++i) segment[i] = tables[i].look_up(std::move(segment[i]));
    return segment;
  }

  Segment segment(size_t index) const {
    return cut(std::string_view(text_).substr(index * segment_bytes, segment_bytes));
  }

  // For each chunk: its offset, that of its first copy and its size, and then its bytes if it is
  // new.
  [[gnu::noinline]] Archive packed(const Segment& segment) const {
    Archive archive;
    for (const Chunks& chunks : segment) {
      for (const auto& [text, hash, first_copy] : chunks) {
        const auto header = std::bit_cast<std::array<Bytef, 3 * sizeof(ptrdiff_t)>>(
            std::array{text.data() - text_.data(), first_copy - text_.data(), std::ssize(text)});
        archive.insert(archive.end(), header.begin(), header.end());
        if (first_copy != text.data()) continue;
        const size_t start = archive.size();
        uLongf bytes = compressBound(text.size());
        archive.resize(start + bytes);
        if (compress(&archive[start], &bytes, reinterpret_cast<const Bytef*>(text.data()),
                     text.size()) != Z_OK)
          throw std::runtime_error("zlib failed");
        archive.resize(start + bytes);
      }
    }
    return archive;
  }

  size_t segments_;
  std::string text_;
};

}  // namespace

std::unique_ptr<Workload> make_dedup(size_t size) { return std::make_unique<Dedup>(size); }

}  // namespace swell::bench
