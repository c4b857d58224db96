#pragma once

#include <QStringList>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/report/output_file.h"

class QWidget;

namespace npuwb::ui {

/// A widget that shows the outcomes of what the widgets inside it do.
class ErrorHost {
public:
    virtual ~ErrorHost() = default;

    virtual void showError(const Error& error) = 0;
    virtual void showWritten(const std::string& path) = 0;
    /// The files and folders that no export may replace.
    virtual std::vector<std::string> protectedPaths() const = 0;
};

/// Asks as `askWhereToSave` does. Returns nothing if the user cancels, or chooses a file that the nearest `ErrorHost`
/// around `widget` protects; that host then shows the error. `found` are inputs that the work itself has found.
std::optional<OutputFile> askForOutput(QWidget* widget, const QString& title, const QString& name,
                                       const QStringList& filters, const std::vector<std::string>& found = {});

/// Calls `save`, and tells the nearest `ErrorHost` around `widget` how that went.
void saveOrReport(QWidget* widget, const std::string& path, const std::function<void()>& save);

}  // namespace npuwb::ui
