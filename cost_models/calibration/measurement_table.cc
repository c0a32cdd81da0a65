#include "cost_models/calibration/measurement_table.h"

#include "support/text.h"

#include <csv.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <cmath>

namespace tac {
namespace {

using llvm::StringRef;

struct Row {
  /// Empty past the end, and for a column that is missing.
  StringRef cell(std::optional<size_t> column) const {
    return column && *column < cells.size() ? StringRef(cells[*column]).trim() : "";
  }

  size_t line = 1;
  std::vector<std::string> cells;
};

/// Leaves out rows that have only empty cells.
std::vector<Row> splitRows(StringRef contents, char separator) {
  struct Progress {
    std::vector<Row> rows = {Row()};
    size_t line = 1;
  } progress;
  const auto onCell = [](void *data, size_t size, void *state) {
    static_cast<Progress *>(state)->rows.back().cells.push_back(
        StringRef(static_cast<char *>(data), size).str());
  };
  const auto onRow = [](int /*terminator*/, void *state) {
    auto &own = *static_cast<Progress *>(state);
    own.rows.back().line = own.line;
    own.rows.emplace_back();
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  for (const StringRef line : llvm::split(contents, '\n')) {
    csv_parse(&parser, line.data(), line.size(), onCell, onRow, &progress);
    csv_parse(&parser, "\n", 1, onCell, onRow, &progress);
    ++progress.line;
  }
  csv_fini(&parser, onCell, onRow, &progress);
  csv_free(&parser);
  std::erase_if(progress.rows, [](const Row &row) {
    return llvm::all_of(row.cells, [](StringRef cell) { return cell.trim().empty(); });
  });
  return std::move(progress.rows);
}

/// Lower case letters and digits only, so that "Latency (ms)" is "latencyms".
std::string folded(StringRef heading) {
  std::string result = llvm::join(llvm::split(heading, "µ"), "u");
  std::erase_if(result, [](char c) { return !llvm::isAlnum(c); });
  return StringRef(result).lower();
}

/// Returns 0 if it is not a unit of time.
double microsecondsIn(StringRef unit) {
  return llvm::StringSwitch<double>(folded(unit))
      .Case("us", 1)
      .Case("ms", 1e3)
      .Case("s", 1e6)
      .Default(0);
}

struct Columns {
  explicit Columns(const Row &header) : count(header.cells.size()) {
    for (const auto [index, cell] : llvm::enumerate(header.cells)) {
      const std::string name = folded(cell);
      StringRef unit = name;
      const bool isLatency =
          unit.consume_front("latency") && (unit.empty() || microsecondsIn(unit) > 0);
      auto *column = llvm::StringSwitch<std::optional<size_t> *>(name)
                         .Case("model", &model)
                         .Case("device", &device)
                         .Case("family", &family)
                         .Case("ops", &ops)
                         .Default(isLatency ? &latency : nullptr);
      if (column && std::exchange(*column, index))
        repeated = cell;
      unitUs = isLatency ? microsecondsIn(unit) : unitUs;
    }
  }

  bool isHeader() const { return model && device && latency; }

  size_t count;
  std::optional<size_t> model, device, latency, family, ops;
  double unitUs = 0;
  std::string repeated;
};

class TableReader {
public:
  TableReader(const Columns &columns, llvm::ArrayRef<Row> rows, char separator) : columns(columns) {
    // A comma or point that is not followed by exactly three digits cannot separate thousands.
    for (const Row &row : rows) {
      const StringRef number = numberIn(row.cell(columns.latency));
      const size_t mark = number.find_last_of(".,");
      if (mark != StringRef::npos && (number.size() - mark != 4 || number.starts_with("0") ||
                                      (number.contains('.') && number.contains(','))))
        decimalMarks += number[mark];
    }
    if (decimalMarks.empty())
      decimalMarks = separator == ';' ? "" : ".";
  }

  absl::Status read(const Row &row, Measurement &measurement) const {
    if (llvm::any_of(llvm::seq(columns.count, std::max(columns.count, row.cells.size())),
                     [&](size_t extra) { return !row.cell(extra).empty(); }))
      return invalid("has more cells than the header; is there a decimal comma without quotes?");
    measurement.model = row.cell(columns.model);
    measurement.device = row.cell(columns.device);
    measurement.family = row.cell(columns.family);
    if (measurement.model.empty() || measurement.device.empty())
      return invalid("needs a model and a device");
    TAC_ASSIGN_OR_RETURN(measurement.latencyUs, latencyUs(row.cell(columns.latency)));
    if (const StringRef range = row.cell(columns.ops); !range.empty()) {
      auto &[first, last] = measurement.ops.emplace();
      const auto [from, to] = range.split('-');
      if (!llvm::to_integer(from, first, 10) ||
          !llvm::to_integer(range.contains('-') ? to : from, last, 10) || first > last)
        return invalid("ops is {0}, and must be like 7 or 7-9", quote(range));
    }
    return absl::OkStatus();
  }

private:
  static StringRef numberIn(StringRef cell) {
    return cell.take_while(
        [](char c) { return llvm::isDigit(c) || StringRef("+-.,eE").contains(c); });
  }

  absl::StatusOr<double> latencyUs(StringRef cell) const {
    std::string number = numberIn(cell).str();
    const StringRef unit = cell.drop_front(number.size()).trim();
    const bool usesComma = decimalMarks.find(',') != std::string::npos;
    const bool usesPoint = decimalMarks.find('.') != std::string::npos;
    const bool hasPoint = number.find('.') != std::string::npos;
    const bool hasComma = number.find(',') != std::string::npos;
    // Semicolons come with decimal commas, so there a lone point may mark thousands.
    if ((usesComma && usesPoint && (hasPoint || hasComma)) || (decimalMarks.empty() && hasPoint) ||
        (!usesComma && hasComma && !hasPoint && !decimalMarks.empty()))
      return invalid("the latency {0} is ambiguous: use one decimal mark, and none for thousands",
                     quote(cell));
    std::erase(number, usesPoint ? ',' : '.');
    std::ranges::replace(number, ',', '.');
    double value = 0;
    if (!llvm::to_float(number, value) || !(value > 0 && value < 1e12) ||
        (!unit.empty() && microsecondsIn(unit) == 0))
      return invalid("the latency {0} must be a positive number", quote(cell));
    if (unit.empty() && columns.unitUs == 0)
      return invalid("the latency {0} has no unit: name its column latency_ms or latency_us",
                     quote(cell));
    return value * (unit.empty() ? columns.unitUs : microsecondsIn(unit));
  }

  const Columns &columns;
  /// The decimal marks that the latency column is known to use.
  std::string decimalMarks;
};

} // namespace

absl::StatusOr<std::vector<Measurement>> parseMeasurementTable(StringRef contents,
                                                               StringRef fileName) {
  const std::string name = printable(fileName);
  if (contents.contains('\0'))
    return at(inFile(name), invalid("not UTF-8 text; save the table as CSV in UTF-8"));
  const std::string lines = withPlainLines(contents);
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<Row> rows = splitRows(lines, separator);
    const auto header = llvm::find_if(rows, [](const Row &row) { return Columns(row).isHeader(); });
    if (header == rows.end())
      continue;
    const Columns columns(*header);
    if (!columns.repeated.empty())
      return at(inFile(name, header->line),
                invalid("two columns mean {0}", quote(columns.repeated)));
    const auto body = llvm::ArrayRef(rows).drop_front(header - rows.begin() + 1);
    const TableReader reader(columns, body, separator);
    std::vector<Measurement> measurements;
    for (const Row &row : body) {
      // Tables that were joined repeat their header.
      if (Columns(row).isHeader() || row.cell(0).starts_with("#"))
        continue;
      Measurement &measurement = measurements.emplace_back(Measurement{inFile(name, row.line)});
      TAC_RETURN_IF_ERROR(at(measurement.place, reader.read(row, measurement)));
    }
    if (measurements.empty())
      return at(inFile(name), invalid("the table has no rows"));
    return measurements;
  }
  return at(inFile(name), invalid("found no header with the columns model, device and latency_ms"));
}

} // namespace tac
