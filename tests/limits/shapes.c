#include "tests/limits/shapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL "kernel void k(global int *p, int n)\n{\nint i = get_global_id(0), x = p[i];\n"
#define END "p[i] = x;\n}\n"

const shape growing_shapes[] = {
    {"arithmetic", KERNEL "`x = (x ^ x >> 3) * $ + n;\n`" END, .count = 500},
    {"one expression", KERNEL "x = x` + (x >> 3 ^ @) * n`;" END, .count = 500},
    {"loads and stores", KERNEL "`p[i + n * $] += p[i + $];\n`" END, .count = 100},
    {"neighbours", KERNEL "`p[i * 4096 + @] = x + @;\n`" END, .count = 200},
    {"built-ins", KERNEL "float f = x;`f = sin(f) + exp(f * $);\n`x = f;" END, .count = 50},
    {"functions", "`int f@(int a) { return (a ^ a >> 3) * $ + 1; }\n`" KERNEL "`x = f@(x);\n`" END,
     .count = 500},
    {"calls",
     "void f(global int *p, int a) { if (a > *p) p[1] ^= a; }\n" KERNEL "`f(p + i, x + @);\n`" END,
     .count = 100},
    {"kernels", "`kernel void k@(global int *p) { p[get_global_id(0)] += @; }\n`" KERNEL END,
     .count = 500},
    {"declarations",
     "`typedef struct s@ { int a; } t@; enum { e@ }; constant t@ c@ = {e@};\n`" KERNEL
     "`x += c@.a * x;\n`" END,
     .count = 500},
    {"macros", "`#define M@(a) ((a) * @ + 1)\n`" KERNEL "`x ^= M@(x);\n`" END, .count = 500},
    {"strings", KERNEL "`printf(\"line @: %d\", x);\n`" END, .count = 50},
    {"locals",
     KERNEL "`int v@ = x * $ ^ n;\n`if (x > n) {`v@ += x >> 1;\n`}`x = x * 3 + v@;\n`" END,
     .count = 100},
    {"locals in a loop",
     KERNEL
     "`int v@ = x + @;\n`for (int j = 0; j < n; j++) {`v@ += v@ >> 3 ^ j;\n`}`x ^= v@;\n`" END,
     .count = 100},
    {"arrays", KERNEL "`int a@[4] = {x, n, @}; x += a@[x & 3];\n`" END, .count = 50},
    {"ifs", KERNEL "`if (x > n + @) { x = x * 3 + p[i + 1]; p[i] = x; }\n`" END, .count = 100},
    {"returns", KERNEL "`x = x * 3 + n; if (x == @) return;\n`" END, .count = 100},
    {"deep ifs", KERNEL "`if (x > @) { x = x * 3 + p[i + $];\n``}`" END, .count = 12,
     .is_near_limit = true},
    {"else ifs", KERNEL "`if (x == @) x = p[i + $];\nelse `x++;" END, .count = 100},
    {"switch", KERNEL "switch (x) {`case @: x = p[i + $] * n; break;\n`}" END, .count = 100},
    {"falling switch", KERNEL "switch (x) {`case @: x = x * 3 + n;\n`}" END, .count = 100},
    {"loops", KERNEL "`for (int j = 0; j < n; j++) x = x * $ + p[j];\n`" END, .count = 50},
    {"unrolled loops", KERNEL "`for (int j = 0; j < 8; j++) x = x * $ + (x >> j);\n`" END,
     .count = 50},
    {"deep loops", KERNEL "`for (int j@ = 0; j@ < n; j@++) { x += p[j@];\n``}`" END, .count = 12,
     .is_near_limit = true},
    {"gotos", KERNEL "`if (x & $) goto l@; x = x * 3 + p[i + 1]; l@: x ^= n;\n`" END, .count = 100},
    {"helpers with gotos",
     "`int f@(int a, int n) { again: if (a & 1) goto odd; a >>= 1; if (a > n + @) goto again;\n"
     "goto out; odd: a = a * 3 + 1; if (a % 5) goto again; out: return a; }\n`" KERNEL
     "`x = f@(x, n);\n`" END,
     .count = 30},
    {"table", "constant int t[] = {`@, `};\n" KERNEL "x = t[x];" END, .count = 10000},
    {"initialiser", KERNEL "int a[] = {`x + @, `}; x = a[x];" END, .count = 100},
    {"barriers",
     KERNEL "local int s[64]; int l = get_local_id(0);\n"
            "`s[l] = x; barrier(CLK_LOCAL_MEM_FENCE); x += s[l ^ 1] * $; "
            "barrier(CLK_LOCAL_MEM_FENCE);\n`" END,
     .count = 20},
    {"atomics", KERNEL "`x += atomic_add(p + @, x);\n`" END, .count = 50},
    {0},
};

#define DEEP "nested more than"
#define MACROS "macros expand"
#define LARGE "too large"

const shape refused_shapes[] = {
    {"a large file", "`                `" KERNEL END, 1 << 20, .refusal = "limit of 16 MiB"},
    {"many tokens", "`;;;;;;;;;;;;;;;;`", 1000000, "tokens", .is_costly = true},
    {"many names", "`a@ `", 1800000, .refusal = "different names"},
    {"a long directive", "#define A `++++++++++++++++`", 1000000, "tokens", .is_costly = true},
    {"many directives", "`#line 1\n`", 1000000, .refusal = "#line"},
    {"parentheses", KERNEL "x = `(`x`)`;" END, 100000, .refusal = DEEP},
    {"blocks", KERNEL "`{``}`" END, 100000, .refusal = DEEP},
    {"nested macros", "#define F(a) a\n`F(`1`)`", 1000, .refusal = "nest too deeply"},
    {"doubling macros", "#define M0 x x\n`#define M$ M@ M@\n`M@", 40, .refusal = MACROS},
    {"doubling to nothing", "#define M0\n`#define M$ M@ M@\n`M@", 40, .refusal = MACROS},
    {"doubling arguments", "#define F(a) a a\n`F(`x`)`", 40, LARGE, .is_costly = true},
    {"doubling names", "#define G(a) a##a\n#define F(a) G(a)\n`F(`x`)`", 40, .refusal = MACROS},
    {"a long kernel", KERNEL "`x=x*x+n;`" END, 500000, LARGE, .is_costly = true},
    {"many large kernels", "`kernel void k@(global int16*p){*p=*p**p/ *p+*p;}`" KERNEL END, 150000,
     LARGE, .is_costly = true},
    {"doubling calls",
     "void f0(global int *p) { p[*p]++; }\n`void f$(global int *p) { f@(p); f@(p); }\n`" KERNEL
     "f@(p);" END,
     40, LARGE, .is_costly = true},
    {"inlining", "void f(global int *p) {`p[*p]++;`}\n" KERNEL "`f(p);`" END, 500,
     .refusal = LARGE},
    {"doubling pure calls",
     "int f0(int a) { return a * a + 1; }\n`int f$(int a) { return f@(f@(a)); }\n`" KERNEL
     "x = f@(x);" END,
     40, .refusal = NULL},
    {"a large callee in many kernels",
     "void f(global int *p) {`p[*p]++;`}\n`kernel void k@(global int *p) { f(p); }\n`" KERNEL END,
     10000, LARGE, .is_costly = true},
    {"unrolled nests",
     KERNEL "`\n#pragma unroll\nfor (int j@ = 0; j@ < 8; j@++)` x = x * x + n;" END, 20,
     .refusal = NULL},
    {"doubling structs",
     "typedef struct { char a; } t0;`typedef struct { t@ a, b; } t$;`" KERNEL END, 40,
     .refusal = LARGE},
    {"a large table", "constant int t[@] = {1};" KERNEL "x = t[x];" END, 1 << 28, .refusal = LARGE},
    {"private memory", KERNEL "int a[@] = {1}; a[n] = x; x = a[x];" END, 1 << 27,
     .refusal = "private memory"},
    {"copies of a large struct",
     "typedef struct { int a[1 << 24]; } t;" KERNEL
     "t s = {0}; s.a[n] = x;`t s@ = s; x += s@.a[x];`" END,
     100, .refusal = "private memory"},
    {"local memory", KERNEL "local int a[@]; a[n] = x; x = a[x];" END, 1 << 27,
     .refusal = "local memory"},
    {0},
};

static void print_part(FILE *out, const char *part, size_t bytes, size_t number, size_t next)
{
    for (const char *end = part + bytes; part < end; part++) {
        if (*part == '@' || *part == '$')
            (void)fprintf(out, "%zu", *part == '@' ? number : next);
        else
            (void)putc_unlocked(*part, out);
    }
}

char *shape_source(const shape *wanted, size_t count)
{
    char *source = NULL;
    size_t source_bytes = 0;
    FILE *out = open_memstream(&source, &source_bytes);
    bool repeats = false;
    for (const char *part = wanted->pattern; out && *part; repeats = !repeats) {
        size_t bytes = strcspn(part, "`");
        for (size_t number = 0; repeats && number < count; number++)
            print_part(out, part, bytes, number, number + 1);
        if (!repeats)
            print_part(out, part, bytes, count, count);
        part += bytes + (part[bytes] != '\0');
    }
    if (!out || fclose(out) != 0)
        abort();
    return source;
}

static weft_status prepare_launch(weft_context *context, const weft_kernel *kernel,
                                  const char *device)
{
    weft_queue *queue = NULL;
    weft_buffer *buffer = NULL;
    weft_launch *launch = NULL;
    weft_range range = weft_range_1d(1 << 16);
    weft_status status = weft_queue_create(context, device, &queue);
    if (status == WEFT_OK)
        status = weft_buffer_create(context, 1 << 18, &buffer);
    if (status == WEFT_OK)
        status =
            weft_launch_create(queue, kernel, &range,
                               (weft_arg[]){weft_arg_buffer(buffer), weft_arg_int(1)}, 2, &launch);
    weft_launch_destroy(launch);
    weft_buffer_destroy(buffer);
    weft_queue_destroy(queue);
    return status;
}

weft_status shape_compile(weft_context *context, const char *source, const char *stage)
{
    weft_program *program;
    const weft_kernel *kernel;
    char *translation = NULL;
    weft_status status = weft_program_create(context, source, NULL, &program);
    if (status == WEFT_OK)
        status = weft_program_find_kernel(program, "k", &kernel);
    if (status == WEFT_OK && strchr(stage, ':'))
        status = prepare_launch(context, kernel, stage);
    else if (status == WEFT_OK && strcmp(stage, "front") != 0)
        status = weft_kernel_emit(kernel, stage, NULL, &translation);
    weft_text_destroy(translation);
    weft_program_destroy(program);
    return status;
}
