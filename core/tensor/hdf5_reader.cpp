#include "core/tensor/hdf5_reader.h"

#include <hdf5.h>

#include <cstring>
#include <filesystem>
#include <mutex>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

/// Owns an identifier of the library.
class Hdf5Id {
public:
    explicit Hdf5Id(hid_t id) : id_(id) {}
    Hdf5Id(const Hdf5Id&) = delete;
    Hdf5Id& operator=(const Hdf5Id&) = delete;
    ~Hdf5Id() {
        if (id_ >= 0) {
            H5Idec_ref(id_);
        }
    }

    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

/// The file is open only while this lives: the library would go on using what it has cached of a rewritten file.
class Hdf5Visit {
public:
    Hdf5Visit(const Bytes& file, bool byName) : lock_(libraryMutex()), file_(openHdf5(file, byName)) {
        if (file_ < 0) {
            throw Error::in(file->name(), msg("this HDF5 file is truncated or damaged. Check that the run closed it, "
                                              "and copy it again."));
        }
    }

    hid_t file() const { return file_; }

private:
    /// Not every build of the library is safe for threads.
    static std::mutex& libraryMutex() {
        static std::mutex mutex;
        return mutex;
    }

    static hid_t openHdf5(const Bytes& file, bool byName) {
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
        H5PLset_loading_state(0);
        const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
        H5Pset_file_locking(access, false, true);
        if (!byName) {
            requireMemory(file->name(), 3 * file->size());
            std::string image = file->slice(0, file->size());
            H5Pset_fapl_core(access, mebibyte, false);
            H5Pset_file_image(access, image.data(), image.size());
        }
        return H5Fopen(byName ? file->name().c_str() : "/dev/null/image", H5F_ACC_RDONLY, access);
    }

    std::scoped_lock<std::mutex> lock_;
    Hdf5Id file_;
};

std::optional<DType> numberTypeOf(hid_t type) {
    const std::size_t size = H5Tget_size(type);
    const H5T_class_t family = H5Tget_class(type);
    // h5py saves booleans as an enumeration.
    if ((family == H5T_INTEGER || family == H5T_ENUM) && size <= 8 && std::has_single_bit(size)) {
        return parseDType((H5Tget_sign(type) == H5T_SGN_NONE ? "uint" : "int") + std::to_string(8 * size));
    }
    std::size_t fractionBits = 0;
    if (family == H5T_FLOAT && H5Tget_fields(type, nullptr, nullptr, nullptr, nullptr, &fractionBits) >= 0) {
        for (const auto& [dtype, bits] :
             {std::pair(DType::Float32, 23U), {DType::Float16, 10U}, {DType::BFloat16, 7U}, {DType::Float64, 52U}}) {
            if (bits == fractionBits && dtypeSize(dtype) == size) {
                return dtype;
            }
        }
    }
    return std::nullopt;
}

class Hdf5Dataset {
public:
    Hdf5Dataset(hid_t file, const std::string& path, std::string name)
        : name_(std::move(name)),
          data_(H5Dopen2(file, path.c_str(), H5P_DEFAULT)),
          type_(H5Dget_type(data_)),
          space_(H5Dget_space(data_)),
          creation_(H5Dget_create_plist(data_)),
          sizes_(static_cast<std::size_t>(std::max(0, H5Sget_simple_extent_ndims(space_)))) {
        H5Sget_simple_extent_dims(space_, sizes_.data(), nullptr);
    }

    Shape shape() const { return {sizes_.begin(), sizes_.end()}; }
    bool isText() const { return H5Tget_class(type_) == H5T_STRING; }
    std::optional<DType> dtype() const { return numberTypeOf(type_); }

    Array read(const Bytes& file, const Job& job) const {
        if (H5Pget_external_count(creation_) > 0 || H5Pget_layout(creation_) == H5D_VIRTUAL) {
            throw Error::in(name_, storedElsewhere());
        }
        if (H5Sget_simple_extent_npoints(space_) == 0 || H5Dget_storage_size(data_) == 0) {
            throw emptyFile(name_);
        }
        const std::optional<std::size_t> bytes = checkedByteCount(shape(), H5Tget_size(type_));
        if (!bytes || (!isText() && !dtype())) {
            throw Error::in(name_,
                            msg("it contains neither plain numbers nor text. Save each field as a separate dataset."));
        }
        if (isText()) {
            return textArray(shape(), readTexts());
        }
        const haddr_t offset = H5Dget_offset(data_);
        const bool isInOnePiece = offset <= file->size() && *bytes <= file->size() - offset;
        const std::endian order = H5Tget_order(type_) == H5T_ORDER_BE ? std::endian::big : std::endian::little;
        return {.tensor = Tensor::fromBytes(shape(), *dtype(),
                                            isInOnePiece ? withoutPrefix(file, offset) : unpack(*bytes, job), order)};
    }

    static Message storedElsewhere() {
        return msg("its values are stored in an external file, which is not opened. Save the values in this file.");
    }

private:
    void requireRead(herr_t status) const {
        if (status < 0) {
            throw Error::in(name_, msg("its values cannot be read. Save it again without compression, or with gzip."));
        }
    }

    /// A band of rows at a time, so that memory stays bounded.
    Bytes unpack(std::size_t bytes, const Job& job) const {
        // No compression reaches this ratio, so most of the dataset was never written.
        if (bytes / 2000 > H5Dget_storage_size(data_)) {
            throw emptyFile(name_);
        }
        const std::size_t rows = sizes_.empty() ? 1 : sizes_.front();
        const std::size_t bandRows = std::max<std::size_t>(1, 32 * mebibyte / (bytes / rows));
        requireMemory(name_, bandRows * (bytes / rows));
        Spool values(name_);
        std::vector<hsize_t> start(sizes_.size());
        std::vector<hsize_t> count = sizes_;
        for (std::size_t first = 0; first < rows; first += bandRows) {
            job.throwIfCancelled();
            std::string band(std::min(bandRows, rows - first) * (bytes / rows), '\0');
            if (!sizes_.empty()) {
                start.front() = first;
                count.front() = std::min(bandRows, rows - first);
                H5Sselect_hyperslab(space_, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
            }
            const Hdf5Id target(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
            requireRead(H5Dread(data_, type_, target, space_, H5P_DEFAULT, band.data()));
            values.append(band);
        }
        return values.finish();
    }

    std::vector<std::string> readTexts() const {
        const std::size_t count = elementCount(shape());
        const std::size_t size = H5Tget_size(type_);
        requireMemory(name_, checkedByteCount(shape(), 2 * size + sizeof(std::string)).value_or(SIZE_MAX));
        std::vector<std::string> texts;
        if (H5Tis_variable_str(type_) > 0) {
            std::vector<char*> strings(count);
            requireRead(H5Dread(data_, type_, H5S_ALL, H5S_ALL, H5P_DEFAULT, strings.data()));
            for (char* string : strings) {
                texts.emplace_back(string == nullptr ? "" : string);
                H5free_memory(string);
            }
            return texts;
        }
        std::string padded(count * size, '\0');
        requireRead(H5Dread(data_, type_, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()));
        for (std::size_t first = 0; first < padded.size(); first += size) {
            texts.emplace_back(&padded[first], ::strnlen(&padded[first], size));
        }
        return texts;
    }

    std::string name_;
    Hdf5Id data_;
    Hdf5Id type_;
    Hdf5Id space_;
    Hdf5Id creation_;
    std::vector<hsize_t> sizes_;
};

struct Hdf5Link {
    std::string path;
    H5L_type_t type = H5L_TYPE_HARD;
};

std::vector<Hdf5Link> linksOf(hid_t file, const std::string& name) {
    std::vector<Hdf5Link> links;
    const auto note = [](hid_t /*group*/, const char* path, const H5L_info_t* info, void* list) -> herr_t {
        static_cast<std::vector<Hdf5Link>*>(list)->push_back({path, info->type});
        return 0;
    };
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &links) < 0) {
        throw Error::in(
            name, msg("this HDF5 file is truncated or damaged. Check that the run closed it, and copy it again."));
    }
    // A soft link is a second name for something that is listed anyway.
    std::erase_if(links, [](const Hdf5Link& link) { return link.type == H5L_TYPE_SOFT; });
    return links;
}

/// Attributes describe a dataset, but one with an array of floats may be a result.
void addArrayAttributes(hid_t object, const std::string& key, TensorFile& read) {
    const auto note = [](hid_t owner, const char* name, const H5A_info_t* /*info*/, void* list) -> herr_t {
        const Hdf5Id attribute(H5Aopen(owner, name, H5P_DEFAULT));
        if (H5Tget_class(Hdf5Id(H5Aget_type(attribute))) == H5T_FLOAT &&
            H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) > 1) {
            static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        }
        return 0;
    };
    std::vector<std::string> names;
    H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names);
    for (const std::string& name : names) {
        const std::string path = key + "@" + displayable(name);
        read.entries.push_back(
            {.key = path, .open = [place = read.name + ":" + path](const ArrayHints&, const Job&) -> Array {
                 throw Error::in(place, msg("arrays in attributes are not read. Save the array as a dataset."));
             }});
    }
}

}  // namespace

bool isHdf5(const ByteSource& file) {
    return file.slice(0, 8) == "\x89HDF\r\n\x1A\n";
}

std::string readHdf5Text(const Bytes& file, const std::string& attribute) {
    const Hdf5Visit visit(file, true);
    const Hdf5Id stored(H5Aopen(visit.file(), attribute.c_str(), H5P_DEFAULT));
    const Hdf5Id type(H5Aget_type(stored));
    const hssize_t points = H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(stored)));
    if (stored < 0 || H5Tget_class(type) != H5T_STRING || points <= 0) {
        return {};
    }
    const auto count = static_cast<std::size_t>(points);
    const bool isVariable = H5Tis_variable_str(type) > 0;
    const std::size_t size = isVariable ? 1 : std::max<std::size_t>(H5Tget_size(type), 1);
    const bool fits = count <= file->size() / size;
    std::vector<char*> pointers(fits && isVariable ? count : 0);
    std::string letters(fits && !isVariable ? count * size : 0, '\0');
    if (!fits || H5Aread(stored, type, isVariable ? static_cast<void*>(pointers.data()) : letters.data()) < 0) {
        throw Error::in(file->name(), msg("the attribute {} is damaged. Copy the file again.", attribute));
    }
    std::string text;
    for (std::size_t index = 0; index < count; ++index) {
        const std::string_view string = !isVariable ? std::string_view(letters).substr(index * size, size)
                                        : pointers[index] == nullptr ? ""
                                                                     : pointers[index];
        text.append(string.substr(0, string.find('\0'))).append("\n");
    }
    std::ranges::for_each(pointers, H5free_memory);
    return text;
}

TensorFile readHdf5File(const Bytes& file, bool mayOpenByName) {
    using Kind = ArrayEntry::Kind;
    std::error_code ignored;
    const bool byName = mayOpenByName && std::filesystem::is_regular_file(file->name(), ignored);
    const Hdf5Visit visit(file, byName);
    TensorFile read{.name = file->name(), .format = "hdf5"};
    addArrayAttributes(visit.file(), "", read);
    for (const Hdf5Link& link : linksOf(visit.file(), file->name())) {
        std::string key = displayable(link.path);
        const std::string name = file->name() + ":" + key;
        const std::size_t slash = key.rfind('/');
        ArrayEntry entry{.depth = split(key, '/').size(),
                         .scope = slash == std::string::npos ? "" : key.substr(0, slash)};
        std::ranges::replace(key, '/', '.');
        entry.key = key;
        if (link.type == H5L_TYPE_HARD) {
            addArrayAttributes(Hdf5Id(H5Oopen(visit.file(), link.path.c_str(), H5P_DEFAULT)), key, read);
        }
        if (link.type != H5L_TYPE_HARD) {
            entry.open = [name](const ArrayHints&, const Job&) -> Array {
                throw Error::in(name, Hdf5Dataset::storedElsewhere());
            };
        } else if (const Hdf5Id object(H5Oopen(visit.file(), link.path.c_str(), H5P_DEFAULT));
                   H5Iget_type(object) == H5I_GROUP || H5Iget_type(object) == H5I_DATATYPE) {
            continue;
        } else {
            const Hdf5Dataset dataset(visit.file(), link.path, name);
            entry.shape = dataset.shape();
            entry.kind = dataset.isText()                         ? Kind::Text
                         : entry.shape.empty() && dataset.dtype() ? Kind::Scalar
                                                                  : Kind::Array;
            entry.isWhole = dataset.dtype() && !isFloating(*dataset.dtype());
            entry.open = [file, byName, name, path = link.path](const ArrayHints&, const Job& job) {
                const Hdf5Visit again(file, byName);
                return Hdf5Dataset(again.file(), path, name).read(file, job);
            };
        }
        read.entries.push_back(std::move(entry));
    }
    return read;
}

}  // namespace npuwb
