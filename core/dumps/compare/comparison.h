#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/accuracy/metrics/metrics.h"
#include "core/base/json.h"
#include "core/dumps/read/dump_tree.h"
#include "core/dumps/read/overflow_record.h"
#include "core/dumps/request.h"
#include "core/report/assessment.h"
#include "core/report/verdict.h"

namespace npuwb {

/// The relative error from which a tensor differs, the growth that makes an operator the cause, and the relative error
/// that is suspect without a cause.
constexpr double dumpErrorLimit = 0.01;
constexpr double dumpGrowthLimit = 4;
constexpr double dumpDriftLimit = 0.05;
/// The share of the computed tensors that a pass may leave out.
constexpr double dumpUncomparedLimit = 0.1;

/// Why a tensor, or a whole file, was not compared.
enum class SkipReason {
    UnreadableFile,
    UnreadableReference,
    /// The reference has no tensor of that name.
    NoReference,
    /// Several tensors of the reference have that name once it is flattened.
    AmbiguousReference,
    /// The compiler made it, so the framework has no such tensor.
    NoCounterpart,
    InputWithoutGraph,
    NotInGraph,
    UnsupportedType,
    UnsupportedLayout,
    ShapeMismatch,
    Sliced,
    NoData,
    StatisticsOnly,
    /// A later file of the same operator was compared instead.
    Repeated,
    /// A variable that was dumped after its update, while the reference has its values from before.
    Updated,
};
/// For JSON, such as "no_reference".
std::string_view skipReasonId(SkipReason reason);
/// A short phrase for a table.
Message skipReasonText(SkipReason reason);

struct Skip {
    SkipReason reason = SkipReason::NoReference;
    /// A sentence about this very tensor or file.
    Message detail;
};

/// The values that no arithmetic should give.
struct OverflowSigns {
    NonFiniteCounts nonFinite;
    /// A float16 tensor holds ±65504.
    bool isSaturated = false;

    bool any() const { return isSaturated || nonFinite.total() > 0; }
};

/// Where a tensor is in a result.
struct TensorPlace {
    std::size_t op = 0;
    std::size_t tensor = 0;

    bool operator==(const TensorPlace&) const = default;
};

/// How `openTensor` finds the values again.
struct TensorSource;

/// What a tensor's error was measured on.
enum class ErrorBasis {
    Whole,
    /// The values beside a mask or other far larger ones.
    SmallValues,
    /// The worst row, column or channel.
    Slice,
    /// The step that an optimiser made.
    Update,
    /// For these two, any difference is an error of 1 or more.
    WholeNumbers,
    Infinities,
    WithoutTies,
    /// The reference is zero but for rounding, so the error is on the scale of the operator's inputs.
    Zero,
};
/// For JSON, such as "small_values".
std::string_view errorBasisId(ErrorBasis basis);

struct ComparedTensor {
    bool isOutput = true;
    /// Among the operator's inputs, or among its outputs.
    std::size_t index = 0;
    /// As on the device, such as "float16" and "NC1HWC0".
    std::string dtype;
    std::string layout;
    /// The framework's, where it is known.
    Shape shape;
    std::uint64_t address = 0;
    /// The matching tensor of the framework, such as "block2/Relu:0". Empty if there is none.
    std::string referenceName;
    std::string referenceFile;
    std::string referenceDtype;
    /// For an input: the graph's node that feeds it, and that node's output in the result if it was dumped.
    std::string producerName;
    std::optional<TensorPlace> producer;
    /// An input of the graph, a weight or a constant.
    bool isGraphInput = false;
    /// An input that the operator updates in place, so that the dump holds its new values.
    bool isUpdated = false;
    /// It was matched with `referenceName` only by the operator's name.
    bool isGuess = false;
    /// The NaN, Inf or ±65504 that the reference confirmed in the compared step. A mask has the same ones in every
    /// step.
    OverflowSigns expectedSigns;

    /// Set if it was compared. It has no percentiles or worst elements: `measure(openTensor(...))` gives those.
    std::optional<Metrics> metrics;
    /// e = ‖npu − ref‖ / ‖ref‖ over the finite pairs of `basis`; infinite where only the reference is all zero.
    std::optional<double> error;
    ErrorBasis basis = ErrorBasis::Whole;
    /// Where ties or noise were set aside: the error with them, which is what later operators get.
    std::optional<double> passedOnError;
    /// For an operator that cancels values: the error in its output that the noise of its inputs explains.
    double explainedError = 0;
    /// For an output: `error` divided by the operator's `inputError`, or by the rounding error if that is larger.
    std::optional<double> growth;
    /// Set if the NPU's values, or their statistics, were read.
    std::optional<OverflowSigns> signs;
    /// The largest finite magnitude on the NPU.
    std::optional<double> maxMagnitude;
    /// For an input that differs from what its producer wrote: the relative distance between the two.
    std::optional<double> changeSinceProduced;
    /// Set if it was not compared or, without a reference, not searched.
    std::optional<Skip> skip;
    /// What was guessed about its layout; may be empty.
    Message assumption;
    /// Set if `openTensor` can give the NPU's values.
    std::shared_ptr<const TensorSource> source;

    /// "input 0", "output 1".
    Message title() const;
};

enum class OperatorRole {
    Fine,
    Cause,
    /// Its output differs, but its inputs already differed.
    Inherits,
    /// Its output is off by `dumpErrorLimit` or more with no cause upstream: the error built up gradually.
    Drifts,
    /// It also qualifies as a cause, but another operator is reported as the cause.
    FurtherCause,
    NotCompared,
};
/// "fine", "cause", "inherits", "drifts", "further_cause", "not_compared".
std::string_view roleId(OperatorRole role);

struct ComparedOperator {
    /// As in the header.
    std::string name;
    std::string type;
    /// The framework's nodes that it implements: several if it is fused, none if the compiler inserted it.
    std::vector<std::string> originNames;
    std::vector<std::string> originTypes;
    bool isInserted = false;
    std::string file;
    std::uint64_t micros = 0;
    /// Inputs, then outputs.
    std::vector<ComparedTensor> tensors;

    /// The largest among its outputs.
    std::optional<double> error;
    std::optional<double> growth;
    /// The largest error that reaches it.
    std::optional<double> inputError;
    /// Some of what reaches it was computed by operators that were not compared, so `inputError` may be too low.
    bool followsGap = false;
    /// It reads inputs of the graph or weights that were not compared.
    bool hasUncheckedInputs = false;
    /// An output holds NaN, Inf or ±65504 that the reference does not.
    bool overflows = false;
    OperatorRole role = OperatorRole::NotCompared;
    /// Set where the role is `NotCompared`.
    std::optional<Skip> skip;
    /// The tensor to show first: the cause's, or else the worst output.
    std::size_t mainTensor = 0;
};

enum class CauseKind { Input, Overflow, Growth, Overwritten };
/// "input", "overflow", "growth", "overwritten".
std::string_view causeKindId(CauseKind kind);

struct DumpCause {
    CauseKind kind = CauseKind::Growth;
    /// The operator's name.
    std::string name;
    /// Missing where an overflow record has no dump file beside it, and for `DumpResult::overflowingStep`.
    std::optional<std::size_t> op;
    std::optional<std::size_t> tensor;
    /// The evidence, in whole sentences.
    Message summary;
    /// It rests on a guessed pairing or layout, so it is only suspect.
    bool isGuess = false;
};

struct RecordedOverflow {
    std::string file;
    OverflowEvent event;
    /// The operator that it blames, if that was dumped.
    std::optional<std::size_t> op;
};

struct DumpSteps {
    std::vector<DumpStep> offered;
    std::size_t chosen = 0;
};

/// Something that prevents a pass although it is not a cause.
struct DumpGap {
    std::string subject;
    Message what;
    /// Larger is worse.
    std::optional<double> figure;
    double limit = 0;
};

/// The subject of the gap for an error that no operator is blamed for.
constexpr const char* driftSubject = "drift";

struct DumpCoverage {
    /// The computed tensors that have a place in the reference.
    std::size_t computed = 0;
    /// The names of those among them that were not compared or, without a reference, not searched.
    std::vector<std::string> missing;

    double missingShare() const {
        return computed == 0 ? 0 : static_cast<double>(missing.size()) / static_cast<double>(computed);
    }
};

enum class ReferenceKind { None, Npy, Debugger, NpuDump };

struct DumpResult {
    DumpRequest request;
    ReferenceKind referenceKind = ReferenceKind::None;
    DumpSteps npuSteps;
    /// Empty unless the reference is an NPU dump.
    DumpSteps referenceSteps;
    /// The graph that was used; empty if pairing went through the headers.
    std::string graphFile;
    /// It was not given, but found beside the dump.
    bool graphWasFound = false;
    /// The NPU's folder holds statistics in place of tensors.
    bool isStatistics = false;
    /// The built-in sample, or other data that is marked as not written by a device.
    bool isSynthetic = false;
    /// What was chosen or assumed for the user, in whole sentences.
    std::vector<Message> notes;

    /// In execution order. A partial result has the first few of `operatorCount`.
    std::vector<ComparedOperator> operators;
    std::size_t operatorCount = 0;
    bool isPartial = false;
    std::vector<RecordedOverflow> overflowRecords;

    std::optional<DumpCause> cause;
    /// With a reference: the search of another device or step of the run, if that found a cause.
    std::shared_ptr<const DumpResult> overflowingStep;
    /// How many other step folders of the run were searched for overflow.
    std::size_t searchedFolders = 0;
    std::vector<DumpGap> gaps;
    DumpCoverage coverage;
    /// Folders, files and tensors that the user's choice or a stated rule leaves out.
    std::vector<std::string> leftOut;
    /// The optimiser operators whose update could not be separated from the variable's own values.
    std::vector<std::string> unjudgedUpdates;
    /// Tensors compared or, without a reference, searched.
    std::size_t compared = 0;
    /// Tensors; an unreadable file counts as one.
    std::size_t notCompared = 0;
    std::map<SkipReason, std::size_t> notComparedByReason;

    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
    bool drifts() const {
        return std::ranges::any_of(gaps, [](const DumpGap& gap) { return gap.subject == driftSubject; });
    }
    bool isCauseInAnotherStep() const { return overflowingStep && cause && !cause->op; }
    bool hasReference() const { return referenceKind != ReferenceKind::None; }
};

/// Gets the operators so far, with their cause and verdict so far, a few times a second and from any one thread.
using PartialDumpResult = std::function<void(DumpResult)>;

/// Throws `Error` if nothing could be compared. The result does not depend on the number of threads.
DumpResult compareDumps(const DumpRequest& request, const Job& job = {}, const PartialDumpResult& onPartial = {});

/// Reads a tensor again, in the framework's layout. One that was not compared has the NPU's values on both sides.
/// Throws `Error` for one without a `source`, or whose files are gone.
TensorPair openTensor(const DumpResult& result, std::size_t op, std::size_t tensor);

}  // namespace npuwb
