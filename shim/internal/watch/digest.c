#include "digest.h"

#include "../base/checkers.h"

enum { LINE_BYTES = 64, MAX_LINES = 64, LANES = 4 };

typedef uint64_t pair __attribute__((vector_size(16), aligned(1), may_alias));

/* Fletcher's two sums: the second changes when values only swap places. */
struct sums {
    pair plain[LANES], weighted[LANES];
};

HOT void add_line(struct sums *sums, const unsigned char *line) {
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i++) sums->weighted[i] += sums->plain[i] += ((const pair *)line)[i];
}

HOT uint64_t mix(uint64_t hash, uint64_t value) { return (hash ^ hash >> 32) * HASH_MULTIPLIER + value; }

static uint64_t digest_of_lines(const unsigned char *start, size_t bytes) {
    size_t lines = (bytes - 1) / LINE_BYTES; /* before the last one, which ends where the bytes do */
    size_t step = (lines + MAX_LINES - 1) / MAX_LINES * LINE_BYTES;
    struct sums sums = {0};
    for (size_t at = 0; at < lines * LINE_BYTES; at += step) add_line(&sums, start + at);
    add_line(&sums, start + bytes - LINE_BYTES);
    uint64_t plain[2] = {0}, weighted[2] = {0};
#pragma GCC unroll 8
    for (int i = 0; i < 2 * LANES; i++) {
        plain[i % 2] = mix(plain[i % 2], sums.plain[i / 2][i % 2]);
        weighted[i % 2] = mix(weighted[i % 2], sums.weighted[i / 2][i % 2]);
    }
    return mix(mix(mix(plain[0], plain[1]), weighted[0]), weighted[1]);
}

uint64_t digest_of(const void *start, size_t bytes) {
    uint64_t hash = 0;
    checkers_look_away();
    if (bytes >= LINE_BYTES) hash = digest_of_lines(start, bytes);
    else
        for (size_t i = 0; i < bytes; i++) hash = mix(hash, ((const unsigned char *)start)[i]);
    checkers_look_back();
    return hash;
}
