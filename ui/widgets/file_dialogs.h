#pragma once

#include <QString>

#include <optional>
#include <string>
#include <vector>

class QWidget;

namespace npuwb::ui {

std::string toPath(const QString& path);

/// Each gives nothing if the user cancels, and starts in the folder last used.
std::vector<std::string> askForFiles(QWidget* parent, const QString& title);
std::optional<std::string> askForFile(QWidget* parent, const QString& title);
std::optional<std::string> askForFolder(QWidget* parent, const QString& title);

/// `filters` are such as "PDF (*.pdf)"; the chosen one's extension is added to a name without any.
std::optional<std::string> askWhereToSave(QWidget* parent, const QString& title, const QString& name,
                                          const QStringList& filters);

void setDialogFolder(const std::string& folder);

}  // namespace npuwb::ui
