#pragma once

#include <QMenuBar>

#include "ui/window/page_stack.h"

namespace npuwb::ui {

/// The window's menus. One of them holds the commands of the page in view.
class MenuBar : public QMenuBar {
    Q_OBJECT

public:
    MenuBar(const WindowParts& parts, PageStack& stack, QWidget* parent);

Q_SIGNALS:
    void languageChanged();

private:
    void createFileMenu();
    void createViewMenu();
    void createLanguageMenu(QMenu* menu);
    void chooseLanguage(const QString& code);
    void fillEncodingMenu(QMenu* menu);
    void fillRecentMenu(QMenu* menu);
    void fillPageMenu();

    WindowParts parts_;
    PageStack& stack_;
    QMenu* pageMenu_ = nullptr;
};

}  // namespace npuwb::ui
