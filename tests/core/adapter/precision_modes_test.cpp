#include "core/adapter/precision_modes.h"

#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(PrecisionModes, AreGuessedFromTheLongestNameInAPath) {
    const std::map<std::string, std::string> expected = {{"npu_allow_fp32.json", "allow_fp32"},
                                                         {"allow_fp32_to_fp16.npy", "allow_fp32_to_fp16"},
                                                         {"out-Force-FP32.bin", "cube_fp16in_fp32out"},
                                                         {"mixed_bf16.npy", "mixed_bfloat16"},
                                                         {"allow_mix_precision_bf16.npy", "mixed_bfloat16"},
                                                         {"hf32_11bit.json", "allow_hf32"},
                                                         {"runs/mixed_float16/out.npy", "mixed_float16"},
                                                         {"npu_pred_scores.json", ""},
                                                         {"sample.npy", ""},
                                                         {"out_float32.bin", ""},
                                                         {"bert_bf16_project/out.npy", ""}};
    for (const auto& [path, name] : expected) {
        const PrecisionMode* mode = guessPrecisionMode(path);
        EXPECT_EQ(mode == nullptr ? "" : mode->name, name) << path;
    }
}

TEST(PrecisionModes, HaveTheirTiers) {
    EXPECT_EQ(precisionMode("allow_fp32").tier.tolerance, 1e-5);
    EXPECT_EQ(precisionMode("force_fp32").tier.id, "float16");
    EXPECT_EQ(precisionMode("must_keep_origin_dtype").tier.tolerance, 1e-2);
    EXPECT_EQ(precisionMode("allow_fp32_to_bf16").tier.tolerance, 5e-2);
    EXPECT_THAT(errorOf([] { precisionMode("fast"); }), AllOf(HasSubstr("\"fast\""), HasSubstr("mixed_float16")));
}

TEST(PrecisionModes, NeverPutARejectedNameInTheSettings) {
    for (const PrecisionMode& mode : precisionModes()) {
        EXPECT_THAT(tf2Settings(mode) + tf1Settings(mode),
                    AllOf(Not(HasSubstr("\"allow_fp32\"")), Not(HasSubstr("allow_hf32"))))
            << mode.name;
    }
    EXPECT_EQ(tf2Settings(precisionMode("allow_fp32")),
              "npu_device.global_options().precision_mode_v2 = \"origin\"\n"
              "tf.config.experimental.enable_tensor_float_32_execution(False)\n"
              "npu_device.open().as_default()");
    EXPECT_THAT(tf1Settings(precisionMode("allow_hf32")), HasSubstr("[\"ENABLE_HF32_EXECUTION\"] = \"1\""));
}

}  // namespace
}  // namespace npuwb::test
