/* Circular lists whose links live inside their items, so adding an item cannot fail. */
#ifndef WEFT_CORE_LIST_H
#define WEFT_CORE_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both a list's head and an item's link. */
typedef struct list {
    struct list *previous, *next;
} list;

/* By way of an integer: to _FORTIFY_SOURCE, a pointer that steps back out of a member has no room
 * left, and a write through it aborts. */
#define CONTAINER_OF(pointer, type, member) ((type *)((uintptr_t)(pointer)-offsetof(type, member)))

static inline void list_clear(list *head)
{
    head->previous = head->next = head;
}

static inline bool list_is_empty(const list *head)
{
    return head->next == head;
}

static inline void list_append(list *head, list *link)
{
    link->previous = head->previous;
    link->next = head;
    head->previous->next = link;
    head->previous = link;
}

/* Removing a link twice is harmless. */
static inline void list_remove(list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_clear(link);
}

#endif
