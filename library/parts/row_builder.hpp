// Turns the rows that a user's part emits into batches.
#pragma once

#include <array>

#include "data/error.hpp"
#include "data/event_time.hpp"
#include "library/parts/setup.hpp"
#include "operators/state/row_store.hpp"

namespace swell {

class RowBuilder {
 public:
  RowBuilder(const Setup::Context& context, size_t hidden_columns);

  // Calls the user's code for the row at that place of the coming input, or for no_row. If that
  // throws, this throws RowError and has none of the call's rows.
  void call(uint32_t place, std::span<const EventTime> hidden, const auto& code) {
    place_ = place;
    set_hidden(hidden);
    const size_t before = places_.size();
    Emitter emitter(*this);
    try {
      call_user<RowError>([&] { code(emitter); });
    } catch (const RowError&) {
      places_.resize(before);
      throw;
    }
    clear_row();
  }

  // Gives all the rows so far.
  std::vector<Batch> finish(const Batch& input = {});

 private:
  friend class Emitter;

  struct Value {
    Field field;
    uint8_t validity = 0;
    std::array<int64_t, 2> words = {};
    std::string text = {};
    std::array<uint32_t, 2> offsets = {};

    void set(const Datum& datum);
  };

  Value& value_of(size_t column, TypeId type);
  void set_hidden(std::span<const EventTime> values);
  void emit();
  void clear_row();

  std::vector<Layout> kept_layouts_;
  std::vector<Layout> written_layouts_;  // With those of the hidden columns.
  size_t hidden_columns_;
  std::vector<Value> row_;
  uint32_t place_ = no_row;
  RowStore written_;
  std::vector<uint32_t> places_;  // In the input, for each written row that counts.
  std::vector<Column> columns_;
  std::string bytes_;  // The bytes of the value that is being set.
  Arena arena_;
};

}  // namespace swell
