#include "core/base/secrets.h"

#include "core/base/strings.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(Secrets, AreMaskedInTheFormsThatCommandsAndLogsHave) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"env HF_TOKEN=abc docker exec -i a", "env HF_TOKEN=*** docker exec -i a"},
        {"docker exec -e AWS_SECRET_ACCESS_KEY='a b/c' -i a", "docker exec -e AWS_SECRET_ACCESS_KEY='***' -i a"},
        {"export DB_PASS=\"a b\"; OBS_KEY=k1;", "export DB_PASS=\"***\"; OBS_KEY=***;"},
        {"eval.py --api-key X1 --batch 8", "eval.py --api-key *** --batch 8"},
        {"MONGO_PASS=p1 API_KEY_PROD=p2 HF_TOKEN_2=p3 a --openai-key p4",
         "MONGO_PASS=*** API_KEY_PROD=*** HF_TOKEN_2=*** a --openai-key ***"},
        {"https_proxy=me:pw@proxy:8080", "https_proxy=me:***@proxy:8080"},
        {"env \"HF_TOKEN=a b\" sudo", "env \"HF_TOKEN=***\" sudo"},
        {"Command ['a.py', '--api-key', 'X1', '-n'] failed", "Command ['a.py', '--api-key', '***', '-n'] failed"},
        {"--hparams lr=0.1,token=X1,batch=8", "--hparams lr=0.1,token=***,batch=8"},
        {"eval.py --ak AA --sk=SS", "eval.py --ak *** --sk=***"},
        {"npuwb sweep --arg=--api-key --arg 'a b' --twice", "npuwb sweep --arg=--api-key --arg '***' --twice"},
        {"npuwb sweep --arg=--password=p1 --twice", "npuwb sweep --arg=--password=*** --twice"},
        {"--arg=" + shellWord("--password=it's a") + " -x", "--arg='--password=***' -x"},
        {"--prefix " + shellWord("env TOKEN='a b' sudo"), "--prefix " + shellWord("env TOKEN='***' sudo")},
        {"pip: https://user:p@ss@example.com/simple", "pip: https://user:***@example.com/simple"},
        {"http://user:a/b@proxy:8080", "http://user:***@proxy:8080"},
        {"https://0123456789abcdefgh@example.com/a.git", "https://***@example.com/a.git"},
        {"GET /a?x=1&X-Amz-Signature=f00&access_token=t1&y=2", "GET /a?x=1&X-Amz-Signature=***&access_token=***&y=2"},
        {"Authorization: Basic dXNlcg== sent", "Authorization: Basic *** sent"},
        {R"({"apiKey": "k1", "lr": "0.1"})", R"({"apiKey": "***", "lr": "0.1"})"},
        {"Namespace(token='t1', lr=0.1)", "Namespace(token='***', lr=0.1)"},
        {"os.environ['HF_TOKEN'] = 'abc'", "os.environ['HF_TOKEN'] = '***'"},
        {"password: hunter\nlr: 1", "password: ***\nlr: 1"},
        {"sshpass -p pw ssh -p 22 a", "sshpass -p *** ssh -p 22 a"},
        {"curl -s -u me:pw https://example.com", "curl -s -u me:*** https://example.com"},
        {"logged in with hf_" + std::string(34, 'a') + ".", "logged in with ***."},
        {"\xD6\xD0 token=\xCE\xC4 x", "\xD6\xD0 token=*** x"}};
    for (const auto& [text, masked] : cases) {
        EXPECT_EQ(maskSecrets(text), masked);
        EXPECT_EQ(maskSecrets(masked), masked);
    }
}

TEST(Secrets, TheWordsOfModelsAndOfOurOwnFlagsAreNone) {
    for (const char* text :
         {"--key scores --signature serving_default", "--max_tokens 512 --tokenizer bert --eos_token=</s>",
          "--autofuse_enable_pass=reduce,concat", "Pass: every mode matches", "input_token:0", "runs/token=3/out.npy",
          "env HF_TOKEN=$HF_TOKEN PWD=/work", "API_KEY=$(cat key) run", "--use_auth_token --fast --auth=false",
          "ssh://me@npu:22", "http://localhost:8080/a@b", "token = next(tokens)", "if token == 'a':",
          "It needs a password: add your key to the agent", "--tol class_token=1e-2 --sk 3 --labels-key y",
          "Unexpected token: '<'", "HF_TOKEN_PATH=/a PAD_TOKEN_ID=100", "task-0123456789abcdefghijklmn"}) {
        EXPECT_EQ(maskSecrets(text), text);
    }
}

TEST(Secrets, AListIsReadAsTheWordsOfACommand) {
    const Json request = {{"arguments", {"--api-key", "a b", "--token=c d", "--batch", "8"}}, {"key", "scores"}};
    EXPECT_EQ(withoutSecrets(request),
              (Json{{"arguments", {"--api-key", "***", "--token=***", "--batch", "8"}}, {"key", "scores"}}));
    EXPECT_THAT(secretsIn(request), ElementsAre("a b", "c d"));
}

TEST(Secrets, OneThatAWordShowsIsKnownInTheOtherStrings) {
    EXPECT_EQ(
        withoutSecrets(Json{{"words", {"--password", "$PASS1", "--token", "-Ab123"}}, {"log", "a $PASS1 -Ab123"}}),
        (Json{{"words", {"--password", "***", "--token", "***"}}, {"log", "a *** ***"}}));
}

TEST(Secrets, AKnownValueLeavesIdsAndPathsWhole) {
    EXPECT_EQ(withoutSecrets(Json{{"words", {"API_KEY", "fp32"}}, {"mode", "allow_fp32"}, {"tree", "/my work/fp32"}}),
              (Json{{"words", {"API_KEY", "***"}}, {"mode", "allow_fp32"}, {"tree", "/my work/fp32"}}));
}

TEST(Secrets, ACutDoesNotUncoverOne) {
    EXPECT_THAT(inQuotes(std::string(140, 'x') + " https://me:" + std::string(30, 'S') + "@a"), Not(HasSubstr("S")));
}

}  // namespace
}  // namespace npuwb::test
