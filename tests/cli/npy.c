/* .npy and .bin files. NumPy wrote the fixtures. */
#include "tests/cli/decoding.h"

#include <stdio.h>
#include <string.h>

Test(npy, reads_what_numpy_writes)
{
    static const decoding cases[] = {
        {"float32.npy", "float", "2x3: 0 1 2 3 4 5"},
        {"version2.npy", "float", "2x3: 0 1 2 3 4 5"},
        {"version3.npy", "float", "2x3: 0 1 2 3 4 5"},
        {"big_endian.npy", "short", "2x3: -2 -1 0 1 2 3"},
        {"fortran.npy", "double", "2x3x2: 0 1 2 3 4 5 6 7 8 9 10 11"},
        {"scalar.npy", "int", "1: 7"},
        {"empty.npy", "float", "0x3:"},
        {"empty.npy", "double3", "0:"},
        {"bool.npy", "uchar", "3: 1 0 1"},
        {"float16.npy", "half", "4: 0.5 -65504 5.9605e-08 inf"},
        {"complex.npy", "float2", "2x2: 1 2 3 4 5 6 7 8"},
        {"complex.npy", "float", "2x2x2: 1 2 3 4 5 6 7 8"},
        {"int64.npy", "long", "2x2: 1 -2 2147483648 9007199254740993"},
        {"records.npy", "16", "2: * 1073741824 1077936128 4 * 1086324736 1088421888 8"},
        {"scalar.npy", "1", "4: 7"},
    };
    expect_fixtures(&format_npy, cases, COUNT_OF(cases));
}

Test(npy, converts_only_without_loss_or_with_a_notice)
{
    static const decoding cases[] = {
        {"big_endian.npy", "float", "2x3: -2 -1 0 1 2 3"},
        {"float32.npy", "uchar", "2x3: 0 1 2 3 4 5"},
        {"float16.npy", "double", "4: 0.5 -65504 5.9604644775390625e-08 inf"},
        {"float64.npy", "float",
         "4: 0.5 0.1 nan 1e+30 | converted from float64 to float, * 2 of 4*"},
        {"float64.npy", "half", "error: element ?3? is 1e+30, which does not fit half*"},
        {"float64.npy", "int", "error: element ?0? is 0.5, which does not fit int*"},
        {"int64.npy", "int", "error: element ?1, 0? is 2147483648, which does not fit int*"},
        {"int64.npy", "ulong", "error: element ?0, 1? is -2, *"},
        {"int64.npy", "double", "error: element ?1, 1? is 9007199254740993, *"},
    };
    expect_fixtures(&format_npy, cases, COUNT_OF(cases));
}

Test(npy, says_why_an_array_is_of_no_use)
{
    static const decoding cases[] = {
        {"objects.npy", "float", "error: *Python objects*"},
        {"text.npy", "uchar", "error: *holds text*"},
        {"records.npy", "float", "error: *records, not float*"},
        {"records.npy", "12", "error: *records have 16 bytes and the kernel's struct has 12*"},
        {"float64.npy", "8", "error: *needs a structured dtype*"},
        {"float32.npy", "float4", "error: the shape is 2x3, but float4 needs a last axis of 4*"},
        {"grey.png", "float", "error: this is not a NumPy .npy file"},
    };
    expect_fixtures(&format_npy, cases, COUNT_OF(cases));
}

Test(npy, three_vectors_are_padded_in_memory)
{
    array values = decode(&format_npy, fixture("float32.npy"), "float3");
    const float *lanes = (const float *)values.memory.data;
    cr_expect_eq(values.memory.bytes, 32);
    cr_expect(lanes[2] == 2 && lanes[3] == 0 && lanes[4] == 3 && lanes[6] == 5);
    array_free(&values);
}

Test(npy, writes_the_bytes_that_numpy_wrote)
{
    static const char *const cases[][2] = {
        {"float32.npy", "float"}, {"float32.npy", "float3"}, {"float32.npy", "bfloat16"},
        {"scalar.npy", "int"},    {"empty.npy", "float"},    {"float16.npy", "half2"},
        {"float16.npy", "half4"}, {"int64.npy", "long2"},    {"records.npy", "16"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        block original = fixture(cases[index][0]);
        array values = decode(&format_npy, fixture(cases[index][0]), cases[index][1]);
        block saved = encode(&format_npy, &values);
        cr_expect(saved.bytes == original.bytes && !memcmp(saved.data, original.data, saved.bytes),
                  "%s as %s", cases[index][0], cases[index][1]);
        array_free(&values);
        block_free(&saved);
        block_free(&original);
    }
}

Test(npy, a_matching_file_is_not_copied)
{
    block file = fixture("float32.npy");
    array values = decode(&format_npy, file, "float");
    cr_expect_eq(values.memory.data, file.data + 128);
    array_free(&values);
}

static block with_header(const char *header, size_t data_bytes)
{
    block file;
    size_t length = strlen(header);
    cr_assert(block_create(&file, 11 + length + data_bytes, &(report){0}));
    snprintf((char *)file.data, 11 + length, "\x93NUMPY\1%c%c%c%s", 0, (int)length + 1, 0, header);
    return file;
}

Test(npy, checks_its_header)
{
    static const char *const cases[][2] = {
        {"{\"shape\":(2L,),\"fortran_order\":False,\"descr\":\"=i4\"}", "2: 0 0"},
        {"{'descr':'<i4','fortran_order':False,'shape':(3,)}", "error: the file is cut short*"},
        {"{'descr':'<i4','fortran_order':False,'shape':(1,)}", "error: 4 bytes follow the array*"},
        {"{'descr':'<i4','fortran_order':False,'shape':(-2,)}", "error: *damaged at byte*"},
        {"{'descr':'<i4','shape':(2,)}", "error: *damaged*"},
        {"{'descr':'<i4','fortran_order':True,'shape':(4294967296,4294967296)}", "*cut short*"},
        {"{'descr':'<M8[s]','fortran_order':False,'shape':(1,)}", "error: *dates*"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        expect_text(decoded(&format_npy, with_header(cases[index][0], 8), "int"), cases[index][1],
                    cases[index][0]);
}

Test(npy, every_truncation_is_an_error)
{
    for (size_t bytes = 0; bytes < 128 + 24; bytes++) {
        block file = fixture("version2.npy");
        block_trim(&file, 0, bytes);
        block_tighten(&file);
        expect_text(decoded(&format_npy, file, "float"), "error: *", "a truncated file");
    }
}

Test(bin, takes_any_length)
{
    expect_text(decoded(&format_bin, block_of_text("\1\1\2\1"), "ushort"), "2: 257 258", "whole");
    expect_text(decoded(&format_bin, block_of_text(""), "float"), "0:", "empty");
    expect_text(decoded(&format_bin, block_of_text("\1\1\2"), "ushort"),
                "1: 257 | its 3 bytes are not a whole number of 2-byte elements", "odd");
}
