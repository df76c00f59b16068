// An entry of the registry: a type of source, operator or sink that a query may name.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/node/node.hpp"
#include "plan/logical/logical_operator.hpp"
#include "plan/logical/logical_sink.hpp"
#include "plan/logical/logical_source.hpp"
#include "plan/settings/keys.hpp"

namespace swell {

template <class Read>
struct Kind {
  std::string type;
  std::string help;
  // Besides `type`, `node` and a source's `time`. Those of value::stream() are its inputs, in
  // order.
  Keys keys;
  // Is given the part once its keys have been checked. Reads no data. Throws UsageError or
  // QueryError.
  std::function<Read> read;
  bool is_custom = false;  // A program has added it, through the library.
};

using SourceKind = Kind<LogicalSource(const Setting&, const NodeOptions&)>;
using OperatorKind = Kind<std::shared_ptr<const LogicalOperator>(const Setting&)>;
using SinkKind = Kind<LogicalSink(const Setting&, bool query_is_live)>;

// Declares the function that gives a registry entry, and calls it. So an entry needs no header.
#define SWELL_ENTRY(SomeKind, entry) \
  [] {                               \
    extern SomeKind entry();         \
    return entry();                  \
  }()

// The key of an operator or a sink that reads one stream.
inline Key input_key() {
  return {"input", value::stream(), "A source's or an operator's name, or such as NAME.late",
          required};
}

// The key of a sink that can take part in checkpoints.
inline Key delivery_key() {
  return {"delivery", value::choice({"exactly_once", "at_least_once"}),
          "With `at_least_once`, rows do not wait for their checkpoint"};
}

// The `read` of an operator whose class is constructed from its setting.
template <class SomeOperator>
std::shared_ptr<const LogicalOperator> construct(const Setting& setting) {
  return std::make_shared<SomeOperator>(setting);
}

}  // namespace swell
