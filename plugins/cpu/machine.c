/* The relocations of position-independent code in the small code model, for x86-64 and AArch64.
 * Both are little-endian, and all of them come down to putting a number in a field of bits. */
#include "machine.h"
#include "object.h"

#include <stdbool.h>
#include <string.h>

static const char unknown[] = "is unknown";

static bool fits_signed(uint64_t value, unsigned bits)
{
    return bits == 64 || (value + (UINT64_C(1) << (bits - 1))) >> bits == 0;
}

/* Replaces the bits under `mask` in a word of `bytes` bytes. */
static const char *patch(const cpu_relocation *relocation, size_t bytes, uint64_t mask,
                         uint64_t bits)
{
    if (relocation->room < bytes)
        return "is outside its section";
    uint64_t word = 0;
    memcpy(&word, relocation->bytes, bytes);
    word = (word & ~mask) | (bits & mask);
    memcpy(relocation->bytes, &word, bytes);
    return NULL;
}

static const char *patch_data(const cpu_relocation *relocation, size_t bytes, uint64_t value)
{
    if (!fits_signed(value, 8 * bytes))
        return "is out of range";
    return patch(relocation, bytes, UINT64_MAX, value);
}

static const char *relocate_x86_64(const cpu_relocation *relocation)
{
    uint64_t target = relocation->symbol + relocation->addend;
    switch (relocation->type) {
    case R_X86_64_NONE:
        return NULL;
    case R_X86_64_64:
        return patch_data(relocation, 8, target);
    case R_X86_64_PC64:
        return patch_data(relocation, 8, target - relocation->place);
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        return patch_data(relocation, 4, target - relocation->place);
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        return patch_data(relocation, 4, relocation->slot + relocation->addend - relocation->place);
    default:
        return unknown;
    }
}

/* An instruction's field of `width` bits from bit `low`, which counts units of 2^scale bytes. */
static const char *patch_field(const cpu_relocation *relocation, uint64_t value, unsigned scale,
                               unsigned low, unsigned width)
{
    if (value % (1U << scale) != 0)
        return "is misaligned";
    if (!fits_signed(value, width + scale))
        return "is out of range";
    return patch(relocation, 4, ((UINT64_C(1) << width) - 1) << low, value >> scale << low);
}

/* The offset within a page, in ADD or in a load or store of 2^scale bytes. */
static const char *patch_page_offset(const cpu_relocation *relocation, uint64_t address,
                                     unsigned scale)
{
    if (address % (1U << scale) != 0)
        return "is misaligned";
    return patch(relocation, 4, 0xfff << 10, (address & 0xfff) >> scale << 10);
}

/* ADR and ADRP keep their two lowest bits apart from the other nineteen. */
static const char *patch_adr(const cpu_relocation *relocation, uint64_t value)
{
    if (!fits_signed(value, 21))
        return "is out of range";
    return patch(relocation, 4, 3 << 29 | 0x7ffff << 5,
                 (value & 3) << 29 | (value >> 2 & 0x7ffff) << 5);
}

static const char *patch_page(const cpu_relocation *relocation, uint64_t address)
{
    return patch_adr(relocation, (address >> 12) - (relocation->place >> 12));
}

static const char *relocate_aarch64_slot(const cpu_relocation *relocation)
{
    /* Here an addend would change what the slot holds, and there is only one slot a symbol. */
    if (relocation->addend != 0)
        return "has an addend";
    if (relocation->type == R_AARCH64_ADR_GOT_PAGE)
        return patch_page(relocation, relocation->slot);
    return patch_page_offset(relocation, relocation->slot, 3);
}

static const char *relocate_aarch64(const cpu_relocation *relocation)
{
    uint64_t target = relocation->symbol + relocation->addend;
    uint64_t distance = target - relocation->place;
    switch (relocation->type) {
    case R_AARCH64_NONE:
        return NULL;
    case R_AARCH64_ABS64:
        return patch_data(relocation, 8, target);
    case R_AARCH64_PREL64:
        return patch_data(relocation, 8, distance);
    case R_AARCH64_PREL32:
        return patch_data(relocation, 4, distance);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:
        return patch_field(relocation, distance, 2, 0, 26);
    case R_AARCH64_CONDBR19:
    case R_AARCH64_LD_PREL_LO19:
        return patch_field(relocation, distance, 2, 5, 19);
    case R_AARCH64_TSTBR14:
        return patch_field(relocation, distance, 2, 5, 14);
    case R_AARCH64_ADR_PREL_LO21:
        return patch_adr(relocation, distance);
    case R_AARCH64_ADR_PREL_PG_HI21:
        return patch_page(relocation, target);
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
        return patch_page_offset(relocation, target, 0);
    case R_AARCH64_LDST16_ABS_LO12_NC:
        return patch_page_offset(relocation, target, 1);
    case R_AARCH64_LDST32_ABS_LO12_NC:
        return patch_page_offset(relocation, target, 2);
    case R_AARCH64_LDST64_ABS_LO12_NC:
        return patch_page_offset(relocation, target, 3);
    case R_AARCH64_LDST128_ABS_LO12_NC:
        return patch_page_offset(relocation, target, 4);
    case R_AARCH64_ADR_GOT_PAGE:
    case R_AARCH64_LD64_GOT_LO12_NC:
        return relocate_aarch64_slot(relocation);
    default:
        return unknown;
    }
}

/* jmp *2(%rip); ud2 */
const cpu_machine cpu_machine_x86_64 = {
    EM_X86_64, relocate_x86_64, {0xff, 0x25, 0x02, 0x00, 0x00, 0x00, 0x0f, 0x0b}};

/* ldr x16, .+8; br x16 */
const cpu_machine cpu_machine_aarch64 = {
    EM_AARCH64, relocate_aarch64, {0x50, 0x00, 0x00, 0x58, 0x00, 0x02, 0x1f, 0xd6}};
