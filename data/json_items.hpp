// Reads a JSON array as a list, and a JSON object as a struct. Sources and casts differ only in
// how they read the scalars inside.
#pragma once

#include <string>
#include <vector>

#include "data/data_type.hpp"
#include "data/json_view.hpp"

namespace swell {

class JsonItemReader {
 public:
  virtual ~JsonItemReader() = default;

  // Appends the items of `json`, as data/items.hpp lays them out. A missing key gives null. False
  // if `json` is of another kind than `type`, or if some value inside it does not fit.
  bool append_items(std::string& out, JsonView json, DataType type);

 protected:
  // `json` is not null. `type` is neither nested nor json.
  virtual bool append_scalar(std::string& out, JsonView json, DataType type) = 0;
  // Whether to go on without a key that the struct lacks.
  virtual bool leaves_out(Text key) = 0;
  // Whether to go on with a null, in place of a value that does not fit.
  virtual bool nulls_misfits() const { return false; }

 private:
  bool append_child(std::string& out, JsonView json, DataType type);
  bool append_members(std::string& out, JsonView json, DataType type);

  std::vector<Text> members_;  // The members of each object being read, in the order of its struct.
  std::string key_;
};

}  // namespace swell
