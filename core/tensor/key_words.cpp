#include "core/tensor/key_words.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

using KeyWords = std::initializer_list<std::string_view>;

std::string_view lastPartOf(std::string_view key) {
    const std::size_t dot = key.substr(0, key.find_last_not_of('.')).rfind('.');
    return dot == std::string_view::npos ? key : key.substr(dot + 1);
}

/// Splits "imageIds" and "top1" too, and takes a plural for its singular.
bool hasKeyWord(std::string_view key, KeyWords wanted) {
    // This is also called for a table's first cell, which can be megabytes long.
    key = key.substr(0, 256);
    std::string spaced;
    for (std::size_t i = 0; i < key.size(); ++i) {
        const bool startsWord = i > 0 && key[i] >= 'A' && key[i] <= 'Z' && key[i - 1] >= 'a' && key[i - 1] <= 'z';
        spaced.append(startsWord ? " " : "").push_back(isDigit(key[i]) ? ' ' : key[i]);
    }
    return std::ranges::any_of(wordsOf(spaced), [&](std::string_view word) {
        return isAmong(word, wanted) || (word.ends_with('s') && isAmong(word.substr(0, word.size() - 1), wanted));
    });
}

bool hasKeyPart(std::string_view key, KeyWords parts) {
    const std::string lower = lowerCase(key);
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(lower, part); });
}

}  // namespace

bool isCounterKey(std::string_view key) {
    // The last is "序号" as Excel saves it on a Chinese system, and as `displayable` then shows it.
    return isAnyOf(lowerCase(lastPartOf(key)),
                   {"(index)", "index", "idx", "row", "no", "no.", "unnamed: 0", "序号", "\\xd0\\xf2\\xba\\xc5"});
}

bool isIdKey(std::string_view key) {
    key = lastPartOf(key);
    return !isAnswerKey(key) &&
           !hasKeyWord(key, {"category", "term", "input", "type", "word", "width", "height", "size", "count", "num"}) &&
           (hasKeyWord(key, {"id", "uid", "uuid", "qid", "file", "filename", "fname", "path", "image", "img", "sample",
                             "timestamp", "date", "frame", "utt", "url", "item", "user", "query"}) ||
            hasKeyPart(key, {"编号", "文件", "样本"}));
}

bool isScoreKey(std::string_view key) {
    return hasKeyWord(lastPartOf(key),
                      {"pred",       "predict", "predicted", "prediction", "label",   "class",       "classes",
                       "cls",        "y",       "score",     "prob",       "proba",   "probability", "probabilities",
                       "confidence", "conf",    "logit",     "softmax",    "sigmoid", "mask"});
}

bool isLogitKey(std::string_view key) {
    return hasKeyWord(lastPartOf(key), {"logit"});
}

bool isClassKey(std::string_view key) {
    return hasKeyWord(lastPartOf(key), {"class", "classes", "cls", "label", "category", "term", "tag", "variable"}) ||
           hasKeyPart(lastPartOf(key), {"类别", "标签"});
}

bool isProseKey(std::string_view key) {
    key = lastPartOf(key);
    return hasKeyWord(key.substr(key.find_last_of("_ ") + 1),
                      {"text", "transcript", "transcription", "caption", "translation", "sentence", "word", "hyp",
                       "hypothesis", "reply", "response", "ocr", "plate"});
}

bool isAnswerKey(std::string_view key) {
    return isScoreKey(key) || isProseKey(key) ||
           hasKeyWord(lastPartOf(key), {"output", "out", "result", "answer", "decoded", "generated", "token", "tag",
                                        "top", "topk", "argmax", "detection", "loss", "perplexity"}) ||
           hasKeyPart(lastPartOf(key), {"预测", "类别", "标签", "结果"});
}

bool isColumnListKey(std::string_view key) {
    return hasKeyPart(lastPartOf(key), {"class", "label", "column", "term", "categor", "vocab", "goname"});
}

bool isRunFigureKey(std::string_view key) {
    const std::string_view first = key.substr(0, key.find('.'));
    if (first.size() < key.size()) {
        return hasKeyWord(
            first, {"meta", "metadata", "config", "args", "timing", "env", "environment", "perf", "performance"});
    }
    return !hasKeyWord(key, {"predicted", "pred"}) &&
           hasKeyWord(key, {"version", "device", "pid", "time", "runtime", "timestamp", "seconds", "sec", "ms",
                            "elapsed", "duration", "latency", "latencies", "throughput", "fps"});
}

bool isRunFactKey(std::string_view key) {
    const bool isPlace = hasKeyWord(key, {"dir", "checkpoint"}) ||
                         (hasKeyWord(key, {"path", "file"}) &&
                          hasKeyWord(key, {"output", "out", "result", "model", "log", "save", "weight"}));
    return isRunFigureKey(key) ||
           (!contains(key, ".") &&
            (isPlace ||
             (!isAnswerKey(key) && hasKeyWord(key, {"date", "created", "host", "hostname", "platform", "backend",
                                                    "framework", "mode", "precision", "dtype", "note", "comment",
                                                    "error", "warning", "model", "run", "source"}))));
}

bool isTruthKey(std::string_view key) {
    return lastPartOf(key) == "Y" || isAnyOf(lowerCase(lastPartOf(key)), {"y_true", "targets", "ground_truth"});
}

bool looksLikeRowId(std::string_view key) {
    const bool isLayerName =
        key.ends_with(":0") ||
        hasKeyWord(key.substr(0, key.find_first_of("_./")),
                   {"output", "out",   "identity", "dense",  "conv",  "layer", "head",       "block",
                    "stage",  "logit", "prob",     "pred",   "score", "box",   "boxes",      "feature",
                    "top",    "loss",  "arr",      "tensor", "x",     "y",     "partitioned"});
    return (!isLayerName && std::ranges::any_of(key, isDigit)) ||
           hasKeyPart(key, {".jpg", ".jpeg", ".png", ".wav", ".bin"});
}

}  // namespace npuwb
