#include "core/porting/rule_context.h"

#include "core/base/strings.h"
#include "core/porting/fix_settling.h"
#include "core/porting/header_place.h"
#include "core/porting/rules/families.h"

namespace npuwb {

bool ProjectSettings::isOn(std::string_view rule) const {
    return std::ranges::find(rules, rule, &Rule::id) != rules.end();
}

bool ProjectSettings::leadsToFramework(std::string_view path) const {
    return isFrameworkModule(path) || std::ranges::any_of(split(path, '.'), [&](std::string_view part) {
               return frameworkModules.contains(part);
           });
}

bool ProjectSettings::leadsToKerasModel(const Script& script) const {
    const auto isKerasModule = [&](std::string_view part) { return kerasModules.contains(part); };
    return std::ranges::any_of(script.references(), &Reference::isKerasModel) ||
           std::ranges::any_of(script.names().imports(), [&](const Import& entry) {
               return !isFrameworkModule(entry.path) && std::ranges::any_of(split(entry.path, '.'), isKerasModule);
           });
}

RuleContext::RuleContext(const Script& parsed, PortedFile& file, const ProjectSettings& project)
    : script(parsed), tracer(parsed), settings(project), file_(file) {}

bool RuleContext::isVersion2(Node callee) const {
    const Reference* reference = script.referenceAt(callee);
    const ApiVersion version = reference == nullptr ? ApiVersion::Default : reference->version;
    return version == ApiVersion::V2 || (version == ApiVersion::Default && settings.target != Target::Tf1);
}

FixBuilder& RuleContext::fix(Node code, Message change) {
    return fixAs(running_->id, code.range(), std::move(change));
}

FixBuilder& RuleContext::fixAs(std::string_view rule, TextRange code, Message change) {
    return fixes_.emplace_back(script, source(), settings.target,
                               makeFix(ruleById(rule), file_, code, std::move(change)));
}

void RuleContext::report(Node place, Message what) {
    reportAs(running_->id, place, std::move(what));
}

void RuleContext::reportAs(std::string_view rule, Node place, Message what) {
    if (settings.isOn(rule)) {
        file_.findings.push_back({std::string(rule), ruleById(rule).level, file_.path,
                                  source().lineOf(place.range().begin), std::move(what)});
    }
}

bool RuleContext::isBlockedByStar(const Call& call, std::string_view parameter) {
    if (call.hasStar()) {
        reportAs("star-args", call.node(),
                 msg("{} was not applied, since * or ** may hold {}", running_->id, parameter));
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

void RuleContext::runRules() {
    for (const Rule* rule : settings.rules) {
        running_ = rule;
        if (rule->check != nullptr) {
            rule->check(*this);
        }
    }
    rules::lookUpApis(*this);
    addAdapterImport(*this);
    file_.headerOffset = findHeaderOffset(*this);
    file_.fixes = settleFixes(script, source(), fixes_);
}

}  // namespace npuwb
