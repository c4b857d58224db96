#include "core/porting/launch_script.h"

#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/porting/fix_builder.h"

namespace npuwb {

PortedFile makeLaunchScript(const std::string& entryScript) {
    constexpr std::string_view placeholder = "ENTRY_SCRIPT";
    std::string script(resource("templates/launch_npu.sh"));
    script.replace(script.find(placeholder), placeholder.size(), shellWord("./" + entryScript));
    PortedFile file{.path = launchScriptName, .language = SourceLanguage::Other, .isNew = true};
    file.fixes.push_back(makeFix(ruleById("launch-script"), file, {},
                                 msg("Add a script that starts {} once for each rank", entryScript)));
    file.fixes.back().edits = {{{}, script, 1}};
    return file;
}

}  // namespace npuwb
