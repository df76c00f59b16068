// What lies behind a Setup, and the making of a user's part from one.
#pragma once

#include <swell/program.hpp>

#include "data/schema.hpp"
#include "library/kernels/user_code.hpp"
#include "library/parts/values.hpp"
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

// The public headers only declare what is for each of these.
#define SWELL_FOR_EACH_COLUMN_VALUE(DO) \
  DO(bool)                              \
  DO(int64_t)                           \
  DO(double)                            \
  DO(std::string_view)                  \
  DO(Date)                              \
  DO(Timestamp)                         \
  DO(types::Decimal)                    \
  DO(types::TimestampUs)                \
  DO(types::Time) DO(types::Interval) DO(types::Blob) DO(types::List) DO(types::Struct)

}  // namespace swell
