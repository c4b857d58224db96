#include "core/tensor/foreign_formats.h"

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/io/zip_archive.h"

namespace npuwb {
namespace {

bool isTorchArchive(const Bytes& file) {
    return isZip(*file) && std::ranges::any_of(ZipArchive(file).members(), [](const ZipArchive::Member& member) {
               return member.name.ends_with("/data.pkl");
           });
}

Message convertWith(const Message& format, std::string_view python) {
    return msg("this is {}, which NPU Workbench cannot read. Convert it in Python: {}", format, python);
}

Message unpickleWith(const Message& format, std::string_view python) {
    return msg("this is {}, which is never loaded because it can run code. If you trust it, convert it in Python: {}",
               format, python);
}

}  // namespace

std::optional<Message> describeForeignFile(const Bytes& file) {
    const std::string head = file->slice(0, 16);
    const std::string extension =
        fileExtension(fileExtension(file->name()) == ".gz" ? fileStem(file->name()) : file->name());
    if (isAnyOf(extension, {".pt", ".pth"}) || head.starts_with("\x80\x02\x8A\x0A\x6C\xFC") || isTorchArchive(file)) {
        return unpickleWith(msg("a PyTorch pickle"),
                            "np.save(\"out.npy\", torch.load(path).detach().float().cpu().numpy())");
    }
    if (extension == ".joblib") {
        return unpickleWith(msg("a joblib pickle"), "np.save(\"out.npy\", joblib.load(path))");
    }
    if (isAnyOf(extension, {".pkl", ".pickle", ".pckl"}) || (head.size() > 2 && head[0] == '\x80' && head[1] >= 2 &&
                                                             head[1] <= 5 && file->slice(file->size() - 1, 1) == ".")) {
        return unpickleWith(msg("a Python pickle"), "np.save(\"out.npy\", pickle.load(open(path, \"rb\")))");
    }
    if (extension == ".mat" || head.starts_with("MATLAB ")) {
        return convertWith(
            msg("a MATLAB file"),
            head.starts_with("MATLAB 7.3")
                ? "np.savez(\"out.npz\", **{k: v[()].T for k, v in h5py.File(path).items() if k[0] != \"#\"})"
                : "np.savez(\"out.npz\", **{k: v for k, v in scipy.io.loadmat(path).items() if k[0] != \"_\"})");
    }
    if (extension == ".parquet" || head.starts_with("PAR1\x15")) {
        return convertWith(msg("a Parquet file"), "pd.read_parquet(path).to_json(\"out.json\", double_precision=15)");
    }
    if (isAnyOf(extension, {".feather", ".arrow"}) || head.starts_with("ARROW1")) {
        return convertWith(msg("an Arrow file"), "pd.read_feather(path).to_json(\"out.json\", double_precision=15)");
    }
    if (head.starts_with("\xD0\xCF\x11\xE0") || isAnyOf(extension, {".ods", ".xlsb"})) {
        return convertWith(msg("a workbook in a format other than .xlsx"),
                           "pd.read_excel(path).to_csv(\"out.csv\", index=False)");
    }
    if (isAnyOf(extension, {".bz2", ".xz", ".zst", ".7z", ".rar", ".tar", ".tgz"})) {
        return msg("this is a packed archive. Unpack it and open the files in it.");
    }
    if (head.starts_with("%PDF")) {
        return msg("this is a PDF document. Open the prediction files instead.");
    }
    if (head.starts_with("\x89PNG") || head.starts_with("\xFF\xD8\xFF") ||
        isAnyOf(extension, {".bmp", ".gif", ".tif", ".tiff", ".webp"})) {
        return msg("this is a picture. Save the model's output with np.save.");
    }
    if (head.starts_with("\177ELF")) {
        return msg("this is a program. Open the prediction files instead.");
    }
    if (isAnyOf(extension, {".tfrecord", ".tfrecords", ".pb", ".onnx", ".om", ".wav", ".nii", ".msgpack", ".db"})) {
        return msg("files of the type {} cannot be read. Save the model's output with np.save.", extension);
    }
    return std::nullopt;
}

}  // namespace npuwb
