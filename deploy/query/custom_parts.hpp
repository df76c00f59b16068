// The types of source, operator and sink that a program has added to those that are built in.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "deploy/query/part_spec.hpp"

namespace swell {

enum class Section { sources, operators, sinks };

// Before any query is read. It takes the place of any other of that name, so that a type that is
// built in later cannot break the program.
void add_custom_type(Section section, const std::string& type, std::function<void(PartSpec&)> read);

// Gives the part's type if it is one of `built_in`. A custom one reads the rest of the part itself.
std::optional<std::string> read_type(Section section, Setting::Names built_in, PartSpec& spec);

}  // namespace swell
