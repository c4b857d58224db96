#include "core/graph/graph_picture.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <sstream>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/graph/node_insight.h"
#include "core/host/process.h"

namespace npuwb {
namespace {

constexpr double pointsPerInch = 72;

using Adjacency = std::vector<std::vector<NodeId>>;

Adjacency neighboursOf(const Graph& graph, bool withConstants) {
    Adjacency neighbours(graph.nodes().size());
    for (std::uint32_t i = 0; i < graph.nodes().size(); ++i) {
        const GraphNode& node = graph.nodes()[i];
        for (const std::vector<GraphInput>* inputs : {&node.inputs, &node.controlInputs}) {
            for (const GraphInput& input : *inputs) {
                if (!input.producer) {
                    continue;
                }
                neighbours[static_cast<std::size_t>(*input.producer)].push_back(NodeId{i});
                if (withConstants || !graph.node(*input.producer).isConstant()) {
                    neighbours[i].push_back(*input.producer);
                }
            }
        }
    }
    return neighbours;
}

std::vector<NodeId> walkOutwards(const Adjacency& neighbours, const Neighbourhood& wanted) {
    constexpr std::size_t mostNodes = 150;
    // One node with hundreds of neighbours would crowd out all else.
    constexpr std::size_t mostFromOneNode = 16;
    std::vector<NodeId> found;
    std::vector<std::size_t> distances;
    const auto add = [&](NodeId id, std::size_t distance) {
        if (found.size() < mostNodes && !isAmong(id, found)) {
            found.push_back(id);
            distances.push_back(distance);
        }
    };
    for (const NodeId centre : wanted.centres) {
        add(centre, 0);
    }
    for (std::size_t i = 0; i < found.size() && distances[i] < wanted.reach; ++i) {
        const std::vector<NodeId>& next = neighbours.at(static_cast<std::size_t>(found[i]));
        for (std::size_t k = 0; k < std::min(next.size(), mostFromOneNode); ++k) {
            add(next[k], distances[i] + 1);
        }
    }
    return found;
}

std::string fittedLine(std::string_view text) {
    constexpr std::size_t half = 17;
    if (text.size() <= 2 * half + 1) {
        return std::string(text);
    }
    return std::string(wholeCharacters(text, half)) + "…" +
           std::string(text.substr(wholeCharacters(text, text.size() - half).size()));
}

PictureNode boxOf(const Graph& graph, NodeId id) {
    constexpr std::size_t mostMembers = 6;
    const GraphNode& node = graph.node(id);
    PictureNode box{id, {fittedLine(node.name), fittedLine(node.type)}};
    const std::vector<std::string> members = membersOf(node);
    for (std::size_t i = 0; i < std::min(members.size(), mostMembers); ++i) {
        box.lines.push_back(i + 1 == mostMembers && members.size() > mostMembers
                                ? fmt::format("+ {}", members.size() - i)
                                : fittedLine(members[i]));
    }
    std::size_t widest = 0;
    for (const std::string& line : box.lines) {
        widest = std::max(widest, terminalWidth(line));
    }
    box.size = {static_cast<double>(widest + 4) * pictureCharacterWidth,
                static_cast<double>(box.lines.size() + 1) * pictureLineHeight};
    return box;
}

std::string dotInput(const Graph& graph, const std::vector<PictureNode>& boxes) {
    std::string text =
        "digraph { nslimit=2; nslimit1=2; mclimit=0.5; ranksep=0.35; node [shape=box, fixedsize=true, label=\"\"];\n";
    std::map<NodeId, std::size_t> places;
    for (const PictureNode& box : boxes) {
        text += fmt::format("{} [width={:.3f}, height={:.3f}];\n", places.size(), box.size.x / pointsPerInch,
                            box.size.y / pointsPerInch);
        places.emplace(box.id, places.size());
    }
    std::set<std::pair<std::size_t, std::size_t>> drawn;
    for (const auto& [id, place] : places) {
        const GraphNode& node = graph.node(id);
        for (const std::vector<GraphInput>* inputs : {&node.inputs, &node.controlInputs}) {
            for (const GraphInput& input : *inputs) {
                if (input.producer && places.contains(*input.producer) &&
                    drawn.emplace(places[*input.producer], place).second) {
                    text += fmt::format("{} -> {} [style={}];\n", places[*input.producer], place,
                                        inputs == &node.inputs ? "solid" : "dashed");
                }
            }
        }
    }
    return text + "}\n";
}

void readPlainLayout(const std::string& plain, GraphPicture& picture) {
    for (const std::string_view line : split(plain, '\n')) {
        std::istringstream words{std::string(line)};
        words.imbue(std::locale::classic());
        const auto readPoint = [&] {
            PicturePoint point;
            words >> point.x >> point.y;
            return PicturePoint{point.x * pointsPerInch, picture.size.y - point.y * pointsPerInch};
        };
        std::string kind;
        std::size_t first = 0;
        words >> kind >> first;
        if (kind == "graph") {
            words >> picture.size.x >> picture.size.y;
            picture.size = {picture.size.x * pointsPerInch, picture.size.y * pointsPerInch};
        } else if (kind == "node" && first < picture.nodes.size()) {
            picture.nodes[first].centre = readPoint();
        } else if (std::size_t count = 0; kind == "edge" && words >> first >> count) {
            PictureEdge edge{.isControl = contains(line, "dashed")};
            while (edge.points.size() < count && words) {
                edge.points.push_back(readPoint());
            }
            picture.edges.push_back(std::move(edge));
        }
    }
}

}  // namespace

std::vector<NodeId> nodesAround(const Graph& graph, const Neighbourhood& wanted) {
    return walkOutwards(neighboursOf(graph, wanted.showsConstants), wanted);
}

GraphPicture layOutPicture(const Graph& graph, const Neighbourhood& wanted, const Job& job,
                           std::chrono::milliseconds timeLimit) {
    const std::optional<std::string> dot = findProgram("dot");
    if (!dot) {
        throw Error(
            msg("The picture needs Graphviz's dot. Install the package graphviz. Everything else works without it."));
    }
    const Adjacency neighbours = neighboursOf(graph, wanted.showsConstants);
    const std::vector<NodeId> shown = walkOutwards(neighbours, wanted);
    GraphPicture picture;
    for (const NodeId id : shown) {
        picture.nodes.push_back(boxOf(graph, id));
        picture.nodes.back().hiddenNeighbours = static_cast<std::size_t>(std::ranges::count_if(
            neighbours[static_cast<std::size_t>(id)], [&](NodeId other) { return !isAmong(other, shown); }));
    }
    const CommandResult layout = runProcess(
        {.arguments = {*dot, "-Tplain"}, .input = dotInput(graph, picture.nodes), .timeLimit = timeLimit}, job);
    if (layout.status != 0) {
        throw Error(layout.timedOut
                        ? msg("The layout took too long. Show fewer neighbours.")
                        : msg("dot failed with {}. Show fewer neighbours.", inQuotes(trimmed(layout.errors))));
    }
    readPlainLayout(layout.output, picture);
    return picture;
}

}  // namespace npuwb
