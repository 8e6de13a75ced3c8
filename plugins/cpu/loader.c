/* A linker for one relocatable ELF object. Memory is laid out as
 *
 *     a stub for each import, the code | an address for each symbol (the GOT), read-only data
 *
 * with a page boundary at the bar. Calls to imports go through the stubs, because the C library may
 * be further away than a call instruction reaches. */
#include "loader.h"

#include "machine.h"
#include "object.h"
#include "platform/memory.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ALIGNMENT = 1 << 20, MAX_MAPPED_BYTES = 1 << 30 };

/* On Windows, the C library has another calling convention than an image. */
static CPU_IMAGE_CALL void *import_memcpy(void *to, const void *from, size_t bytes)
{
    return memcpy(to, from, bytes);
}

static CPU_IMAGE_CALL void *import_memmove(void *to, const void *from, size_t bytes)
{
    return memmove(to, from, bytes);
}

static CPU_IMAGE_CALL void *import_memset(void *to, int byte, size_t bytes)
{
    return memset(to, byte, bytes);
}

static CPU_IMAGE_CALL double import_fma(double a, double b, double c)
{
    return fma(a, b, c);
}

static CPU_IMAGE_CALL float import_fmaf(float a, float b, float c)
{
    return fmaf(a, b, c);
}

static const struct {
    const char *name;
    void (*function)(void);
} imports[] = {
    {"memcpy", (void (*)(void))import_memcpy}, {"memmove", (void (*)(void))import_memmove},
    {"memset", (void (*)(void))import_memset}, {"fma", (void (*)(void))import_fma},
    {"fmaf", (void (*)(void))import_fmaf},
};
enum { IMPORT_COUNT = sizeof imports / sizeof *imports };

typedef struct section {
    Elf64_Shdr header;
    bool mapped;
    size_t offset; /* From the loader's `base`, if mapped. */
} section;

typedef struct loader {
    const uint8_t *image;
    size_t image_bytes;
    weft_plugin_error *error;
    weft_status status;

    section *sections;
    size_t section_count;
    const section *section_names, *symbols, *symbol_names;
    size_t symbol_count;

    size_t code_bytes, total_bytes, alignment;
    uint8_t *base;
    uint64_t *slots; /* The GOT. Zero for a symbol that has no address. */
} loader;

#define REFUSE(loader, ...)                                                                        \
    ((loader)->status = weft_plugin_fail((loader)->error, WEFT_ERROR_INTERNAL,                     \
                                         "cannot load the compiled kernel: " __VA_ARGS__),         \
     false)

static bool out_of_memory(loader *self)
{
    self->status =
        weft_plugin_fail(self->error, WEFT_ERROR_MEMORY, "no memory for a kernel's code");
    return false;
}

static bool within(uint64_t offset, uint64_t bytes, uint64_t limit)
{
    return offset <= limit && bytes <= limit - offset;
}

static size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

/* NULL unless there is such a section, of that type. */
static const section *section_of_type(const loader *self, size_t index, uint32_t type)
{
    bool found = index < self->section_count && self->sections[index].header.sh_type == type;
    return found ? &self->sections[index] : NULL;
}

/* "" if the string does not lie within its table. */
static const char *string_at(const loader *self, const section *table, size_t offset)
{
    const char *strings = (const char *)self->image + table->header.sh_offset;
    size_t bytes = table->header.sh_size;
    return offset < bytes && memchr(strings + offset, 0, bytes - offset) ? strings + offset : "";
}

static Elf64_Sym symbol_at(const loader *self, size_t index)
{
    Elf64_Sym symbol;
    memcpy(&symbol, self->image + self->symbols->header.sh_offset + index * sizeof symbol,
           sizeof symbol);
    return symbol;
}

static const char *symbol_name(const loader *self, size_t index)
{
    return string_at(self, self->symbol_names, symbol_at(self, index).st_name);
}

/* ---- Reading ---- */

static bool read_header(loader *self, Elf64_Ehdr *header)
{
    if (self->image_bytes < sizeof *header || memcmp(self->image, ELFMAG, SELFMAG) != 0)
        return REFUSE(self, "it is not an ELF file");
    memcpy(header, self->image, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != CPU_THIS_MACHINE->elf_machine)
        return REFUSE(self, "it is for another kind of processor");
    if (header->e_type != ET_REL)
        return REFUSE(self, "it is not a relocatable object");
    if (header->e_shnum == 0 || header->e_shentsize != sizeof(Elf64_Shdr) ||
        !within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), self->image_bytes))
        return REFUSE(self, "its table of sections is cut short");
    return true;
}

/* After this, the contents of every section but a NOBITS one are known to lie within the image. */
static bool read_sections(loader *self)
{
    Elf64_Ehdr header;
    if (!read_header(self, &header))
        return false;
    self->sections = calloc(header.e_shnum, sizeof *self->sections);
    if (!self->sections)
        return out_of_memory(self);
    self->section_count = header.e_shnum;
    for (size_t i = 0; i < self->section_count; i++) {
        Elf64_Shdr *each = &self->sections[i].header;
        memcpy(each, self->image + header.e_shoff + i * sizeof *each, sizeof *each);
        if (each->sh_type != SHT_NOBITS &&
            !within(each->sh_offset, each->sh_size, self->image_bytes))
            return REFUSE(self, "section %zu is cut short", i);
        if (each->sh_type == SHT_SYMTAB)
            self->symbols = &self->sections[i];
    }

    self->section_names = section_of_type(self, header.e_shstrndx, SHT_STRTAB);
    if (self->symbols)
        self->symbol_names = section_of_type(self, self->symbols->header.sh_link, SHT_STRTAB);
    if (!self->section_names || !self->symbol_names)
        return REFUSE(self, "it lacks a table of symbols or of names");
    self->symbol_count = self->symbols->header.sh_size / sizeof(Elf64_Sym);
    return true;
}

/* ---- Layout ---- */

static bool place_section(loader *self, section *placed)
{
    const Elf64_Shdr *header = &placed->header;
    const char *name = string_at(self, self->section_names, header->sh_name);
    /* Constants that hold addresses are marked writable only for the sake of relocation. */
    static const char relocated[] = ".data.rel.ro";
    bool writable =
        header->sh_flags & SHF_WRITE && strncmp(name, relocated, strlen(relocated)) != 0;
    if (writable || header->sh_type == SHT_NOBITS)
        return header->sh_size == 0 || REFUSE(self, "section '%s' is writable", name);

    size_t alignment = header->sh_addralign ? header->sh_addralign : 1;
    if (alignment > MAX_ALIGNMENT || (alignment & (alignment - 1)) != 0)
        return REFUSE(self, "section '%s' asks for an alignment of %zu", name, alignment);
    if (alignment > self->alignment)
        self->alignment = alignment;
    placed->mapped = true;
    placed->offset = align_up(self->total_bytes, alignment);
    self->total_bytes = placed->offset + header->sh_size;
    return self->total_bytes <= MAX_MAPPED_BYTES || REFUSE(self, "it is larger than 1 GiB");
}

/* Places the sections of code, or else those of data, and fills up the last page. */
static bool place_sections(loader *self, bool executable)
{
    for (size_t i = 0; i < self->section_count; i++) {
        uint64_t flags = self->sections[i].header.sh_flags;
        if (flags & SHF_ALLOC && (bool)(flags & SHF_EXECINSTR) == executable &&
            !place_section(self, &self->sections[i]))
            return false;
    }
    self->total_bytes = align_up(self->total_bytes, platform_page_bytes());
    return true;
}

static bool lay_out(loader *self)
{
    self->alignment = platform_page_bytes();
    self->total_bytes = IMPORT_COUNT * CPU_STUB_BYTES;
    if (!place_sections(self, true))
        return false;
    self->code_bytes = self->total_bytes;
    self->total_bytes += self->symbol_count * sizeof *self->slots;
    return place_sections(self, false);
}

static bool map_sections(loader *self, cpu_code *code)
{
    code->page_bytes = self->total_bytes + self->alignment - platform_page_bytes();
    code->pages = platform_map(code->page_bytes);
    if (!code->pages)
        return out_of_memory(self);
    self->base = (uint8_t *)align_up((uintptr_t)code->pages, self->alignment);
    self->slots = (uint64_t *)(self->base + self->code_bytes);

    for (size_t i = 0; i < IMPORT_COUNT; i++) {
        uint8_t *stub = self->base + i * CPU_STUB_BYTES;
        memcpy(stub, CPU_THIS_MACHINE->stub, CPU_STUB_BYTES);
        memcpy(stub + CPU_STUB_BYTES - sizeof imports[i].function, &imports[i].function,
               sizeof imports[i].function);
    }
    for (size_t i = 0; i < self->section_count; i++) {
        const section *each = &self->sections[i];
        if (each->mapped)
            memcpy(self->base + each->offset, self->image + each->header.sh_offset,
                   each->header.sh_size);
    }
    return true;
}

/* ---- Linking ---- */

/* NULL for an import, and for what is not loaded, such as debugging information. */
static const section *home_of(const loader *self, const Elf64_Sym *symbol)
{
    size_t index = symbol->st_shndx;
    bool mapped = index != SHN_UNDEF && index < self->section_count && self->sections[index].mapped;
    return mapped ? &self->sections[index] : NULL;
}

static bool resolve_symbols(loader *self)
{
    for (size_t i = 0; i < self->symbol_count; i++) {
        Elf64_Sym symbol = symbol_at(self, i);
        const section *home = home_of(self, &symbol);
        if (home) {
            if (!within(symbol.st_value, symbol.st_size, home->header.sh_size))
                return REFUSE(self, "symbol '%s' is outside its section", symbol_name(self, i));
            self->slots[i] = (uintptr_t)self->base + home->offset + symbol.st_value;
        } else if (symbol.st_shndx == SHN_UNDEF) {
            for (size_t import = 0; import < IMPORT_COUNT; import++)
                if (strcmp(symbol_name(self, i), imports[import].name) == 0)
                    self->slots[i] = (uintptr_t)self->base + import * CPU_STUB_BYTES;
        }
    }
    return true;
}

static bool relocate(loader *self, const section *target, const Elf64_Rela *entry)
{
    size_t symbol = ELF64_R_SYM(entry->r_info);
    if (symbol >= self->symbol_count || entry->r_offset > target->header.sh_size)
        return REFUSE(self, "a relocation is outside its section or has no symbol");
    if (symbol != STN_UNDEF && !self->slots[symbol])
        return REFUSE(self, "it needs '%s', which is neither defined nor a known import",
                      symbol_name(self, symbol));

    uint8_t *place = self->base + target->offset + entry->r_offset;
    cpu_relocation relocation = {
        .type = ELF64_R_TYPE(entry->r_info),
        .bytes = place,
        .room = target->header.sh_size - entry->r_offset,
        .place = (uintptr_t)place,
        .symbol = self->slots[symbol],
        .slot = (uintptr_t)&self->slots[symbol],
        .addend = (uint64_t)entry->r_addend,
    };
    const char *fault = CPU_THIS_MACHINE->relocate(&relocation);
    return !fault || REFUSE(self, "a relocation of type %u %s", relocation.type, fault);
}

static bool relocate_sections(loader *self)
{
    for (size_t i = 0; i < self->section_count; i++) {
        const Elf64_Shdr *table = &self->sections[i].header;
        if (table->sh_type == SHT_REL)
            return REFUSE(self, "it has relocations without addends");
        if (table->sh_type != SHT_RELA)
            continue;
        if (table->sh_info >= self->section_count || table->sh_size % sizeof(Elf64_Rela) != 0)
            return REFUSE(self, "the relocations in section %zu are malformed", i);
        const section *target = &self->sections[table->sh_info];
        for (size_t at = 0; target->mapped && at < table->sh_size; at += sizeof(Elf64_Rela)) {
            Elf64_Rela entry;
            memcpy(&entry, self->image + table->sh_offset + at, sizeof entry);
            if (!relocate(self, target, &entry))
                return false;
        }
    }
    return true;
}

/* The address of a symbol that has at least `bytes` bytes of code, or else of data; or 0. */
static uintptr_t find_export(const loader *self, const char *name, size_t bytes, bool executable)
{
    for (size_t i = 0; i < self->symbol_count; i++) {
        Elf64_Sym symbol = symbol_at(self, i);
        const section *home = home_of(self, &symbol);
        if (home && (home->offset < self->code_bytes) == executable &&
            within(symbol.st_value, bytes, home->header.sh_size) &&
            strcmp(symbol_name(self, i), name) == 0)
            return self->slots[i];
    }
    return 0;
}

static bool has_sound_tallies(const cpu_image_info *info)
{
    bool is_sound = info->tally_count <= CPU_MAX_TALLIES;
    for (uint32_t i = 0; is_sound && i < info->tally_count; i++)
        is_sound = info->tallies[i].binding < info->binding_count &&
                   (unsigned)info->tallies[i].kind < CPU_TALLY_KIND_COUNT;
    return is_sound;
}

static bool read_exports(loader *self, cpu_code *code)
{
    uintptr_t entry = find_export(self, CPU_IMAGE_ENTRY, 1, true);
    uintptr_t info = find_export(self, CPU_IMAGE_INFO, sizeof code->info, false);
    if (!entry || !info)
        return REFUSE(self, "it does not define %s", entry ? CPU_IMAGE_INFO : CPU_IMAGE_ENTRY);
    code->entry = (cpu_image_entry *)entry;
    memcpy(&code->info, (const void *)info, sizeof code->info);
    const uint32_t *grain = code->info.grain;
    if (!grain[0] || !grain[1] || !grain[2] || code->info.first_axis > 2 ||
        !has_sound_tallies(&code->info) ||
        !memchr(code->info.explanation, 0, sizeof code->info.explanation))
        return REFUSE(self, "its " CPU_IMAGE_INFO " is malformed");
    return true;
}

static bool seal(loader *self)
{
    if (platform_seal(self->base, self->code_bytes, true) &&
        platform_seal(self->base + self->code_bytes, self->total_bytes - self->code_bytes, false))
        return true;
    self->status = weft_plugin_fail(
        self->error, errno == ENOMEM ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE,
        "the system does not let this process run generated code: %s", strerror(errno));
    return false;
}

weft_status cpu_code_load(const void *image, size_t bytes, cpu_code *code, weft_plugin_error *error)
{
    loader self = {.image = image, .image_bytes = bytes, .error = error};
    *code = (cpu_code){0};
    bool loaded = read_sections(&self) && lay_out(&self) && map_sections(&self, code) &&
                  resolve_symbols(&self) && relocate_sections(&self) && read_exports(&self, code) &&
                  seal(&self);
    free(self.sections);
    if (!loaded)
        cpu_code_unload(code);
    return self.status;
}

void cpu_code_unload(cpu_code *code)
{
    if (code->pages)
        platform_unmap(code->pages, code->page_bytes);
    *code = (cpu_code){0};
}
