#include "ui/runs/script_rows.h"

#include <utility>

#include "ui/theme/text.h"

namespace npuwb::ui {

void addScriptFields(FormRows& rows) {
    rows.addText({"script", say("Script"), say("predict.py"),
                  say("A Python file, relative to the CPU folder and the NPU folder. If you give no folder, the "
                      "script's own folder is used."),
                  Browse::File});
    rows.addText({"arguments", say("Arguments"), say("As in a shell")});
    rows.addText({"original", say("CPU folder"), say("The script's folder"),
                  say("The original source folder, which runs on the CPU. Write host:PATH for a folder on the host."),
                  Browse::Folder});
}

void addScriptRows(FormRows& rows, FormValues& values) {
    addScriptFields(rows);
    rows.addText({"ported", say("NPU folder"), say("Same as the CPU folder"),
                  say("The ported folder, which runs on the NPU. Write host:PATH for a folder on the host."),
                  Browse::Folder});
    rows.addChoice({"record", say("Compare")}, {{"file", say("The file that it writes")},
                                                {"predict", say("What Model.predict returns")},
                                                {"call", say("What calling the model returns")},
                                                {"session", say("What Session.run returns")},
                                                {"estimator", say("What Estimator.predict yields")}});
    FormRows file(values);
    file.addText({"result", say("Result"), say("out/scores.npy"),
                  say("The file or folder that the script writes. Give an absolute path, or a path relative to the "
                      "source folder.")});
    rows.addWide(file.widget());
    file.showWhile("record", "file", true);
}

std::vector<std::string> splitScriptArguments(const std::string& line) {
    std::vector<std::string> words;
    bool isInWord = false;
    char quote = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char c = line[i];
        if (quote == 0 && isBlank(c)) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true)) {
            words.emplace_back();
        }
        if (c == '\\' && i + 1 < line.size() &&
            (quote == 0 || (quote == '"' && contains("\"\\", line.substr(i + 1, 1))))) {
            words.back() += line[++i];
        } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
            quote = quote == 0 ? c : '\0';
        } else {
            words.back() += c;
        }
    }
    if (quote != 0) {
        throw Error(msg("A quotation mark in the script's arguments is not closed."));
    }
    return words;
}

}  // namespace npuwb::ui
