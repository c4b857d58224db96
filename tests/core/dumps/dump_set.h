#pragma once

#include "core/dumps/compare/comparison.h"
#include "tests/support/dump_writer.h"

namespace npuwb::test {

inline Values scaledBy(const Values& values, double factor) {
    return mapped(values, [=](double value) { return value * factor; });
}

inline MadeTensor plainTensor(const Values& values, DType dtype = DType::Float32) {
    return {.shape = {values.size()}, .values = values, .dtype = dtype, .address = 0};
}

inline MadeTensor standingFor(const std::string& origin, const Values& values, DType dtype = DType::Float32) {
    MadeTensor tensor = plainTensor(values, dtype);
    tensor.originName = origin;
    return tensor;
}

inline Values withFirst(Values values, const Values& first) {
    std::ranges::copy(first, values.begin());
    return values;
}

/// A dump, its reference and its graph, written operator by operator.
class DumpSet : public testing::Test {
protected:
    /// A node of the graph. `more` is protobuf text.
    void node(const std::string& type, const std::string& name, const std::vector<std::string>& inputs = {},
              const std::string& more = "") {
        nodes_ += "op { name: \"" + name + "\" type: \"" + type + "\" ";
        for (const std::string& input : inputs) {
            nodes_ += "input: \"" + input + (input.empty() ? "" : ":0") + "\" ";
        }
        nodes_ += more + " }\n";
    }

    /// Later nodes belong to this subgraph.
    void subgraph(const std::string& name) { nodes_ += "} graph { name: \"" + name + "\"\n"; }

    /// Operators run in the order of these calls.
    std::string dump(const std::string& type, const std::string& name, const std::vector<MadeTensor>& inputs,
                     const std::vector<MadeTensor>& outputs) {
        return writeDump(scratch, folder,
                         {.type = type, .name = name, .inputs = inputs, .outputs = outputs, .task = task++});
    }

    std::string reference(const std::string& name, const Values& values) {
        return writeReference(scratch, "tf", name, {values.size()}, values);
    }

    /// A node whose output is dumped, is named in its header, and has a reference.
    std::string add(const std::string& type, const std::string& name, const std::vector<std::string>& inputs,
                    const Values& onCpu, const Values& onNpu, DType dtype = DType::Float32) {
        node(type, name, inputs);
        reference(name, onCpu);
        return dump(type, name, {}, {standingFor(name, onNpu, dtype)});
    }

    std::string writeGraph(const std::string& name = "given.txt", const std::string& graph = "train") const {
        return scratch.write(name, "graph { name: \"" + graph + "\"\n" + nodes_ + "}\n");
    }

    DumpRequest byHeaders() const { return {.reference = scratch.path("tf"), .npu = scratch.path("npu")}; }
    DumpRequest byGraph() const { return {scratch.path("tf"), scratch.path("npu"), writeGraph()}; }
    DumpRequest alone() const { return {.npu = scratch.path("npu")}; }

    const Scratch scratch;
    const Values x = uniformValues(64, 1, 2);
    std::string folder = "npu/20240101000000/0/train/1/0";
    std::uint64_t task = 0;

private:
    std::string nodes_;
};

/// "growth at b", or else the verdict.
inline std::string outcomeOf(const DumpResult& result) {
    return result.cause ? std::string(causeKindId(result.cause->kind)) + " at " + result.cause->name
                        : std::string(verdictId(result.verdict()));
}

inline std::string outcomeOf(const DumpRequest& request) {
    return outcomeOf(compareDumps(request));
}

inline std::vector<std::string> rolesOf(const DumpResult& result) {
    std::vector<std::string> roles;
    roles.reserve(result.operators.size());
    for (const ComparedOperator& op : result.operators) {
        roles.emplace_back(roleId(op.role));
    }
    return roles;
}

inline std::vector<std::string> gapSubjectsOf(const DumpResult& result) {
    std::vector<std::string> subjects;
    std::ranges::transform(result.gaps, std::back_inserter(subjects), &DumpGap::subject);
    return subjects;
}

inline std::string gapsOf(const DumpResult& result) {
    std::vector<Message> gaps;
    std::ranges::transform(result.gaps, std::back_inserter(gaps), &DumpGap::what);
    return joinMessages(gaps).text();
}

inline std::string notesOf(const DumpResult& result) {
    return joinMessages(result.notes).text();
}

}  // namespace npuwb::test
