#include "ui/widgets/file_dialogs.h"

#include <QFileDialog>
#include <QRegularExpression>

#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

QString lastFolder;

std::vector<std::string> run(QFileDialog& dialog) {
    std::vector<std::string> paths;
    if (dialog.exec() == QDialog::Accepted) {
        for (const QString& path : dialog.selectedFiles()) {
            paths.push_back(toPath(path));
            lastFolder = QFileInfo(path).path();
        }
    }
    return paths;
}

std::vector<std::string> askToOpen(QWidget* parent, const QString& title, QFileDialog::FileMode mode) {
    QFileDialog dialog(parent, title, lastFolder);
    dialog.setFileMode(mode);
    dialog.setOption(QFileDialog::ShowDirsOnly, mode == QFileDialog::Directory);
    return run(dialog);
}

std::optional<std::string> firstOf(const std::vector<std::string>& paths) {
    return paths.empty() ? std::nullopt : std::optional(paths.front());
}

}  // namespace

std::string toPath(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

std::vector<std::string> askForFiles(QWidget* parent, const QString& title) {
    return askToOpen(parent, title, QFileDialog::ExistingFiles);
}

std::optional<std::string> askForFile(QWidget* parent, const QString& title) {
    return firstOf(askToOpen(parent, title, QFileDialog::ExistingFile));
}

std::optional<std::string> askForFolder(QWidget* parent, const QString& title) {
    return firstOf(askToOpen(parent, title, QFileDialog::Directory));
}

std::optional<std::string> askWhereToSave(QWidget* parent, const QString& title, const QString& name,
                                          const QStringList& filters) {
    QFileDialog dialog(parent, title, lastFolder);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    const auto useExtensionOf = [&dialog](const QString& filter) {
        dialog.setDefaultSuffix(filter.section("*.", 1).chopped(1));
    };
    useExtensionOf(filters.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, useExtensionOf);
    // scp would read the part before a colon as a host name.
    dialog.selectFile(QString(name).replace(QRegularExpression("[/:：]\\s*"), "-") + "." + dialog.defaultSuffix());
    return firstOf(run(dialog));
}

void setDialogFolder(const std::string& folder) {
    lastFolder = toQt(folder);
}

}  // namespace npuwb::ui
