#include "python/engine/capsules.hpp"

#include <cerrno>

namespace swell::python {
namespace {

template <class Plain>
constexpr const char* capsule_name = std::same_as<Plain, ArrowSchema>  ? "arrow_schema"
                                     : std::same_as<Plain, ArrowArray> ? "arrow_array"
                                                                       : "arrow_array_stream";

template <class Plain>
nb::capsule capsule_of(Plain& plain) {
  return {new Plain(std::exchange(plain, {})), capsule_name<Plain>, [](void* pointer) noexcept {
            const std::unique_ptr<Plain> own(static_cast<Plain*>(pointer));
            if (own->release) own->release(own.get());
          }};
}

template <class Plain>
Plain take(nb::handle capsule) {
  auto* const plain = static_cast<Plain*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Plain>));
  if (!plain) throw nb::python_error();
  if (!plain->release) throw nb::value_error("this Arrow data has been read already");
  return std::exchange(*plain, {});
}

struct BatchStream {
  // Gives an errno.
  static int attempt(ArrowArrayStream* stream, const auto& step) noexcept {
    auto& self = *static_cast<BatchStream*>(stream->private_data);
    try {
      step(self);
      return 0;
    } catch (const std::exception& error) {
      self.error = error.what();
      return EIO;
    }
  }

  ResultBatch columns;
  Intervals intervals;
  std::function<std::optional<ResultBatch>()> next;
  std::string error = {};
};

}  // namespace

nb::capsule schema_capsule(ArrowData data) { return capsule_of(data.schema); }

nb::tuple array_capsules(ArrowData data) {
  return nb::make_tuple(capsule_of(data.schema), capsule_of(data.array));
}

nb::capsule stream_capsule(ResultBatch columns, Intervals intervals,
                           std::function<std::optional<ResultBatch>()> next) {
  ArrowArrayStream stream{
      .get_schema =
          [](ArrowArrayStream* own, ArrowSchema* out) {
            return BatchStream::attempt(own, [out](BatchStream& self) {
              ArrowData data = self.columns.to_arrow(self.intervals);
              *out = std::exchange(data.schema, {});
            });
          },
      .get_next =
          [](ArrowArrayStream* own, ArrowArray* out) {
            return BatchStream::attempt(own, [out](BatchStream& self) {
              const std::optional<ResultBatch> batch = self.next();
              ArrowData data = batch ? batch->to_arrow(self.intervals) : ArrowData();
              *out = std::exchange(data.array, {});
            });
          },
      .get_last_error =
          [](ArrowArrayStream* own) {
            return static_cast<BatchStream*>(own->private_data)->error.c_str();
          },
      .release =
          [](ArrowArrayStream* own) {
            delete static_cast<BatchStream*>(own->private_data);
            own->release = nullptr;
          },
      .private_data = new BatchStream{std::move(columns), intervals, std::move(next)}};
  return capsule_of(stream);
}

ArrowData take_array(nb::handle capsules) {
  ArrowData data;
  data.schema = take<ArrowSchema>(capsules[0]);
  data.array = take<ArrowArray>(capsules[1]);
  return data;
}

ArrowArrayStream take_stream(nb::handle capsule) { return take<ArrowArrayStream>(capsule); }

nb::tuple first_array(nb::handle stream) {
  ArrowArrayStream own = take_stream(stream);
  ArrowData data;
  const bool has_failed =
      own.get_schema(&own, &data.schema) != 0 || own.get_next(&own, &data.array) != 0;
  own.release(&own);
  if (has_failed || !data.array.release) throw nb::value_error("the stream gave no array");
  return array_capsules(std::move(data));
}

}  // namespace swell::python
