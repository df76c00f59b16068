// A way into a JSON value: '$.a[0]', the pointer '/a/0', or one key.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/json_view.hpp"

namespace swell::expr {

class JsonPath {
 public:
  // Does nothing if the text is that of the call before. Throws Fault.
  void read(Text text);

  // It has [*] or .*, and so may lead to any number of values.
  bool has_wildcard() const { return has_wildcard_; }

  // Calls `visit` with each value that it leads to.
  void follow(JsonView json, const auto& visit, size_t from = 0) const {
    for (size_t at = from; at < steps_.size(); ++at) {
      const Step& step = steps_[at];
      if (!step.key && !step.index) {
        for (JsonView::Children children(json); json.kind() == step.wildcard && children.next();)
          follow(children.value(), visit, at + 1);
        return;
      }
      const auto next = step.key && json.kind() == JsonView::Kind::object ? json.member(*step.key)
                        : step.index                                      ? json.item(*step.index)
                                                                          : std::nullopt;
      if (!next) return;
      json = *next;
    }
    visit(json);
  }

 private:
  // A pointer's step may be both a key and an index. A wildcard is neither.
  struct Step {
    std::optional<std::string> key = {};
    std::optional<int64_t> index = {};
    JsonView::Kind wildcard = JsonView::Kind::null;
  };

  static Step path_step(Text& rest);
  static Step pointer_step(Text& rest);

  std::string text_;
  std::vector<Step> steps_;
  bool has_wildcard_ = false;
};

}  // namespace swell::expr
