#pragma once

#include <string>
#include <vector>

#include "core/porting/port_result.h"
#include "core/porting/script.h"

namespace npuwb {

Fix makeFix(const Rule& rule, const PortedFile& file, TextRange code, Message change);

/// Collects one fix's edits. New lines copy the local indentation and line end.
class FixBuilder {
public:
    FixBuilder(const Script& script, const SourceText& source, Target target, Fix started)
        : fix(std::move(started)), script_(script), source_(source), target_(target) {}

    FixBuilder& replace(TextRange range, std::string text);
    FixBuilder& replace(Node node, std::string text) { return replace(node.range(), std::move(text)); }
    FixBuilder& wrap(Node expression, std::string before, std::string after = ")");
    FixBuilder& addArgument(const Call& call, std::string text);
    /// Replaces the value, or adds `keyword=value`.
    FixBuilder& setArgument(const Call& call, std::size_t position, std::string_view keyword, const std::string& value);
    /// Fixes that insert before one statement come in rising `order`.
    FixBuilder& insertBefore(Node statement, const std::vector<std::string>& statements, int order = 1);
    FixBuilder& removeStatement(Node statement);
    /// Removes the statement if the call is all of it. Otherwise replaces the call with `None`.
    FixBuilder& removeCall(const Call& call);

    /// These return the spelling of a name in this file, and add its import. If the file uses the name for something
    /// else, they return another spelling.
    std::string adapterName(std::string_view name);
    std::string devicePackage();
    std::string tensorFlow();
    std::string standardModule(const std::string& module);
    /// `wanted`, with a number if the file has that name.
    std::string freshName(const std::string& wanted) const;

    void addHeader(HeaderLine::Stage stage, std::string statement) {
        fix.header.push_back({stage, {}, std::move(statement)});
    }

    Fix fix;
    /// Whether a removed statement needs a `pass` in its place depends on the other fixes, so these become edits last.
    std::vector<Node> removedStatements;
    bool usesAdapter = false;

private:
    enum class NameState { Free, Imported, Taken };

    NameState stateOf(std::string_view name, const std::function<bool(std::string_view)>& isSameThing) const;
    bool isInReach(Node importItem) const;
    std::string importFrom(const std::string& module, const std::string& name);
    FixBuilder& add(TextEdit edit);

    const Script& script_;
    const SourceText& source_;
    Target target_;
};

}  // namespace npuwb
