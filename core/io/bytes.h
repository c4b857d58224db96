#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace npuwb {

/// Bytes that any thread can read at any offset: a file, or something in memory.
class ByteSource {
public:
    ByteSource(std::string name, std::uint64_t size) : name_(std::move(name)), size_(size) {}
    virtual ~ByteSource() = default;

    /// What error messages call it.
    const std::string& name() const { return name_; }
    std::uint64_t size() const { return size_; }

    /// Fills all of `out`, or throws. The range must lie within `size()`.
    virtual void read(std::uint64_t offset, std::span<char> out) const = 0;

    /// At most `count` bytes; fewer at the end.
    std::string slice(std::uint64_t offset, std::uint64_t count) const;

private:
    std::string name_;
    std::uint64_t size_;
};

using Bytes = std::shared_ptr<const ByteSource>;

Bytes bytesInMemory(std::string name, std::string content);
Bytes withoutPrefix(const Bytes& bytes, std::uint64_t prefixSize);

/// Paths with this prefix name a file of `resources/samples`.
constexpr std::string_view samplePrefix = "sample:";

/// Opens a file for reading in blocks. It is never mapped, since a mapped file that shrinks kills the process.
Bytes openFile(const std::string& path);

/// Collects unpacked or converted bytes: in memory while they are few, then in a nameless temporary file.
class Spool {
public:
    explicit Spool(std::string name);
    ~Spool();

    void append(std::string_view bytes);
    std::uint64_t size() const { return size_; }
    Bytes finish();

private:
    struct Overflow;
    std::string name_;
    std::string memory_;
    std::unique_ptr<Overflow> overflow_;
    std::uint64_t size_ = 0;
};

}  // namespace npuwb
