/* The parts of loading an ELF object that depend on its instruction set. */
#ifndef WEFT_CPU_MACHINE_H
#define WEFT_CPU_MACHINE_H

#include <stddef.h>
#include <stdint.h>

typedef struct cpu_relocation {
    uint32_t type;
    uint8_t *bytes;  /* What to patch. */
    size_t room;     /* The bytes from there to the end of the section. */
    uint64_t place;  /* The address of `bytes` when the code runs. */
    uint64_t symbol; /* The symbol's address. */
    uint64_t slot;   /* The address of the symbol's entry in the global offset table. */
    uint64_t addend;
} cpu_relocation;

enum { CPU_STUB_BYTES = 16 };

typedef struct cpu_machine {
    uint16_t elf_machine;
    /* Returns NULL, or what is wrong with the relocation ("is unknown"). */
    const char *(*relocate)(const cpu_relocation *relocation);
    /* Code that jumps to the address held in its last eight bytes. */
    uint8_t stub[CPU_STUB_BYTES];
} cpu_machine;

extern const cpu_machine cpu_machine_x86_64, cpu_machine_aarch64;

#if defined(__aarch64__)
#define CPU_THIS_MACHINE (&cpu_machine_aarch64)
#else
#define CPU_THIS_MACHINE (&cpu_machine_x86_64)
#endif

#endif
