#include "deploy/page/page.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "data/suggestion.hpp"
#include "deploy/monitor/activity.hpp"
#include "deploy/monitor/endpoint.hpp"
#include "deploy/page/page_files.hpp"
#include "transport/core/log.hpp"
#include "transport/core/secrets.hpp"

namespace swell {
namespace {

constexpr Duration shortest_view = std::chrono::milliseconds(400);
// A page asks more often than this while it is open.
constexpr Duration longest_view = std::chrono::seconds(5);
constexpr Duration farewell = std::chrono::milliseconds(1500);

Address page_address(const std::string& text) {
  const auto address = Address::parse(text);
  if (!address)
    throw UsageError("--ui is " + quote(text) + ", expected an address such as 127.0.0.1:8080");
  if (page_files().empty())
    throw UsageError(
        "--ui: this build has no page; install libjs-chart.js and python3-xstatic-dagre, and build "
        "again");
  return *address;
}

void conceal_texts(Json& json) {
  if (json.is_string()) json = concealed(json.get<std::string>());
  if (json.is_structured()) std::ranges::for_each(json, conceal_texts);
}

Reply json_reply(Json json) {
  conceal_texts(json);
  return {200, json.dump(-1, ' ', false, Json::error_handler_t::replace), "application/json"};
}

Reply file_reply(const std::string& path) {
  const std::string name =
      path == "/" ? "index.html" : path.substr(std::min<size_t>(path.size(), 1));
  const auto file = page_files().find(name);
  if (file == page_files().end()) return {404, "there is no such page\n"};
  return {200, std::string(file->second),
          name.ends_with(".js")    ? "text/javascript; charset=utf-8"
          : name.ends_with(".css") ? "text/css; charset=utf-8"
                                   : "text/html; charset=utf-8"};
}

// For each stream by its id: its rate, as its producer counts it, and its fullest lane on any node.
Json stream_activity(const std::vector<Json>& before, const std::vector<Json>& after) {
  Json streams = Json::object();
  for (size_t node = 0; node < std::min(before.size(), after.size()); ++node) {
    const Json earlier = before[node].value("streams", Json::array());
    const Json now = after[node].value("streams", Json::array());
    if (earlier.size() != now.size() || now.empty()) continue;
    const double seconds = to_seconds(
        Duration(after[node]["reported"].get<int64_t>() - before[node]["reported"].get<int64_t>()));
    for (size_t i = 0; i < now.size() && seconds > 0; ++i) {
      Json& stream = streams[now[i]["id"].dump()];
      if (now[i]["own"] == true)
        stream["rate"] =
            std::max(0.0, now[i]["rows"].get<double>() - earlier[i]["rows"].get<double>()) /
            seconds;
      stream["fill"] = std::max(stream["fill"], std::min(now[i]["fill"], earlier[i]["fill"]));
    }
  }
  return streams;
}

Json view_between(const std::vector<Json>& before, const std::vector<Json>& after) {
  Json view = to_json(activity_between(before, after));
  view["streams"] = stream_activity(before, after);
  view["rejects"] = Json::array();
  for (const Json& snapshot : after) {
    for (const Json& reject : snapshot.value("rejects", Json::array()))
      view["rejects"].push_back(reject);
  }
  return view;
}

}  // namespace

Page::Page(const std::string& address, std::vector<std::string> hosts)
    : address_(page_address(address)), guard_(address_, std::move(hosts)) {
  try {
    listener_ = listen_at(address_);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("--ui: ") + error.what());
  }
  log_info("the page is at http://{}/", address_.text());
}

void Page::serve(ControlLoop& loop, TakeSnapshots take) {
  loop_ = &loop;
  take_ = std::move(take);
  last_.reset();
  serve_http(loop, Descriptor(fcntl(listener_.get(), F_DUPFD_CLOEXEC, 0)),
             [this](const Request& request, const Respond& respond) {
               answer(request, [respond](Reply reply) {
                 reply.headers.insert(
                     reply.headers.end(),
                     {{"Content-Security-Policy",
                       "default-src 'none'; script-src 'self'; style-src 'self'; connect-src "
                       "'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Cache-Control", "no-store"}});
                 respond(std::move(reply));
               });
             });
}

void Page::answer(const Request& request, const Respond& respond) {
  const std::string& path = request.path;
  constexpr std::string_view samples = "/api/sample/";
  if (auto refusal = guard_.refusal_of(request)) return respond(std::move(*refusal));
  if (answer_for_metrics(path, take_, respond)) return;
  if (path == "/api/view") return answer_with_view(respond);
  if (path == "/api/plan") return ask_for({Inquiry::Kind::plan}, "plan", respond);
  if (!path.starts_with(samples)) return respond(file_reply(path));
  ask_for({Inquiry::Kind::sample,
           static_cast<uint32_t>(std::strtoul(&path[samples.size()], nullptr, 10))},
          "sample", respond);
}

// By node, for those that gave it.
void Page::ask_for(Inquiry inquiry, const char* key, const Respond& respond) {
  take_(inquiry, [key, respond](const std::vector<Json>& snapshots) {
    Json answers = Json::array();
    for (const Json& snapshot : snapshots) {
      if (snapshot.contains(key))
        answers.push_back({{"node", snapshot["node"]}, {key, snapshot[key]}});
    }
    respond(json_reply(std::move(answers)));
  });
}

void Page::answer_with_view(const Respond& respond) {
  asked_at_ = Clock::now();
  if (!ending_.is_null()) return respond(json_reply(ending_));
  if (last_ && asked_at_ < last_->at + shortest_view) {
    if (!view_.is_null()) return respond(json_reply(view_));
    return loop_->after(last_->at + shortest_view - asked_at_,
                        [this, respond] { answer_with_view(respond); });
  }
  take_({Inquiry::Kind::streams}, [this, respond](std::vector<Json> snapshots) {
    const Instant now = Clock::now();
    const bool is_recent =
        last_ && now < last_->at + longest_view && last_->snapshots.size() == snapshots.size();
    view_ = is_recent ? view_between(last_->snapshots, snapshots) : Json();
    last_ = {now, std::move(snapshots)};
    answer_with_view(respond);
  });
}

void Page::say_ended(const std::string& status, const std::string& error) {
  if (Clock::now() > asked_at_ + longest_view) return;
  ending_ = {{"ended", status}, {"error", error}};
  ControlLoop loop;
  serve(loop,
        [](Inquiry, const auto& done) { done({Json{{"node", ""}, {"trouble", "it has ended"}}}); });
  loop.after(farewell, [&loop] { loop.stop(); });
  loop.run();
}

}  // namespace swell
