#pragma once

#include "core/base/error.h"
#include "ui/page/page.h"

namespace npuwb::ui {

/// The place of `id` among the names that `--tab` takes for a page. Throws `Error` if it is none of them.
inline int placeOfTab(const PageInfo& page, const QString& id, const std::vector<std::string>& names) {
    const auto found = std::ranges::find(names, id.toStdString());
    if (found == names.end()) {
        throw Error(msg("The page {} has no tab {}. Give --tab one of: {}.", page.id.toStdString(), id.toStdString(),
                        listOf(names)));
    }
    return static_cast<int>(found - names.begin());
}

}  // namespace npuwb::ui
