/* The matrix product's recipe: it checks the sizes, and chooses a kernel and its tiles. */
#include "library/matrices/gemm.h"

#include "library/lanes.h"

enum { A, B, C, M, N, K, ALPHA, BETA, TRANSPOSE_A, TRANSPOSE_B, BATCHES };

static const char *const answers[] = {"no", "yes", NULL};

const routine_parameter gemm_parameters[] = {
    [A] = {"a", ROUTINE_INPUT, .type = ROUTINE_FIRST_TYPE},
    [B] = {"b", ROUTINE_INPUT, .type = ROUTINE_FIRST_TYPE},
    [C] = {"c", ROUTINE_UPDATE, ROUTINE_SECOND_TYPE, .hint = "zeros:(batches)x(m)x(n)"},
    [M] = {"m", ROUTINE_SIZE, .hint = "(transpose_a?a.width:a.height)", .usual = 1024},
    [N] = {"n", ROUTINE_SIZE, .hint = "(transpose_b?b.height:b.width)", .usual = 1024},
    [K] = {"k", ROUTINE_SIZE, .hint = "(transpose_a?a.height:a.width)", .usual = 1024},
    [ALPHA] = {"alpha", ROUTINE_NUMBER, ROUTINE_THIRD_TYPE, .is_optional = true, .usual = 1},
    [BETA] = {"beta", ROUTINE_NUMBER, ROUTINE_THIRD_TYPE, .is_optional = true},
    [TRANSPOSE_A] = {"transpose_a", ROUTINE_SIZE, .is_optional = true, .choices = answers},
    [TRANSPOSE_B] = {"transpose_b", ROUTINE_SIZE, .is_optional = true, .choices = answers},
    [BATCHES] = {"batches", ROUTINE_SIZE, .hint = "a.depth", .is_optional = true, .usual = 1},
    {0},
};

const routine_typing gemm_typings[] = {
    {"", {WEFT_TYPE_FLOAT, WEFT_TYPE_FLOAT, WEFT_TYPE_FLOAT}},
    {"_double", {WEFT_TYPE_DOUBLE, WEFT_TYPE_DOUBLE, WEFT_TYPE_DOUBLE}},
    {"_half", {WEFT_TYPE_HALF, WEFT_TYPE_HALF, WEFT_TYPE_FLOAT}},
    {"_half_float", {WEFT_TYPE_HALF, WEFT_TYPE_FLOAT, WEFT_TYPE_FLOAT}},
    {"_bfloat16", {WEFT_TYPE_BFLOAT16, WEFT_TYPE_BFLOAT16, WEFT_TYPE_FLOAT}},
    {"_bfloat16_float", {WEFT_TYPE_BFLOAT16, WEFT_TYPE_FLOAT, WEFT_TYPE_FLOAT}},
    {"_char", {WEFT_TYPE_CHAR, WEFT_TYPE_INT, WEFT_TYPE_FLOAT}},
    {0},
};

/* One side of a product. Its lines are the rows of a, or the columns of b. */
typedef struct factor {
    size_t parameter;
    uint32_t lines;
    uint32_t stride;     /* From one batch to the next. */
    bool lines_are_rows; /* As it is stored, so that each runs along k. */
} factor;

typedef struct product {
    factor a, b;
    uint32_t k, batches;
    uint32_t lanes; /* As lanes_count() gives. */
    uint32_t number_bytes;
    bool reads_c;
} product;

static uint32_t smaller(uint64_t a, uint64_t b)
{
    return (uint32_t)(a < b ? a : b);
}

/* c's transpose is b's times a's. */
static product transposed(product p)
{
    factor a = p.a;
    p.a = p.b;
    p.b = a;
    return p;
}

/* A step with what all three kernels take. `groups` and `items` are along x and y. */
static recipe_kernel describe_step(recipe *r, const product *p, const char *name, const char *flags,
                                   const uint64_t groups[2], const uint32_t items[2])
{
    bool is_integer = recipe_type(r, C) == WEFT_TYPE_INT;
    const char *number = recipe_type_name(recipe_type(r, ALPHA));
    return (recipe_kernel){
        arena_format(r->memory, "%s.cl", name),
        name,
        arena_format(r->memory,
                     "-DELEMENT=%s -DRESULT=%s -DNUMBER=%s -DSUM=%s -DIS_INTEGER=%d -DREADS_C=%d "
                     "-DTRANSPOSES_A=%d -DTRANSPOSES_B=%d %s %s",
                     recipe_type_name(recipe_type(r, A)), recipe_type_name(recipe_type(r, C)),
                     number, is_integer ? "int" : number, is_integer, p->reads_c,
                     !p->a.lines_are_rows, p->b.lines_are_rows, lanes_flag(r), flags),
        {sizeof(weft_range),
         3,
         {groups[0] * items[0], groups[1] * items[1], p->batches},
         .local = {items[0], items[1], 1}},
        {operand_parameter(p->a.parameter), operand_parameter(p->b.parameter), operand_parameter(C),
         operand_parameter(ALPHA), operand_parameter(BETA), operand_uint(p->a.lines),
         operand_uint(p->b.lines), operand_uint(p->k), operand_uint(p->a.stride),
         operand_uint(p->b.stride)},
        .stores_once = p->reads_c ? 0 : 1U << C};
}

enum { COMMON_OPERANDS = 10 };

/* ---- A matrix times a few vectors ---- */

enum {
    MOST_DOT_COLUMNS = 4,
    DOT_ROWS = 4,
    LEAST_DOT_LENGTH = 64, /* Below this, adding up the work-items' parts takes most of the time. */
    WARP_ITEMS = 32,
    MOST_DOT_ITEMS = 256,
    ELEMENTS_FOR_ITEM = 16
};

static bool suits_dots(const product *p)
{
    return p->a.lines_are_rows && p->b.lines <= MOST_DOT_COLUMNS && p->k >= LEAST_DOT_LENGTH;
}

static bool write_dots(recipe *r, product p)
{
    bool swaps = !suits_dots(&p);
    if (swaps)
        p = transposed(p);
    uint32_t items = p.lanes;
    if (!items) {
        items = WARP_ITEMS;
        while (items < MOST_DOT_ITEMS && 2 * items * ELEMENTS_FOR_ITEM <= p.k)
            items *= 2;
        items = recipe_group_items(r, items);
    }
    uint32_t rows = p.a.lines == 1 ? 1 : DOT_ROWS;
    if (!suits_dots(&p) ||
        (uint64_t)rows * p.b.lines * (items + 1) * p.number_bytes > r->target->local_memory_bytes)
        return false;
    const char *flags = arena_format(
        r->memory, "-DITEMS=%u -DROWS=%u -DCOLUMNS=%u -DIS_VECTOR=%d -DTRANSPOSES_C=%d", items,
        rows, p.b.lines, p.lanes != 0, swaps);
    recipe_kernel step =
        describe_step(r, &p, "gemm_dots", flags, (uint64_t[]){divide_up(p.a.lines, rows), 1},
                      (uint32_t[]){items, 1});
    recipe_note(r, "dot products, %u x %u for each group of %u", rows, p.b.lines, items);
    recipe_launch(r, &step);
    return true;
}

/* ---- Blocks, for a processor's vectors ---- */

enum {
    LEAST_BLOCK_PRODUCTS = 1 << 19, /* About 10 microseconds, which repays another thread. */
    BLOCKS_FOR_THREAD = 3
};

typedef struct blocking {
    uint32_t tile_rows, tile_vectors, depth;
    uint32_t rows, vectors; /* The most in a block. */
} blocking;

/* Three quarters of the registers hold sums. A tile's panels of b should fit the first cache, and
 * a block, of 300 to 650 KB, the second. */
static blocking choose_blocking(const recipe *r, const product *p)
{
    uint32_t registers = r->target->vector_registers >= 32 ? 32 : 16;
    uint32_t vector_bytes = p->lanes * p->number_bytes;
    blocking b = {.tile_rows = smaller(registers / 4, p->lanes)};
    while (b.tile_rows / 2 >= p->a.lines)
        b.tile_rows /= 2;
    b.tile_vectors = smaller(registers * 3 / 4 / b.tile_rows, b.tile_rows < 4 ? registers / 4 : 6);
    bool has_few_rows = p->a.lines <= b.tile_rows;
    b.rows = has_few_rows ? b.tile_rows : 256;
    /* With few rows, reading b takes the time, and that is quickest in long pieces of its rows. */
    bool is_flat = has_few_rows && !p->b.lines_are_rows;
    b.depth = is_flat ? 16 : p->number_bytes == 8 ? 96 : 128;
    b.vectors = (is_flat ? 132 : vector_bytes >= 64 ? 18 : 24) / b.tile_vectors * b.tile_vectors;
    return b;
}

/* No less than what gemm_blocks.cl declares. */
static uint64_t blocking_bytes(const product *p, const blocking *b)
{
    uint64_t rows = divide_up(b->rows, p->lanes) * p->lanes;
    uint64_t columns = (b->vectors + UINT64_C(1)) * p->lanes;
    return ((rows + columns) * (b->depth + p->lanes) + rows * columns) * p->number_bytes;
}

/* The size of equal parts of `length`, in whole units. */
static uint32_t part_size(uint32_t length, uint64_t parts, uint32_t unit)
{
    return (uint32_t)divide_up(divide_up(length, unit), parts) * unit;
}

static bool write_blocks(recipe *r, product p)
{
    if (p.b.lines == 1)
        p = transposed(p);
    blocking b = choose_blocking(r, &p);
    if (blocking_bytes(&p, &b) > r->target->local_memory_bytes)
        return false;

    uint32_t m = p.a.lines, n = p.b.lines, rows = 0, columns = 0;
    uint32_t tile_columns = b.tile_vectors * p.lanes;
    uint64_t down = divide_up(m, b.rows), across = divide_up(n, (uint64_t)b.vectors * p.lanes);
    uint64_t wanted = r->compute_units > 1 ? (uint64_t)BLOCKS_FOR_THREAD * r->compute_units : 1;
    for (;;) {
        rows = part_size(m, down, b.tile_rows);
        columns = part_size(n, across, tile_columns);
        bool cuts_rows = rows > b.tile_rows && (rows >= columns || columns == tile_columns);
        if (down * across * p.batches >= wanted || (!cuts_rows && columns == tile_columns) ||
            (uint64_t)rows * columns * p.k < UINT64_C(2) * LEAST_BLOCK_PRODUCTS)
            break;
        ++*(cuts_rows ? &down : &across);
    }

    const char *flags = arena_format(
        r->memory,
        "-DLANES=%u -DTILE_ROWS=%u -DTILE_VECTORS=%u -DDEPTH=%u -DMAX_ROWS=%u -DMAX_VECTORS=%u",
        p.lanes, b.tile_rows, b.tile_vectors, b.depth, b.rows, b.vectors);
    recipe_kernel step = describe_step(r, &p, "gemm_blocks", flags,
                                       (uint64_t[]){divide_up(n, columns), divide_up(m, rows)},
                                       (uint32_t[]){p.lanes, 1});
    step.operands[COMMON_OPERANDS] = operand_uint(rows);
    step.operands[COMMON_OPERANDS + 1] = operand_uint(columns);
    recipe_note(r, "blocks of %u x %u x %u in the cache, and tiles of %u x %u in registers", rows,
                columns, b.depth, b.tile_rows, tile_columns);
    recipe_launch(r, &step);
    return true;
}

/* ---- Tiles, for a GPU ---- */

typedef struct tiling {
    uint32_t side, share, depth;
} tiling;

/* The largest first. Each work-item fetches whole quads in each of them. */
static const tiling tilings[] = {{16, 8, 8}, {16, 4, 16}, {8, 4, 8}, {4, 4, 4}, {1, 4, 4}};

enum { SMALL_TILE = 32 };

static bool tiling_fits(const recipe *r, const product *p, const tiling *t)
{
    const weft_target *target = r->target;
    uint64_t bytes = UINT64_C(2) * t->depth * (t->side * t->share + 4) * p->number_bytes;
    return t->side * t->side <= target->max_group_items && t->side <= target->max_group_size[0] &&
           t->side <= target->max_group_size[1] && bytes <= target->local_memory_bytes;
}

/* Larger tiles read less, but may be mostly padding or leave compute units idle. And 64 doubles
 * leave too few registers for the rest. */
static bool tiling_pays(const recipe *r, const product *p, const tiling *t)
{
    uint32_t tile = t->side * t->share;
    uint64_t groups = divide_up(p->a.lines, tile) * divide_up(p->b.lines, tile) * p->batches;
    return tile <= SMALL_TILE || (smaller(p->a.lines, p->b.lines) > tile / 2 &&
                                  groups >= r->compute_units && t->share * p->number_bytes <= 32);
}

static bool has_aligned_rows(recipe *r, const product *p, const factor *f)
{
    /* Four doubles take 32 bytes, which is more than a buffer is known to be aligned to. */
    return (f->lines_are_rows ? p->k : f->lines) % 4 == 0 && p->number_bytes == 4 &&
           recipe_is_aligned(r, f->parameter);
}

static void write_tiles(recipe *r, const product *p)
{
    const tiling *t = tilings;
    while (t + 1 < tilings + COUNT_OF(tilings) && !(tiling_fits(r, p, t) && tiling_pays(r, p, t)))
        t++;
    uint32_t tile = t->side * t->share;
    const char *flags = arena_format(
        r->memory, "-DSIDE=%u -DSHARE=%u -DDEPTH=%u -DIS_ALIGNED=%d", t->side, t->share, t->depth,
        has_aligned_rows(r, p, &p->a) && has_aligned_rows(r, p, &p->b));
    recipe_kernel step =
        describe_step(r, p, "gemm_tiles", flags,
                      (uint64_t[]){divide_up(p->b.lines, tile), divide_up(p->a.lines, tile)},
                      (uint32_t[]){t->side, t->side});
    recipe_note(r, "tiles of %u x %u x %u in local memory, and of %u x %u in registers", tile, tile,
                t->depth, t->share, t->share);
    recipe_launch(r, &step);
}

/* ---- The call ---- */

/* A factor holds a matrix for each batch, or one for them all. */
static factor read_factor(recipe *r, size_t parameter, size_t lines, bool lines_are_rows)
{
    uint32_t batches = recipe_size(r, BATCHES);
    uint64_t elements = recipe_product(recipe_size(r, lines), recipe_size(r, K));
    bool is_shared = recipe_length(r, parameter) == elements;
    if (!is_shared)
        recipe_require(r, parameter, recipe_product(elements, batches),
                       arena_format(r->memory, "%s%s", batches == 1 ? "" : "batches * ",
                                    parameter == A ? "m * k" : "k * n"));
    return (factor){parameter, recipe_size(r, lines), is_shared ? 0 : (uint32_t)elements,
                    lines_are_rows};
}

static bool offer(recipe *r, const product *p)
{
    if (p->k == 0 || (p->batches > 1 && !(p->a.stride && p->b.stride)))
        return false;
    return recipe_offer_gemm(r,
                             &(recipe_gemm){A, B, C, ALPHA, BETA, p->a.lines, p->b.lines, p->k,
                                            p->batches, !p->a.lines_are_rows, p->b.lines_are_rows});
}

void gemm_write(recipe *r)
{
    weft_type number = recipe_type(r, ALPHA);
    product p = {read_factor(r, A, M, !recipe_size(r, TRANSPOSE_A)),
                 read_factor(r, B, N, recipe_size(r, TRANSPOSE_B)),
                 recipe_size(r, K),
                 recipe_size(r, BATCHES),
                 lanes_count(r, number),
                 (uint32_t)recipe_type_bytes(number),
                 !recipe_number_is(r, BETA, 0)};
    uint64_t results = recipe_product(recipe_product(p.a.lines, p.b.lines), p.batches);
    recipe_require(r, C, results, p.batches == 1 ? "m * n" : "batches * m * n");
    if (results == 0)
        return;
    if (!p.reads_c)
        recipe_overwrites(r, C);
    r->operations = 2.0 * (double)results * p.k;

    /* Batches that share b are the rows of one tall product. */
    if (p.a.stride && !p.b.stride && p.a.lines_are_rows) {
        p.a.lines *= p.batches;
        p.batches = 1;
    }
    if (!offer(r, &p) && !write_dots(r, p) && !(p.lanes && write_blocks(r, p)))
        write_tiles(r, &p);
}
