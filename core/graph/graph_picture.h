#pragma once

#include <chrono>

#include "core/graph/graph.h"

namespace npuwb {

/// In points, with y growing downwards.
struct PicturePoint {
    double x = 0;
    double y = 0;
};

struct PictureNode {
    NodeId id{};
    /// Its name, its type, and its first members; each short enough for its box.
    std::vector<std::string> lines;
    PicturePoint centre;
    PicturePoint size;
    /// Neighbours that the picture leaves out.
    std::size_t hiddenNeighbours = 0;
};

struct PictureEdge {
    /// A cubic spline: the start, then three points for each piece. It ends where the arrow's head begins.
    std::vector<PicturePoint> points;
    bool isControl = false;
};

struct GraphPicture {
    PicturePoint size;
    std::vector<PictureNode> nodes;
    std::vector<PictureEdge> edges;
};

/// The picture's boxes fit lines of this height and characters of this width.
constexpr double pictureLineHeight = 16;
constexpr double pictureCharacterWidth = 7;

struct Neighbourhood {
    std::vector<NodeId> centres;
    /// How many edges away from a centre node the picture extends.
    std::size_t reach = 2;
    bool showsConstants = false;
};

/// The nearest nodes first, and at most 150, beyond which `dot` can take minutes.
std::vector<NodeId> nodesAround(const Graph& graph, const Neighbourhood& wanted);

/// Lays out the nodes with Graphviz's `dot`, which gets only numbers and sizes, never a name. Throws `Error` if `dot`
/// is missing or too slow.
GraphPicture layOutPicture(const Graph& graph, const Neighbourhood& wanted, const Job& job = {},
                           std::chrono::milliseconds timeLimit = std::chrono::seconds(5));

}  // namespace npuwb
