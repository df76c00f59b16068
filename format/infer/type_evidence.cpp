#include "format/infer/type_evidence.hpp"

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/cell/short_number.hpp"
#include "format/cell/short_timestamp.hpp"

namespace swell {
namespace {

// Narrowest first. Each has three bits, for the three values of its DecimalMark or DateOrder.
constexpr std::array readable_types{TypeId::boolean, TypeId::int64, TypeId::float64, TypeId::date,
                                    TypeId::timestamp};
constexpr uint16_t as_string = 1 << 15;

constexpr uint16_t bits_of(DataType type, unsigned notations = 0b111) {
  if (is_decimal(type)) type = TypeId::float64;
  if (is_timestamp(type)) type = TypeId::timestamp;
  const auto place = std::ranges::find(readable_types, type.id) - readable_types.begin();
  return place == std::ssize(readable_types) ? 0 : static_cast<uint16_t>(notations << (3 * place));
}

constexpr uint16_t as_number = bits_of(TypeId::int64) | bits_of(TypeId::float64);
constexpr uint16_t as_time = bits_of(TypeId::date) | bits_of(TypeId::timestamp);

// The readings of every type.
constexpr uint16_t bits_in(auto notation) {
  return static_cast<uint16_t>(0b001'001'001'001'001 << static_cast<int>(notation));
}

// A number with a sign of money or of percent.
bool has_unit(const Cell& cell) {
  std::string rest(cell.text);
  for (const std::string_view unit : {"$", "%", "\u20AC", "\u00A3", "\u00A5"}) {
    if (const size_t at = rest.find(unit); at != rest.npos && cell.is_untyped())
      return apparent_type({rest.erase(at, unit.size()), cell.kind}) == TypeId::float64;
  }
  return false;
}

}  // namespace

TypeEvidence::TypeEvidence(const Conventions& conventions, std::optional<DataType> listed)
    : conventions_(&conventions),
      listed_(listed),
      // 12.375 is no integer, but that does not show that its point stands between thousands.
      possible_(listed ? bits_of(listed == TypeId::int64 ? TypeId::float64 : *listed)
                       : UINT16_MAX) {
  if (conventions.decimal != DecimalMark::unknown)
    possible_ &= static_cast<Readings>(~as_number | bits_in(conventions.decimal));
  alive_ = possible_;
}

TypeEvidence::Readings TypeEvidence::readings_of(const Cell& cell) {
  const bool is_text = cell.is_untyped() || cell.kind == Cell::Kind::string;
  Readings readings = is_text ? as_string : 0;
  if (const TimeText& times = conventions_->times; times.has_format() && (alive_ & as_time)) {
    if ((listed_ || (is_text && !times.format_is_a_count())) && times.fits_format(cell.text)) {
      met_format_ = true;
      if (times.format_lacks_year()) years_.observe(*times.in_leap_year(cell.text));
      has_far_time_ |=
          !fits(cell, TypeId::timestamp, Strictness::convert, {.conventions = conventions_});
      const bool is_date = times.date(cell.text, DateOrder::unknown).has_value();
      return readings | bits_of(TypeId::timestamp, 1) | bits_of(TypeId::date, is_date ? 1 : 0);
    }
  }
  if (ShortNumber number;
      (alive_ & as_number) && cell.kind != Cell::Kind::string && number.read(cell.text, '.')) {
    digits_.observe(cell.text.size(), number.places);
    has_amount_ |= number.negative || number.places > 0 || number.digits == 0;
    has_fraction_ |= number.places > 0;
    if (number.places == 0) return readings | as_number;
    if (!is_text) return bits_of(TypeId::float64);
    if (!allows(DecimalMark::comma)) return readings | bits_of(TypeId::float64, 0b011);
  }

  if (int64_t ns = 0; (alive_ & ~as_string & ~bits_of(TypeId::timestamp)) == 0 && is_text &&
                      ShortTimestamps().read(cell.text, ns)) {
    has_fine_time_ |= ns % 1000 != 0;
    return readings | bits_of(TypeId::timestamp);
  }
  const bool counts_are_not_times = !listed_ && conventions_->times.format_is_a_count();
  for (const DataType type : readable_types) {
    for (uint8_t way = 0; way < 3 && (alive_ & ~readings & bits_of(type)); ++way) {
      const Notation notation{DecimalMark{way}, DateOrder{way},
                              counts_are_not_times ? &no_conventions : conventions_};
      if ((way > 0 && !(alive_ & ~readings & bits_of(type, 1U << way))) ||
          !reads_as(cell, type, notation))
        continue;
      // What needs no notation fits any, except that a point is no decimal comma.
      const bool has_point = (bits_of(type) & as_number) && cell.kind != Cell::Kind::number;
      readings |= bits_of(type, way > 0 ? 1U << way : has_point ? 0b011 : 0b111);
    }
  }
  if ((readings & as_number) && !listed_) {
    digits_.observe(trim(cell.text));
    note_sign(trim(cell.text));
  }
  if ((readings & as_number) && is_text && marked_.find(',') == marked_.npos &&
      cell.text.find_first_of(marked_.empty() ? ".," : ",") != cell.text.npos)
    marked_ = cell.text;
  return readings;
}

void TypeEvidence::note_sign(std::string_view number) {
  has_plus_ |= number.starts_with('+');
  // Registries of domains write telephone numbers as +1.4155550100.
  const size_t mark = number.find_first_of("-.,");
  const bool may_be_telephone = number.starts_with('+') && mark <= 4 && number.size() > mark + 8;
  has_amount_ |= (mark != number.npos && !may_be_telephone) || number.starts_with("\u2212");
  has_fraction_ |= number.find('.') != number.npos;
}

// A float64 stands for the decimals too, and a timestamp for both kinds. See widened().
bool TypeEvidence::reads_as(const Cell& cell, DataType type, const Notation& notation) {
  const auto holds = [&](DataType as) {
    return fits(cell, as, listed_ ? Strictness::convert : Strictness::exact, notation);
  };
  if (holds(type)) {
    constexpr size_t shortest_with_nanoseconds = 24;
    if (type == TypeId::timestamp && cell.text.size() >= shortest_with_nanoseconds &&
        !has_fine_time_) {
      int64_t ns = 0;
      has_fine_time_ = decode(cell, type, Strictness::convert, ns, notation) && ns % 1000 != 0;
    }
    return true;
  }
  if (type == TypeId::timestamp && holds(TypeId::timestamp_us)) return has_far_time_ = true;
  // Bare digits past int64 are more often a code than an amount, unless JSON says that they are
  // not.
  const DataType whole =
      cell.kind == Cell::Kind::number ? DataType::decimal(max_precision, 0) : TypeId::int64;
  if (type == TypeId::float64 && holds(whole)) return has_long_integer_ = true;
  return false;
}

// The type that holds what reads_as() has let pass, or TypeId::null if there is none.
DataType TypeEvidence::widened(DataType type) const {
  if (is_number(type) && has_plus_ && !has_amount_) return TypeId::null;
  if (type == TypeId::float64)
    return digits_.decimal(has_long_integer_).value_or(has_long_integer_ ? TypeId::null : type);
  if (type == TypeId::timestamp && has_far_time_)
    return has_fine_time_ ? TypeId::null : TypeId::timestamp_us;
  return type;
}

void TypeEvidence::observe(const Cell& cell) {
  const bool is_settled =
      looks_left_ == 0 && (alive_ == 0 || (alive_ == as_string && cell.kind <= Cell::Kind::string));
  if (cell.kind == Cell::Kind::null || is_settled || is_listed_null(cell, *conventions_)) return;
  if (spells_null(cell, *conventions_)) return note_null(cell);
  has_value_ = true;
  if (listed_) return possible_ == 0 ? void() : observe_listed(cell);
  const Readings readings = alive_ & readings_of(cell);
  if (instead_of_text_ && !(readings & (as_number | as_time))) {
    listed_ = instead_of_text_;
    possible_ &= bits_of(*listed_);
    has_fit_ = has_fit_ && (alive_ & possible_) != 0;
    alive_ = has_fit_ ? alive_ & possible_ : possible_;
    return observe_listed(cell);
  }
  has_fit_ = true;
  alive_ = readings;
  count_strays(cell);
  note_date_mark(cell);
}

// A column of nothing but R's or SQL's null has no type yet. The other spellings are words too.
void TypeEvidence::note_null(const Cell& cell) {
  const std::string_view text = trim(cell.text);
  const bool is_of_database = text == "NULL" || text == "null" || text == "\\N";
  const bool is_liberal = !text.empty() && !is_of_database && text != "NA" && text != "N/A";
  has_null_word_ |= !text.empty();
  has_database_null_ |= is_of_database;
  has_liberal_null_ |= is_liberal;
  has_text_null_ |= cell.kind != Cell::Kind::bare || (is_liberal && text != "NaN" && text != "nan");
}

bool TypeEvidence::may_be_text() const {
  return (alive_ & as_string) && (has_liberal_null_ || has_plus_ || has_far_time_);
}

// A value that does not fit is a bad row, and no evidence. Of two decimal marks, the commoner wins.
void TypeEvidence::observe_listed(const Cell& cell) {
  const Readings before = alive_;
  if (possible_ & as_number) alive_ = possible_;
  alive_ &= readings_of(cell);
  has_fit_ |= alive_ != 0;
  commas_lead_ += int{allows(DecimalMark::comma)} - int{allows(DecimalMark::point)};
  if (allows(DecimalMark::comma) && pointed_.empty() && std::ranges::count(cell.text, '.') == 1 &&
      cell.text.find(',') == cell.text.npos)
    pointed_ = cell.text;
  note_date_mark(cell);
  if (alive_ == 0) {
    alive_ = before;
  } else if ((alive_ & before) != 0) {
    alive_ &= before;
  } else {
    const Readings commas = bits_in(DecimalMark::comma);
    alive_ = static_cast<Readings>(possible_ & (commas_lead_ > 0 ? commas : ~commas));
  }
}

// 03/25/2024 says little of 03.04.2024.
void TypeEvidence::note_date_mark(const Cell& cell) {
  if (!(alive_ & as_time) || allows(DateOrder::unknown)) return;
  const std::string_view text = trim(cell.text);
  const size_t mark = text.find_first_not_of("0123456789");
  if (mark > 2 || text.size() < 4 || !is_digit(text[mark + 1])) return;
  if (date_mark_ == 0) date_mark_ = text[mark];
  if (date_mark_ != text[mark] && odd_date_.empty()) odd_date_ = text;
}

void TypeEvidence::count_strays(const Cell& cell) {
  if (alive_ & (as_number | as_time)) {
    if (lead_++ == 0) first_ = cell.text;
    are_times_ = (alive_ & as_time) != 0;
    return;
  }
  if (looks_left_ == 0 || (alive_ & bits_of(TypeId::boolean))) return;
  --looks_left_;
  const bool formatted = met_format_ && conventions_->times.fits_format(cell.text);
  const DataType type = formatted ? TypeId::timestamp : apparent_type(cell);
  // JSON's strings are never numbers, and a code such as 007 is text on purpose.
  const auto is_exact = [&](DecimalMark decimal) {
    return fits(cell, type, Strictness::exact, {decimal});
  };
  if (type == TypeId::float64 && !is_exact(DecimalMark::point) && !is_exact(DecimalMark::comma)) {
    lead_ = looks_left_ = 0;
    return;
  }
  if (stray_.empty()) stray_ = quote(cell.text);
  if (type == TypeId::timestamp) are_times_ = true;
  if (type == TypeId::string && has_unit(cell)) ++with_units_;
  lead_ += type == TypeId::timestamp || type == TypeId::float64 ? 1 : -1;
}

bool TypeEvidence::allows(DecimalMark decimal) const {
  return alive_ & as_number & bits_in(decimal);
}
bool TypeEvidence::allows(DateOrder order) const { return alive_ & as_time & bits_in(order); }

DecimalMark TypeEvidence::decimal_shown(char delimiter) const {
  if (allows(DecimalMark::point) == allows(DecimalMark::comma)) return DecimalMark::unknown;
  if (allows(DecimalMark::point)) return DecimalMark::point;
  // 1.234.567 may be a version, and among commas "1,5" may be a list.
  const bool proven = listed_ || (delimiter != ',' && marked_.find(',') != marked_.npos);
  return proven ? DecimalMark::comma : DecimalMark::unknown;
}

DecimalMark TypeEvidence::choose_decimal(DecimalMark usual, char delimiter) {
  if (conventions_->decimal != DecimalMark::unknown) return conventions_->decimal;
  const auto doubt = [this](const std::string& number, const std::string& reading) {
    if (!decimal_doubt_.empty()) return;
    decimal_doubt_ = fmt::format(
        R"(has {}, which is read as {}; to say what its decimal mark is, set "decimal" to "," or ".")",
        quote(number), reading);
  };
  if (const DecimalMark shown = decimal_shown(delimiter); shown != DecimalMark::unknown) {
    if (shown == DecimalMark::comma && delimiter == ',' && !pointed_.empty())
      doubt(pointed_, without_grouping(trim(pointed_), shown, true).value_or("text"));
    // 101,102 may be a list, and nothing but a fraction shows that it is not.
    if (shown == DecimalMark::point && !listed_ && !has_fraction_ &&
        marked_.find(',') != marked_.npos)
      doubt(marked_, without_grouping(trim(marked_), shown, true).value_or("a number"));
    return shown;
  }
  if (marked_.empty() || !(alive_ & as_number)) return usual;

  const bool has_comma = marked_.find(',') != marked_.npos;
  DecimalMark chosen =
      usual != DecimalMark::unknown && allows(usual) ? usual : DecimalMark::unknown;
  if (chosen == DecimalMark::unknown && delimiter == ';' && has_comma) chosen = DecimalMark::comma;
  if (chosen == DecimalMark::unknown && listed_ == TypeId::int64 && has_comma)
    return DecimalMark::point;
  const bool as_usual = allows(DecimalMark::unknown) && chosen != DecimalMark::comma;
  if (as_usual && (delimiter != ';' || chosen == DecimalMark::point)) return chosen;

  const auto plain = allows(chosen) ? without_grouping(marked_, chosen, true) : std::nullopt;
  if (plain || !listed_) doubt(marked_, plain.value_or("text"));
  return chosen;
}

void TypeEvidence::end_file(size_t file, DecimalMark usual, char delimiter) {
  if (usual == DecimalMark::unknown && delimiter == last_delimiter_) usual = decimals_.back();
  last_delimiter_ = delimiter;
  const DecimalMark decimal = choose_decimal(usual, delimiter);
  decimals_.resize(file + 1, conventions_->decimal);
  decimals_[file] = decimal;
  year_plans_.resize(file + 1);
  year_plans_[file] = std::exchange(years_, {}).plan();
  has_fraction_ = false;
  marked_.clear();
  pointed_.clear();
  commas_lead_ = 0;
  for (const DataType type : {TypeId::int64, TypeId::float64}) {
    const bool holds = listed_ || (alive_ & bits_of(type) & bits_in(decimal));
    alive_ =
        static_cast<Readings>((alive_ & ~bits_of(type)) | (holds ? possible_ & bits_of(type) : 0));
  }
}

Notation TypeEvidence::notation(size_t file) const {
  DateOrder order = DateOrder::unknown;
  const bool is_told = listed_ && conventions_->times.has_format();
  if (!is_told && !allows(order) && allows(DateOrder::day_first) != allows(DateOrder::month_first))
    order = allows(DateOrder::day_first) ? DateOrder::day_first : DateOrder::month_first;
  return {file < decimals_.size() ? decimals_[file] : conventions_->decimal, order, conventions_,
          file < year_plans_.size() ? year_plans_[file] : YearPlan()};
}

DataType TypeEvidence::type(DataType otherwise) const {
  if (listed_ && instead_of_text_ &&
      !(has_fit_ && (is_number(*listed_) || allows(notation(0).order))))
    return TypeId::string;
  if (listed_)
    return listed_ == TypeId::timestamp && has_far_time_ && !has_fine_time_ ? TypeId::timestamp_us
                                                                            : *listed_;
  if (!has_value_) return has_text_null_ ? TypeId::string : otherwise;
  const auto alive = static_cast<Readings>(alive_ & (~as_time | bits_in(notation(0).order)));
  for (const DataType type : readable_types) {
    if ((alive & bits_of(type)) && widened(type) != TypeId::null) return widened(type);
  }
  return alive & as_string ? TypeId::string : TypeId::json;
}

std::string TypeEvidence::doubt(std::string_view name) const {
  const bool is_string = type(TypeId::null) == TypeId::string && (!listed_ || instead_of_text_);
  const std::string hint =
      is_string ? "; if it is text, set " + columns_entry(name, TypeId::string) : "";
  if (is_string && (alive_ & as_time) && has_far_time_ && has_fine_time_) {
    return fmt::format(
        "is read as text, since it has both nanoseconds and years outside 1677 to 2262; to drop "
        "the nanoseconds, set {}{}",
        columns_entry(name, TypeId::timestamp_us), hint);
  }
  if (is_string && has_fit_ && allows(DateOrder::day_first)) {
    return fmt::format(
        R"(is read as text, since either the day or the month may come first in {}; say which in "timestamp_format"{})",
        quote(first_), hint);
  }
  if (const DateOrder order = notation(0).order;
      order != DateOrder::unknown && !odd_date_.empty()) {
    return fmt::format(
        R"(has dates written in two ways, and all are read with the {} first, {} too; if that is wrong, give each way a source with its own "timestamp_format")",
        order == DateOrder::day_first ? "day" : "month", quote(odd_date_));
  }
  if (is_string && has_plus_ && (alive_ & as_number)) {
    return fmt::format(
        "is read as text, since a plus sign may be part of a code; if it has numbers, set {}{}",
        columns_entry(name, TypeId::float64), hint);
  }
  if (is_string && 2 * with_units_ > -lead_ && with_units_ > 0) {
    return fmt::format(
        "is read as text, and so compares by its bytes, since {} has a unit; take that off in an "
        "expression, and CAST the rest{}",
        stray_, hint);
  }
  if (is_string && lead_ > 0 && !stray_.empty()) {
    return fmt::format(
        R"(is mostly {}, but is read as text because of {}; if that stands for no value, list it in "nulls", and for another notation set "{}"{}; if it is a mistake, set {}, and its row is then a bad row)",
        are_times_ ? "times" : "numbers", stray_, are_times_ ? "timestamp_format" : "decimal", hint,
        columns_entry(name, are_times_ ? TypeId::timestamp : TypeId::float64));
  }
  return decimal_doubt_.empty() ? "" : decimal_doubt_ + hint;
}

}  // namespace swell
