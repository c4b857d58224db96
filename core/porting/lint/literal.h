#pragma once

#include "core/adapter/option_catalogue.h"
#include "core/porting/script.h"

namespace npuwb::lint {

/// What is certain about an expression's value.
struct Literal {
    enum class Type { Unknown, None, Switch, Integer, Text, Bytes };

    Type type = Type::Unknown;
    /// May be missing even if the type is known, as for `str(size)`.
    std::optional<OptionValue> value;
    /// Where the value is written out.
    Node spelled;
    /// For `a if c else b`: the literal of each branch.
    std::vector<Literal> alternatives;

    const std::string* text() const { return value ? std::get_if<std::string>(&*value) : nullptr; }
};

/// Sees through `tf.compat.as_bytes`, `encode`, `str`, `bytes`, and names that are bound once.
Literal literalOf(const Script& script, Node expression);

/// Resolves the escapes that Python and C++ share. Nothing if there is one whose meaning depends on an encoding.
std::optional<std::string> withoutEscapes(std::string_view written);

/// The inside of the quotes, if a string is written in one piece without escapes.
std::optional<TextRange> plainContentOf(Node string);

}  // namespace npuwb::lint
