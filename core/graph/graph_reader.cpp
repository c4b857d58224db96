
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/graph/graph.h"
#include "core/graph/message_walk.h"
#include "core/io/gzip.h"
#include "core/io/text_decoding.h"

namespace npuwb {
namespace {

std::int64_t graphInteger(std::string_view text) {
    const auto value = parseInteger<std::int64_t>(text);
    if (!value) {
        throw Error(msg("{} is not a whole number, so the graph is damaged. Dump it again.", inQuotes(text)));
    }
    return *value;
}

/// One entry of an `attr` map. JSON may give the value before the key.
struct GraphAttribute {
    std::string key;
    std::vector<std::string> texts;
    GraphShape numbers;

    std::string text() const { return texts.empty() ? "" : texts.front(); }
    /// A zero may be left out.
    std::int64_t number() const { return numbers.empty() ? 0 : numbers.front(); }
    std::size_t index() const { return static_cast<std::size_t>(std::max<std::int64_t>(number(), 0)); }
};

template <typename Owner>
using AttributeReaders = std::unordered_map<std::string_view, void (*)(Owner&, const GraphAttribute&)>;

const AttributeReaders<GraphNode> nodeAttributes = {
    {"_datadump_original_op_names",
     [](GraphNode& node, const GraphAttribute& value) { node.originNames = value.texts; }},
    {"_datadump_original_op_types",
     [](GraphNode& node, const GraphAttribute& value) { node.originTypes = value.texts; }},
    {"_datadump_is_multiop",
     [](GraphNode& node, const GraphAttribute& value) { node.isPartOfNode = value.number() != 0; }},
    {"_ge_attr_op_kernel_lib_name",
     [](GraphNode& node, const GraphAttribute& value) { node.kernelLibrary = value.text(); }},
    {"pass_name", [](GraphNode& node, const GraphAttribute& value) { node.passes = value.texts; }},
    {"pass_name_ub", [](GraphNode& node, const GraphAttribute& value) { node.bufferPass = value.text(); }},
    {"fusion_scope", [](GraphNode& node, const GraphAttribute& value) { node.fusionScope = value.number(); }},
    {"_L1_fusion_sub_graph_no", [](GraphNode& node, const GraphAttribute& value) { node.onChipGroup = value.text(); }},
    {"_parent_node_index", [](GraphNode& node, const GraphAttribute& value) { node.parentSlot = value.index(); }}};

const AttributeReaders<GraphTensor> tensorAttributes = {
    {"origin_shape", [](GraphTensor& tensor, const GraphAttribute& value) { tensor.originShape = value.numbers; }},
    {"_parent_node_index", [](GraphTensor& tensor, const GraphAttribute& value) { tensor.parentSlot = value.index(); }},
    {"origin_data_type", [](GraphTensor& tensor, const GraphAttribute& value) { tensor.originDtype = value.text(); }},
    {"origin_format",
     [](GraphTensor& tensor, const GraphAttribute& value) {
         tensor.originFormat = tensor.originFormat.empty() ? value.text() : tensor.originFormat;
     }},
    {"_datadump_origin_format",
     [](GraphTensor& tensor, const GraphAttribute& value) {
         tensor.originFormat = isAnyOf(value.text(), {"", "RESERVED"}) ? tensor.originFormat : value.text();
     }},
    {"_datadump_origin_name",
     [](GraphTensor& tensor, const GraphAttribute& value) { tensor.originName = value.text(); }},
    {"_datadump_origin_output_index",
     [](GraphTensor& tensor, const GraphAttribute& value) { tensor.originOutput = value.index(); }}};

class GraphBuilder : public MessageVisitor {
public:
    bool enter(std::string_view field) override {
        const std::optional<Scope> inner = scopeOf(field);
        if (inner) {
            scopes_.push_back(*inner);
        }
        return inner.has_value();
    }

    void leave() override {
        const Scope left = scopes_.back();
        scopes_.pop_back();
        if (left == Scope::Attribute && tensor_ != nullptr) {
            apply(tensorAttributes, *tensor_);
        } else if (left == Scope::Attribute) {
            apply(nodeAttributes, nodes.back());
        } else if (left == Scope::Tensor) {
            tensor_ = nullptr;
        }
    }

    void scalar(std::string_view field, std::string_view value) override {
        switch (scopes_.back()) {
        case Scope::Model:
            if (field == "ir_version") {
                throw Error(
                    msg("this is a ge_onnx file, which does not record what a node was fused from. Open the ge_proto "
                        "file of the same stage; DUMP_GRAPH_FORMAT=ge_proto writes it."));
            }
            break;
        case Scope::Graph:
            if (field == "name") {
                subgraphs.back() = readable(value);
            }
            break;
        case Scope::Node: readNodeField(nodes.back(), field, value); break;
        case Scope::Tensor:
            if (field == "dtype" || field == "layout") {
                (field == "dtype" ? tensor_->dtype : tensor_->layout) = readable(value);
            }
            break;
        case Scope::Shape:
            if (field == "dim") {
                tensor_->shape.push_back(graphInteger(value));
            }
            break;
        case Scope::Attribute:
        case Scope::Value: readAttributeField(field, value); break;
        }
    }

    std::vector<std::string> subgraphs;
    std::vector<GraphNode> nodes;
    bool isTensorFlowGraph = false;

private:
    enum class Scope { Model, Graph, Node, Tensor, Shape, Attribute, Value };

    static std::string readable(std::string_view text) {
        const bool isPlain = std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' && c < 0x7F; });
        return isPlain ? std::string(text) : displayable(text);
    }

    std::optional<Scope> scopeOf(std::string_view field) {
        const Scope outer = scopes_.back();
        isTensorFlowGraph |= outer == Scope::Model && field == "node";
        if (outer == Scope::Model && field == "graph") {
            subgraphs.emplace_back();
            return Scope::Graph;
        }
        if (outer == Scope::Graph && field == "op") {
            nodes.push_back({.subgraph = subgraphs.size() - 1});
            return Scope::Node;
        }
        if (outer == Scope::Node && (field == "input_desc" || field == "output_desc")) {
            tensor_ = &(field == "input_desc" ? nodes.back().inputTensors : nodes.back().outputTensors).emplace_back();
            return Scope::Tensor;
        }
        if ((outer == Scope::Node || outer == Scope::Tensor) && field == "attr") {
            attribute_.key.clear();
            attribute_.texts.clear();
            attribute_.numbers.clear();
            return Scope::Attribute;
        }
        if (outer == Scope::Tensor && field == "shape") {
            return Scope::Shape;
        }
        const bool isWantedValue =
            outer == Scope::Attribute && field == "value" &&
            (attribute_.key.empty() || (tensor_ != nullptr ? tensorAttributes.contains(attribute_.key)
                                                           : nodeAttributes.contains(attribute_.key)));
        return isWantedValue || (outer == Scope::Value && field == "list") ? std::optional(Scope::Value) : std::nullopt;
    }

    template <typename Owner>
    void apply(const AttributeReaders<Owner>& readers, Owner& owner) const {
        if (const auto reader = readers.find(attribute_.key); reader != readers.end()) {
            reader->second(owner, attribute_);
        }
    }

    void readAttributeField(std::string_view field, std::string_view value) {
        if (field == "key") {
            attribute_.key = value;
        } else if (field == "s") {
            attribute_.texts.push_back(readable(value));
        } else if (field == "i") {
            attribute_.numbers.push_back(graphInteger(value));
        } else if (field == "b") {
            attribute_.numbers.push_back(isAnyOf(value, {"true", "True", "1"}) ? 1 : 0);
        }
    }

    static void readNodeField(GraphNode& node, std::string_view field, std::string_view value) {
        if (field == "name" || field == "type") {
            (field == "name" ? node.name : node.type) = readable(value);
        } else if (field == "id") {
            node.position = graphInteger(value);
        } else if (field == "subgraph_name") {
            node.subgraphNames.push_back(readable(value));
        } else if (field == "input") {
            // A name may hold colons too.
            const std::size_t colon = value.rfind(':');
            const std::int64_t output = colon == std::string_view::npos ? 0 : graphInteger(value.substr(colon + 1));
            (output < 0 ? node.controlInputs : node.inputs)
                .push_back(
                    {readable(value.substr(0, colon)), static_cast<std::size_t>(std::max<std::int64_t>(output, 0))});
        }
    }

    std::vector<Scope> scopes_ = {Scope::Model};
    GraphTensor* tensor_ = nullptr;
    GraphAttribute attribute_;
};

}  // namespace

Graph readGraph(const Bytes& file, const Job& job) {
    const Bytes text = decodeText(gunzipIfPacked(file, job), job);
    if (!text) {
        throw Error::in(file->name(), msg("this is a binary file. Give a ge_proto text file, or the JSON that atc "
                                          "--mode=1 creates from a compiled model."));
    }
    requireTextSize(file->name(), text->size());
    GraphBuilder builder;
    (trimmed(text->slice(0, 4096)).starts_with('{') ? walkProtobufJson : walkProtobufText)(*text, builder, job);
    if (builder.subgraphs.empty()) {
        throw Error::in(file->name(), builder.isTensorFlowGraph
                                          ? msg("this is TensorFlow's own graph, not GE's. Set DUMP_GE_GRAPH=2, and "
                                                "give the ge_proto file whose name ends in Build.txt.")
                                          : msg("there is no graph in it. Set DUMP_GE_GRAPH=2, and give the ge_proto "
                                                "file whose name ends in Build.txt."));
    }
    return {file->name(), std::move(builder.subgraphs), std::move(builder.nodes)};
}

bool looksLikeGraph(const Bytes& file) {
    constexpr std::uint64_t headSize = 65536;
    std::string head = unpackedStart(*file, headSize);
    std::erase_if(head, [](char c) { return isBlank(c) || c == '\0'; });
    const bool isText =
        contains(head, "graph{") && (contains(head, "op{name:\"") || contains(head, "producer_name:\"GE\""));
    // A model's own attributes can fill the start of either form.
    return isText || (contains(head, "attr{key:\"") && contains(head, "val_type:VT_")) ||
           contains(head, "\"graph\":[{") || contains(head, "\"attr\":[{\"key\":");
}

}  // namespace npuwb
