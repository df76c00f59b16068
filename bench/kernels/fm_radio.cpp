// A low-pass filter that decimates, a demodulator, and an equalizer of three bands. The queues hold
// single samples, and each step peeks past the block that it pops.
#include <array>
#include <cmath>
#include <numbers>

#include "bench/kernels/stages.hpp"

namespace swell::bench {
namespace {

using Samples = std::vector<float>;
using Signal = std::span<const float>;

constexpr size_t block = 2048;  // The samples that one step outputs.
constexpr size_t taps = 128;
constexpr size_t decimation = 4;

// Passes the frequencies between two fractions of the sample rate.
ReadOnly<float> band_pass(double low, double high) {
  Samples weights;
  for (size_t i = 0; i < taps; ++i) {
    const double angle = 2 * std::numbers::pi * (static_cast<double>(i) - (taps - 1) / 2.0);
    weights.push_back(static_cast<float>((std::sin(high * angle) - std::sin(low * angle)) / angle));
  }
  return ReadOnly(std::move(weights));
}

[[gnu::noinline]] void convolve(Signal in, Signal weights, size_t stride, Samples& out) {
  for (size_t at = 0; at + taps <= in.size(); at += stride) {
    float sum = 0;
    for (size_t i = 0; i < taps; ++i) sum += in[at + i] * weights[i];
    out.push_back(sum);
  }
}

[[gnu::noinline]] void demodulate(Signal in, Samples& out) {
  for (size_t i = 1; i < in.size(); ++i) out.push_back(std::atan(in[i - 1] * in[i]));
}

[[gnu::noinline]] void mix(Signal low, Signal middle, Signal high, Samples& out) {
  for (size_t i = 0; i < low.size(); ++i) out.push_back(2 * low[i] + middle[i] + high[i] / 2);
}

// The output's blocks end at other places in each version, so each sample counts alone.
void add_samples(Digest& digest, Signal samples) {
  for (const float sample : samples)
    digest.value = digest.value * 31 + std::bit_cast<uint32_t>(sample);
}

// oneTBB cannot peek, so a serial step puts the end of each block before the next.
auto overlapping(size_t kept) {
  return in_order<Samples>([kept, last = std::make_shared<Samples>()](Samples next) {
    next.insert(next.begin(), last->begin(), last->end());
    last->assign(next.end() - static_cast<ptrdiff_t>(kept), next.end());
    return next;
  });
}

class FmRadio final : public Workload {
 public:
  explicit FmRadio(size_t size) : blocks_(16 * size), air_(blocks_ * block * decimation) {
    for (size_t i = 0; i < air_.size(); ++i) {
      const auto time = static_cast<double>(i);
      air_[i] = static_cast<float>(std::sin(time / 3 + 40 * std::sin(time / 500)));
    }
  }

  Digest run_serial() const override {
    Samples tuned;
    Samples sound;
    convolve(air_, tuner_.values(), decimation, tuned);
    demodulate(tuned, sound);
    Digest digest;
    add_samples(digest, equalized(sound));
    return digest;
  }

  Digest run_swell(const RunOptions& options) const override {
    KernelGraph graph;
    const auto queue = [&graph](const char* name, size_t blocks = 1) {
      return graph.queue<float>(name, in_flight * block * blocks);
    };
    const auto air = queue("air", decimation);
    const auto tuned = queue("tuned");
    const std::array sound{queue("for bass"), queue("for middle"), queue("for treble")};
    const std::array bands{queue("bass"), queue("middle"), queue("treble")};
    const auto mixed = queue("mixed");

    graph.parallel("antenna", {}, {air}, [=, this](Activation& now) {
      if (now.ticket() == blocks_) return now.finish();
      if (auto got = now.reserve(air.push(block * decimation))) {
        const Signal samples = air_block(now.ticket());
        std::get<0>(*got).assign(samples.begin(), samples.end());
      }
    });
    add_filter(graph, air, tuned, tuner_, decimation);
    graph.parallel("demodulate", {tuned}, {sound.begin(), sound.end()}, [=](Activation& now) {
      if (auto got = now.reserve(tuned.peek(block + 1, block).or_rest(), sound[0].push(block),
                                 sound[1].push(block), sound[2].push(block))) {
        auto [in, low, middle, high] = *got;
        demodulate(in, low);
        middle = high = low;
      }
    });
    for (size_t i = 0; i < bands.size(); ++i) add_filter(graph, sound[i], bands[i], bands_[i], 1);
    graph.parallel("mix", {bands.begin(), bands.end()}, {mixed}, [=](Activation& now) {
      if (auto got = now.reserve(bands[0].pop(block).or_rest(), bands[1].pop(block).or_rest(),
                                 bands[2].pop(block).or_rest(), mixed.push(block)))
        std::apply(mix, *got);
    });
    Digest digest;
    graph.sequential("speaker", {mixed}, {}, [=, &digest](Activation& now) {
      if (auto got = now.reserve(mixed.pop(block).or_rest()))
        add_samples(digest, std::get<0>(*got));
    });
    graph.run(options);
    return digest;
  }

  Digest run_tbb() const override {
    Digest digest;
    const auto receive = [this](size_t index) {
      const Signal samples = air_block(index);
      return Samples(samples.begin(), samples.end());
    };
    const auto tune = [this](const Samples& in) {
      Samples out;
      out.reserve(block);
      convolve(in, tuner_.values(), decimation, out);
      return out;
    };
    const auto detect = [](const Samples& in) {
      Samples out;
      out.reserve(block);
      demodulate(in, out);
      return out;
    };
    const auto play = [&digest](const Samples& in) {
      add_samples(digest, in);
      return Samples();
    };
    run_pipeline(blocks_,
                 in_parallel<size_t>(receive) & overlapping(taps - decimation) &
                     in_parallel<Samples>(tune) & overlapping(1) & in_parallel<Samples>(detect) &
                     overlapping(taps - 1) &
                     in_parallel<Samples>([this](const Samples& in) { return equalized(in); }) &
                     in_order<Samples>(play));
    return digest;
  }

 private:
  static void add_filter(KernelGraph& graph, const Queue<float>& from, const Queue<float>& to,
                         const ReadOnly<float>& weights, size_t stride) {
    const size_t popped = block * stride;
    graph.parallel("filter", {from}, {to}, [=](Activation& now) {
      if (auto got =
              now.reserve(from.peek(popped + taps - stride, popped).or_rest(), to.push(block))) {
        auto [in, out] = *got;
        convolve(in, weights.values(), stride, out);
      }
    });
  }

  Signal air_block(size_t index) const {
    return Signal(air_).subspan(index * block * decimation, block * decimation);
  }

  Samples equalized(Signal sound) const {
    std::array<Samples, 3> bands;
    for (size_t i = 0; i < bands.size(); ++i) {
      bands[i].reserve(sound.size());
      convolve(sound, bands_[i].values(), 1, bands[i]);
    }
    Samples mixed;
    mixed.reserve(sound.size());
    mix(bands[0], bands[1], bands[2], mixed);
    return mixed;
  }

  size_t blocks_;
  Samples air_;
  ReadOnly<float> tuner_ = band_pass(0, 0.1);
  std::array<ReadOnly<float>, 3> bands_{band_pass(0, 0.01), band_pass(0.01, 0.1),
                                        band_pass(0.1, 0.4)};
};

}  // namespace

std::unique_ptr<Workload> make_fm_radio(size_t size) { return std::make_unique<FmRadio>(size); }

}  // namespace swell::bench
