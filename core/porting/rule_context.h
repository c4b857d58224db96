#pragma once

#include <deque>
#include <optional>
#include <set>

#include "core/adapter/precision_modes.h"
#include "core/porting/fix_builder.h"
#include "core/porting/index/reach.h"
#include "core/porting/tracer.h"

namespace npuwb {

/// Where the source folder has CuDNNLSTM or CuDNNGRU layers.
struct CudnnUse {
    bool isInCode = false;
    /// Without their folders.
    std::set<std::string> modelFiles;
};

/// The settings and facts that apply to the whole source folder.
struct ProjectSettings {
    Target target = Target::Tf1;
    Distributed distributed = Distributed::None;
    const PrecisionMode* mode = nullptr;
    const OptionValues* options = nullptr;
    const ApiSupport* apiSupport = nullptr;
    CudnnUse cudnn;
    /// The rules that apply and are switched on, in the order in which they run.
    std::vector<const Rule*> rules;
    const ProjectIndex* index = nullptr;
    const Reach* reach = nullptr;
    /// Its top-level modules and packages, which hide installed ones of the same name.
    std::set<std::string, std::less<>> ownModules;
    /// Empty for a text that has no files beside it.
    std::string folder;
    bool lintOnly = false;
    /// Its entry scripts are to install the module that keeps operators in float32.
    bool keepsOperators = false;
    /// The source folder itself has an `__init__.py`.
    bool isPackage = false;
    /// Whether any source file imports the adapter.
    bool importsAdapter = false;
    bool appliesLoop = false;
    bool usesTpuEstimator = false;
    /// The files in which a layer or model calls `add_loss`, or has an activity regularizer. Empty for the lint.
    std::vector<const Script*> filesAddingLosses;

    bool isOn(std::string_view rule) const;
};

/// From 1, in characters.
std::size_t columnOf(const SourceText& source, std::size_t offset);

/// What a rule gets: one parsed file to look at, and the means to propose fixes and report findings.
class RuleContext {
public:
    RuleContext(const Script& parsed, PortedFile& file, const ProjectSettings& project);

    const Script& script;
    /// It follows values through all source files. A rule may read the nodes that it finds, but must not edit them.
    const Tracer tracer;
    const Tracer fileTracer;
    const ProjectSettings& settings;

    const SourceText& source() const { return file_.source; }
    const std::string& path() const { return file_.path; }
    bool isEntry() const { return file_.isEntry; }
    std::size_t fileNumber() const { return settings.index->fileOf(script.module()); }
    bool isImported() const { return settings.index->isImported(fileNumber()); }
    /// "line 3", or "other.py:3" for code of another file.
    Message placeOf(Node code) const;
    bool isGraphTarget() const { return settings.target != Target::Tf2; }
    /// Whether a name means TensorFlow 2's API rather than 1's.
    bool isVersion2(Node callee) const;

    /// A fix of the running rule. It stays valid until the file is finished.
    FixBuilder& fix(Node code, Message change);
    FixBuilder& fixAs(std::string_view rule, TextRange code, Message change);
    std::deque<FixBuilder>& fixes() { return fixes_; }

    void report(Node place, Message what);
    /// For a rule whose level varies.
    void report(Node place, Message what, Level level);
    /// Reports under the id of another rule, if that rule is switched on.
    void reportAs(std::string_view rule, Node place, Message what);
    const std::vector<Finding>& findings() const { return file_.findings; }
    void addApiUse(ApiUse use) { file_.apiUses.push_back(std::move(use)); }

    /// Reports `star-args` and returns true if the call may give this parameter through `*` or `**`.
    bool isBlockedByStar(const Call& call, std::string_view parameter);
    /// Reports `argument-dropped` for the arguments other than `kept`, and removes them.
    void dropArguments(FixBuilder& fix, const Call& call, const std::optional<Argument>& kept = std::nullopt);

    /// Runs the rules, and moves their fixes into the file.
    void runRules();

private:
    void runChecks(bool ofLintRules);
    void setUnreachedApart();

    PortedFile& file_;
    /// The target of the port. For lint rules, the target of the adapter that this file imports.
    Target fixTarget_;
    const Rule* running_ = nullptr;
    std::deque<FixBuilder> fixes_;
    /// The lines and columns of findings in code that no entry script reaches.
    std::set<std::pair<std::size_t, std::size_t>> unreachedPlaces_;
};

}  // namespace npuwb
