#include "core/report/picture_shades.h"

#include <algorithm>

namespace npuwb {

std::vector<std::uint8_t> withFaultsWidened(const Picture& picture, std::size_t reachAcross, std::size_t reachDown) {
    std::vector<std::uint8_t> shades = picture.shades;
    if (picture.colouring != Picture::Colouring::Errors && picture.colouring != Picture::Colouring::Changes) {
        return shades;
    }
    const auto widen = [&shades](std::size_t reach, std::size_t stride, std::size_t length) {
        const std::vector<std::uint8_t> before = shades;
        for (std::size_t cell = 0; reach > 0 && cell < before.size(); ++cell) {
            if (before[cell] < firstFaultShade) {
                continue;
            }
            const std::size_t place = cell / stride % length;
            const std::size_t last = cell + std::min(reach, length - 1 - place) * stride;
            for (std::size_t other = cell - std::min(reach, place) * stride; other <= last; other += stride) {
                shades[other] = std::max(shades[other], before[cell]);
            }
        }
    };
    widen(reachAcross, 1, picture.columns);
    widen(reachDown, picture.columns, picture.rows);
    return shades;
}

}  // namespace npuwb
