#include "core/porting/rule_context.h"

#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/porting/fix_settling.h"
#include "core/porting/header_place.h"
#include "core/porting/lint/lint_pass.h"
#include "core/porting/rules/families.h"
#include "core/porting/target_detection.h"

namespace npuwb {

bool ProjectSettings::isOn(std::string_view rule) const {
    return std::ranges::find(rules, rule, &Rule::id) != rules.end();
}

std::size_t columnOf(const SourceText& source, std::size_t offset) {
    const std::size_t start = source.lineStart(offset);
    return 1 + characterCount(std::string_view(source.text()).substr(start, offset - start));
}

RuleContext::RuleContext(const Script& parsed, PortedFile& file, const ProjectSettings& project)
    : script(parsed),
      tracer(*project.index),
      fileTracer(*project.index, &parsed),
      settings(project),
      file_(file),
      fixTarget_(project.target) {}

Message RuleContext::placeOf(Node code) const {
    const IndexedFile& file = settings.index->files()[settings.index->fileOf(code)];
    const std::size_t line = file.source->lineOf(code.range().begin);
    Finding place{.line = line};
    std::tie(place.cell, place.cellLine) = file.source->cellOf(line);
    return file.script == &script && place.cell == 0 ? msg("line {}", line)
                                                     : Message::verbatim(file.path + ":" + lineLabelOf(place));
}

bool RuleContext::isVersion2(Node callee) const {
    const Reference* reference = script.referenceAt(callee);
    const ApiVersion version = reference == nullptr ? ApiVersion::Default : reference->version;
    return version == ApiVersion::V2 || (version == ApiVersion::Default && settings.target != Target::Tf1);
}

FixBuilder& RuleContext::fix(Node code, Message change) {
    return fixAs(running_->id, code.range(), std::move(change));
}

FixBuilder& RuleContext::fixAs(std::string_view rule, TextRange code, Message change) {
    Fix fix = makeFix(ruleById(rule), file_, code, std::move(change));
    fix.finding.column = columnOf(source(), code.begin);
    fix.finding.level = fix.rule->isLint ? fix.rule->level : fix.finding.level;
    return fixes_.emplace_back(script, source(), fixTarget_, std::move(fix));
}

void RuleContext::report(Node place, Message what) {
    report(place, std::move(what), running_->level);
}

void RuleContext::report(Node place, Message what, Level level) {
    const std::size_t offset = place.range().begin;
    file_.findings.push_back(
        {running_->id, level, file_.path, source().lineOf(offset), std::move(what), columnOf(source(), offset)});
    if (!settings.reach->isReached(fileNumber(), offset)) {
        unreachedPlaces_.emplace(file_.findings.back().line, file_.findings.back().column);
    }
}

void RuleContext::setUnreachedApart() {
    const auto apart = std::ranges::stable_partition(file_.findings, [&](const Finding& finding) {
        // Python compiles the whole file, whichever parts of it run.
        const bool stopsImport = finding.rule == "python2-syntax" && settings.reach->isReached(fileNumber());
        return stopsImport || !unreachedPlaces_.contains({finding.line, finding.column});
    });
    std::ranges::move(apart, std::back_inserter(file_.unreached));
    file_.findings.erase(apart.begin(), apart.end());
}

void RuleContext::reportAs(std::string_view rule, Node place, Message what) {
    if (settings.isOn(rule)) {
        report(place, std::move(what), ruleById(rule).level);
        file_.findings.back().rule = rule;
    }
}

bool RuleContext::isBlockedByStar(const Call& call, std::string_view parameter) {
    if (call.hasStar()) {
        reportAs("star-args", call.node(),
                 msg("{} was not applied, because * or ** may contain {}", running_->id, parameter));
    }
    return call.hasStar();
}

void RuleContext::dropArguments(FixBuilder& fix, const Call& call, const std::optional<Argument>& kept) {
    std::vector<std::string> names;
    for (const Argument& argument : call.arguments()) {
        if (!kept || argument.node != kept->node) {
            names.push_back(argument.keyword.empty() ? inQuotes(argument.node.text()) : std::string(argument.keyword));
        }
    }
    if (names.empty()) {
        return;
    }
    const TextRange inside{call.list().range().begin + 1, call.list().range().end - 1};
    if (kept) {
        fix.replace(TextRange{inside.begin, kept->node.range().begin}, "")
            .replace(TextRange{kept->node.range().end, inside.end}, "");
    } else {
        fix.replace(inside, "");
    }
    reportAs("argument-dropped", call.node(), msg("{} discards {}", running_->id, listOf(names)));
}

void RuleContext::runChecks(bool ofLintRules) {
    for (const Rule* rule : settings.rules) {
        running_ = rule;
        if (rule->check != nullptr && rule->isLint == ofLintRules) {
            rule->check(*this);
        }
    }
}

void RuleContext::runRules() {
    if (!settings.lintOnly) {
        runChecks(false);
        rules::lookUpApis(*this);
        addAdapterImport(*this);
    }
    if (mentionsAdapter(source().text())) {
        const std::optional<TargetHint> hint = hintOf(script, path());
        fixTarget_ = hint && hint->strength == TargetHint::Strength::Adapter ? hint->target : settings.target;
        runChecks(true);
        settleLint(*this, file_.findings);
    }
    silencePortingRules(*this, file_);
    file_.fixes = settleFixes(script, source(), fixes_);
    placeHeaders(*this, file_.fixes);
    setUnreachedApart();
}

}  // namespace npuwb
