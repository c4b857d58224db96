#pragma once

#include "core/porting/rule.h"

namespace npuwb {

/// What the review itself reports. These are not among `allRules()`, so nothing can switch them off.
struct ReviewRules {
    Rule handEdit{.id = "hand-edit", .reason = msg("These lines of the ported code were written by hand.")};
    Rule editNotApplied{.id = "edit-not-applied",
                        .level = Level::Error,
                        .reason = msg("The code of this edit has changed, by a fix or in the source. Its text is kept: "
                                      "type it in again and discard the old edit, or undo that change.")};
    Rule editNotWritable{.id = "edit-not-writable",
                         .level = Level::Error,
                         .reason = msg("The port cannot be written until this edit is corrected or undone.")};
    Rule fileExcluded{.id = "file-excluded",
                      .reason = msg("No fix or edit is applied to this file, and its findings do not count.")};
    Rule npuNotUsed{.id = "npu-not-used",
                    .level = Level::Error,
                    .reason = msg("The port would run on the CPU. The start-up fix of an entry script must not be "
                                  "excluded, silenced or switched off.")};
    Rule treeIncomplete{.id = "tree-incomplete",
                        .level = Level::Error,
                        .reason = msg("Put back what is missing, or apply the port again. If a file was taken out on "
                                      "purpose, exclude it in the review.")};
    Rule nameUndefined{.id = "name-undefined",
                       .level = Level::Error,
                       .reason = msg("The ported tree uses a name that it does not have, and the sources had no such "
                                     "fault. Correct the name, or put back its import or definition.")};
};

inline const ReviewRules& reviewRules() {
    static const ReviewRules rules;
    return rules;
}

}  // namespace npuwb
