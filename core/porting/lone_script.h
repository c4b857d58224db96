#pragma once

#include "core/porting/rule_context.h"

namespace npuwb {

/// Treats one Python text as a whole source folder, so that the rules' helpers can read it outside a port.
class LoneScript {
public:
    explicit LoneScript(SourceText source)
        : file_{.source = std::move(source)},
          script_(file_.source.code()),
          index_({{.source = &file_.source, .script = &script_}}, {}),
          reach_(index_),
          settings_{.index = &index_, .reach = &reach_},
          context_(script_, file_, settings_) {}

    const RuleContext& context() const { return context_; }

private:
    PortedFile file_;
    Script script_;
    ProjectIndex index_;
    Reach reach_;
    ProjectSettings settings_;
    RuleContext context_;
};

}  // namespace npuwb
