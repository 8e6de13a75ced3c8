/* Each machine's relocations, which any machine can check. The AArch64 words are those that an
 * assembler gives for the instruction with its operand written out. */
#include "plugins/cpu/machine.h"

#include <criterion/criterion.h>
#include <elf.h>
#include <string.h>

#define PLACE UINT64_C(0x7f0010000000)
#define SLOT (PLACE + 0x2018)

typedef struct example {
    uint32_t type;
    int64_t distance, addend; /* The symbol is at PLACE + distance. */
    uint64_t before, after;
    const char *fault;
} example;

static void check(const cpu_machine *machine, const example *examples, size_t count)
{
    for (const example *each = examples; each < examples + count; each++) {
        uint64_t word = each->before;
        cpu_relocation relocation = {each->type,  (uint8_t *)&word,       sizeof word,
                                     PLACE,       PLACE + each->distance, SLOT,
                                     each->addend};
        const char *fault = machine->relocate(&relocation);
        cr_expect_str_eq(fault ? fault : "", each->fault ? each->fault : "", "example %td: %s",
                         each - examples, fault);
        cr_expect_eq(word, each->after, "example %td gave %#llx", each - examples,
                     (unsigned long long)word);
        relocation.room = 3;
        if (!fault)
            cr_expect_str_eq(machine->relocate(&relocation), "is outside its section");
    }
}

Test(machine, x86_64)
{
    static const example examples[] = {
        {R_X86_64_64, 0x40, 2, 0, PLACE + 0x42, NULL},
        {R_X86_64_PC64, -1, 0, 0, UINT64_MAX, NULL},
        {R_X86_64_PC32, 0, -4, 0x1111111122222222, 0x11111111fffffffc, NULL},
        {R_X86_64_PLT32, INT32_MAX, 0, 0, INT32_MAX, NULL},
        {R_X86_64_PLT32, INT32_MIN, 0, 0, 0x80000000, NULL},
        {R_X86_64_PLT32, INT32_MAX, 1, 0, 0, "is out of range"},
        {R_X86_64_PLT32, INT32_MIN, -1, 0, 0, "is out of range"},
        {R_X86_64_GOTPCREL, 0, -4, 0, 0x2014, NULL},
        {R_X86_64_REX_GOTPCRELX, 0, -4, 0, 0x2014, NULL},
        {R_X86_64_32, 0, 0, 0, 0, "is unknown"},
    };
    check(&cpu_machine_x86_64, examples, sizeof examples / sizeof *examples);
}

Test(machine, aarch64)
{
    static const example examples[] = {
        {R_AARCH64_ABS64, 0x40, 2, 0, PLACE + 0x42, NULL},
        {R_AARCH64_PREL64, -1, 0, 0, UINT64_MAX, NULL},
        {R_AARCH64_PREL32, -4, 0, 0, 0xfffffffc, NULL},
        {R_AARCH64_CALL26, 0x1000, 0, 0x94000000, 0x94000400, NULL},
        {R_AARCH64_JUMP26, -8, 0, 0x14000000, 0x17fffffe, NULL},
        {R_AARCH64_JUMP26, 1 << 27, 0, 0, 0, "is out of range"},
        {R_AARCH64_JUMP26, 2, 0, 0, 0, "is misaligned"},
        {R_AARCH64_CONDBR19, -0x100000, 0, 0x54000000, 0x54800000, NULL},
        {R_AARCH64_LD_PREL_LO19, 0x40, 0, 0x9c000000, 0x9c000200, NULL},
        {R_AARCH64_TSTBR14, 0x7ffc, 0, 0x36000000, 0x3603ffe0, NULL},
        {R_AARCH64_ADR_PREL_LO21, 7, 0, 0x10000000, 0x70000020, NULL},
        {R_AARCH64_ADR_PREL_PG_HI21, 0x5ab0, 0, 0x90000000, 0xb0000020, NULL},
        {R_AARCH64_ADR_PREL_PG_HI21, -1, 0, 0x90000000, 0xf0ffffe0, NULL},
        {R_AARCH64_ADR_PREL_PG_HI21, INT64_C(1) << 32, 0, 0, 0, "is out of range"},
        {R_AARCH64_ADD_ABS_LO12_NC, 0x5a00, 0xb0, 0x91000000, 0x912ac000, NULL},
        {R_AARCH64_LDST8_ABS_LO12_NC, 0x5ab0, 0, 0x39400000, 0x396ac000, NULL},
        {R_AARCH64_LDST16_ABS_LO12_NC, 0x5ab0, 0, 0x79400000, 0x79556000, NULL},
        {R_AARCH64_LDST32_ABS_LO12_NC, 0x5ab0, 0, 0xb9400000, 0xb94ab000, NULL},
        {R_AARCH64_LDST64_ABS_LO12_NC, 0x5ab0, 0, 0xf9400000, 0xf9455800, NULL},
        {R_AARCH64_LDST128_ABS_LO12_NC, 0x5ab0, 0, 0x3dc00000, 0x3dc2ac00, NULL},
        {R_AARCH64_LDST128_ABS_LO12_NC, 0x5ab8, 0, 0, 0, "is misaligned"},
        {R_AARCH64_ADR_GOT_PAGE, 0, 0, 0x90000000, 0xd0000000, NULL},
        {R_AARCH64_LD64_GOT_LO12_NC, 0, 0, 0xf9400000, 0xf9400c00, NULL},
        {R_AARCH64_LD64_GOT_LO12_NC, 0, 8, 0, 0, "has an addend"},
        {R_AARCH64_MOVW_UABS_G0, 0, 0, 0, 0, "is unknown"},
    };
    check(&cpu_machine_aarch64, examples, sizeof examples / sizeof *examples);
}
