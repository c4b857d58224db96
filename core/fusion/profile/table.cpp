#include "core/fusion/profile/table.h"

#include <array>
#include <cmath>
#include <set>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/delimited_text.h"
#include "core/io/gzip.h"
#include "core/io/text_chunks.h"
#include "core/io/text_decoding.h"

namespace npuwb {
namespace {

enum ProfileField {
    Device,
    Model,
    Name,
    Type,
    Core,
    Start,
    Duration,
    Step,
    Count,
    Total,
    FusedName,
    Originals,
    Iteration,
    FieldCount
};
using ProfileRow = std::array<std::string_view, FieldCount>;

/// In lower case, with letters and digits only.
const std::map<std::string, ProfileField> profileFields = {{"deviceid", Device},      {"modelid", Model},
                                                           {"opname", Name},          {"name", Name},
                                                           {"optype", Type},          {"type", Type},
                                                           {"tasktype", Core},        {"acceleratorcore", Core},
                                                           {"coretype", Core},        {"taskstarttimeus", Start},
                                                           {"starttimeus", Start},    {"taskdurationus", Duration},
                                                           {"durationus", Duration},  {"stepid", Step},
                                                           {"count", Count},          {"totaltimeus", Total},
                                                           {"fusionop", FusedName},   {"originalops", Originals},
                                                           {"iterationid", Iteration}};

struct ProfileHeader {
    ProfileKind kind = ProfileKind::OpSummary;
    char separator = ',';
    std::array<std::optional<std::size_t>, FieldCount> columns;
    std::size_t width = 0;
    std::uint64_t dataOffset = 0;
};

std::optional<ProfileHeader> parseProfileHeader(std::string_view line, char separator) {
    std::vector<std::string_view> cells;
    splitCells(line, separator, cells);
    ProfileHeader header{.separator = separator, .width = cells.size()};
    auto& columns = header.columns;
    for (std::size_t i = cells.size(); i-- > 0;) {
        if (const auto field = profileFields.find(join(wordsOf(cells[i]), "")); field != profileFields.end()) {
            columns.at(field->second) = i;
        }
    }
    const bool isSummary = columns[Name] && columns[Duration];
    const bool isStatistic = columns[Type] && columns[Total] && columns[Count];
    const bool isFusion = columns[FusedName] && columns[Originals];
    header.kind = isSummary     ? ProfileKind::OpSummary
                  : isStatistic ? ProfileKind::OpStatistic
                  : isFusion    ? ProfileKind::FusionOp
                                : ProfileKind::StepTrace;
    return isSummary || isStatistic || isFusion || (columns[Iteration] && contains(lowerCase(line), "(us)"))
               ? std::optional(header)
               : std::nullopt;
}

/// Title rows may stand above it.
std::optional<ProfileHeader> findProfileHeader(std::string_view head) {
    std::string_view rest = head;
    for (int lines = 0; lines < 20 && !rest.empty(); ++lines) {
        const std::string_view line = takeLine(rest);
        for (const char separator : {',', ';', '\t', '|'}) {
            if (std::optional<ProfileHeader> header = parseProfileHeader(line, separator)) {
                header->dataOffset = head.size() - rest.size();
                return header;
            }
        }
    }
    return std::nullopt;
}

/// An operator can be named Sum too, but it has a type or a core.
bool isTotalsRow(const std::vector<std::string_view>& cells, const ProfileHeader& header) {
    const auto isFilled = [&](ProfileField field) {
        const std::size_t column = header.columns.at(field).value_or(0);
        return column > 0 && column < cells.size() && !cells[column].empty();
    };
    return isTotalLabel(cells.front()) && std::ranges::any_of(cells, &std::string_view::empty) && !isFilled(Type) &&
           !isFilled(Core);
}

struct ParsedProfileRow {
    ProfileRow cells;
    KernelRun run;
    std::size_t count = 1;
};

class ProfileTableReader {
public:
    ProfileTableReader(Profile& profile, const ByteSource& text, const ProfileHeader& header)
        : profile_(profile), text_(text), header_(header) {
        for (std::size_t i = 0; i < profile.kernels.size(); ++i) {
            const ProfiledKernel& kernel = profile.kernels[i];
            places_[keyOf({kernel.device, kernel.model, kernel.name, kernel.type, kernel.core})] = i;
        }
    }

    void read(const Job& job) {
        using Rows = std::vector<ParsedProfileRow>;
        parseInChunks<Rows>(
            text_, {.separators = "\n\r", .start = header_.dataOffset}, job,
            [&](const TextChunk& chunk, Rows& rows) { parse(chunk, rows); },
            [&](const TextChunk& /*chunk*/, const Rows& rows) {
                for (const ParsedProfileRow& row : rows) {
                    collect(row);
                }
            });
        for (const auto& entry : steps_) {
            profile_.steps = std::max(profile_.steps.value_or(0), entry.second.size());
        }
    }

private:
    const std::string& keyOf(const ProfileRow& cells) {
        key_.clear();
        for (const ProfileField field : {Device, Model, Name, Type, Core}) {
            key_.append(cells.at(field)).push_back('\n');
        }
        return key_;
    }

    /// Returns nothing if the cell is not a number, and NaN for N/A.
    std::optional<double> numberIn(std::string_view cell) const {
        return isAnyOf(cell, {"N/A", "n/a"}) || cell.empty()
                   ? std::nan("")
                   : parseNumber(cell, header_.separator != ',' && contains(cell, ",") ? ',' : '.');
    }

    void parse(const TextChunk& chunk, std::vector<ParsedProfileRow>& rows) const {
        rows.clear();
        std::vector<std::string_view> cells;
        for (std::string_view rest = chunk.text; !rest.empty();) {
            const std::uint64_t offset = chunk.offset + chunk.text.size() - rest.size();
            splitCells(takeLine(rest), header_.separator, cells);
            // A totals row that a spreadsheet added would double the time.
            if (std::ranges::all_of(cells, &std::string_view::empty) || isTotalsRow(cells, header_)) {
                continue;
            }
            // The last cell of a file that was cut may have lost digits.
            const bool endsEarly = cells.size() < header_.width && rest.empty() && !chunk.text.ends_with('\n') &&
                                   chunk.offset + chunk.text.size() == text_.size();
            ParsedProfileRow row;
            for (std::size_t field = 0; field < FieldCount; ++field) {
                const std::optional<std::size_t>& column = header_.columns.at(field);
                if (endsEarly || (column && *column >= cells.size())) {
                    throw errorAt(
                        text_, offset,
                        msg("this row has {} of the {} columns, so the file is cut short or damaged. Export it again.",
                            cells.size(), header_.width));
                }
                row.cells.at(field) = column ? cells[*column] : "";
            }
            const bool isStatistic = header_.kind == ProfileKind::OpStatistic;
            const std::string_view time = row.cells[isStatistic ? Total : Duration];
            const std::optional<double> duration = numberIn(time);
            const std::optional<double> count = isStatistic ? numberIn(row.cells[Count]) : 1;
            // Files that were joined repeat their header.
            if (!duration && profileFields.contains(join(wordsOf(time), ""))) {
                continue;
            }
            if (!duration || *duration < 0 || std::isinf(*duration) || !(count >= 0 && count < 1e15)) {
                throw errorAt(text_, offset,
                              msg("{} is not a time or a count. Give the file as msprof exported it.",
                                  inQuotes(count >= 0 && count < 1e15 ? time : row.cells[Count])));
            }
            const double start = numberIn(row.cells[Start]).value_or(0);
            row.run = {std::isnan(start) ? 0 : start, *duration};
            row.count = static_cast<std::size_t>(*count);
            rows.push_back(row);
        }
    }

    void collect(const ParsedProfileRow& row) {
        const ProfileRow& cells = row.cells;
        const bool isTrace = header_.kind == ProfileKind::StepTrace;
        if (const std::string_view step = cells[isTrace ? Iteration : Step]; isAllDigits(step)) {
            steps_[isTrace ? join({std::string(cells[Device]), std::string(cells[Model])}, "\n") : ""].emplace(step);
        }
        if (header_.kind == ProfileKind::FusionOp) {
            std::vector<std::string>& originals = profile_.fusedOperators[displayable(cells[FusedName])];
            for (const std::string_view name : split(cells[Originals], ';')) {
                if (const std::string clean = displayable(trimmed(name));
                    !clean.empty() && !isAmong(clean, originals)) {
                    originals.push_back(clean);
                }
            }
        }
        if (header_.kind == ProfileKind::FusionOp || isTrace) {
            return;
        }
        ++profile_.rows;
        if (std::isnan(row.run.microseconds)) {
            ++profile_.rowsWithoutTime;
            return;
        }
        const auto [place, isNew] = places_.try_emplace(keyOf(cells), profile_.kernels.size());
        if (isNew) {
            profile_.kernels.push_back({displayable(cells[Device]), displayable(cells[Model]), displayable(cells[Name]),
                                        displayable(cells[Type]), displayable(cells[Core])});
        }
        ProfiledKernel& kernel = profile_.kernels[place->second];
        kernel.count += row.count;
        kernel.microseconds += row.run.microseconds;
        if (header_.kind == ProfileKind::OpSummary) {
            kernel.runs.push_back(row.run);
        }
    }

    Profile& profile_;
    const ByteSource& text_;
    ProfileHeader header_;
    std::string key_;
    std::unordered_map<std::string, std::size_t> places_;
    /// The step numbers of each device and model.
    std::map<std::string, std::set<std::string, std::less<>>> steps_;
};

constexpr std::uint64_t profileHeadSize = 65536;

}  // namespace

ProfileKind addProfileTable(Profile& profile, const Bytes& file, const Job& job) {
    const Bytes text = decodeText(gunzipIfPacked(file, job), job);
    const std::optional<ProfileHeader> header =
        text ? findProfileHeader(text->slice(0, profileHeadSize)) : std::nullopt;
    if (!header) {
        throw Error::in(
            file->name(),
            joinMessages(
                {msg("it has no columns such as Op Name and Task Duration(us). Give an op_summary, kernel_details, "
                     "op_statistic or fusion_op CSV; msprof --export=on --output=DIR writes them."),
                 text ? Message() : encodingAdvice()}));
    }
    requireTextSize(file->name(), text->size());
    ProfileTableReader(profile, *text, *header).read(job);
    profile.files.push_back(file->name());
    return header->kind;
}

bool looksLikeProfile(const Bytes& file) {
    std::string head = unpackedStart(*file, profileHeadSize);
    std::erase(head, '\0');
    return findProfileHeader(head).has_value();
}

}  // namespace npuwb
