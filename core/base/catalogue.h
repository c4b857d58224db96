#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace npuwb {

enum class Language { English, Chinese };

Language currentLanguage();
void setLanguage(Language language);

/// "en" or "zh_CN".
std::string_view languageCode(Language language);
Language languageFromCode(std::string_view code);

/// The translation, or `source` where there is none.
std::string_view translate(std::string_view source, Language language);

using Catalogue = std::map<std::string, std::string, std::less<>>;

/// Reads a gettext `.po` file of a language with one plural form. Fuzzy and empty entries are left out.
Catalogue parseCatalogue(std::string_view po);

}  // namespace npuwb
