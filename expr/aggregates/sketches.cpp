// The approximate aggregates. Each state has a greatest size, is exact while it is small, and is
// the same whatever the order in which rows were added and states merged.
#include <bit>
#include <cmath>
#include <numbers>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "data/keys.hpp"
#include "expr/aggregates/fold.hpp"
#include "expr/aggregates/quantiles.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {
namespace {

// The memory of a flat set or map, which has a byte of its own beside each slot.
template <class Table>
size_t table_cost(const Table& table) {
  return block_cost(table.bucket_count() * (sizeof(typename Table::value_type) + 2));
}

// HyperLogLog, with Ertl's estimator. Its standard error is 0.4%.
class HyperLogLog {
 public:
  void add(uint64_t hash) {
    if (!registers_.empty()) return observe(hash);
    hashes_.insert(hash);
    if (hashes_.size() > most_hashes) use_registers();
  }

  void merge(const HyperLogLog& other) {
    for (const uint64_t hash : other.hashes_) add(hash);
    if (other.registers_.empty()) return;
    use_registers();
    for (size_t i = 0; i < registers; ++i)
      registers_[i] = std::max(registers_[i], other.registers_[i]);
  }

  std::optional<int64_t> result() const {
    if (registers_.empty()) return std::ssize(hashes_);
    std::array<double, 256> with_rank{};
    for (const uint8_t rank : registers_) ++with_rank[rank];
    double sum = 0;
    for (size_t rank = 64 - index_bits + 1; rank > 0; --rank) sum = (sum + with_rank[rank]) / 2;
    // The empty registers count by the series x + x^2 + 2 x^4 + 4 x^8 + ...
    double power = with_rank[0] / registers;
    sum += registers * power;
    for (double weight = 1; power > 0 && power < 1; weight *= 2)
      sum += registers * weight * (power *= power);
    return std::llround(double{registers} * registers / (2 * std::numbers::ln2 * sum));
  }

  size_t heap_bytes() const { return table_cost(hashes_) + registers_.size(); }
  void save(ByteWriter& out) const {
    for (const uint64_t hash : hashes_) out.put(hash);
    out.put_bytes(std::as_bytes(std::span(registers_)));
  }
  void load(ByteReader& in) {
    if (in.remaining() == registers) {
      use_registers();
      copy_bytes(in.take(registers), std::as_writable_bytes(std::span(registers_)));
    }
    while (in.remaining() > 0) add(in.get<uint64_t>());
  }

 private:
  static constexpr int index_bits = 16;
  static constexpr size_t registers = size_t{1} << index_bits;
  static constexpr size_t most_hashes = registers / (2 * sizeof(uint64_t));

  void observe(uint64_t hash) {
    uint8_t& rank = registers_[hash >> (64 - index_bits)];
    rank = std::max(
        rank, static_cast<uint8_t>(std::countr_zero(hash | uint64_t{1} << (64 - index_bits)) + 1));
  }

  void use_registers() {
    registers_.resize(registers);
    for (const uint64_t hash : std::exchange(hashes_, Hashes())) observe(hash);
  }

  using Hashes = boost::unordered_flat_set<uint64_t>;
  Hashes hashes_;  // Until there are too many, and then the registers.
  std::vector<uint8_t> registers_;
};

class HashingValues : public AccumulatorOf<HyperLogLog> {
 public:
  void add(const AggregateInput& input) final {
    thread_local std::vector<uint64_t> hashes;
    hash_rows(input.columns.first(1), input.rows, hashes);
    for (size_t i = 0; i < hashes.size(); ++i) {
      if (input.columns[0].has_value(input.rows[i]))
        change(input.groups[i], [&](HyperLogLog& sketch) { sketch.add(hashes[i]); });
    }
  }
};

// Counts the values by the leading bits of their floats, and drops a bit whenever more than
// `most_buckets` are in use. A bucket stands for its least value. So that is within 1.6% of the
// others, as long as the values need no more than 128 powers of two.
template <class T>
class LogHistogram {
 public:
  struct Bucket {
    T least;
    uint64_t count;
  };

  void add(EventTime /*time*/, T value) { insert({value, 1}); }

  void merge(const LogHistogram& other) {
    if (other.dropped_bits_ > dropped_bits_) refile(other.dropped_bits_);
    for (const auto& [key, bucket] : other.buckets_) insert(bucket);
  }

  Datum find(const Quantiles& quantiles) const {
    thread_local std::vector<Bucket> sorted;
    sorted.clear();
    for (const auto& [key, bucket] : buckets_) sorted.push_back(bucket);
    std::ranges::sort(sorted, {}, &Bucket::least);
    uint64_t count = 0;
    for (Bucket& bucket : sorted) bucket.count = count += bucket.count;
    return quantiles.of(count, [](size_t rank) {
      return Datum(std::ranges::upper_bound(sorted, rank, {}, &Bucket::count)->least);
    });
  }

  size_t heap_bytes() const { return table_cost(buckets_); }
  void save(ByteWriter& out) const {
    out.put(dropped_bits_);
    for (const auto& [key, bucket] : buckets_) out.put(std::bit_cast<Saved>(bucket));
  }
  void load(ByteReader& in) {
    dropped_bits_ = std::min<uint8_t>(in.get<uint8_t>(), 63);
    while (in.remaining() > 0) insert(std::bit_cast<Bucket>(in.get<Saved>()));
  }

 private:
  using Saved = std::array<uint64_t, 2>;
  using Buckets = boost::unordered_flat_map<uint64_t, Bucket>;
  static constexpr size_t most_buckets = 8192;

  void file(Bucket more) {
    const uint64_t key =
        std::bit_cast<uint64_t>(static_cast<double>(more.least) + 0.0) >> dropped_bits_;
    Bucket& bucket = buckets_.try_emplace(key, Bucket{more.least, 0}).first->second;
    bucket = {std::min(bucket.least, more.least), bucket.count + more.count};
  }

  void insert(Bucket more) {
    file(more);
    while (buckets_.size() > most_buckets) refile(dropped_bits_ + 1);
  }

  void refile(int dropped_bits) {
    dropped_bits_ = static_cast<uint8_t>(dropped_bits);
    for (const auto& [key, bucket] : std::exchange(buckets_, Buckets())) file(bucket);
  }

  Buckets buckets_;
  uint8_t dropped_bits_ = 0;
};

template <class T>
AccumulatorPtr from_histogram(const Quantiles& quantiles) {
  return fold<T>(
      LogHistogram<T>(), quantiles.result_type(),
      [quantiles](const LogHistogram<T>& histogram) { return histogram.find(quantiles); });
}

AccumulatorPtr approximate_quantiles(CallSite& site) {
  DataType& type = site.types[0];
  if (type.layout() != Layout::int64) type = TypeId::float64;
  const Quantiles quantiles(site, Quantiles::Kind::discrete);
  return site.types[0] == TypeId::float64 ? from_histogram<double>(quantiles)
                                          : from_histogram<int64_t>(quantiles);
}

}  // namespace

void add_approximate_aggregates(FunctionRegistry& all) {
  all.add("approx_count_distinct(x)",
          "`count(DISTINCT x)` within 2%, in 64 KiB a group. Exact up to 4,096.",
          "approx_count_distinct(x)", "3")
      .accumulates({any_type}, [](CallSite& site) {
        site.distinct = false;
        return std::make_unique<Finished<HashingValues, decltype(own_result)>>(TypeId::int64,
                                                                               own_result);
      });
  Function& quantile = all.add("approx_quantile(x, fraction)",
                               "`quantile_disc` of numbers or times within 2%, in 400 KiB a group. "
                               "Exact up to 8,192 different values.",
                               "approx_quantile(x, 0.5)", "2");
  for (const TypeId type : {TypeId::int64, TypeId::float64, TypeId::decimal, TypeId::timestamp,
                            TypeId::timestamp_us, TypeId::date, TypeId::time})
    takes_fractions(quantile, type, approximate_quantiles);
}

}  // namespace swell::expr
