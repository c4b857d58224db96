#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/catalogue.h"

namespace npuwb {

/// The supported language for a name such as "zh_CN.GBK", "zh-Hans" or "en_GB".
std::optional<Language> languageNamed(std::string_view name);

/// NPUWB_LANG if it is set, else gettext's order: LANGUAGE unless the locale is C, then LC_ALL, LC_MESSAGES and LANG.
/// Only names are read, so the locale need not be installed. English where nothing fits.
Language languageFromLocale();

/// A word that was typed in the terminal, as UTF-8.
std::string fromTerminal(std::string_view text);

/// UTF-8 text for people, in GB2312, GBK or GB18030 if LC_ALL, LC_CTYPE or LANG names one of these. Not for JSON, code
/// or files, which are always UTF-8.
std::string forTerminal(std::string_view text);

}  // namespace npuwb
