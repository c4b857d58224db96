#pragma once

#include "core/source/syntax_tree.h"

// Which pieces of Python or C++ run together, as far as their nesting shows.
namespace npuwb::lint {

/// Whether one of the two cannot run without the other. Two separate `if` statements are not one path.
bool areOnOnePath(Node first, Node second);

/// Whether they are in different branches of one `if`.
bool areAlternatives(Node first, Node second);

/// Whether, in one function, `later` runs after `earlier` whenever both run, and both can.
bool runsAfter(Node later, Node earlier);

}  // namespace npuwb::lint
