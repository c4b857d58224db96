#include "core/dumps/compare/pairing.h"

#include <map>
#include <set>

namespace npuwb {
namespace {

/// Calls `pair(op, index)` for each tensor that has values and belongs to an operator's last run.
template <typename Pair>
void pairEachTensor(std::vector<PlannedOperator>& operators, const Pair& pair) {
    for (PlannedOperator& op : operators) {
        for (std::size_t i = 0; i < op.tensors.size(); ++i) {
            if (const std::optional<OriginName>& origin = op.tensors[i].origin) {
                op.shown.tensors[i].referenceName = origin->text();
            }
            std::optional<TensorSource>& source = op.tensors[i].source;
            const std::optional<Skip>& skip = op.shown.tensors[i].skip;
            if (source && op.isRepeated) {
                op.shown.tensors[i].skip =
                    Skip{SkipReason::Repeated, msg("The operator ran several times, and its last run was compared.")};
            } else if (source && (!skip || skip->reason != SkipReason::Updated)) {
                pair(op, i, *source);
            }
        }
    }
}

/// If some headers name an original operator, the operators without one are not fused. If no header does, any operator
/// may be fused.
bool headersNameOrigins(const std::vector<PlannedOperator>& operators) {
    return std::ranges::any_of(operators, [](const PlannedOperator& op) {
        return std::ranges::any_of(op.tensors, &PlannedTensor::isNamedByHeader);
    });
}

/// The nodes whose .npy files have one name, by that name.
std::map<std::string, std::vector<std::string>> collisionsAmong(const std::vector<PlannedOperator>& operators) {
    std::set<std::string> nodes;
    for (const PlannedOperator& op : operators) {
        for (const PlannedTensor& tensor : op.tensors) {
            if (tensor.origin) {
                nodes.insert(tensor.origin->node);
            }
        }
    }
    std::map<std::string, std::vector<std::string>> collisions;
    for (const std::vector<std::string>& group : collidingNames({nodes.begin(), nodes.end()})) {
        collisions[flattenedName(group.front())] = group;
    }
    return collisions;
}

/// The tensors of the dump that serves as the reference.
class ReferenceDump {
public:
    ReferenceDump(const std::vector<PlannedOperator>& reference, const std::vector<PlannedOperator>& npu) {
        for (const PlannedOperator& op : reference) {
            if (!op.isRepeated) {
                byName_[op.shown.name] = &op;
            }
        }
        // Prefer outputs, which the operator computed. Weights appear only as inputs.
        for (const bool outputs : {true, false}) {
            for (const PlannedOperator& op : reference) {
                for (std::size_t i = 0; i < op.tensors.size() && !op.isRepeated; ++i) {
                    const PlannedTensor& tensor = op.tensors[i];
                    if (tensor.origin && tensor.source && op.shown.tensors[i].isOutput == outputs) {
                        byOrigin_.emplace(*tensor.origin, &tensor.source->npu);
                    }
                }
            }
        }
        hasSameOperators_ = npu.size() == reference.size() && std::ranges::all_of(npu, [&](const PlannedOperator& op) {
                                return byName_.contains(op.shown.name) || op.shown.skip;
                            });
    }

    bool hasSameOperators() const { return hasSameOperators_; }

    const StoredTensor* find(const PlannedOperator& op, std::size_t index) const {
        const std::optional<OriginName>& origin = op.tensors[index].origin;
        if (const PlannedOperator* twin = twinOf(op)) {
            const PlannedTensor& other = twin->tensors[index];
            if (other.source && (!origin || !other.origin || origin == other.origin)) {
                return &other.source->npu;
            }
        }
        const auto found = origin ? byOrigin_.find(*origin) : byOrigin_.end();
        return found == byOrigin_.end() ? nullptr : found->second;
    }

private:
    /// The same operator in the other run. The name alone is not enough: a fused operator may keep a member's name, and
    /// each compilation numbers the inserted operators differently.
    const PlannedOperator* twinOf(const PlannedOperator& op) const {
        const auto found = byName_.find(op.shown.name);
        if (found == byName_.end()) {
            return nullptr;
        }
        const PlannedOperator& other = *found->second;
        if (other.shown.type != op.shown.type || other.tensors.size() != op.tensors.size() ||
            other.inputCount() != op.inputCount()) {
            return nullptr;
        }
        const std::optional<OriginName>& origin = op.tensors.back().origin;
        const std::optional<OriginName>& otherOrigin = other.tensors.back().origin;
        const bool isSame = origin && otherOrigin ? origin == otherOrigin : hasSameOperators_;
        return isSame ? &other : nullptr;
    }

    std::map<std::string, const PlannedOperator*> byName_;
    std::map<OriginName, const StoredTensor*> byOrigin_;
    bool hasSameOperators_ = false;
};

ReferenceContent contentOfDump(const std::vector<PlannedOperator>& reference,
                               const std::set<std::string>& pairedFiles) {
    ReferenceContent content;
    std::set<OriginName> outputs;
    for (const PlannedOperator& op : reference) {
        const bool isPaired =
            std::ranges::any_of(op.files, [&](const auto& file) { return pairedFiles.contains(file); });
        content.fusedAway.insert(op.shown.originNames.begin(), op.shown.originNames.end());
        for (std::size_t i = op.inputCount(); i < op.tensors.size() && !op.isRepeated && !op.shown.isInserted; ++i) {
            if (const std::optional<OriginName>& origin = op.tensors[i].origin) {
                outputs.insert(*origin);
                if (!isPaired && !op.shown.tensors[i].isGraphInput) {
                    content.unpaired.insert(origin->node);
                }
            }
        }
    }
    for (const OriginName& output : outputs) {
        content.fusedAway.erase(output.node);
    }
    content.has = [outputs = std::move(outputs)](const OriginName& name) { return outputs.contains(name); };
    return content;
}

}  // namespace

ReferenceContent pairWithFolder(std::vector<PlannedOperator>& operators, const ReferenceFolder& folder) {
    const auto collisions = collisionsAmong(operators);
    const bool areNamesGuesses = !headersNameOrigins(operators);
    std::set<std::string> paired;
    pairEachTensor(operators, [&](PlannedOperator& op, std::size_t index, TensorSource& source) {
        ComparedTensor& tensor = op.shown.tensors[index];
        const std::optional<OriginName>& origin = op.tensors[index].origin;
        if (!origin) {
            return;
        }
        const ReferenceMatch match = folder.find(origin->node, origin->output);
        const auto collision = collisions.find(flattenedName(origin->node));
        if (match.file == nullptr) {
            tensor.skip = Skip{SkipReason::NoReference, match.reason};
        } else if (collision != collisions.end() && match.file->path.ends_with(".npy")) {
            tensor.skip = Skip{SkipReason::AmbiguousReference,
                               msg("These nodes cannot be told apart, because their .npy files have the same name: {}.",
                                   listOf(collision->second))};
        } else {
            source.reference = *match.file;
            tensor.referenceFile = match.file->path;
            tensor.isGuess = areNamesGuesses && op.tensors[index].isNamedAfterOperator;
            paired.insert(match.file->node);
        }
    });
    for (PlannedOperator& op : operators) {
        const std::optional<OriginName>& name = op.updatedVariable;
        if (const ReferenceFile* file = name ? folder.find(name->node, name->output).file : nullptr) {
            op.variableBefore = *file;
        }
    }
    ReferenceContent content{
        [&folder](const OriginName& name) { return folder.find(name.node, name.output).file != nullptr; }};
    for (const ReferenceFile& file : folder.files()) {
        if (!file.isFed && !paired.contains(file.node)) {
            content.unpaired.insert(file.node);
        }
    }
    return content;
}

ReferenceContent pairWithDump(std::vector<PlannedOperator>& operators, const std::vector<PlannedOperator>& reference) {
    const ReferenceDump dump(reference, operators);
    const bool areNamesGuesses =
        !dump.hasSameOperators() && !headersNameOrigins(operators) && !headersNameOrigins(reference);
    std::set<std::string> pairedFiles;
    pairEachTensor(operators, [&](PlannedOperator& op, std::size_t index, TensorSource& source) {
        ComparedTensor& tensor = op.shown.tensors[index];
        if (const StoredTensor* stored = dump.find(op, index)) {
            source.reference = *stored;
            tensor.referenceFile = stored->path;
            tensor.isGuess = areNamesGuesses && op.tensors[index].isNamedAfterOperator;
            tensor.skip.reset();
            pairedFiles.insert(stored->path);
        } else if (!tensor.skip) {
            tensor.skip = Skip{
                SkipReason::NoReference,
                msg("The other dump has no tensor for {}. In that dump, the tensor may be inside a fused operator.",
                    tensor.referenceName)};
        }
    });
    return contentOfDump(reference, pairedFiles);
}

}  // namespace npuwb
