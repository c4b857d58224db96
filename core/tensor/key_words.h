#pragma once

#include <string_view>

namespace npuwb {

// What the words of a key or a column's title say about its content. Of a dotted path, the last part counts.

/// "index", "row": numbers that only count the rows.
bool isCounterKey(std::string_view key);
/// "id", "file", "timestamp": it tells the inputs apart. "class_id" does not.
bool isIdKey(std::string_view key);
/// "logits", "probs", "Y_hat": decisions may be read from it.
bool isScoreKey(std::string_view key);
bool isLogitKey(std::string_view key);
/// "class", "term", "variable": in a long table, it says which class a row is for.
bool isClassKey(std::string_view key);
/// "text", "caption": it is text, even where it looks like numbers.
bool isProseKey(std::string_view key);
/// A score key, a prose key, "output" and the like: the value comes from a model.
bool isAnswerKey(std::string_view key);
/// "classes", "terms": it may list the names of the columns.
bool isColumnListKey(std::string_view key);
/// "seconds", "config.batch": a number under it describes the run. Of a path, only the first part counts.
bool isRunFigureKey(std::string_view key);
/// Like `isRunFigureKey`, but for text, which has more such keys: "device", "model", "path".
bool isRunFactKey(std::string_view key);
/// "y_true", "targets": the right answers, which no run computes.
bool isTruthKey(std::string_view key);

/// "img_7.jpg" and "2W83-E", but not "logits" or "output_1". This takes the key of one JSON object, not a path.
bool looksLikeRowId(std::string_view key);

}  // namespace npuwb
