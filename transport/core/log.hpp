// The log, on standard error. It is spdlog's, behind plain functions: spdlog's own templates add
// seconds to the compiling of each file that uses them.
#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

namespace swell {

enum class LogLevel { debug, info, warn, error, off };

// Each line starts with `prefix`, and then "swell: LEVEL: ".
void set_log_prefix(const std::string& prefix);

// The handler takes the lines in place of standard error, on whichever thread logs them.
using LogHandler = void (*)(LogLevel, const std::string& line);
void set_log_handler(LogHandler handler);

// The least level that is written.
LogLevel log_level();
void set_log_level(LogLevel level);

void log_line(LogLevel level, std::string_view line);
// How many this process has written.
uint64_t lines_logged();

template <class... Values>
void log_at(LogLevel level, fmt::format_string<Values...> format, Values&&... values) {
  if (level >= log_level()) log_line(level, fmt::vformat(format, fmt::make_format_args(values...)));
}

template <class... Values>
void log_debug(fmt::format_string<Values...> format, Values&&... values) {
  log_at(LogLevel::debug, format, std::forward<Values>(values)...);
}

template <class... Values>
void log_info(fmt::format_string<Values...> format, Values&&... values) {
  log_at(LogLevel::info, format, std::forward<Values>(values)...);
}

template <class... Values>
void log_warning(fmt::format_string<Values...> format, Values&&... values) {
  log_at(LogLevel::warn, format, std::forward<Values>(values)...);
}

template <class... Values>
void log_error(fmt::format_string<Values...> format, Values&&... values) {
  log_at(LogLevel::error, format, std::forward<Values>(values)...);
}

}  // namespace swell
