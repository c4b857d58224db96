#include "core/source/text_edit.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace npuwb {

EditedText applyEdits(std::string_view text, std::span<const TextEdit> edits) {
    std::vector<std::size_t> order(edits.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        return std::tuple(edits[i].range.begin, !edits[i].range.empty(), edits[i].order);
    });

    EditedText edited{.placed = std::vector<TextRange>(edits.size())};
    std::size_t copied = 0;
    const TextEdit* previous = nullptr;
    TextRange placed;
    for (const std::size_t index : order) {
        const TextEdit& edit = edits[index];
        if (previous == nullptr || edit != *previous) {
            if (edit.range.begin < copied || edit.range.end > text.size()) {
                throw std::logic_error("edits overlap");
            }
            edited.text += text.substr(copied, edit.range.begin - copied);
            placed.begin = edited.text.size();
            if (previous != nullptr && previous->range == edit.range && !previous->joiner.empty()) {
                edited.text += edit.joiner;
            }
            edited.text += edit.text;
            placed.end = edited.text.size();
            copied = edit.range.end;
        }
        edited.placed[index] = placed;
        previous = &edit;
    }
    edited.text += text.substr(copied);
    return edited;
}

}  // namespace npuwb
