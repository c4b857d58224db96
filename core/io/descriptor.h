#pragma once

#include <string_view>
#include <utility>

namespace npuwb {

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    int number() const { return number_; }
    bool isOpen() const { return number_ >= 0; }

    /// False, with `errno` set, if not all of it could be written.
    bool writeAll(std::string_view bytes) const;

private:
    int number_;
};

}  // namespace npuwb
