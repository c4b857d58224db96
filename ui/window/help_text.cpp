#include "ui/window/help_text.h"

#include <QRegularExpression>

#include "core/base/locale.h"
#include "core/base/strings.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

// Qt's own translations are an optional package, and are loaded only with the window.
std::string helpText(const QCommandLineParser& parser) {
    QStringList lines = parser.helpText().split('\n');
    for (QString& line : lines) {
        if (line.startsWith("Usage: ")) {
            line = say("Usage: {}", line.section(' ', 1).replace("[options]", say("[OPTIONS]")).toStdString());
        } else if (line == "Options:") {
            line = say("Options:");
        } else if (line == "Arguments:") {
            line = say("Positionals:");
        }
    }
    return forTerminal(lines.join('\n').toStdString());
}

Message parseFailure(const QCommandLineParser& parser) {
    const QString error = parser.errorText();
    const std::string name = QRegularExpression("'(.*)'").match(error).captured(1).toStdString();
    Message problem = Message::verbatim(error.toStdString());
    if (const QStringList unknown = parser.unknownOptionNames(); !unknown.isEmpty()) {
        const std::string first = unknown.front().toStdString();
        problem = msg("This command has no option {}.", inQuotes((first.size() == 1 ? "-" : "--") + first));
    } else if (error.startsWith("Missing value")) {
        problem = msg("{} needs a value.", name);
    } else if (error.startsWith("Unexpected value")) {
        problem = msg("{} takes no value.", name);
    }
    return joinMessages({problem, msg("Run {} to see the usage.", "npu-workbench --help")});
}

}  // namespace npuwb::ui
