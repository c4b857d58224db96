#include <sys/stat.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/io/gzip.h"
#include "core/io/sha256.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(Files, AreReplacedWholeAndThroughLinks) {
    const Scratch scratch;
    const std::string real = scratch.write("real", "old");
    std::filesystem::create_symlink(real, scratch.path("link"));
    writeFile(scratch.path("link"), "new");
    EXPECT_EQ(readFile(real), "new");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 2);
    EXPECT_THAT(errorOf([&] { writeFile(scratch.path("no/file"), "x"); }),
                AllOf(HasSubstr("no/file"), HasSubstr("cannot write")));
}

TEST(Files, ThatShrinkGiveAnError) {
    const Scratch scratch;
    const Bytes file = openFile(scratch.write("a", "0123456789"));
    std::filesystem::resize_file(scratch.path("a"), 4);
    EXPECT_THAT(errorOf([&] { file->slice(0, 10); }), HasSubstr("truncated at byte 4"));
}

TEST(Files, ThatArePipesAreRefusedWithoutWaiting) {
    const Scratch scratch;
    ASSERT_EQ(mkfifo(scratch.path("pipe").c_str(), 0600), 0);
    EXPECT_THAT(errorOf([&] { openFile(scratch.path("pipe")); }), HasSubstr("pipe or a device"));
}

TEST(Files, CanBeOpenedByTheThousand) {
    const Scratch scratch;
    const std::string path = scratch.write("a", "content");
    std::vector<Bytes> files(3000);
    for (Bytes& file : files) {
        file = openFile(path);
    }
    EXPECT_EQ(files.back()->slice(3, 10), "tent");
}

TEST(Files, GetTheShortestDistinctNames) {
    EXPECT_THAT(distinctNames({"/x/cpu.npy", "/x/a/out.npy", "/x/b/out.npy", "/x/dir/"}),
                ElementsAre("cpu.npy", "a/out.npy", "b/out.npy", "dir"));
}

TEST(Spool, KeepsItsContentWhenItOutgrowsMemory) {
    Spool spool("big");
    for (char letter = 'a'; letter < 'u'; ++letter) {
        spool.append(std::string(mebibyte, letter));
    }
    const Bytes bytes = spool.finish();
    EXPECT_EQ(bytes->size(), 20 * mebibyte);
    EXPECT_EQ(bytes->slice(16 * mebibyte - 1, 2), "pq");
}

TEST(Gzip, JoinsMembersAndNoticesACut) {
    const std::string packed = gzipBytes("one ") + gzipBytes("two");
    EXPECT_EQ(gunzipIfPacked(bytesInMemory("a.gz", packed), {})->slice(0, 99), "one two");
    EXPECT_THAT(errorOf([&] { gunzipIfPacked(bytesInMemory("a.gz", packed.substr(0, packed.size() - 5)), {}); }),
                HasSubstr("truncated"));
}

TEST(Gzip, StreamsInPiecesOfAnySize) {
    const std::string text(mebibyte, 'x');
    const std::string packed = gzipBytes(text) + gzipBytes("") + gzipBytes("end");
    for (const std::size_t size : {std::size_t{1}, std::size_t{7}, packed.size()}) {
        GzipStream gzip;
        std::string unpacked;
        for (std::size_t at = 0; at < packed.size(); at += size) {
            std::string_view piece = std::string_view(packed).substr(at, size);
            for (std::string_view block = gzip.next(piece); !block.empty(); block = gzip.next(piece)) {
                unpacked += block;
            }
        }
        EXPECT_TRUE(unpacked == text + "end") << size;
        EXPECT_TRUE(gzip.isComplete()) << size;
    }
}

TEST(Gzip, GivesTheStartOfADamagedFileButNotTheFile) {
    const Bytes damaged = bytesInMemory("a.gz", gzipBytes("one ") + gzipBytes("two") + "not gzip");
    EXPECT_EQ(unpackedStart(*damaged, 99), "one two");
    EXPECT_THAT(errorOf([&] { gunzipIfPacked(damaged, {}); }), HasSubstr("damaged near byte"));
}

TEST(Sha256, GivesThePublishedValue) {
    EXPECT_EQ(sha256(*bytesInMemory("f", "abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Limits, RefuseBeforeAllocating) {
    EXPECT_THAT(errorOf([] { requireMemory("big.json", std::uint64_t{1} << 60); }),
                AllOf(HasSubstr("big.json"), HasSubstr(".npy")));
    EXPECT_THAT(errorOf([] { requireTextSize("big.csv", limits::textBytes + 1); }), HasSubstr("16 GiB"));
}

TEST(Parallel, ReportsTheErrorOfTheLowestIndex) {
    const auto failFromSeven = [](std::size_t index) {
        if (index >= 7) {
            throw Error(msg("{}", index));
        }
    };
    EXPECT_EQ(errorOf([&] { parallelFor(1000, failFromSeven); }), "7");
}

}  // namespace
}  // namespace npuwb::test
