#include "ui/widgets/error_host.h"

#include <QWidget>

#include "ui/widgets/file_dialogs.h"

namespace npuwb::ui {
namespace {

ErrorHost* errorHostAround(QWidget* widget) {
    ErrorHost* host = nullptr;
    for (; widget != nullptr && host == nullptr; widget = widget->parentWidget()) {
        host = dynamic_cast<ErrorHost*>(widget);
    }
    return host;
}

}  // namespace

std::optional<OutputFile> askForOutput(QWidget* widget, const QString& title, const QString& name,
                                       const QStringList& filters, const std::vector<std::string>& found) {
    const std::optional<std::string> path = askWhereToSave(widget, title, name, filters);
    ErrorHost* host = errorHostAround(widget);
    if (!path || host == nullptr) {
        return path ? std::optional(OutputFile(*path, found)) : std::nullopt;
    }
    try {
        return OutputFile(*path, host->protectedPaths()).alsoSparing(found);
    } catch (const Error& error) {
        host->showError(error);
        return std::nullopt;
    }
}

void saveOrReport(QWidget* widget, const std::string& path, const std::function<void()>& save) {
    ErrorHost* host = errorHostAround(widget);
    if (host == nullptr) {
        return save();
    }
    try {
        save();
        host->showWritten(path);
    } catch (const Error& error) {
        host->showError(error);
    }
}

}  // namespace npuwb::ui
