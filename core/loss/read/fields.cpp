#include "core/loss/read/fields.h"

#include <cmath>
#include <utility>

#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/loss/read/names.h"

namespace npuwb {
namespace {

constexpr std::size_t mostWordsInName = 4;
constexpr std::string_view wideColon = "：";
constexpr std::string_view wideComma = "，";

bool startsLogWord(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

[[gnu::always_inline]] inline bool endsInAnyCase(std::string_view word, std::string_view lower) {
    return word.size() >= lower.size() && std::ranges::equal(word.substr(word.size() - lower.size()), lower,
                                                             [](char a, char b) { return a == b || a + 32 == b; });
}

bool isWordAmong(std::string_view word, std::initializer_list<std::string_view> options) {
    return std::ranges::any_of(
        options, [&](std::string_view option) { return word.size() == option.size() && endsInAnyCase(word, option); });
}

/// A 0 in `form` matches any digit.
bool startsLike(std::string_view text, std::string_view form) {
    return text.size() >= form.size() && std::ranges::equal(text.substr(0, form.size()), form, [](char c, char wanted) {
               return wanted == '0' ? isDigit(c) : c == wanted;
           });
}

class LossFieldScanner {
public:
    LossFieldScanner(std::string_view line, LossFields& fields) : line_(line), fields_(fields) {}

    void scan() {
        while (at_ < line_.size()) {
            if (take(wideColon) || take(wideComma)) {
                words_ = 0;
            } else if (startsLogWord(peek())) {
                readWord();
            } else if (isDigit(peek())) {
                takeWord();
                words_ = 0;
            } else {
                words_ = peek() == ' ' && peek(1) != ' ' ? words_ : 0;
                ++at_;
            }
        }
    }

private:
    char peek(std::size_t ahead = 0) const { return at_ + ahead < line_.size() ? line_[at_ + ahead] : '\0'; }
    std::string_view rest() const { return line_.substr(at_); }

    // Inlined, the test of its first character is nearly free.
    [[gnu::always_inline]] bool take(std::string_view text) {
        const bool found = peek() == text.front() && rest().starts_with(text);
        at_ += found ? text.size() : 0;
        return found;
    }

    void skipAny(std::string_view characters) {
        at_ = std::min(line_.find_first_not_of(characters, at_), line_.size());
    }

    std::string_view takeWord() {
        const std::size_t start = at_;
        for (;; ++at_) {
            const char c = peek();
            const bool joins =
                (c == '/' || c == '.' || c == '-' || c == '@') && (startsLogWord(peek(1)) || isDigit(peek(1)));
            if ((!startsLogWord(c) && !isDigit(c) && !joins) ||
                (c == wideColon.front() && (rest().starts_with(wideColon) || rest().starts_with(wideComma)))) {
                return line_.substr(start, at_ - start);
            }
        }
    }

    /// Stops before a timestamp, which the adapter's messages glue to the last number of a line.
    void skipDigits() {
        while (isDigit(peek()) && !(peek(4) == '-' && startsLike(rest(), "0000-00-00"))) {
            ++at_;
        }
    }

    std::optional<double> takeNumber(bool isValue) {
        const std::size_t start = at_;
        at_ += peek() == '-' || peek() == '+' ? 1 : 0;
        if (isWordAmong(rest().substr(0, 3), {"nan", "inf"})) {
            at_ += isWordAmong(rest().substr(0, 8), {"infinity"}) ? 8 : 3;
            return startsLogWord(peek()) ? std::nullopt : parseNumber(line_.substr(start, at_ - start));
        }
        const std::size_t digits = at_;
        skipDigits();
        // In "1,000.00" each comma is followed by three digits.
        const bool mayGroup = at_ > digits && at_ - digits <= 3 && line_[digits] != '0';
        bool isGrouped = false;
        for (; mayGroup && startsLike(rest(), ",000") && !isDigit(peek(4)); at_ += 4) {
            isGrouped = true;
        }
        if (take(".")) {
            skipDigits();
        } else if (at_ > digits && startsLike(rest(), ",0") && !isGrouped && isValue) {
            return takeDecimalComma(start);
        }
        // Older Windows runtimes print 1.#INF, 1.#QNAN and -1.#IND.
        if (take("#INF")) {
            return parseNumber(line_[start] == '-' ? "-inf" : "inf");
        }
        if (take("#QNAN") || take("#SNAN") || take("#IND")) {
            return parseNumber("nan");
        }
        const std::size_t sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
        if ((peek() | 0x20) == 'e' && isDigit(peek(1 + sign)) && !startsLike(rest(), "E0000 ")) {
            at_ += 1 + sign;
            skipDigits();
        }
        if (isGrouped) {
            std::string plain(line_.substr(start, at_ - start));
            std::erase(plain, ',');
            return parseNumber(plain);
        }
        return at_ == start ? std::nullopt : parseNumber(line_.substr(start, at_ - start));
    }

    std::optional<double> takeDecimalComma(std::size_t start) {
        ++at_;
        skipDigits();
        return peek() == '.' && isDigit(peek(1)) ? std::nullopt : parseNumber(line_.substr(start, at_ - start), ',');
    }

    /// How likely the word is to name a step counter. 0 if it does not.
    static int stepRank(std::string_view word) {
        if (endsInAnyCase(word, "step") && !endsInAnyCase(word, "/step") && !endsInAnyCase(word, "per_step")) {
            return isWordAmong(word, {"global_step", "total_step"}) ? 4 : 3;
        }
        if (isWordAmong(word,
                        {"steps", "global_steps", "iter", "iters", "iteration", "iterations", "itr", "迭代", "步数"})) {
            return 2;
        }
        return isWordAmong(word, {"batch"}) ? 1 : 0;
    }

    /// False if no count follows. Only an epoch may be a fraction.
    bool readCounter(int rank) {
        skipAny(" \t[({#'\"");
        const std::optional<double> count = isDigit(peek()) ? takeNumber(false) : std::nullopt;
        if (!count || !std::isfinite(*count) || (*count != std::floor(*count) && (rank > 0 || startsLogWord(peek())))) {
            return false;
        }
        if (rank == 0) {
            fields_.epoch = fields_.epoch.value_or(*count);
        } else if (rank > stepRank_) {
            stepRank_ = rank;
            fields_.step = count;
        }
        return true;
    }

    bool readValue(std::string_view name) {
        skipAny(" \t");
        if (take("<tf.Tensor")) {
            at_ = std::min(line_.find("numpy=", at_), line_.size());
            take("numpy=");
        }
        take("tf.Tensor(") || take("array(") || take("tensor(") || take("np.float32(") || take("np.float64(");
        skipAny(" [({'\"");
        const std::optional<double> value = takeNumber(true);
        const bool isTimeOrVersion = (peek() == ':' || peek() == '.') && isDigit(peek(1));
        if (!value || isTimeOrVersion || (endsInAnyCase(name, "cost") && isAtTimeUnit())) {
            return false;
        }
        const bool isEvaluation = evaluationWord_ < static_cast<std::size_t>(name.data() - line_.data());
        fields_.values.push_back({name, *value, isEvaluation});
        if (const std::optional<double> broken = mentionsLoss(name) ? nonFiniteAfterValue() : std::nullopt) {
            fields_.values.push_back({name, *broken, isEvaluation});
        }
        return true;
    }

    /// A loss can be several numbers: "[0.3, nan]", "0.3/nan" or "0.3 (nan)".
    std::optional<double> nonFiniteAfterValue() {
        constexpr int mostNumbers = 16;
        // Searched once, since one line can contain a whole run.
        afterLastN_ = afterLastN_ ? *afterLastN_ : line_.find_last_of("nN") + 1;
        if (*afterLastN_ <= at_) {
            return std::nullopt;
        }
        const std::size_t end = at_;
        std::optional<double> value = 0;
        for (int count = 0; count < mostNumbers && value && std::isfinite(*value); ++count) {
            skipAny(" ,/(");
            value = takeNumber(false);
        }
        skipAny(" ");
        const bool isFound = value && !std::isfinite(*value) && !startsLogWord(peek());
        at_ = end;
        return isFound ? value : std::nullopt;
    }

    /// The brackets of "loss(val): 0.5" belong to its name.
    void takeQualifier() {
        constexpr std::size_t longest = 16;
        const std::string_view ahead = rest().substr(0, longest);
        const std::size_t close = peek() == '(' || peek() == '[' ? ahead.find_first_of(")]") : std::string_view::npos;
        if (close != std::string_view::npos && (peek(close + 1) == ':' || peek(close + 1) == '=')) {
            at_ += close + 1;
        }
    }

    bool isAtTimeUnit() {
        const std::size_t end = at_;
        skipAny(" (");
        const bool isUnit = isWordAmong(takeWord(), {"s", "ms", "us", "sec", "secs", "second", "seconds", "min"});
        at_ = end;
        return isUnit;
    }

    /// Follows which phase of the run the line speaks of.
    void notePhase(std::string_view word, std::size_t start) {
        const char first = static_cast<char>(word.front() | 0x20);
        if (first != 't' && first != 'v' && first != 'e') {
            return;
        }
        if (isWordAmong(word, {"train", "training"})) {
            evaluationWord_ = std::string_view::npos;
        } else if (isEvaluationWord(lowerCase(word))) {
            evaluationWord_ = start;
        }
    }

    /// "Loss at step 10: 0.5" puts the counter between the name and its value.
    void readValueAfterCounter() {
        const std::size_t end = at_;
        const bool isStated = take(":") || take(wideColon) || take(" is ") || take(" = ");
        if (!isStated || !readValue(lossWithoutValue_)) {
            at_ = end;
        }
        lossWithoutValue_ = {};
    }

    void readWord() {
        const std::size_t start = at_;
        const std::string_view word = takeWord();
        const bool mayBeLoss = mentionsLoss(word);
        if (mayBeLoss) {
            takeQualifier();
        }
        const std::size_t end = at_;
        if (words_ == 0 || words_ == mostWordsInName) {
            nameStart_ = start;
            words_ = 0;
        }
        ++words_;
        notePhase(word, start);
        const bool isRate = std::exchange(followsPer_, isWordAmong(word, {"per"}));
        skipAny("'\"");
        skipAny(" \t");
        const bool isSourceLine =
            peek() == ':' && isDigit(peek(1)) && contains(word, ".") && !endsInAnyCase(word, "loss");
        const bool isStated =
            (!isSourceLine && take(":")) || take("=") || take(wideColon) || take("is:") || take("is ") || take("->");
        const int rank = stepRank(word);
        const bool isCounter = !isRate && (rank > 0 || isWordAmong(word, {"epoch"}));
        const bool isLoss = endsInAnyCase(word, "loss");
        const std::string_view name = line_.substr(nameStart_, end - nameStart_);
        if (isCounter ? readCounter(rank) : (isStated || mayBeLoss) && readValue(name)) {
            if (isCounter && !lossWithoutValue_.empty()) {
                readValueAfterCounter();
            }
            // In "val loss: 1, loss: 2", the word belongs to one name alone.
            if (!isCounter && evaluationWord_ >= nameStart_) {
                evaluationWord_ = std::string_view::npos;
            }
            lossWithoutValue_ = {};
            words_ = 0;
            return;
        }
        if (isLoss && isStated) {
            fields_.unreadLoss = name;
            fields_.isUnreadAWord = startsLogWord(peek()) && !isWordAmong(takeWord(), {"none", "null", "na", "n/a"});
        }
        at_ = end;
        if (isLoss) {
            lossWithoutValue_ = isStated ? std::string_view() : name;
        } else if (!isWordAmong(word, {"at", "after", "for", "in", "one", "batch"})) {
            lossWithoutValue_ = {};
        }
        // Log levels, the unit of the previous number, and a number such as "lr0.03" are not part of the next name.
        if (isWordAmong(word,
                        {"info", "debug", "warning", "s", "ms", "sec", "secs", "seconds", "and", "the", "with"}) ||
            (start > 1 && isDigit(line_[start - 2]) && isWordAmong(word, {"min", "mins", "minutes", "h"})) ||
            (isDigit(word.back()) && contains(word, ".")) || endsInAnyCase(word, "/sec") || endsInAnyCase(word, "/s") ||
            endsInAnyCase(word, "/step")) {
            words_ = 0;
        }
    }

    std::string_view line_;
    LossFields& fields_;
    std::string_view lossWithoutValue_;
    std::size_t at_ = 0;
    std::size_t nameStart_ = 0;
    std::size_t words_ = 0;
    std::size_t evaluationWord_ = std::string_view::npos;
    std::optional<std::size_t> afterLastN_;
    int stepRank_ = 0;
    bool followsPer_ = false;
};

}  // namespace

void scanLossFields(std::string_view line, LossFields& fields) {
    fields.step = fields.epoch = std::nullopt;
    fields.values.clear();
    fields.unreadLoss = {};
    LossFieldScanner(line, fields).scan();
    // An Estimator's evaluation.
    if (contains(line, "Saving dict for global step")) {
        std::ranges::for_each(fields.values, [](LossField& field) { field.isEvaluation = true; });
    }
}

bool mentionsLoss(std::string_view name) {
    for (; name.size() >= 4; name.remove_suffix(1)) {
        const char last = static_cast<char>(name.back() | 0x20);
        if ((last == 's' && endsInAnyCase(name, "loss")) || (last == 't' && endsInAnyCase(name, "cost")) ||
            (name.back() == '\xB1' && name.ends_with("损失"))) {
            return true;
        }
    }
    return false;
}

std::size_t findTimestamp(std::string_view text) {
    for (std::size_t dash = text.find('-', 4); dash != std::string_view::npos; dash = text.find('-', dash + 1)) {
        if (startsLike(text.substr(dash - 4), "0000-00-00")) {
            return dash - 4;
        }
    }
    return text.size();
}

}  // namespace npuwb
