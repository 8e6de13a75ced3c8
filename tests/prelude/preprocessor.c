/* The lexer, the preprocessor, the flags and the form of messages. */
#include "compiler/front/preprocessor.h"

#include <criterion/criterion.h>

#include <pthread.h>
#include <string.h>

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static arena memory;

static void free_memory(void)
{
    arena_free(&memory);
}

TestSuite(preprocessor, .fini = free_memory);

static bool read_file(void *user, arena *into, const char *path, const char **data, size_t *bytes)
{
    static const char *const files[][2] = {
        {"dir/near.h", "near\n#include \"sub/deep.h\""},
        {"dir/sub/deep.h", "deep __FILE__ __LINE__\n#include \"deeper.h\"\n"},
        {"dir/sub/deeper.h", "deeper"},
        {"lib/far.h", "\xef\xbb\xbf#define FAR far\r\nFAR\r\n"},
        {"lib/near.h", "hidden"},
        {"dir/once.h", "#pragma once\nonce"},
        {"dir/./sub/../once.h", "#pragma once\nonce"},
        {"lib/once.h", "#pragma once\nonce"},
        {"dir/self.h", "#include \"self.h\""},
        {"dir/twig.h", ""},
        {"dir/open.h", "#if 1\n"},
        {"dir/bad.h", "\n  @"}};
    (void)user;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(path, files[i][0]) == 0) {
            *bytes = strlen(files[i][1]);
            *data = arena_copy(into, files[i][1], *bytes);
            return true;
        }
    }
    return false;
}

typedef struct job {
    front_request request;
    const token *tokens;
    const char *warnings;
    const char *result; /* The tokens with a space between each two, or the error. */
} job;

static void preprocess(void *data)
{
    job *work = data;
    compilation *state = compilation_create(&memory, &work->request);
    work->tokens = preprocess_source(state);
    work->warnings = state->warnings.data;
    text out = {.memory = &memory};
    text_append(&out, "", 0);
    for (const token *next = work->tokens; next->kind != TOKEN_END; next++) {
        text_append(&out, " ", next != work->tokens);
        if (next->kind == TOKEN_CONTRACT_ON || next->kind == TOKEN_CONTRACT_OFF)
            text_print(&out, next->kind == TOKEN_CONTRACT_ON ? "<on>" : "<off>");
        else if (next->kind > TOKEN_CONTRACT_OFF)
            text_print(&out, "%s", token_kind_text(next->kind));
        else
            text_append(&out, next->text, next->length);
    }
    work->result = out.data;
}

static void *run_job(void *data)
{
    if (arena_run(&memory, preprocess, data) != WEFT_OK)
        ((job *)data)->result = memory.message;
    return NULL;
}

/* Everything runs on a small stack. */
static job run_request(front_request request)
{
    job work = {.request = request};
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert_eq(pthread_attr_init(&attributes), 0);
    cr_assert_eq(pthread_attr_setstacksize(&attributes, 1 << 20), 0);
    cr_assert_eq(pthread_create(&thread, &attributes, run_job, &work), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    return work;
}

static job run(const char *source, const char *const *flags)
{
    return run_request((front_request){.name = "dir/a.cl",
                                       .source = source,
                                       .source_bytes = strlen(source),
                                       .flags = flags,
                                       .read = read_file});
}

static void expect_text(const char *source, const char *expected)
{
    const char *result = run(source, NULL).result;
    cr_expect_str_eq(result, expected, "%.200s\ngave\n%s\nnot\n%s", source, result, expected);
}

/* Spaces in `expected` matter only as they part tokens. */
static void expect_tokens(const char *source, const char *expected)
{
    job plain = run(expected, NULL);
    cr_assert_not_null(plain.tokens, "%s", plain.result);
    expect_text(source, plain.result);
}

static void expect_within(const char *whole, const char *part)
{
    cr_expect_not_null(strstr(whole, part), "'%s' is not in\n%.500s", part, whole);
}

static void expect_error(const char *source, const char *part)
{
    job work = run(source, NULL);
    cr_expect_null(work.tokens, "%.200s was accepted", source);
    expect_within(work.result, part);
}

static const char *repeat(const char *piece, size_t count)
{
    text out = {.memory = &memory};
    for (size_t i = 0; i < count; i++)
        text_append(&out, piece, strlen(piece));
    return out.data;
}

/* ---- Tokens ---- */

Test(preprocessor, takes_the_longest_token)
{
    expect_text("a+++++b x<<=1>>=2...->..", "a ++ ++ + b x <<= 1 >>= 2... -> . .");
    expect_text("1e+5f 0x1p-3 .5.x 0xe+1 1+2 v.s0", "1e+5f 0x1p-3 .5.x 0xe+1 1 + 2 v . s0");
    expect_text("a/**/b//c\n'\\'' \"/*\\\"\" /*/ */ ;;", "a b '\\'' \"/*\\\"\" ; ;");
    expect_text("%:define J(a,b) a%:%:b\n<: :> <% %> J(x,y)", "[ ] { } xy");
    expect_text("?\?=define A ?\?( ?\?/\n?\?)\nA", "[ ]");
    expect_text("", "");
}

Test(preprocessor, reads_files_as_editors_save_them)
{
    expect_text("\xef\xbb\xbf#define A 1 \\\r\n + 2\r\nA __LINE__\r\n", "1 + 2 3");
    expect_text("#define A 1 \\\r + 2\rA __LINE__", "1 + 2 3");
    expect_text("#define A 1 \\ \t\n + 2\nfl\\\noat A // c\\\nd\n+\\\n=", "float 1 + 2 +=");
    expect_text("/* caf\xe9 */ größe", "größe");
    expect_text("#define \\u00e9t\\u00e9 1\nété", "1");
    expect_text("a\u00a0= 1\n\ufeff#define\u00a0B 2\nB", "a = 1 2");
    expect_error("x = a−b", "(U+2212)");
    expect_error("caf\xe9", "the byte 0xE9 is not valid UTF-8\ncaf?\n   ^");
}

Test(preprocessor, refuses_what_is_not_text)
{
    static const char wide[][7] = {"\xff\xfei\0n\0", "\xfe\xff\0i\0n", "i\0n\0t\0", "\0i\0n\0t"};
    front_request request = {.name = "a.cl", .source_bytes = 6};
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        request.source = wide[i];
        expect_within(run_request(request).result, "UTF-16");
    }
    request.source = "a\nbc\0d";
    expect_within(run_request(request).result, "a.cl:2:3: error: this is not a text file");
    expect_error("a /* b", "1:3: error: this comment is never closed");
    expect_error("a \"b\nc\"", "1:3: error: this \" is not closed");
}

/* ---- Macros. The first three are the examples of C99's section 6.10.3.5. ---- */

Test(preprocessor, rescans)
{
    expect_tokens("#define x 3\n#define f(a) f(x * (a))\n#undef x\n#define x 2\n#define g f\n"
                  "#define z z[0]\n#define h g(~\n#define m(a) a(w)\n#define w 0,1\n"
                  "#define t(a) a\n#define p() int\n#define q(x) x\n#define r(x,y) x ## y\n"
                  "#define str(x) # x\n"
                  "f(y+1) + f(f(z)) % t(t(g)(0) + t)(1);\n"
                  "g(x+(3,4)-w) | h 5) & m\n(f)^m(m);\n"
                  "p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) };\n"
                  "char c[2][6] = { str(hello), str() };",
                  "f(2 * (y+1)) + f(2 * (f(2 * (z[0])))) % f(2 * (0)) + t(1);"
                  "f(2 * (2+(3,4)-0,1)) | f(2 * (~ 5)) & f(2 * (0,1))^m(0,1);"
                  "int i[] = { 1, 23, 4, 5, }; char c[2][6] = { \"hello\", \"\" };");
}

Test(preprocessor, makes_strings_and_pastes)
{
    expect_tokens("#define str(s) # s\n#define xstr(s) str(s)\n#define INCFILE(n) vers ## n\n"
                  "#define glue(a, b) a ## b\n#define xglue(a, b) glue(a, b)\n"
                  "#define HIGHLOW \"hello\"\n#define LOW LOW \", world\"\n"
                  "str(strncmp(\"abc\\0d\", \"abc\", '\\4') // this goes away\n== 0) str(: @\\n)\n"
                  "xstr(INCFILE(2).h) glue(HIGH, LOW); xglue(HIGH, LOW)",
                  "\"strncmp(\\\"abc\\\\0d\\\", \\\"abc\\\", '\\\\4') == 0\" \": @\\n\""
                  "\"vers2.h\" \"hello\"; \"hello\" \", world\"");
    expect_text("#define t(x,y,z) x ## y ## z\n"
                "t(1,2,3) t(,4,5) t(6,,7) t(8,9,) t(10,,) t(,11,) t(,,12) t(,,) t(a b,c d,e f)",
                "123 45 67 89 10 11 12 a bc de f");
    expect_text("#define hash_hash # ## #\n#define mkstr(a) # a\n#define in_between(a) mkstr(a)\n"
                "#define join(c, d) in_between(c hash_hash d)\njoin(x, y)",
                "\"x ## y\"");
}

Test(preprocessor, takes_variable_arguments)
{
    expect_tokens("#define showlist(...) puts(#__VA_ARGS__)\n"
                  "#define report(test, ...) ((test)?puts(#test): printf(__VA_ARGS__))\n"
                  "showlist(The first, second, and third items.); report(x>y, \"%d\", x, y);",
                  "puts(\"The first, second, and third items.\");"
                  "((x>y)?puts(\"x>y\"): printf(\"%d\", x, y));");
    expect_tokens("#define P(f, ...) p(f, ## __VA_ARGS__)\n#define N(rest...) n(rest)\n"
                  "#define ONE 1\nP(a) P(a, ONE, 2) N() N(1, 2)",
                  "p(a) p(a, 1, 2) n() n(1, 2)");
}

Test(preprocessor, never_expands_a_name_within_itself)
{
    expect_tokens("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g");
    expect_text("#define a b\n#define b a\n#define id(x) x\na b id(id(a))", "a b a");
    expect_text("#define id(x) x\n#define open id(open\nopen)", "open");
    expect_text("#define f(x) x f\nf(1)(2)", "1 f ( 2 )");
    expect_text("#define E\n#define f() 1\n#define id(x) x\nf E () id(f E ()) f", "f ( ) 1 f");
    expect_text("#define cat(a,b) a##b\n#define ab cat(a,b) 1\nab", "ab 1");
}

Test(preprocessor, obeys_directives_among_arguments)
{
    expect_text("#define f(a,b) b a\n#define T 1\nf(1,\n#if T\n2\n#else\n3\n#endif\n)", "2 1");
    expect_text("#define H #\nH define A 1\nA", "# define A 1 A");
}

Test(preprocessor, explains_wrong_macros)
{
    expect_error("#define f(a,b) a\nf(1)", "2:1: error: the macro 'f' takes 2 arguments, but is");
    expect_error("#define f() 1\nf(1)", "takes 0 arguments, but is given 1");
    expect_error("#define f(a) a\nf((1)", "has no ')'");
    expect_error("#define f(a,a)", "two parameters named 'a'");
    expect_error("#define f(a,)", "expected a parameter's name");
    expect_error("#define f(a", "expected ')'");
    expect_error("#define f(a) #b", "'#' must be followed");
    expect_error("#define f a ##", "'##' needs a token on each side");
    expect_error("#define f(a,b) a##b\nf(/,*)", "pasting '/' and '*'");
    expect_error("#define f(a) #a\nf(\\)", "not a valid string");
    expect_error("#define", "expected a macro's name");
    expect_error("#define defined", "cannot be a macro's name");
    expect_error("#defin A", "no directive '#defin'");
    expect_error("#error a   don't", "1:2: error: #error a don't");
}

/* ---- Conditions ---- */

Test(preprocessor, evaluates_conditions)
{
    static const char *const truths[] = {"1 + 2 * 3 == 7 && (1 | 2 ^ 3 & 4) == 3 && 8 - 2 - 1 == 5",
                                         "-1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0",
                                         "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4",
                                         "0xffffffffffffffff > 0 && 010 == 8 && 1ULL << 63 > 0",
                                         "(-0x7fffffffffffffff - 1) / -1 < 0 && (1 << 64) == 0",
                                         "1 || 1 / 0",
                                         "!(0 && 1 % 0) && (0 ? 1 / 0 : 1 ? 2 : 3) == 2",
                                         "'a' == 97 && '\\n' == 10 && '\\377' < 0 && '\\x41' == 65",
                                         "defined A && defined(A) && !defined B && !B && !A",
                                         "true && !false && ~0 == -1 && 2 >= 2 && 2 <= 2",
                                         "INT_MIN < 0 && __OPENCL_VERSION__ >= CL_VERSION_1_2"};
    for (size_t i = 0; i < COUNT_OF(truths); i++) {
        expect_text(arena_format(&memory, "#define A 0\n#if %s\ny\n#endif\n#if !(%s)\nn\n#endif",
                                 truths[i], truths[i]),
                    "y");
    }
    expect_error("#if 1 / 0", "1:7: error: the condition divides by zero");
    expect_error("#if 1.5", "expected an integer");
    expect_error("#if 09", "expected an integer");
    expect_error("#if 99999999999999999999", "does not fit");
    expect_error("#if", "expected a value");
    expect_error("#if (1", "expected ')'");
    expect_error("#if 1 2", "expected an operator");
    expect_error("#if f(1)", "'f' is not a macro");
}

Test(preprocessor, skips_groups)
{
    expect_text("#if 0\n#if 1/0\n#else\n#junk don't\n#endif\n/*\n#endif\n*/\n#elif 1\na\n"
                "#elif 1/0\nb\n#else\nc\n#endif\n#ifndef A\nd\n#endif\n#ifdef A\n#else\ne\n#endif",
                "a d e");
    expect_error("\n#if 0\n", "2:2: error: this conditional has no #endif");
    expect_error("#if 1\n", "has no #endif");
    expect_error("#endif", "has no #if");
    expect_error("#if 0\n#else\n#elif 1\n#endif", "comes after the #else");
    expect_error("#include \"open.h\"\n#endif", "dir/open.h:1:2: error");
}

/* ---- Files, pragmas and flags ---- */

Test(preprocessor, includes_files)
{
    cr_expect_str_eq(run("#include \"near.h\"\n#include \"far.h\"\n#define H <near.h>\n#include H\n"
                         "__FILE__ __LINE__",
                         FLAGS("-I", "none", "-Ilib/"))
                         .result,
                     "near deep \"dir/sub/deep.h\" 1 deeper far hidden \"dir/a.cl\" 5");
    cr_expect_str_eq(
        run("#include \"once.h\"\n#include \"./sub/../once.h\"\n#include <once.h>", FLAGS("-Ilib"))
            .result,
        "once once");
    expect_error("#include <near.h>", "1:10: error: cannot find 'near.h'");
    expect_error("#include near.h", "expected \"file\" or <file>");
    expect_error("#include \"bad.h\"", "dir/bad.h:2:3: error");
    front_request request = {.name = "a.cl", .source = "#include <a>", .source_bytes = 12};
    expect_within(run_request(request).result, "not allowed to use #include");
}

Test(preprocessor, renumbers_lines)
{
    expect_text("#line 40\n__LINE__\n#define N 7 \"a\\\\b\"\n#line N\n\\\n__LINE__ __FILE__",
                "40 8 \"a\\\\b\"");
    expect_error("# 90 \"b.cl\" 1\n\nx @", "b.cl:91:3: error");
    expect_error("#line 9\n#line 5\n\nx @", "\nx @\n  ^");
    expect_error("#line x", "expected a line number");
    expect_error("#line", "expected a line number");
}

Test(preprocessor, obeys_pragmas)
{
    job quiet = run("#pragma OPENCL FP_CONTRACT OFF\n#pragma unroll 4\n"
                    "#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable\n"
                    "#define P(x) _Pragma(#x)\na P(OPENCL FP_CONTRACT ON) P(unroll) b",
                    NULL);
    cr_expect_str_eq(quiet.result, "<off> a <on> b");
    cr_expect_str_eq(quiet.warnings, "");
    expect_within(run("#pragma acme fast", NULL).warnings, "1:9: warning: this pragma is unknown");
    expect_within(run("#pragma OPENCL EXTENSION cl_acme : enable", NULL).warnings, "'cl_acme'");
    expect_error("_Pragma(1)", "one string");
    expect_error("#pragma pack", "expected '('");
    expect_error("#pragma pack(push, 3)", "expected an alignment");
    expect_error("#pragma pack(push,", "expected an alignment");
    expect_error("#pragma pack(1", "expected ')'");
    expect_error("#pragma pack(pop)", "no push");
}

Test(preprocessor, reads_flags)
{
    cr_expect_str_eq(run("A B F(2) C __WEFT__ __FAST_RELAXED_MATH__ __OPENCL_C_VERSION__ __LINE__",
                         FLAGS("-DA", "-D", "B=x==1", "-DF(x)=-x", "-DC=", "-U__WEFT__",
                               "-cl-fast-relaxed-math", "-cl-std=CL1.1", "-cl-mad-enable"))
                         .result,
                     "1 x == 1 - 2 __WEFT__ 1 110 1");
    expect_within(run("", FLAGS("-cl-nv-verbose")).warnings, "'-cl-nv-verbose' is ignored");
    cr_expect_str_eq(run("#warning w", FLAGS("-cl-nv-verbose", "-w")).warnings, "");
    expect_within(run("#warning w", FLAGS("-Werror")).result, "1:2: error: #warning w");
    expect_within(run("", FLAGS("-cl-std=CL2.0")).warnings, "the language is OpenCL C 1.2");
    expect_within(run("", FLAGS("-cl-std=1.2")).result, "names no version");
    expect_within(run("", FLAGS("-D")).result, "needs a macro's name");
    expect_within(run("", FLAGS("-D1x")).result, "expected a macro's name");
    expect_within(run("", FLAGS("-DA=1\nB")).result, "one whole line");
    expect_within(run("", FLAGS("N=4")).result, "not a compiler flag");
}

Test(preprocessor, predefines_by_feature)
{
    const char *source = "cl_khr_fp64 cl_khr_int64_base_atomics FLT_RADIX kernel_exec";
    front_request request = {.name = "a.cl", .source = source, .source_bytes = strlen(source)};
    request.features = WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_ATOMIC_OPERATIONS;
    cr_expect_str_eq(run_request(request).result, "1 cl_khr_int64_base_atomics 2 kernel_exec");
    request.features =
        WEFT_FEATURE_LONG_INTEGER | WEFT_FEATURE_ATOMIC_OPERATIONS | FRONT_FEATURE_LONG_ATOMICS;
    cr_expect_str_eq(run_request(request).result, "cl_khr_fp64 1 2 kernel_exec");
    expect_within(run("kernel_exec(64, int)", NULL).result, "work_group_size_hint ( 64 , 1 , 1 )");
}

/* ---- Messages ---- */

Test(preprocessor, warns_of_a_changed_macro_only)
{
    cr_expect_str_eq(run("#define A(x) x + 1\n#define A(x)  x  + 1\n#define M_PI 3", NULL).warnings,
                     "");
    cr_expect_str_eq(run("#define A 1\n#define A 2", NULL).warnings,
                     "dir/a.cl:2:9: warning: the macro 'A' was already defined differently\n"
                     "#define A 2\n        ^\n");
    expect_within(run(repeat("#warning w\n", 1000), NULL).warnings, "further warnings");
}

Test(preprocessor, places_tokens)
{
    const token *tokens = run("#define F(x) a x\n  F(\n b) é\\\n c", NULL).tokens;
    static const unsigned places[][2] = {{2, 3}, {3, 2}, {3, 5}, {4, 2}, {4, 3}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        cr_expect_eq(tokens[i].location.line, places[i][0], "token %zu", i);
        cr_expect_eq(tokens[i].location.column, places[i][1], "token %zu", i);
    }
}

Test(preprocessor, puts_the_caret_under_the_place)
{
    expect_error("a\r\n\té 字 @ b\r\nc", "2:6: error: the character '@' (U+0040) has no meaning "
                                         "here\n\té 字 @ b\n\t     ^");
    const char *half = repeat("x ", 5000);
    const char *result = run(arena_format(&memory, "%s@%s", half, half), NULL).result;
    expect_within(result, "1:10001: error");
    const char *caret_line = strrchr(result, '\n');
    cr_expect_eq(strchr(caret_line, '^') - caret_line, strrchr(result, '@') - strchr(result, '\n'));
    cr_expect_lt(strlen(result), 500);
}

static void preprocess_two_prelude_files(void *data)
{
    static const char second[] = "\n#if defined cl_khr_fp64 && !defined USER\n@\n#endif\n";
    compilation *state = compilation_create(&memory, data);
    preprocess_source(state);
    const token *first = preprocess_prelude(state, &(prelude_file){"first.cl", "a\nb\n", 4});
    cr_expect_eq(first->location.line, 0);
    preprocess_prelude(state, &(prelude_file){"second.cl", second, sizeof second - 1});
}

Test(preprocessor, keeps_the_prelude_apart)
{
    front_request request = {.name = "a.cl", .source = "", .flags = FLAGS("-DUSER")};
    cr_assert_eq(arena_run(&memory, preprocess_two_prelude_files, &request), WEFT_ERROR_COMPILE);
    expect_within(memory.message, "<prelude>/second.cl:3: error: the character '@'");
}

/* ---- Limits ---- */

static const char *doubling_macros(const char *first, const char *step)
{
    text out = {.memory = &memory};
    text_print(&out, "#define cat(a, b) a##b\n#define m0(x) %s\n", first);
    for (int i = 1; i <= 40; i++)
        text_print(&out, "#define m%d(x) m%d(%s m%d(x)%s\n", i, i - 1, *step ? "" : "x)", i - 1,
                   step);
    text_print(&out, "m40(a)");
    return out.data;
}

Test(preprocessor, refuses_runaway_macros)
{
    expect_error(doubling_macros("", ""), "macros expand too far");
    free_memory();
    expect_error(doubling_macros("x x", ")"), "macros expand too far");
    free_memory();
    expect_error(doubling_macros("cat(x, x)", ")"), "macros expand too far");
}

Test(preprocessor, bounds_nesting)
{
    const char *calls = "#define f(x) x\n%s1%s";
    expect_text(arena_format(&memory, calls, repeat("f(", 256), repeat(")", 256)), "1");
    expect_error(arena_format(&memory, calls, repeat("f(", 300), repeat(")", 300)), "too deeply");
    expect_error(arena_format(&memory, "#if %s", repeat("(", 100000)), "too deeply");
    expect_error(arena_format(&memory, "#if %s", repeat("-!", 100000)), "too deeply");
    expect_error("#include \"self.h\"", "include itself");
    expect_error(repeat("#include \"twig.h\"\n", PREPROCESSOR_MAX_INCLUDES + 1), "too many files");
    expect_error(repeat("#line 1\n", 70000), "too many files and #line");
}

Test(preprocessor, takes_long_chains_without_recursion)
{
    text chain = {.memory = &memory};
    for (int i = 0; i < 100000; i++)
        text_print(&chain, "#define m%d m%d\n", i, i + 1);
    text_print(&chain, "%sm0\n%s", repeat("#if 1\n", 100000), repeat("#endif\n", 100000));
    expect_text(chain.data, "m100000");
}

Test(preprocessor, refuses_huge_sources)
{
    expect_error(repeat(repeat(" ", 1024), (FRONT_MAX_SOURCE_BYTES >> 10) + 1), "too large");
    expect_error(repeat(repeat(";", 1024), PREPROCESSOR_MAX_TOKENS >> 10), "too long");
}
