// Blurs the frames of a film with a recursive filter of the third order: along each row and back,
// and then the same for each column.
#include <array>

#include "bench/kernels/stages.hpp"

namespace swell::bench {
namespace {

using Picture = std::vector<float>;

constexpr size_t side = 128;

// Young and van Vliet's, for a deviation of about 3 pixels.
constexpr std::array<float, 3> feedback{1.7616F, -1.1148F, 0.2489F};

void blur_line(auto first, const auto& last) {
  constexpr float gain = 1 - feedback[0] - feedback[1] - feedback[2];
  std::array<float, 3> past{*first, *first, *first};
  for (; first != last; ++first) {
    *first = gain * *first + feedback[0] * past[0] + feedback[1] * past[1] + feedback[2] * past[2];
    past = {*first, past[0], past[1]};
  }
}

// The result is transposed, so twice is the whole blur.
[[gnu::noinline]] Picture blurred_across(Picture picture) {
  for (size_t y = 0; y < side; ++y) {
    const auto row = std::span(picture).subspan(y * side, side);
    blur_line(row.begin(), row.end());
    blur_line(row.rbegin(), row.rend());
  }
  for (size_t y = 0; y < side; ++y) {
    for (size_t x = 0; x < y; ++x) std::swap(picture[y * side + x], picture[x * side + y]);
  }
  return picture;
}

class Gaussian final : public Workload {
 public:
  explicit Gaussian(size_t size) : frames_(32 * size), scene_(side * side + frames_) {
    for (size_t i = 0; i < scene_.size(); ++i) scene_[i] = static_cast<float>(scramble(i) % 256);
  }

  Digest run_serial() const override {
    Digest digest;
    for (size_t i = 0; i < frames_; ++i)
      digest.add<float>(blurred_across(blurred_across(frame(i))));
    return digest;
  }

  Digest run_swell(const RunOptions& options) const override {
    KernelGraph graph;
    const auto sharp = graph.queue<Picture>("sharp", in_flight);
    const auto half = graph.queue<Picture>("half", in_flight);
    const auto soft = graph.queue<Picture>("soft", in_flight);
    add_source(graph, sharp, frames_, [this](size_t index) { return frame(index); });
    add_map(graph, "rows", sharp, half, blurred_across);
    add_map(graph, "columns", half, soft, blurred_across);
    Digest digest;
    add_digest(graph, soft, digest);
    graph.run(options);
    return digest;
  }

  Digest run_tbb() const override {
    const auto blur =
        in_parallel<Picture>([](Picture picture) { return blurred_across(std::move(picture)); });
    return run_pipeline(
        frames_, in_parallel<size_t>([this](size_t index) { return frame(index); }) & blur & blur);
  }

 private:
  Picture frame(size_t index) const {
    const auto view = std::span(scene_).subspan(index, side * side);
    return {view.begin(), view.end()};
  }

  size_t frames_;
  Picture scene_;
};

}  // namespace

std::unique_ptr<Workload> make_gaussian(size_t size) { return std::make_unique<Gaussian>(size); }

}  // namespace swell::bench
