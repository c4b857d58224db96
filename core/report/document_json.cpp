#include "core/report/document_json.h"

#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/number_parse.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/json_file.h"
#include "core/io/packed_text.h"
#include "core/report/picture_shades.h"

// The names below are the file format. Empty fields are left out.
namespace npuwb {
namespace {

constexpr std::string_view formatName = "npu-workbench-report";
constexpr int formatVersion = 1;
constexpr std::array<std::string_view, std::variant_size_v<Block>> blockKinds = {
    "heading", "paragraph", "callout", "facts", "code", "table", "charts"};

constexpr auto namesOf(Tone /*unused*/) {
    return std::to_array<std::string_view>({"plain", "muted", "info", "good", "warning", "bad"});
}
constexpr auto namesOf(Align /*unused*/) {
    return std::to_array<std::string_view>({"left", "right"});
}
constexpr auto namesOf(NumberStyle /*unused*/) {
    return std::to_array<std::string_view>(
        {"general", "value", "exact", "setting", "count", "cosine", "percent", "points", "approximate"});
}
constexpr auto namesOf(LineSeries::Stroke /*unused*/) {
    return std::to_array<std::string_view>({"line", "faint", "dots"});
}
constexpr auto namesOf(Picture::Colouring /*unused*/) {
    return std::to_array<std::string_view>({"grey", "rgb", "classes", "errors", "changes"});
}

using Shades = decltype(Picture::shades);

template <typename T, typename Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

// clang-format off
void fields(Is<Heading> auto& x, auto& f) {
    f("text", x.text); f("level", x.level); f("needs_no_stamp", x.needsNoStamp); f("ends_first_page", x.endsFirstPage);
}
void fields(Is<Paragraph> auto& x, auto& f) { f("text", x.text); f("tone", x.tone); }
void fields(Is<Callout> auto& x, auto& f) { f("tone", x.tone); f("title", x.title); f("lines", x.lines); }
void fields(Is<Fact> auto& x, auto& f) { f("name", x.name); f("value", x.value); }
void fields(Is<FactList> auto& x, auto& f) { f("facts", x.facts); }
void fields(Is<Code> auto& x, auto& f) { f("caption", x.caption); f("text", x.text); f("is_diff", x.isDiff); }
void fields(Is<Column> auto& x, auto& f) { f("title", x.title); f("align", x.align); f("hint", x.hint); }
void fields(Is<Table> auto& x, auto& f) { f("columns", x.columns); f("rows", x.rows); }
void fields(Is<ChartRow> auto& x, auto& f) { f("charts", x.charts); }
void fields(Is<ChartMarker> auto& x, auto& f) { f("label", x.label); f("position", x.position); }
void fields(Is<Cell> auto& x, auto& f) {
    f("text", x.text); f("value", x.value); f("style", x.style); f("tone", x.tone);
    f("is_status", x.isStatus); f("series", x.series); f("is_code", x.isCode); f("hint", x.hint);
}
void fields(Is<ChartSeries> auto& x, auto& f) {
    f("name", x.name); f("style", x.style); f("counts", x.counts);
    f("count_before", x.countBefore); f("count_after", x.countAfter);
}
void fields(Is<Histogram> auto& x, auto& f) {
    f("edges", x.edges); f("open_below", x.openBelow); f("open_above", x.openAbove);
    f("label_before", x.labelBefore); f("label_after", x.labelAfter); f("series", x.series); f("markers", x.markers);
}
void fields(Is<Density> auto& x, auto& f) {
    f("low", x.low); f("high", x.high); f("side", x.side); f("counts", x.counts); f("style", x.style);
}
void fields(Is<LineSeries> auto& x, auto& f) {
    f("name", x.name); f("style", x.style); f("stroke", x.stroke); f("x", x.x); f("y", x.y);
}
void fields(Is<ChartBand> auto& x, auto& f) { f("from", x.from); f("to", x.to); f("label", x.label); }
void fields(Is<ChartSpan> auto& x, auto& f) { f("from", x.from); f("to", x.to); }
void fields(Is<Lines> auto& x, auto& f) {
    f("series", x.series); f("is_logarithmic", x.isLogarithmic);
    f("bands", x.bands); f("markers", x.markers); f("levels", x.levels); f("x_span", x.xSpan);
}
void fields(Is<HeatMap> auto& x, auto& f) {
    f("columns", x.columns); f("rows", x.rows); f("x_extent", x.xExtent); f("y_extent", x.yExtent);
    f("values", x.values); f("value_title", x.valueTitle); f("is_over_limit", x.isOverLimit);
    f("row_names", x.rowNames); f("column_names", x.columnNames);
}
void fields(Is<Bars> auto& x, auto& f) {
    f("labels", x.labels); f("series", x.series); f("side_by_side", x.areSideBySide); f("markers", x.markers);
    f("standing_out", x.standingOut);
}
void fields(Is<PictureLabel> auto& x, auto& f) { f("shade", x.shade); f("name", x.name); }
void fields(Is<Picture> auto& x, auto& f) {
    f("colouring", x.colouring); f("columns", x.columns); f("rows", x.rows); f("shades", x.shades);
    f("aspect", x.aspect); f("low", x.low); f("high", x.high); f("labels", x.labels); f("marked_cell", x.markedCell);
}
void fields(Is<ChartData> auto& x, auto& f) {
    f("title", x.title); f("x_title", x.xTitle); f("y_title", x.yTitle);
    f("histogram", x.histogram); f("density", x.density); f("lines", x.lines); f("heat_map", x.heatMap);
    f("bars", x.bars); f("picture", x.picture);
}
void fields(Is<Document> auto& x, auto& f) {
    f("title", x.title); f("subtitle", x.subtitle); f("stamp", x.stamp); f("blocks", x.blocks);
}
// clang-format on

template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept List = requires(T value) { value.emplace_back(); };

template <typename T>
Json write(const T& value) {
    if constexpr (Is<T, Message>) {
        if (value.isVerbatim()) {
            return value.source();
        }
        return {{"source", value.source()}, {"arguments", write(value.arguments())}};
    } else if constexpr (Is<T, double>) {
        return std::isfinite(value) ? Json(value) : Json(formatNumber(value));
    } else if constexpr (std::is_enum_v<T>) {
        return namesOf(value).at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_integral_v<T> || Is<T, std::string>) {
        return value;
    } else if constexpr (Is<T, Shades>) {
        return packAsText(value);
    } else if constexpr (Optional<T>) {
        return value ? write(*value) : Json();
    } else if constexpr (List<T>) {
        Json list = Json::array();
        for (const auto& item : value) {
            list.push_back(write(item));
        }
        return list;
    } else if constexpr (Is<T, Block>) {
        return {{blockKinds.at(value.index()), std::visit([](const auto& block) { return write(block); }, value)}};
    } else {
        Json object = Json::object();
        const auto writeField = [&](const char* name, const auto& field) {
            if (Json json = write(field); !json.is_null() && json != "") {
                object[name] = std::move(json);
            }
        };
        fields(value, writeField);
        return object;
    }
}

template <typename T>
void maskTexts(T& value) {
    if constexpr (Is<T, Message>) {
        std::vector<Message> arguments = value.arguments();
        maskTexts(arguments);
        value =
            value.isVerbatim() ? Message::verbatim(maskSecrets(value.source())) : Message(value.source(), arguments);
    } else if constexpr (Is<T, std::string>) {
        value = maskSecrets(value);
    } else if constexpr (Optional<T>) {
        if (value) {
            maskTexts(*value);
        }
    } else if constexpr (List<T>) {
        for (auto& item : value) {
            maskTexts(item);
        }
    } else if constexpr (Is<T, Block>) {
        std::visit([](auto& block) { maskTexts(block); }, value);
    } else if constexpr (std::is_class_v<T>) {
        const auto maskField = [](const char* /*name*/, auto& field) { maskTexts(field); };
        fields(value, maskField);
    }
}

void require(bool holds, const char* what) {
    if (!holds) {
        throw std::invalid_argument(what);
    }
}

template <typename T>
void read(const Json& json, T& value);

template <std::size_t Index = 0>
void readBlock(const Json& json, Block& block) {
    if constexpr (Index == blockKinds.size()) {
        require(false, "unknown kind of block");
    } else if (json.contains(blockKinds[Index])) {
        read(json.at(blockKinds[Index]), block.emplace<Index>());
    } else {
        readBlock<Index + 1>(json, block);
    }
}

void validate(const auto& /*unused*/) {}

void validate(const Table& table) {
    require(!table.columns.empty(), "a table has no columns");
    for (const auto& row : table.rows) {
        require(row.size() == table.columns.size(), "a table row has the wrong length");
    }
}

void validate(const Histogram& histogram) {
    const std::vector<double>& edges = histogram.edges;
    require(edges.size() >= 2 && edges.front() > 0 &&
                std::ranges::all_of(edges, [](double edge) { return std::isfinite(edge); }) &&
                std::ranges::adjacent_find(edges, std::greater_equal()) == edges.end(),
            "histogram edges must rise");
    for (const ChartSeries& series : histogram.series) {
        require(series.counts.size() + 1 == edges.size(), "a series has the wrong length");
    }
}

void validate(const Density& density) {
    require(density.side > 0 && density.side <= density.counts.size() &&
                density.counts.size() == density.side * density.side && density.low < density.high,
            "a density grid has the wrong size");
}

void validate(const LineSeries& series) {
    require(series.x.size() == series.y.size(), "a series has the wrong length");
    require(
        std::ranges::all_of(series.x, [](double x) { return std::isfinite(x); }) && std::ranges::is_sorted(series.x),
        "the x of a series must rise");
}

void validate(const ChartSpan& span) {
    require(std::isfinite(span.from) && std::isfinite(span.to) && span.from <= span.to, "the x of a series must rise");
}

void validate(const Bars& bars) {
    for (const ChartSeries& series : bars.series) {
        require(series.counts.size() == bars.labels.size(), "a series has the wrong length");
    }
}

void validate(const HeatMap& map) {
    const std::size_t cells = map.values.size();
    // By division, since the product of two sizes from a file can overflow.
    require(map.columns == 0 ? cells == 0 : cells % map.columns == 0 && cells / map.columns == map.rows,
            "a heat map has the wrong size");
    require((map.rowNames.empty() || map.rowNames.size() == map.rows) &&
                (map.columnNames.empty() || map.columnNames.size() == map.columns),
            "a heat map has the wrong number of names");
}

void validate(const Picture& picture) {
    const auto isSide = [](std::size_t cells) { return cells > 0 && cells <= largestPictureSide; };
    const std::size_t cells = picture.columns * picture.rows;
    require(isSide(picture.columns) && isSide(picture.rows) && picture.markedCell.value_or(0) < cells &&
                picture.shades.size() == cells * shadesPerCell(picture),
            "a picture has the wrong size");
    const auto isShade = [](const PictureLabel& label) { return label.shade >= 0 && label.shade <= nonFiniteShade; };
    require(std::isfinite(picture.aspect) && picture.aspect >= 0 && std::ranges::all_of(picture.labels, isShade),
            "a picture is damaged");
}

template <typename T>
void read(const Json& json, T& value) {
    if constexpr (Is<T, Message>) {
        std::vector<Message> arguments;
        if (!json.is_string()) {
            read(json.at("arguments"), arguments);
        }
        value = json.is_string() ? Message::verbatim(json.get<std::string>())
                                 : Message(json.at("source").get<std::string>(), arguments);
    } else if constexpr (Is<T, double>) {
        value = json.is_string() ? parseNumber(json.get<std::string>()).value() : json.get<double>();
    } else if constexpr (std::is_enum_v<T>) {
        const auto names = namesOf(value);
        const auto found = std::ranges::find(names, json.get<std::string>());
        require(found != names.end(), "unknown enumerated value");
        value = static_cast<T>(found - names.begin());
    } else if constexpr (std::is_integral_v<T> || Is<T, std::string>) {
        value = json.get<T>();
    } else if constexpr (Is<T, Shades>) {
        auto shades = unpackText(json.get<std::string>(), 3 * largestPictureSide * largestPictureSide);
        require(shades.has_value(), "a picture is damaged");
        value = std::move(*shades);
    } else if constexpr (Optional<T>) {
        read(json, value.emplace());
    } else if constexpr (List<T>) {
        require(json.is_array(), "a list was expected");
        for (const Json& item : json) {
            read(item, value.emplace_back());
        }
    } else if constexpr (Is<T, Block>) {
        readBlock(json, value);
    } else {
        const auto readField = [&](const char* name, auto& field) {
            if (json.contains(name)) {
                read(json.at(name), field);
            }
        };
        fields(value, readField);
        validate(value);
    }
}

}  // namespace

Document withoutSecrets(Document document) {
    maskTexts(document);
    return document;
}

std::string serialise(const Document& document) {
    Json json = {{"format", formatName}, {"version", formatVersion}};
    json.update(write(withoutSecrets(document)));
    return toText(json, -1) + "\n";
}

Document parseDocument(const ByteSource& text) {
    const Json json = parseJson(text);
    Document document;
    try {
        require(json.at("format") == formatName, "unknown format");
        if (const int version = json.at("version"); version > formatVersion) {
            throw Error::in(text.name(), msg("this report has format version {}, and this NPU Workbench reads up to "
                                             "{}. Open it with a newer release.",
                                             version, formatVersion));
        }
        read(json, document);
    } catch (const Error&) {
        throw;
    } catch (const std::exception& problem) {
        throw Error::in(text.name(),
                        msg("this is not a complete NPU Workbench report ({}). Export it again.", damageOf(problem)));
    }
    return document;
}

bool isSavedDocument(const ByteSource& file) {
    return contains(file.slice(0, 64), formatName);
}

}  // namespace npuwb
