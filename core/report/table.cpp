#include "core/report/table.h"

namespace npuwb {

Cell Cell::of(Message text, Tone tone) {
    return {.text = std::move(text), .tone = tone};
}

Cell Cell::verbatim(std::string_view text) {
    return {.text = Message::verbatim(text)};
}

Cell Cell::number(std::optional<double> value, NumberStyle style, Message ifMissing) {
    if (value) {
        return {.value = value, .style = style};
    }
    return {.tone = Tone::Muted, .hint = std::move(ifMissing)};
}

Cell Cell::count(std::size_t count, Tone toneIfAny) {
    return {
        .value = static_cast<double>(count), .style = NumberStyle::Count, .tone = count > 0 ? toneIfAny : Tone::Plain};
}

Cell Cell::status(Verdict verdict) {
    return {
        .text = verdictWord(verdict), .value = static_cast<double>(verdict), .tone = toneOf(verdict), .isStatus = true};
}

std::string Cell::display() const {
    if (!text.empty()) {
        return text.text();
    }
    return value ? formatNumber(*value, style) : "–";
}

std::string Cell::exact() const {
    return isNumber() ? formatNumber(*value, NumberStyle::Exact) : text.text();
}

}  // namespace npuwb
