#include "loadgen/nexmark_events.hpp"

#include <algorithm>
#include <array>

#include "data/scramble.hpp"

namespace swell {
namespace {

using Stream = NexmarkOptions::Stream;

constexpr uint64_t events_per_round = 50;
constexpr uint64_t auctions_per_round = 3;
constexpr uint64_t first_id = 1000;
constexpr uint64_t first_category = 10;
constexpr uint64_t active_people = 1000;
constexpr uint64_t open_auctions = 100;
constexpr uint64_t hot_span =
    100;                       // One in so many people, or auctions, is for a while the hot one.
constexpr uint64_t lead = 10;  // An event may name an id that is so far in the future.

constexpr uint64_t first_time_ns = 1'436'918'400'000'000'000;  // 2015-07-15
constexpr uint64_t ns_per_event = 100'000;

constexpr auto given_names = std::to_array<std::string_view>(
    {"ada", "ben", "cai", "dev", "eva", "finn", "gita", "hal", "ines", "jo", "kim"});
constexpr auto family_names = std::to_array<std::string_view>(
    {"ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "oak", "pine"});
constexpr auto cities =
    std::to_array<std::string_view>({"Phoenix", "Los Angeles", "San Francisco", "Boise", "Portland",
                                     "Bend", "Redmond", "Seattle", "Kent", "Cheyenne"});
constexpr auto states = std::to_array<std::string_view>({"AZ", "CA", "ID", "OR", "WA", "WY"});
constexpr auto channels = std::to_array<std::string_view>({"Google", "Facebook", "Baidu", "Apple"});

uint64_t time_of(uint64_t event) { return first_time_ns + event * ns_per_event; }

// Counted from 0, and including this event.
uint64_t last_person(uint64_t event) { return event / events_per_round; }
uint64_t last_auction(uint64_t event) {
  return event / events_per_round * auctions_per_round +
         std::min(event % events_per_round, auctions_per_round) - 1;
}

}  // namespace

NexmarkEvents::NexmarkEvents(Stream stream, uint64_t seed)
    : stream_(stream), seed_(scramble(seed + 1)) {
  for (const Field& field : schema().fields) drafts_.push_back({field.type});
  while (alphabet_soup_.size() < 4096) alphabet_soup_ += static_cast<char>('a' + below(26));
}

Schema NexmarkEvents::schema() const {
  using enum TypeId;
  const Field date_time{nexmark_time_column, timestamp};
  if (stream_ == Stream::person) {
    return {{{"id", int64},
             {"name", string},
             {"email_address", string},
             {"credit_card", string},
             {"city", string},
             {"state", string},
             date_time,
             {"extra", string}}};
  }
  if (stream_ == Stream::auction) {
    return {{{"id", int64},
             {"item_name", string},
             {"description", string},
             {"initial_bid", int64},
             {"reserve", int64},
             date_time,
             {"expires", timestamp},
             {"seller", int64},
             {"category", int64},
             {"extra", string}}};
  }
  return {{{"auction", int64},
           {"bidder", int64},
           {"price", int64},
           {"channel", string},
           {"url", string},
           date_time,
           {"extra", string}}};
}

uint64_t NexmarkEvents::next_from(uint64_t event) const {
  const uint64_t first = stream_ == Stream::person    ? 0
                         : stream_ == Stream::auction ? 1
                                                      : 1 + auctions_per_round;
  const uint64_t last = stream_ == Stream::person    ? 0
                        : stream_ == Stream::auction ? auctions_per_round
                                                     : events_per_round - 1;
  const uint64_t place = event % events_per_round;
  return event - place + (place > last ? events_per_round + first : std::max(place, first));
}

void NexmarkEvents::add(uint64_t event) {
  dice_ = scramble(seed_ + event);
  column_ = 0;
  stream_ == Stream::person    ? add_person(event)
  : stream_ == Stream::auction ? add_auction(event)
                               : add_bid(event);
  ++rows_;
}

// The lengths of `extra` bring the three to about 200, 500 and 100 bytes.
void NexmarkEvents::add_person(uint64_t event) {
  put(first_id + last_person(event));
  put({given_names[below(given_names.size())], " ", family_names[below(family_names.size())]});
  put({letters(7), "@", letters(5), ".example"});
  const auto digits = [this] { return std::to_string(10'000 + below(10'000)).substr(1); };
  put({digits(), " ", digits(), " ", digits(), " ", digits()});
  put({cities[below(cities.size())]});
  put({states[below(states.size())]});
  put(time_of(event));
  put({letters(125)});
}

void NexmarkEvents::add_auction(uint64_t event) {
  put(first_id + last_auction(event));
  put({letters(12)});
  put({letters(50)});
  const uint64_t initial_bid = price();
  put(initial_bid);
  put(initial_bid + price());
  put(time_of(event));
  put(time_of(event + 1 + below(2 * open_auctions * events_per_round / auctions_per_round)));
  put(person(event));
  put(first_category + below(5));
  put({letters(380)});
}

void NexmarkEvents::add_bid(uint64_t event) {
  const uint64_t last = last_auction(event);
  const uint64_t oldest = last - std::min(last, open_auctions);
  put(first_id +
      (below(2) > 0 ? last / hot_span * hot_span : oldest + below(last - oldest + 1 + lead)));
  put(person(event) + 1);
  put(price());
  put({channels[below(channels.size())]});
  put({"https://auctions.example/", letters(5), "/item.htm"});
  put(time_of(event));
  put({letters(24)});
}

void NexmarkEvents::put(std::initializer_list<std::string_view> pieces) {
  Draft& draft = drafts_[column_++];
  for (const std::string_view piece : pieces) draft.text += piece;
  draft.offsets.push_back(static_cast<uint32_t>(draft.text.size()));
}

uint64_t NexmarkEvents::below(uint64_t bound) {
  return static_cast<uint64_t>(__uint128_t{scramble(++dice_)} * bound >> 64);
}

// In cents, from a dollar to a million, with each order of magnitude as likely.
uint64_t NexmarkEvents::price() {
  constexpr std::array<uint64_t, 6> magnitudes{100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000};
  const uint64_t least = magnitudes[below(magnitudes.size())];
  return least + below(9 * least);
}

uint64_t NexmarkEvents::person(uint64_t event) {
  const uint64_t last = last_person(event);
  if (below(4) > 0) return first_id + last / hot_span * hot_span;
  const uint64_t active = std::min(last + 1, active_people);
  return first_id + last + 1 - active + below(active + lead);
}

std::string_view NexmarkEvents::letters(size_t about) {
  const size_t length = about - about / 5 + below(2 * (about / 5) + 1);
  return std::string_view(alphabet_soup_).substr(below(alphabet_soup_.size() - length), length);
}

Batch NexmarkEvents::finish() {
  const auto copy_of = [this](const auto& values) {
    const auto copy = arena_.allocate<std::ranges::range_value_t<decltype(values)>>(values.size());
    std::copy_n(values.data(), values.size(), copy.data());
    return copy.data();
  };
  const auto columns = arena_.allocate<Column>(drafts_.size());
  for (size_t i = 0; Draft & draft : drafts_) {
    columns[i++] = is_text(draft.type) ? Column{draft.type.layout(), copy_of(draft.text), nullptr,
                                                copy_of(draft.offsets)}
                                       : Column{draft.type.layout(), copy_of(draft.numbers)};
    draft.numbers.clear();
    draft.offsets.resize(1);
    draft.text.clear();
  }
  return arena_.seal(columns, Selection::all(std::exchange(rows_, 0)));
}

}  // namespace swell
