#pragma once

#include "core/porting/rule_context.h"

// Loops inside tf.function that read batches from an iterator.
namespace npuwb::rules {

/// A function, and the call that enters it.
struct CallFrame {
    Node function;
    /// It may only pass the function on, as `strategy.run` does.
    Node call;
    bool isDirect = true;
};

struct GraphLoop {
    /// Null if the function has no such loop.
    Node loop;
    /// The number of batches that one call reads. Null unless the loop is `for _ in tf.range(count)` and reads one
    /// batch from each iterator in each step.
    Node count;
    /// From the tf.function down to the function that contains the loop.
    std::vector<CallFrame> frames;
    /// The functions that are traced with it.
    std::vector<Node> traced;
};

GraphLoop findGraphLoop(const RuleContext& context, Node function);

/// The loop's count as a Python expression that is valid right above a call of its tf.function. Empty if there is none.
std::string spellCountAt(const RuleContext& context, GraphLoop loop, Node call);

}  // namespace npuwb::rules
