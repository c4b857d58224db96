#include "core/tensor/hdf5_library.h"

#include <hdf5.h>

#include <cmath>
#include <cstring>
#include <stdexcept>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/io/isolated_call.h"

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

/// Ends the child's work as a failure.
void requireHdf5(bool isGood) {
    if (!isGood) {
        throw std::runtime_error("HDF5");
    }
}

/// Opens the file in a child process, and runs `work` there.
Bytes visitHdf5(const Hdf5File& file, const std::string& name, std::uint64_t workingBytes,
                const std::function<void(hid_t, const SendBytes&)>& work, const Job& job = {}) {
    // The library starts once, here, and each child inherits that.
    [[maybe_unused]] static const herr_t started = H5PLset_loading_state(0);
    const std::uint64_t imageBytes = file.isOpenedByName ? 0 : file.bytes->size();
    requireMemory(name, workingBytes + 3 * imageBytes);
    std::string image = file.bytes->slice(0, imageBytes);
    const auto openAndWork = [&](const SendBytes& send) {
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
        const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
        H5Pset_file_locking(access, false, true);
        if (!file.isOpenedByName) {
            H5Pset_fapl_core(access, mebibyte, false);
            H5Pset_file_image(access, image.data(), image.size());
        }
        const hid_t opened =
            H5Fopen(file.isOpenedByName ? file.bytes->name().c_str() : "/dev/null/image", H5F_ACC_RDONLY, access);
        requireHdf5(opened >= 0);
        work(opened, send);
    };
    // The indexes of a large file take time and memory too.
    return callIsolated(name, workingBytes + imageBytes + std::min(file.bytes->size(), 256 * mebibyte), openAndWork,
                        job);
}

std::optional<DType> numberTypeOf(hid_t type) {
    const std::size_t size = H5Tget_size(type);
    const H5T_class_t family = H5Tget_class(type);
    // h5py saves booleans as an enumeration.
    if ((family == H5T_INTEGER || family == H5T_ENUM) && size <= 8 && std::has_single_bit(size)) {
        constexpr std::array withSign = {DType::Int8, DType::Int16, DType::Int32, DType::Int64};
        constexpr std::array withoutSign = {DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64};
        return (H5Tget_sign(type) == H5T_SGN_NONE ? withoutSign : withSign)
            .at(static_cast<std::size_t>(std::countr_zero(size)));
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

/// What the child sends for each object. The path and the names of the attributes follow, each with a zero byte.
struct Hdf5Record {
    std::optional<Hdf5Storage> storage;
    std::size_t rank = 0;
    std::array<hsize_t, H5S_MAX_RANK> shape{};
    std::size_t chunkRank = 0;
    std::array<hsize_t, H5S_MAX_RANK> chunk{};
    std::size_t nameBytes = 0;
};

Hdf5Record describeHdf5Dataset(hid_t data) {
    const Hdf5Id type(H5Dget_type(data));
    const Hdf5Id space(H5Dget_space(data));
    const Hdf5Id creation(H5Dget_create_plist(data));
    Hdf5Record record;
    requireHdf5(H5Sget_simple_extent_ndims(space) <= H5S_MAX_RANK);
    record.rank = static_cast<std::size_t>(std::max(0, H5Sget_simple_extent_dims(space, record.shape.data(), nullptr)));
    record.chunkRank = static_cast<std::size_t>(std::max(0, H5Pget_chunk(creation, H5S_MAX_RANK, record.chunk.data())));
    record.storage = {.isElsewhere = H5Pget_external_count(creation) > 0 || H5Pget_layout(creation) == H5D_VIRTUAL,
                      .isEmpty = H5Sget_simple_extent_npoints(space) == 0,
                      .isText = H5Tget_class(type) == H5T_STRING,
                      .isBigEndian = H5Tget_order(type) == H5T_ORDER_BE,
                      .dtype = numberTypeOf(type),
                      .valueBytes = H5Tget_size(type),
                      .storedBytes = H5Dget_storage_size(data),
                      .offset = H5Dget_offset(data)};
    return record;
}

herr_t noteArrayAttribute(hid_t owner, const char* name, const H5A_info_t* /*info*/, void* names) noexcept {
    const Hdf5Id attribute(H5Aopen(owner, name, H5P_DEFAULT));
    if (H5Tget_class(Hdf5Id(H5Aget_type(attribute))) == H5T_FLOAT &&
        H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) > 1) {
        static_cast<std::string*>(names)->append(name).push_back('\0');
    }
    return 0;
}

void sendHdf5Object(hid_t file, const std::string& path, bool isInFile, const SendBytes& send) {
    Hdf5Record record;
    std::string names = path + '\0';
    if (isInFile) {
        const Hdf5Id object(H5Oopen(file, path.empty() ? "/" : path.c_str(), H5P_DEFAULT));
        H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, noteArrayAttribute, &names);
        if (H5Iget_type(object) != H5I_GROUP && H5Iget_type(object) != H5I_DATATYPE) {
            record = describeHdf5Dataset(object);
        }
    } else {
        record.storage = {.isElsewhere = true};
    }
    record.nameBytes = names.size();
    send(std::string(reinterpret_cast<const char*>(&record), sizeof(record)) + names);
}

void sendHdf5Objects(hid_t file, const SendBytes& send) {
    struct Visit {
        const SendBytes& send;
        std::vector<std::pair<std::string, H5L_type_t>> links = {{"", H5L_TYPE_HARD}};
    } visit{send};
    const auto note = [](hid_t /*group*/, const char* path, const H5L_info_t* info, void* data) noexcept -> herr_t {
        static_cast<Visit*>(data)->links.emplace_back(path, info->type);
        static_cast<Visit*>(data)->send({});
        return 0;
    };
    requireHdf5(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &visit) >= 0);
    for (const auto& [path, type] : visit.links) {
        if (type != H5L_TYPE_SOFT) {
            sendHdf5Object(file, path, type == H5L_TYPE_HARD, send);
        }
    }
}

/// `read` fills a buffer with `count` values of `type`.
void sendHdf5Values(hid_t type, std::size_t count, const std::function<herr_t(void*)>& read, const SendBytes& send) {
    const std::size_t size = H5Tget_size(type);
    std::string values(checkedByteCount({count}, size).value(), '\0');
    requireHdf5(read(values.data()) >= 0);
    if (H5Tget_class(type) != H5T_STRING) {
        send(values);
        return;
    }
    const bool isVariable = H5Tis_variable_str(type) > 0;
    std::string texts;
    for (std::size_t first = 0; first < values.size(); first += size) {
        if (isVariable) {
            char* text = nullptr;
            std::memcpy(&text, &values[first], sizeof(text));
            texts.append(text == nullptr ? "" : text);
            H5free_memory(text);
        } else {
            texts.append(&values[first], ::strnlen(&values[first], size));
        }
        texts.push_back('\0');
    }
    send(texts);
}

/// The rows that are read at once, so that memory stays bounded.
struct Hdf5Band {
    std::size_t rows = 1;
    std::uint64_t workingBytes = 0;
};

/// A band has whole chunks, since the library would unpack a chunk again for each band that needs a part of it.
Hdf5Band bandOf(const Hdf5Object& dataset, std::uint64_t valueBytes) {
    // The library needs this much memory for each chunk of a band, however small the chunk is.
    constexpr double bytesPerChunk = 8192;
    const bool isChunked = !dataset.shape.empty() && dataset.chunk.size() == dataset.shape.size();
    // In floating point, since a damaged file can give sizes whose product overflows.
    double rowBytes = static_cast<double>(valueBytes);
    double chunkBytes = isChunked ? rowBytes : 0;
    double chunksAcross = isChunked ? 1 : 0;
    for (std::size_t axis = 0; axis < dataset.shape.size(); ++axis) {
        const auto size = static_cast<double>(dataset.shape[axis]);
        const double side = isChunked ? std::max(1.0, static_cast<double>(dataset.chunk[axis])) : 1;
        chunkBytes *= side;
        rowBytes *= axis == 0 ? 1 : size;
        chunksAcross *= axis == 0 ? 1 : std::ceil(size / side);
    }
    const std::size_t rows = dataset.shape.empty() ? 1 : dataset.shape.front();
    const std::size_t layerRows = isChunked ? std::clamp<std::size_t>(dataset.chunk.front(), 1, rows) : 1;
    const double layerBytes = static_cast<double>(layerRows) * rowBytes + chunksAcross * bytesPerChunk;
    const double layers = std::clamp(std::floor(32 * mebibyte / layerBytes), 1.0,
                                     std::ceil(static_cast<double>(rows) / static_cast<double>(layerRows)));
    return {layerRows * static_cast<std::size_t>(layers),
            static_cast<std::uint64_t>(std::min(layers * layerBytes + chunkBytes, 1e18))};
}

}  // namespace

std::vector<Hdf5Object> listHdf5Objects(const Hdf5File& file) {
    const auto damaged = [&] {
        return Error::in(file.bytes->name(), msg("this HDF5 file is truncated or damaged. Check that the run closed "
                                                 "it, and copy it again."));
    };
    const Bytes answer = visitHdf5(file, file.bytes->name(), 0, sendHdf5Objects);
    if (!answer) {
        throw damaged();
    }
    std::vector<Hdf5Object> objects;
    for (std::uint64_t offset = 0; offset < answer->size();) {
        Hdf5Record record;
        const std::string fixedPart = answer->slice(offset, sizeof(record));
        fixedPart.copy(reinterpret_cast<char*>(&record), sizeof(record));
        const std::string names = answer->slice(offset + sizeof(record), record.nameBytes);
        if (!names.ends_with('\0') || std::max(record.rank, record.chunkRank) > H5S_MAX_RANK) {
            throw damaged();
        }
        offset += sizeof(record) + names.size();
        const std::vector<std::string_view> parts = split(names, '\0');
        objects.push_back({std::string(parts.front()),
                           {parts.begin() + 1, parts.end() - 1},
                           record.storage,
                           {record.shape.data(), record.shape.data() + record.rank},
                           {record.chunk.data(), record.chunk.data() + record.chunkRank}});
    }
    return objects;
}

Bytes unpackHdf5Dataset(const Hdf5File& file, const Hdf5Object& dataset, const std::string& name, const Job& job) {
    const Hdf5Band band = bandOf(dataset, dataset.storage.value().valueBytes);
    const auto sendBands = [&](hid_t opened, const SendBytes& send) {
        const Hdf5Id data(H5Dopen2(opened, dataset.path.c_str(), H5P_DEFAULT));
        const Hdf5Id type(H5Dget_type(data));
        const Hdf5Id space(H5Dget_space(data));
        // The file may have been written again since it was listed.
        const Hdf5Record now = describeHdf5Dataset(data);
        requireHdf5(Shape(now.shape.data(), now.shape.data() + now.rank) == dataset.shape &&
                    now.storage->dtype == dataset.storage->dtype && !now.storage->isElsewhere);
        const std::size_t rows = dataset.shape.empty() ? 1 : dataset.shape.front();
        std::vector<hsize_t> start(dataset.shape.size());
        std::vector<hsize_t> count(dataset.shape.begin(), dataset.shape.end());
        for (std::size_t first = 0; first < rows; first += band.rows) {
            if (!count.empty()) {
                start.front() = first;
                count.front() = std::min(band.rows, rows - first);
                H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
            }
            const Hdf5Id target(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
            const auto read = [&](void* values) { return H5Dread(data, type, target, space, H5P_DEFAULT, values); };
            sendHdf5Values(type, elementCount({count.begin(), count.end()}), read, send);
        }
    };
    return visitHdf5(file, name, band.workingBytes, sendBands, job);
}

Bytes readHdf5Attribute(const Hdf5File& file, const std::string& attribute) {
    return visitHdf5(file, file.bytes->name(), 0, [&](hid_t opened, const SendBytes& send) {
        const Hdf5Id stored(H5Aopen(opened, attribute.c_str(), H5P_DEFAULT));
        const Hdf5Id type(H5Aget_type(stored));
        const hssize_t count = H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(stored)));
        if (H5Tget_class(type) == H5T_STRING && count > 0) {
            const auto read = [&](void* values) { return H5Aread(stored, type, values); };
            sendHdf5Values(type, static_cast<std::size_t>(count), read, send);
        }
    });
}

}  // namespace npuwb
