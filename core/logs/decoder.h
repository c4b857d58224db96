#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/message.h"
#include "core/io/text_decoding.h"

namespace npuwb {

class GzipStream;

/// True if the text has many control characters, not counting those of colours and progress bars.
bool isBinaryLogHead(std::string_view head);

/// Turns a log's bytes into text as they arrive: unpacks gzip, decodes, and corrects line ends. Unlike
/// `gunzipIfPacked` and `decodeText`, it needs no whole file, and gives what comes before any damage.
class LogDecoder {
public:
    LogDecoder(std::function<void(std::string_view)> onText, bool takesBinary, std::string encoding = {});
    ~LogDecoder();

    void feed(std::string_view bytes);
    void finish();

    /// Once set, further bytes are ignored.
    const Message& problem() const { return problem_; }
    bool isArchive() const { return isArchive_; }
    bool isBinary() const { return isBinary_; }

private:
    void unpack(std::string_view bytes);
    void takeUnpacked(std::string_view bytes);
    void readHead();
    void convert(std::string_view bytes);

    std::function<void(std::string_view)> onText_;
    bool takesBinary_;
    std::string encoding_;
    std::string magic_;
    std::unique_ptr<GzipStream> gzip_;
    /// Collects the start of the file until there is enough to detect its format.
    std::string pending_;
    bool hasHead_ = false;
    std::optional<TextDecoder> decoder_;
    bool endsLinesInReturn_ = false;
    bool isArchive_ = false;
    bool isBinary_ = false;
    Message problem_;
};

}  // namespace npuwb
