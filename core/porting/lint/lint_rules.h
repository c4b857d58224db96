#pragma once

#include <vector>

#include "core/porting/rule.h"

// The rules that check code which already uses the adapter. `allRules` marks them all as lint.
namespace npuwb::rules {

std::vector<Rule> optionLintRules();
std::vector<Rule> configLintRules();
std::vector<Rule> importLintRules();
std::vector<Rule> callLintRules();
std::vector<Rule> deviceLintRules();

}  // namespace npuwb::rules
