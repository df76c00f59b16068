// Every type of source, operator and sink that a query may name. Nothing else knows their names.
#pragma once

#include <algorithm>
#include <vector>

#include "plan/logical/kind.hpp"

namespace swell {

template <class SomeKind>
class Kinds {
 public:
  // It takes the place of any other of its type, so that a type that is built in later cannot
  // break a program that has added its own.
  void add(SomeKind kind) {
    std::erase_if(all_, [&](const SomeKind& other) { return other.type == kind.type; });
    all_.push_back(std::move(kind));
  }

  // The kind of a part whose keys have been checked.
  const SomeKind& of(const Setting& part) const {
    return *std::ranges::find(all_, part["type"].text(), &SomeKind::type);
  }

  // False too if there is no such type.
  bool takes(const std::string& type, const std::string& key) const {
    const auto kind = std::ranges::find(all_, type, &SomeKind::type);
    return kind != all_.end() && std::ranges::count(kind->keys, key, &Key::name) > 0;
  }

  // A part of any of these kinds, each of which also takes the `common` keys.
  ValueType type(const Keys& common) const {
    std::vector<value::Case> cases;
    cases.reserve(all_.size());
    for (const SomeKind& kind : all_) cases.push_back({kind.type, kind.help, common + kind.keys});
    return value::by_type(cases);
  }

 private:
  std::vector<SomeKind> all_;
};

struct Registry {
  Kinds<SourceKind> sources;
  Kinds<OperatorKind> operators;
  Kinds<SinkKind> sinks;
};

// The built-in kinds, and those that the program has added before it read any query.
Registry& registry();

}  // namespace swell
