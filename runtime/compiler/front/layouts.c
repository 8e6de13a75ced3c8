/* Describes the structs and unions that kernels share with the host. */
#include "compiler/front/types.h"

#include <string.h>

static const weft_field *describe_field(arena *memory, const field *member)
{
    LIST(uint64_t) lengths = {0};
    const type *element = member->type;
    for (; element->kind == TYPE_ARRAY; element = element->base)
        LIST_PUSH(memory, &lengths, element->is_unsized ? 0 : element->length);
    weft_field *made = ARENA_NEW(memory, weft_field);
    *made = (weft_field){
        .size = sizeof *made,
        .name = member->name ? member->name->text : "",
        .offset = member->offset,
        .lanes = 1,
        .lengths = lengths.items,
        .length_count = lengths.count,
    };
    if (element->kind == TYPE_NUMBER) {
        made->type = type_is_bool(element) ? WEFT_TYPE_UCHAR : (weft_type)element->scalar;
        made->lanes = element->lanes;
    } else if (element->kind == TYPE_POINTER) {
        made->type = WEFT_TYPE_ULONG;
    } else {
        made->record = record_describe(memory, element->record);
    }
    return made;
}

const weft_record *record_describe(arena *memory, record *layout)
{
    if (!layout || !layout->is_complete)
        return NULL;
    if (layout->described)
        return layout->described;
    const weft_field **fields = ARENA_ARRAY(memory, const weft_field *, layout->fields.count);
    for (size_t i = 0; i < layout->fields.count; i++)
        fields[i] = describe_field(memory, &layout->fields.items[i]);
    const char *after_keyword = strchr(layout->name, ' ');
    const char *name = after_keyword ? after_keyword + 1 : layout->name;
    weft_record *made = ARENA_NEW(memory, weft_record);
    *made = (weft_record){
        .size = sizeof *made,
        .name = layout->is_anonymous ? "" : name,
        .is_union = layout->is_union,
        .bytes = layout->bytes,
        .alignment = layout->alignment,
        .fields = fields,
        .field_count = layout->fields.count,
    };
    layout->described = made;
    return made;
}
