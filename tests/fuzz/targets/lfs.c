/* Git LFS pointers. */
#include "source/lfs.h"
#include "tests/fuzz/harness/target.h"

#include <inttypes.h>
#include <string.h>

bool fuzz_target(snax_arena *arena, snax_bytes input)
{
    snax_content content, again;
    if (snax_lfs_parse(&content, input) != SNAX_LFS_POINTER)
        return false;
    snax_hex hex = snax_hash_hex(&content.hash);
    FUZZ_CHECK(input.len >= SNAX_LFS_MIN_POINTER && memmem(input.data, input.len, hex.text, strlen(hex.text)));
    FUZZ_CHECK(strstr(snax_lfs_object_path(arena, "objects", &content.hash), hex.text));

    const char *text = snax_arena_format(
        arena, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %" PRIu64 "\n", hex.text, content.size);
    FUZZ_CHECK(snax_lfs_parse(&again, (snax_bytes){(const unsigned char *)text, strlen(text)}) == SNAX_LFS_POINTER);
    FUZZ_CHECK(snax_hash_equal(&again.hash, &content.hash) && again.size == content.size && content.size <= INT64_MAX);
    return true;
}
