// The engine runs without Python's global lock, and takes it only to call Python.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <exception>
#include <memory>
#include <stdexcept>

namespace swell::python {

namespace nb = nanobind;

// Python ends a daemon thread that asks for the lock while the interpreter exits. Unwinding that
// thread through nanobind would abort the process, so it sleeps until the exit instead.
void surviving_exit(const auto& work) try { work(); } catch (const abi::__forced_unwind&) {
  for (;;) pause();
}

// `work` returns nothing.
void without_gil(const auto& work) {
  std::exception_ptr failure;
  surviving_exit([&] {
    PyThreadState* const state = PyEval_SaveThread();
    try {
      work();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    PyEval_RestoreThread(state);
  });
  if (failure) std::rethrow_exception(failure);
}

// On any thread. False if the interpreter has gone.
bool with_gil(const auto& work) {
  const nb::gil_scoped_acquire lock;
  if (lock) surviving_exit(work);
  return lock.is_valid();
}

// A reference that any thread may copy or drop.
inline std::shared_ptr<const nb::object> shared(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* own) {
            const nb::handle reference = std::unique_ptr<nb::object>(own)->release();
            with_gil([reference] { reference.dec_ref(); });
          }};
}

}  // namespace swell::python
