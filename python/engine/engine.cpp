// swell._engine: the library's swell/query.hpp, for the Python package. _engine.pyi has its types.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/engine/capsules.hpp"
#include "python/engine/rows.hpp"
#include "transport/core/log.hpp"

namespace swell::python {
namespace {

// A message may quote a file's name, which need not be UTF-8.
nb::object as_str(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

// Calls a method without the lock.
template <class Object, class Value, class... Arguments>
Value unlocked(Object& object, Value (Object::*method)(Arguments...), Arguments... arguments) {
  if constexpr (std::is_void_v<Value>) {
    without_gil([&] { (object.*method)(std::move(arguments)...); });
  } else {
    std::optional<Value> value;
    without_gil([&] { value.emplace((object.*method)(std::move(arguments)...)); });
    return std::move(*value);
  }
}

struct Run {
  explicit Run(Result started) : result(std::make_unique<Result>(std::move(started))) {}
  // A child of fork() has none of the query's threads to wait for.
  ~Run() {
    if (getpid() != process) std::ignore = result.release();
    without_gil([this] { result.reset(); });
  }

  Result& own() const {
    if (getpid() != process) throw QueryFailed("the query belongs to the process that started it");
    return *result;
  }

  std::unique_ptr<Result> result;
  pid_t process = getpid();
};

template <class Value, class... Arguments>
auto of_run(Value (Result::*method)(Arguments...)) {
  return [method](Run& run, Arguments... arguments) {
    return unlocked(run.own(), method, arguments...);
  };
}

// The callables that the package gives catch every exception. Each returns its value, or a message.
void call_back(const auto& call, const auto& use) {
  std::optional<std::string> failure;
  const bool has_called = with_gil([&] {
    try {
      const nb::object value = call();
      if (nb::isinstance<nb::str>(value)) throw std::runtime_error(nb::cast<std::string>(value));
      use(value);
    } catch (const std::exception& error) {
      failure = error.what();
    }
  });
  if (failure || !has_called) throw std::runtime_error(failure.value_or("Python has exited"));
}

Query::Function function_of(nb::object callable) {
  return [function = shared(std::move(callable))](std::vector<ArrowData> arguments) {
    ArrowData result;
    const auto call = [&] {
      nb::list arrays;
      for (ArrowData& argument : arguments) arrays.append(array_capsules(std::move(argument)));
      return (*function)(arrays);
    };
    call_back(call, [&](nb::handle capsules) { result = take_array(capsules); });
    return result;
  };
}

nb::capsule stream_of(ResultBatch columns, Intervals intervals, nb::object callable) {
  return stream_capsule(std::move(columns), intervals, [next = shared(std::move(callable))] {
    std::optional<ResultBatch> batch;
    call_back(*next,
              [&](nb::handle value) { batch = nb::cast<std::optional<ResultBatch>>(value); });
    return batch;
  });
}

void check_signals() {
  std::exception_ptr raised;
  with_gil([&] {
    if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nb::python_error());
  });
  if (raised) std::rethrow_exception(raised);
}

void log_to_python(LogLevel level, const std::string& line) {
  with_gil([&] {
    try {
      const nb::object logger = nb::module_::import_("logging").attr("getLogger")("swell");
      logger.attr("log")(10 * (static_cast<int>(level) + 1), "%s", as_str(line));
    } catch (nb::python_error& error) {
      error.discard_as_unraisable("the log of swell");
    }
  });
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* type, const std::exception& error) {
    PyErr_SetObject(nb::module_::import_("swell.errors").attr(type).ptr(),
                    as_str(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const QueryRefused& error) {
    raise("QueryError", error);
  } catch (const QueryFailed& error) {
    raise("Error", error);
  } catch (const std::system_error& error) {
    raise("Error", error);
  }
}

nb::object start(Query& query, const std::filesystem::path& module_folder) try {
  std::optional<Result> result;
  without_gil([&] { result.emplace(query.on_signal(check_signals).start(module_folder)); });
  return nb::cast(new Run(std::move(*result)), nb::rv_policy::take_ownership);
} catch (const SeveralNodes& placement) {
  return nb::cast(placement);
}

void add_queries(nb::module_& module) {
  nb::class_<Query>(module, "Query")
      .def_static("sql", &Query::sql)
      .def_static("json", &Query::json)
      .def_static("file", &Query::file)
      .def("set", [](Query& query, const std::string& path,
                     const std::string& value) { query.set(path, value); })
      .def("feed",
           [](Query& query, const std::string& name, bool is_live) {
             return query.feed(name, is_live ? Extent::live : Extent::bounded);
           })
      .def("function",
           [](Query& query, const std::string& name, const std::vector<std::string>& parameters,
              const std::string& result, nb::object callable) {
             query.function(name, parameters, result, function_of(std::move(callable)));
           })
      .def("start", start);
  nb::class_<SeveralNodes>(module, "SeveralNodes")
      .def_prop_ro("message", [](const SeveralNodes& error) { return as_str(error.what()); })
      .def_ro("overrides", &SeveralNodes::overrides)
      .def_ro("has_rows", &SeveralNodes::has_rows)
      .def_ro("awaits_columns", &SeveralNodes::awaits_columns)
      .def("explain", [](const SeveralNodes& error) {
        std::string plan;
        without_gil([&] { plan = error.explain(); });
        return as_str(plan);
      });
  nb::class_<Feed>(module, "Feed")
      .def_prop_ro("is_read", &Feed::is_read)
      .def("push_array",
           [](Feed& feed, nb::handle capsules) {
             return unlocked<Feed, bool, ArrowData>(feed, &Feed::push, take_array(capsules));
           })
      .def("push_stream",
           [](Feed& feed, nb::handle capsule) {
             ArrowArrayStream stream = take_stream(capsule);
             return unlocked<Feed, bool, ArrowArrayStream*>(feed, &Feed::push, &stream);
           })
      .def("end", &Feed::end)
      .def("fail", &Feed::fail);
}

void add_results(nb::module_& module) {
  nb::enum_<Intervals>(module, "Intervals")
      .value("month_day_nano", Intervals::month_day_nano)
      .value("duration", Intervals::duration);
  nb::class_<ResultBatch>(module, "Batch")
      .def("__len__", &ResultBatch::size)
      .def("after", &ResultBatch::after)
      .def("columns", &ResultBatch::columns)
      .def("rows", rows_of)
      .def("schema", [](const ResultBatch& batch) { return schema_capsule(batch.to_arrow()); })
      .def("array", [](const ResultBatch& batch) { return array_capsules(batch.to_arrow()); })
      .def("stream", stream_of);
  nb::class_<Run>(module, "Run")
      .def_prop_ro("has_rows", [](const Run& run) { return run.result->has_rows(); })
      .def_prop_ro("awaits_columns", [](const Run& run) { return run.result->awaits_columns(); })
      .def_prop_ro("has_ended", [](const Run& run) { return run.result->has_ended(); })
      .def("explain", [](Run& run) { return as_str(unlocked(run.own(), &Result::explain)); })
      .def("empty_batch", of_run(&Result::empty_batch))
      .def("next", of_run(&Result::next))
      .def("wait", of_run(&Result::wait))
      .def("close", of_run(&Result::close))
      .def("stop", of_run(&Result::stop))
      .def("abort", of_run(&Result::abort))
      .def("stats", of_run(&Result::stats));
}

}  // namespace
}  // namespace swell::python

NB_MODULE(_engine, module) {           // NOLINT(performance-unnecessary-value-param)
  nanobind::set_leak_warnings(false);  // A daemon thread may hold a feed until the process exits.
  nanobind::register_exception_translator(swell::python::raise_in_python);
  swell::set_log_level(swell::LogLevel::info);
  swell::set_log_handler(swell::python::log_to_python);
  module.attr("version") = SWELL_VERSION;
  module.def("first_array", swell::python::first_array);
  swell::python::add_queries(module);
  swell::python::add_results(module);
}
