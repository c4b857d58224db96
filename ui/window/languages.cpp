#include "ui/window/languages.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QSettings>
#include <QTranslator>

#include "core/base/locale.h"

namespace npuwb::ui {

Language preferredLanguage(const QSettings& settings) {
    return languageNamed(settings.value(languageSetting).toString().toStdString()).value_or(languageFromLocale());
}

void applyLanguage(Language language) {
    setLanguage(language);
    QCoreApplication* application = QCoreApplication::instance();
    delete application->findChild<QTranslator*>("standardDialogs", Qt::FindDirectChildrenOnly);
    if (language == Language::Chinese) {
        auto* translator = new QTranslator(application);
        translator->setObjectName("standardDialogs");
        if (translator->load("qtbase_zh_CN", QLibraryInfo::path(QLibraryInfo::TranslationsPath))) {
            QCoreApplication::installTranslator(translator);
        }
    }
}

}  // namespace npuwb::ui
