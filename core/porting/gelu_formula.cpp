#include "core/porting/gelu_formula.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

double combine(std::string_view operation, double left, double right) {
    if (std::isnan(left) || std::isnan(right)) {
        return unknown;
    }
    return isAnyOf(operation, {"+", "add"})        ? left + right
           : operation == "-"                      ? left - right
           : isAnyOf(operation, {"*", "multiply"}) ? left * right
           : operation == "/"                      ? left / right
           : isAnyOf(operation, {"**", "pow"})     ? std::pow(left, right)
                                                   : unknown;
}

/// Evaluates a function of plain assignments and arithmetic. Anything else gives NaN.
class Arithmetic {
public:
    Arithmetic(const Script& script, const Tracer& tracer) : script_(script), tracer_(tracer) {}

    double resultOf(Node function, double argument) {
        const Node parameter = function.field("parameters").firstChild();
        locals_ = {{(parameter.is("identifier") ? parameter : parameter.firstChild()).text(), argument}};
        for (const Node statement : function.field("body").children()) {
            const Node code = statement.firstChild();
            if (statement.is("return_statement")) {
                return valueOf(code, 0);
            }
            if (isDocstring(statement)) {
                continue;
            }
            const double value = code.is("assignment") ? valueOf(code.field("right"), 0) : unknown;
            if (std::isnan(value) || !code.firstChild().is("identifier")) {
                break;
            }
            locals_[code.firstChild().text()] = value;
        }
        return unknown;
    }

private:
    double valueOf(Node expression, int depth) const {
        constexpr int deepest = 32;
        expression = withoutParentheses(expression);
        if (depth > deepest) {
            return unknown;
        }
        if (expression.isAnyOf({"integer", "float"})) {
            return parseNumber(expression.text()).value_or(unknown);
        }
        if (isAnyOf(script_.nameOf(expression), {"math.pi", "numpy.pi"})) {
            return std::numbers::pi;
        }
        if (expression.is("identifier")) {
            return valueOfName(expression, depth);
        }
        if (expression.is("binary_operator")) {
            return combine(operatorOf(expression), valueOf(expression.field("left"), depth + 1),
                           valueOf(expression.field("right"), depth + 1));
        }
        return expression.is("call") ? valueOfCall(Call(expression), depth) : unknown;
    }

    double valueOfName(Node name, int depth) const {
        if (const auto local = locals_.find(name.text()); local != locals_.end()) {
            return local->second;
        }
        const std::vector<Node> origins = tracer_.originsOf(name);
        return origins.size() == 1 ? valueOf(origins.front(), depth + 1) : unknown;
    }

    double valueOfCall(const Call& call, int depth) const {
        const std::string_view callee = script_.nameOf(call.callee());
        const std::vector<Argument>& arguments = call.arguments();
        if (arguments.empty() || !isWithin(callee, {"tf", "math", "numpy"})) {
            return unknown;
        }
        const std::string_view name = callee.substr(callee.rfind('.') + 1);
        const double first = valueOf(arguments.front().value, depth + 1);
        // A cast to a fixed type would be lost when the body is replaced. A cast to the input's own type changes
        // nothing.
        const bool keepsType =
            arguments.size() == 1 || arguments[1].keyword == "name" || arguments[1].value.text().ends_with(".dtype");
        if (name == "constant" || (keepsType && isAnyOf(name, {"cast", "convert_to_tensor"}))) {
            return first;
        }
        return name == "tanh"         ? std::tanh(first)
               : name == "sqrt"       ? std::sqrt(first)
               : name == "square"     ? first * first
               : arguments.size() > 1 ? combine(name, first, valueOf(arguments[1].value, depth + 1))
                                      : unknown;
    }

    static std::string_view operatorOf(Node binary) {
        const std::size_t start = binary.range().begin;
        const std::size_t from = binary.field("left").range().end - start;
        const std::string_view between = binary.text().substr(from, binary.field("right").range().begin - start - from);
        const std::size_t first = std::min(between.find_first_not_of(" \t\r\n\\"), between.size());
        return between.substr(first, between.find_first_of(" \t\r\n\\#", first) - first);
    }

    const Script& script_;
    const Tracer& tracer_;
    std::map<std::string_view, double> locals_;
};

}  // namespace

bool computesTanhGelu(const Script& script, const Tracer& tracer, Node function) {
    // Loose enough for a square root of 2/pi that is written to four places.
    constexpr double tolerance = 1e-4;
    Arithmetic arithmetic(script, tracer);
    return std::ranges::all_of(std::array{-2.5, -0.6, 0.3, 1.7}, [&](double x) {
        const double gelu = 0.5 * x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
        return std::abs(arithmetic.resultOf(function, x) - gelu) <= tolerance;
    });
}

}  // namespace npuwb
