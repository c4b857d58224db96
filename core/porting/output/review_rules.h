#pragma once

#include "core/porting/rule.h"

namespace npuwb {

/// What the review itself reports. These are not among `allRules()`, so nothing can switch them off.
struct ReviewRules {
    Rule handEdit{.id = "hand-edit", .reason = msg("These lines of the ported code were written by hand.")};
    Rule editNotApplied{
        .id = "edit-not-applied",
        .level = Level::Error,
        .reason = msg("A fix or a change in the source code has changed the lines of this edit. Your text is kept. "
                      "Type it in again and discard the old edit, or undo the other change.")};
    Rule editNotWritable{.id = "edit-not-writable",
                         .level = Level::Error,
                         .reason = msg("The port cannot be written until this edit is corrected or undone.")};
    Rule fileExcluded{
        .id = "file-excluded",
        .reason = msg("No fix or edit is applied to this file, and its findings do not affect the verdict.")};
    Rule npuNotUsed{.id = "npu-not-used",
                    .level = Level::Error,
                    .reason = msg("The ported code would run on the CPU. The start-up fix of an entry script must not "
                                  "be excluded, silenced or switched off.")};
    Rule treeIncomplete{.id = "tree-incomplete",
                        .level = Level::Error,
                        .reason = msg("Restore what is missing, or apply the port again. If you removed a file on "
                                      "purpose, exclude it in the review.")};
    Rule nameUndefined{.id = "name-undefined",
                       .level = Level::Error,
                       .reason = msg("The ported code uses a name that is not defined, and the source code did not "
                                     "have this problem. Correct the name, or restore its import or definition.")};
};

inline const ReviewRules& reviewRules() {
    static const ReviewRules rules;
    return rules;
}

}  // namespace npuwb
