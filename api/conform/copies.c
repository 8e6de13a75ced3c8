/* Checks of copies and fills. */
#include "api/conform/region.h"

static const size_t lengths[] = {0, 1, 2, 3, 4, 5, 8, 15, 16, 17, 61, 64};

enum { ALIGNMENTS = 8, SLOT = 80 };

static void copy_alignments(check *self)
{
    region to = region_create(self, SLOT * ALIGNMENTS * ALIGNMENTS);
    region from = region_create(self, SLOT * ALIGNMENTS * ALIGNMENTS);
    for (const size_t *bytes = lengths; bytes < lengths + COUNT_OF(lengths); bytes++) {
        region_write(self, from, 0, from.bytes);
        for (size_t slot = 0; slot < ALIGNMENTS * ALIGNMENTS; slot++)
            region_copy(self, to, slot * SLOT + slot % ALIGNMENTS, from,
                        slot * SLOT + slot / ALIGNMENTS, *bytes);
        region_verify(self, to, "after copies of %zu bytes at every alignment", *bytes);
    }
    region_verify(self, from, "after copies from it");
}

static void copy_within(check *self)
{
    enum { HALF = 70001 };
    region all = region_create(self, 2 * HALF);
    region_copy(self, all, 0, all, HALF, HALF);
    region_verify(self, all, "after a copy of its second half to its first");
    region inner = region_slice(self, all, 3, HALF);
    region_write(self, inner, 0, HALF);
    region_copy(self, all, HALF + 10, inner, 6, HALF - 11);
    region_verify(self, all, "after a copy from a sub-buffer of it");
}

static void fill_patterns(check *self)
{
    enum { LONGEST = 128, REPEATS = 5, ROOM = LONGEST * (REPEATS + 1) };
    region to = region_create(self, LONGEST * ROOM);
    for (size_t misaligned = 0; misaligned < 2; misaligned++) {
        for (size_t pattern = 1; pattern <= LONGEST; pattern++)
            region_fill(self, to, (pattern - 1) * ROOM + misaligned * (1 + pattern % 7),
                        pattern * REPEATS, pattern);
        region_verify(self, to, "after %saligned fills with patterns of each size, %d bytes apart",
                      misaligned ? "mis" : "", ROOM);
    }
}

static void fill_alignments(check *self)
{
    enum { ROOM = 16 * 64 + ALIGNMENTS };
    region to = region_create(self, ROOM * ALIGNMENTS);
    for (size_t pattern = 1; pattern <= 16; pattern *= 2) {
        for (const size_t *count = lengths; count < lengths + COUNT_OF(lengths); count++) {
            for (size_t slot = 0; slot < ALIGNMENTS; slot++)
                region_fill(self, to, slot * ROOM + slot, *count * pattern, pattern);
            region_verify(self, to, "after fills of %zu times %zu bytes at every alignment", *count,
                          pattern);
        }
    }
}

static void fill_large(check *self)
{
    enum { BYTES = 3 << 20 };
    static const size_t patterns[] = {1, 3, 4, 12, 128};
    region to = region_create(self, BYTES + 128);
    for (size_t index = 0; index < COUNT_OF(patterns); index++) {
        region_fill(self, to, patterns[index], BYTES, patterns[index]);
        region_verify(self, to, "after a fill with a pattern of %zu bytes", patterns[index]);
    }
}

const suite_entry copy_checks[] = {
    {"copies/alignments", copy_alignments},
    {"copies/within_a_buffer", copy_within},
    {"fills/patterns", fill_patterns},
    {"fills/alignments", fill_alignments},
    {"fills/large", fill_large},
    {"", NULL},
};
