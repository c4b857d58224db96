#include "ui/widgets/error_host.h"

#include <QWidget>

namespace npuwb::ui {

void saveOrReport(QWidget* widget, const std::string& path, const std::function<void()>& save) {
    ErrorHost* host = nullptr;
    for (; widget != nullptr && host == nullptr; widget = widget->parentWidget()) {
        host = dynamic_cast<ErrorHost*>(widget);
    }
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
