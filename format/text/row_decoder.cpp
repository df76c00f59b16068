#include "format/text/row_decoder.hpp"

#include <utility>

#include "format/bytes/input_error.hpp"

namespace swell {

void RowDecoder::decode() {
  if (!splits_.is_open()) splits_.open(0, /*sampling=*/false);
  faults_.begin_batch();
  splits_.rows().release();
  while (!builder_.full() && !faults_.skipped().full()) {
    RowReader& rows = splits_.rows();
    if ((in_split() || begin_split()) && decode_row(rows)) continue;
    if (splits_.advance()) {
      if (splits_.earlier_place()) return;
      continue;
    }
    const bool waits = builder_.empty() && splits_.input().stopping();
    if (rows.end() || !rows.fill(waits ? never : Instant())) return;
  }
}

bool RowDecoder::skip_to(const RowReader::Bookmark& mark) {
  RowReader& rows = splits_.rows();
  while (!begin_split()) rows.fill(never);
  // The parser must see any header.
  for (bool is_data = false; !is_data && rows.position() < mark.position;) {
    try {
      const auto row = rows.take();
      if (!row && (rows.end() || !rows.fill(never))) return false;
      is_data = row && parser_->parse(*row, nullptr);
    } catch (const BadRow&) {
      is_data = true;
    }
  }
  return rows.skip_to(mark);
}

// False while too little has come to tell the split's dialect.
bool RowDecoder::begin_split() {
  if (!splits_.rows().find_dialect()) return false;
  const Dialect& dialect = splits_.rows().dialect();
  if (!parser_)
    parser_ = dialect.format->make_parser(own_fields_ = paths_.without_added(fields_), options_);
  parser_->begin_split(dialect, !splits_.input().is_collection());
  builder_.set_notations(survey_.notations(fields_, splits_.index()));
  builder_.load_sequences(std::exchange(sequences_, {}));
  begun_ = splits_.index();
  return true;
}

// False if no whole row is at hand.
bool RowDecoder::decode_row(RowReader& rows) try {
  const auto row = rows.take();
  if (!row) return false;
  if (const auto cells = parser_->parse(*row, rows.split()); cells && !rows.is_repeated()) {
    builder_.add(paths_.empty()
                     ? *cells
                     : paths_.extend(rows.split() ? rows.split()->name : splits_.name(), *cells));
    faults_.accept_row();
  }
  return true;
} catch (const LongRow&) {
  throw;
} catch (const BadRow& fault) {
  if (rows.is_repeated()) return true;
  if (dynamic_cast<const SeveralRows*>(&fault) && rows.divide_line()) return true;
  if (!options_.skip_bad_rows) throw;
  if (dynamic_cast<const BadQuote*>(&fault)) rows.keep_first_line();
  faults_.skip_row(fault.what());
  return true;
}

}  // namespace swell
