/* Looks names up in the prelude's index. */
#include "compiler/prelude/prelude.h"

#include <stdlib.h>
#include <string.h>

static int compare_with_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const prelude_entry *)entry)->name);
}

const prelude_file *prelude_find(const char *name)
{
    const prelude_entry *entry = bsearch(name, prelude_entries, prelude_entry_count,
                                         sizeof *prelude_entries, compare_with_entry);
    return entry ? entry->file : NULL;
}

const char *prelude_name(size_t index)
{
    return index < prelude_entry_count ? prelude_entries[index].name : NULL;
}
