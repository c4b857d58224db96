// Python values that change while a graph is in use. The graph keeps the values that it was traced with.
#pragma once

#include "core/porting/tracer.h"

namespace npuwb {

class PythonState {
public:
    /// `calls` are the places that would call the graph.
    PythonState(const Tracer& tracer, std::vector<Node> calls);

    /// A variable, attribute or item that a function reads and other code changes later. Null if there is none.
    Node findChangingRead(Node function) const;
    /// An assignment to an attribute of this name that may come after the first call. Null if there is none.
    Node findLateAssignment(std::string_view attribute) const;
    /// Whether an argument is a Python number that differs from call to call.
    bool changesEachCall(Node value, int depth = 0) const;

private:
    bool mayRunLater(Node code, int depth = 0) const;
    bool isChangingName(Node name, Node function) const;
    bool isChangingAttribute(Node attribute) const;

    const Tracer& tracer_;
    /// Also includes the calls of the functions that contain those places.
    std::vector<Node> calls_;
};

/// Whether the node is inside a loop of the same function.
bool isInLoop(Node node);

}  // namespace npuwb
