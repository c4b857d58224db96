#pragma once

#include "core/base/catalogue.h"

class QSettings;

namespace npuwb::ui {

/// "system", or a `languageCode`.
constexpr const char* languageSetting = "language";

/// That of the setting, or else of the locale.
Language preferredLanguage(const QSettings& settings);

/// For our texts from now on, and for Qt's standard dialogs. It needs the application.
void applyLanguage(Language language);

}  // namespace npuwb::ui
