#pragma once

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <string_view>

namespace npuwb {

struct WireField {
    std::uint32_t number = 0;
    bool isBytes = false;
    /// Either `value` or the bytes are set, depending on the field's wire type.
    std::uint64_t value = 0;
    std::string_view bytes;
};

/// Visits the integer and length-delimited fields of a binary protobuf. Throws `protozero::exception`.
template <typename Visit>
void forEachWireField(std::string_view message, const Visit& visit) {
    protozero::pbf_reader reader(message.data(), message.size());
    while (reader.next()) {
        WireField field{.number = reader.tag()};
        if (reader.wire_type() == protozero::pbf_wire_type::varint) {
            field.value = reader.get_uint64();
        } else if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
            const protozero::data_view view = reader.get_view();
            field.isBytes = true;
            field.bytes = {view.data(), view.size()};
        } else {
            reader.skip();
            continue;
        }
        visit(field);
    }
}

/// The last field of that number; an absent one is zero and empty.
inline WireField wireField(std::string_view message, std::uint32_t number) {
    WireField found;
    forEachWireField(message, [&](const WireField& field) { found = field.number == number ? field : found; });
    return found;
}

}  // namespace npuwb
