// A script as a Document, which --set can change and `deploy` can send:
//
//   {"sql": TEXT, "tables": {NAME: OPTIONS}, "views": {NAME: OPTIONS}, "result": {},
//    "params": {NAME: LITERAL}, "runtime": {}}
//
// `result` has the keys of the sink of a bare SELECT. Every call may throw UsageError.
#pragma once

#include "plan/settings/setting.hpp"
#include "query/sql/parse/script.hpp"

namespace swell::sql {

// As if `file` held `text`. Each of `overrides` is PATH=VALUE.
Document script_document(const std::filesystem::path& file, const std::string& text,
                         std::span<const std::string> overrides,
                         std::shared_ptr<const Caller> caller = {});

std::shared_ptr<const Script> script_in(const Document& document);

// The error, with the line of the script that gives the key which it is about.
UsageError with_excerpt(const UsageError& error, const Script& script);

}  // namespace swell::sql
