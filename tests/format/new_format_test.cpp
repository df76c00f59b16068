// A format that Swell does not know needs nothing but its own classes to work over the connectors.
#include "format/text/row_format.hpp"
#include "sink/file_sink.hpp"
#include "tests/format/reading.hpp"
#include "tests/sink/writing.hpp"

namespace swell {
namespace {

// Each line is "> " and the row's one value. The writer ends with a line that counts the rows.
class QuotedLines final : public RowFormat {
 public:
  std::string_view name() const override { return "quoted"; }
  std::vector<std::string_view> extensions() const override { return {".quoted"}; }
  Resemblance resemblance(std::string_view start) const override {
    return start.starts_with("> ") ? Resemblance::certain : Resemblance::none;
  }

  std::unique_ptr<RowSampler> make_sampler(const ReadOptions& /*options*/,
                                           ColumnSurvey& survey) const override {
    return std::make_unique<Sampler>(survey.of("line"));
  }
  std::unique_ptr<RowParser> make_parser(std::span<const Field> /*fields*/,
                                         const ReadOptions& /*options*/) const override {
    return std::make_unique<Parser>();
  }
  std::unique_ptr<RowWriter> make_writer(const Schema& /*schema*/) const override {
    return std::make_unique<Writer>();
  }

 private:
  static Cell cell_of(std::string_view row) { return {row.substr(2), Cell::Kind::bare}; }

  struct Sampler final : RowSampler {
    explicit Sampler(TypeEvidence& column) : evidence(column) {}
    bool observe(std::string_view row, SplitState* /*split*/) override {
      evidence.observe(cell_of(row));
      return true;
    }
    std::optional<std::vector<Field>> fields(bool /*whole*/) override {
      return std::vector<Field>{{"line", evidence.type(TypeId::string)}};
    }
    TypeEvidence& evidence;
  };

  struct Parser final : RowParser {
    std::optional<std::span<const Cell>> parse(std::string_view row,
                                               SplitState* /*split*/) override {
      cell = cell_of(row);
      return std::span(&cell, 1);
    }
    Cell cell;
  };

  struct Writer final : RowWriter {
    void append(std::string& out, std::span<const Column> columns, size_t row) override {
      out.append("> ").append(columns[0].text(row)) += '\n';
      ++rows;
    }
    std::string trailer() override { return std::to_string(rows) + " rows\n"; }
    int rows = 0;
  };
};

TEST_CASE("a new format is detected and read, whether its bytes are pulled or pushed") {
  const ScratchFolder folder;
  ReadOptions options = with_candidates();
  options.candidates.push_back(std::make_shared<QuotedLines>());
  const auto path = folder.write("in.txt", "> 1\n> 2\n");
  const auto follow = GENERATE(std::optional<FollowOptions>(), std::optional(FollowOptions()));
  const auto source = make_file_source(path, options, {.follow = follow});
  const SourceDescription found = source->open();
  CHECK(spell(found.schema) == "line:int64");
  CHECK_THAT(found.findings, mentions(R"("format": "quoted")"));
  CHECK(spell(std::get<Batch>(pull_next(*source))) == "[1][2]");
}

TEST_CASE("a new format is written, with its trailer") {
  const ScratchFolder folder;
  const auto sink = make_file_sink({folder / "out", std::make_shared<QuotedLines>()});
  open_strings(*sink);
  write_strings(*sink, {"x", "y"});
  sink->close();
  sink->succeed();
  CHECK(folder.read("out") == "> x\n> y\n2 rows\n");
}

}  // namespace
}  // namespace swell
