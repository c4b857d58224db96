#include "core/io/zip_archive.h"

#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/files.h"
#include "core/io/spool_folder.h"

namespace npuwb {

/// Feeds libzip from a `ByteSource`.
struct ZipArchive::Handle {
    Bytes file;
    std::uint64_t position = 0;
    zip_error_t error{};
    std::unique_ptr<zip_t, decltype(&zip_discard)> archive{nullptr, zip_discard};
    std::mutex mutex;

    zip_int64_t read(void* data, zip_uint64_t length) {
        const std::uint64_t count = std::min(length, file->size() - position);
        try {
            file->read(position, {static_cast<char*>(data), count});
        } catch (const Error&) {
            zip_error_set(&error, ZIP_ER_READ, EIO);
            return -1;
        }
        position += count;
        return static_cast<zip_int64_t>(count);
    }

    static zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        Handle& self = *static_cast<Handle*>(state);
        switch (command) {
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
        case ZIP_SOURCE_OPEN: self.position = 0; return 0;
        case ZIP_SOURCE_READ: return self.read(data, length);
        case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(self.position);
        case ZIP_SOURCE_ERROR: return zip_error_to_data(&self.error, data, length);
        case ZIP_SOURCE_SEEK: {
            const zip_int64_t target =
                zip_source_seek_compute_offset(self.position, self.file->size(), data, length, &self.error);
            self.position = target < 0 ? self.position : static_cast<std::uint64_t>(target);
            return target < 0 ? -1 : 0;
        }
        case ZIP_SOURCE_STAT: {
            auto* status = static_cast<zip_stat_t*>(data);
            zip_stat_init(status);
            status->size = self.file->size();
            status->valid = ZIP_STAT_SIZE;
            return sizeof(zip_stat_t);
        }
        default: return 0;
        }
    }

    Error damaged(const char* reason) const {
        return Error::in(file->name(),
                         msg("the zip archive is truncated or damaged ({}). Copy or write the file again.", reason));
    }

    /// Hands over the member in blocks until `take` returns false.
    void stream(const Member& member, std::size_t blockSize, const std::function<bool(std::string_view)>& take) {
        const std::scoped_lock lock(mutex);
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(zip_fopen_index(archive.get(), member.index, 0),
                                                                       zip_fclose);
        if (!entry) {
            throw damaged(zip_strerror(archive.get()));
        }
        std::string block(blockSize, '\0');
        for (zip_int64_t count = 1; count > 0;) {
            count = zip_fread(entry.get(), block.data(), block.size());
            if (count < 0) {
                throw damaged(zip_file_strerror(entry.get()));
            }
            if (!take({block.data(), static_cast<std::size_t>(count)})) {
                return;
            }
        }
    }
};

bool isZip(const ByteSource& bytes) {
    const std::string magic = bytes.slice(0, 4);
    return magic == "PK\3\4" || magic == "PK\5\6";
}

ZipArchive::ZipArchive(const Bytes& file) : handle_(std::make_unique<Handle>()) {
    handle_->file = file;
    zip_error_t error;
    zip_error_init(&error);
    const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> errorOwner(&error, zip_error_fini);
    zip_source_t* source = zip_source_function_create(Handle::serve, handle_.get(), &error);
    handle_->archive.reset(source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error));
    if (!handle_->archive) {
        zip_source_free(source);
        throw handle_->damaged(zip_error_strerror(&error));
    }
    const auto count = static_cast<std::uint64_t>(zip_get_num_entries(handle_->archive.get(), 0));
    for (std::uint64_t index = 0; index < count; ++index) {
        if (zip_stat_t status; zip_stat_index(handle_->archive.get(), index, 0, &status) == 0) {
            members_.push_back({status.name, status.size, index});
        }
    }
}

ZipArchive::~ZipArchive() = default;

std::string ZipArchive::peek(const Member& member, std::size_t count) const {
    std::string head;
    handle_->stream(member, count, [&](std::string_view block) {
        head = block;
        return false;
    });
    return head;
}

Bytes ZipArchive::unpack(const Member& member, const Job& job) const {
    const std::string name = handle_->file->name() + ":" + member.name;
    requireSpoolRoom(name, member.size);
    Progress progress(job, msg("Unpacking {}", fileName(handle_->file->name())), member.size);
    Spool unpacked(name);
    handle_->stream(member, std::min(mebibyte, member.size) + 1, [&](std::string_view block) {
        if (unpacked.size() + block.size() > member.size) {
            throw handle_->damaged("a member is longer than its stated size");
        }
        unpacked.append(block);
        progress.advance(block.size());
        return true;
    });
    return unpacked.finish();
}

}  // namespace npuwb
