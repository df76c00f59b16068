// What lies behind a Setup, and the making of a user's part from one.
#pragma once

#include <swell/program.hpp>

#include "data/schema.hpp"
#include "library/kernels/user_code.hpp"
#include "plan/settings/setting.hpp"

namespace swell {

struct Setup::Context {
  Setting part;
  const Schema* input;  // Null for a source.
  bool has_output;
  bool keeps_columns = false;
  std::vector<Field> written = {};

  // Without hidden columns.
  Schema output() const;
};

template <class Part>
std::unique_ptr<Part> set_up(const Program::Make<Part>& make, Setup::Context& context) {
  Setup setup(context);
  return call_user<std::runtime_error>([&] { return make(setup); });
}

template <ColumnValue T>
constexpr DataType type_for = std::same_as<T, bool>               ? TypeId::boolean
                              : std::same_as<T, int64_t>          ? TypeId::int64
                              : std::same_as<T, double>           ? TypeId::float64
                              : std::same_as<T, std::string_view> ? TypeId::string
                              : std::same_as<T, Date>             ? TypeId::date
                                                                  : TypeId::timestamp;

// The public headers only declare what is for each of these.
#define SWELL_FOR_EACH_COLUMN_VALUE(DO) \
  DO(bool) DO(int64_t) DO(double) DO(std::string_view) DO(Date) DO(Timestamp)

}  // namespace swell
