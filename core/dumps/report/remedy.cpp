#include "core/dumps/report/remedy.h"

#include "core/adapter/mixlist.h"
#include "core/adapter/option_code.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

/// The same settings for TensorFlow 2 and for a session.
std::string dumpSettingsCode(const OptionValues& values) {
    std::vector<std::string> global = {"# TensorFlow 2, before npu.open()"};
    std::vector<std::string> session = {"# TensorFlow 1"};
    for (const auto& [key, value] : values) {
        global.push_back(globalAssignment("npu.global_options()", adapterOption(key), value));
        session.push_back(sessionAssignment("custom_op.parameter_map", adapterOption(key), value));
    }
    return join(global, "\n") + "\n" + join(session, "\n");
}

bool hasMatrixType(const std::vector<std::string>& types) {
    return std::ranges::any_of(
        types, [](const std::string& type) { return contains(type, "MatMul") || contains(type, "Conv"); });
}

/// The list is read after fusion, so it needs the fused type as well as those of the members.
std::vector<std::string> blocklistTypesOf(const ComparedOperator& op) {
    std::vector<std::string> types = op.originTypes;
    types.push_back(op.type);
    return cannTypesOf(types);
}

DumpRemedy blocklistRemedy(const std::vector<std::string>& types) {
    const Json list = {{"black-list", {{"to-add", types}}}};
    return {
        "blocklist",
        joinMessages({msg("In a mixed-precision mode, keep {} in float32: save this as ops_info.json, and give that "
                          "file in the option modify_mixlist. The setting applies to every operator of that type.",
                          listOf(types)),
                      hasMatrixType(types)
                          ? msg("If the list contains a matrix operator, most of the speed gain from 16 bits is lost.")
                          : Message()}),
        toText(list, -1)};
}

DumpRemedy keepRemedy(const ComparedOperator& op) {
    const std::string model = " --model MODEL --input INPUTS";
    std::string preview = "npuwb preview" + model;
    for (const std::string& node : op.originNames.empty() ? std::vector{op.name} : op.originNames) {
        preview += shellOption("--keep", node);
    }
    return {"keep_dtype_scope",
            msg("To keep only individual operators in float32, put your model and its inputs into these commands. The "
                "first command emulates keeping this operator in float32. The second finds all operators that need "
                "float32, and writes the code that marks them."),
            preview + "\nnpuwb tune" + model};
}

DumpRemedy layerRemedy(const DumpResult& result, std::size_t op) {
    std::vector<std::string> names;
    for (const ComparedTensor& tensor : result.operators[op].tensors) {
        if (tensor.producer && !isAmong(result.operators[tensor.producer->op].name, names)) {
            names.push_back(result.operators[tensor.producer->op].name);
        }
    }
    names.push_back(result.operators[op].name);
    return {"dump_layer",
            msg("For more detail with a small dump, dump only this operator and the operators that feed it, including "
                "their inputs."),
            dumpSettingsCode({{"dump_layer", join(names, " ")}, {"dump_mode", "all"}, {"dump_data", "tensor"}})};
}

bool computesInLowPrecision(const ComparedOperator& op) {
    return std::ranges::any_of(op.tensors, [](const ComparedTensor& tensor) {
        return isAnyOf(tensor.dtype, {"float16", "bfloat16"});
    });
}

std::vector<DumpRemedy> remediesForOperator(const DumpResult& result, std::size_t index) {
    const ComparedOperator& op = result.operators[index];
    const bool mayBeInput = result.cause->kind == CauseKind::Growth && (op.hasUncheckedInputs || op.followsGap);
    std::vector<DumpRemedy> remedies;
    if (mayBeInput) {
        remedies.push_back(
            {"compare_inputs", msg("First check that both sides start from the same checkpoint and batch. To compare "
                                   "the operator's inputs and weights too, give the graph, dump with dump_mode set to "
                                   "all, and include the inputs and weights in the reference.")});
    }
    if (op.isInserted) {
        remedies.push_back(
            {"inserted", msg("The compiler inserted this conversion for the next operator. Keep that operator in "
                             "float32, or try the mode mixed_bfloat16, which has float32's range.")});
    } else if (computesInLowPrecision(op)) {
        const std::vector<std::string> types = blocklistTypesOf(op);
        remedies.push_back(blocklistRemedy(types));
        remedies.insert(hasMatrixType(types) ? remedies.end() - 1 : remedies.end(), keepRemedy(op));
    } else if (result.cause->kind == CauseKind::Overflow) {
        remedies.push_back(
            {"bad_argument", msg("This operator does not compute in 16 bits. Check its inputs for a division by zero, "
                                 "or for a negative argument of a root or logarithm.")});
    } else if (!mayBeInput) {
        remedies.push_back(
            {"pure_float32",
             msg("This operator does not compute in 16 bits. Dump again in the mode allow_fp32, which switches HF32 "
                 "off. If the error remains, report the operator and its inputs to the vendor.")});
    }
    if (op.originNames.size() > 1) {
        remedies.push_back(
            {"fusion_off",
             msg("This operator is fused from several operators. To see them separately, dump again with fusion off: "
                 "save this as fusion_switch.cfg, and give that file in the option fusion_switch_file."),
             R"({"Switch": {"GraphFusion": {"ALL": "off"}, "UBFusion": {"ALL": "off"}}})"});
    }
    return remedies;
}

/// The operator types in which the error grows most. Matrix types are left out, since keeping them in float32 would
/// remove the gain of 16 bits.
std::vector<std::string> driftingTypes(const DumpResult& result) {
    std::vector<const ComparedOperator*> growing;
    for (const ComparedOperator& op : result.operators) {
        if (!op.isInserted && op.growth > 1.0 && computesInLowPrecision(op) && !hasMatrixType(blocklistTypesOf(op))) {
            growing.push_back(&op);
        }
    }
    std::ranges::stable_sort(growing, std::greater(), [](const ComparedOperator* op) { return *op->growth; });
    std::vector<std::string> types;
    for (std::size_t i = 0; i < std::min<std::size_t>(growing.size(), 5); ++i) {
        std::ranges::copy(blocklistTypesOf(*growing[i]), std::back_inserter(types));
    }
    return cannTypesOf(types);
}

}  // namespace

std::vector<DumpRemedy> dumpRemedies(const DumpResult& result) {
    if (!result.cause) {
        if (!result.drifts()) {
            return {};
        }
        std::vector<DumpRemedy> remedies = {
            {"pure_float32",
             msg("Dump again in the mode allow_fp32. Rounding errors are then much smaller, so a faulty operator is "
                 "easy to see. If no operator stands out, the drift comes only from rounding.")}};
        if (const std::vector<std::string> types = driftingTypes(result); !types.empty()) {
            remedies.push_back(blocklistRemedy(types));
        }
        if (std::ranges::any_of(result.operators, computesInLowPrecision)) {
            remedies.push_back(
                {"tune",
                 msg("To find the operators that need float32, put your model and its inputs into this command."),
                 "npuwb tune --model MODEL --input INPUTS"});
        }
        return remedies;
    }
    const DumpCause& cause = *result.cause;
    if (result.isCauseInAnotherStep()) {
        const DumpSteps& steps = result.overflowingStep->npuSteps;
        std::vector<DumpRemedy> remedies = dumpRemedies(*result.overflowingStep);
        remedies.insert(remedies.begin(),
                        {"other_step", msg("To see the operators of that step, open its folder without a reference."),
                         commandLine(DumpRequest{.npu = steps.offered.at(steps.chosen).folder})});
        return remedies;
    }
    if (cause.isGuess) {
        return {
            {"give_graph", msg("Run again with DUMP_GE_GRAPH=2, and give the ge_proto file whose name ends in "
                               "Build.txt. This file shows which tensor each output is, and which layout it has.")}};
    }
    if (cause.kind == CauseKind::Input) {
        return {
            {"same_inputs", msg("Run both sides from the same checkpoint and batch, with shuffling, dropout and random "
                                "initialisation off, and compare the same step.")}};
    }
    if (!cause.op) {
        return {{"dump_layer",
                 msg("The operator's own dump is missing. Run overflow detection again, and copy its whole folder."),
                 dumpSettingsCode({{"enable_dump_debug", true}})}};
    }
    std::vector<DumpRemedy> remedies;
    if (cause.kind == CauseKind::Overwritten) {
        remedies.push_back(
            {"memory_reuse",
             msg("This input was overwritten after it was computed. Check the operators that ran in between, starting "
                 "with custom operators, and report the problem to the vendor with the dump.")});
    } else {
        remedies = remediesForOperator(result, *cause.op);
    }
    remedies.push_back(layerRemedy(result, *cause.op));
    return remedies;
}

Blocks remedyBlocks(const DumpResult& result) {
    Blocks blocks;
    for (const DumpRemedy& remedy : dumpRemedies(result)) {
        blocks.emplace_back(Paragraph{remedy.advice});
        if (!remedy.code.empty()) {
            blocks.emplace_back(Code{{}, remedy.code});
        }
    }
    return blocks;
}

}  // namespace npuwb
