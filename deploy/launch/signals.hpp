// SIGINT and SIGTERM, as events of the control loop. SIGHUP counts as SIGTERM if the terminal has
// gone. Otherwise it asks for outputs to be opened again, which file sinks do unasked.
#pragma once

#include <functional>

#include "transport/net/control_loop.hpp"

namespace swell {

// Makes stop signals wait for watch_stop_signals(). Call it before starting a thread or a process.
void hold_stop_signals();

// `stop` gets the first signal, and `abort` each later one.
void watch_stop_signals(ControlLoop& loop, std::function<void(int)> stop,
                        std::function<void(int)> abort);

}  // namespace swell
