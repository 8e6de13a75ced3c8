/* Finds the devices that are one piece of hardware, reached through different drivers.
 *
 * They must share a UUID, a LUID or a PCI address. An id that one driver gives to several of its
 * devices, as to the partitions of a GPU, identifies none of them. */
#include "core/device.h"

#include <string.h>

/* A vendor's own plugin or API knows its hardware best. */
static const weft_backend best_first[ROUTE_ORDER_COUNT] = {
    WEFT_BACKEND_CPU,   WEFT_BACKEND_OTHER,  WEFT_BACKEND_CUDA,          WEFT_BACKEND_ROCM,
    WEFT_BACKEND_METAL, WEFT_BACKEND_VULKAN, WEFT_BACKEND_DIRECTCOMPUTE, WEFT_BACKEND_OPENCL,
};

size_t route_order(weft_backend backend)
{
    for (size_t i = 0; i < COUNT_OF(best_first); i++)
        if (best_first[i] == backend)
            return i;
    return route_order(WEFT_BACKEND_OTHER);
}

typedef enum id_kind { ID_UUID, ID_LUID, ID_PCI, ID_COUNT } id_kind;

static const char *id_of(const device *named, id_kind kind)
{
    return kind == ID_UUID ? named->uuid : kind == ID_LUID ? named->luid : named->info.pci_address;
}

static bool share_driver(const device *a, const device *b)
{
    return a->plugin == b->plugin && strcmp(a->info.driver, b->info.driver) == 0;
}

static bool share_id(const device *a, const device *b, id_kind kind)
{
    return *id_of(a, kind) && strcmp(id_of(a, kind), id_of(b, kind)) == 0;
}

static bool is_identified(const device *named, id_kind kind)
{
    for (uint32_t i = 0; i < named->plugin->device_count; i++) {
        const device *sibling = &named->plugin->devices[i];
        if (sibling != named && share_driver(named, sibling) && share_id(named, sibling, kind))
            return false;
    }
    return true;
}

/* Drivers make up UUIDs in different ways, so only addresses can prove two devices different. */
static bool are_same(const device *a, const device *b)
{
    if (a->info.is_software || b->info.is_software ||
        (*a->info.pci_address && *b->info.pci_address && !share_id(a, b, ID_PCI)))
        return false;
    for (id_kind kind = 0; kind < ID_COUNT; kind++)
        if (share_id(a, b, kind) && is_identified(a, kind) && is_identified(b, kind))
            return true;
    return false;
}

bool routes_meet(const device *a, const device *b)
{
    return !share_driver(a, b) && are_same(a, b);
}

bool route_precedes(const device *a, const device *b)
{
    size_t a_order = route_order(a->info.backend), b_order = route_order(b->info.backend);
    return a_order != b_order ? a_order < b_order : strcmp(a->id, b->id) < 0;
}

static bool belongs(const device *candidate, const weft_device *const *routes, size_t count)
{
    bool matches = false;
    for (size_t i = 0; i < count; i++) {
        if (share_driver(candidate, device_from_info(routes[i])))
            return false;
        matches |= are_same(candidate, device_from_info(routes[i]));
    }
    return matches;
}

static void insert(const weft_device *added, const weft_device **routes, size_t count)
{
    for (; count && route_order(routes[count - 1]->backend) > route_order(added->backend); count--)
        routes[count] = routes[count - 1];
    routes[count] = added;
    device_from_info(added)->info.routes = routes;
}

/* Gathers the first device that has no routes yet with all that are the same, and counts them. */
static size_t gather(const weft_device *const *devices, size_t count, const weft_device **routes)
{
    size_t found = 0;
    /* A new route may have an id that the others lack, so it takes another pass. */
    for (size_t before = SIZE_MAX; found != before;) {
        before = found;
        for (size_t i = 0; i < count; i++)
            if (!devices[i]->routes &&
                (!found || belongs(device_from_info(devices[i]), routes, found)))
                insert(devices[i], routes, found++);
    }
    for (size_t i = 0; i < found; i++)
        device_from_info(routes[i])->info.route_count = found;
    return found;
}

void routes_join(const weft_device *const *devices, size_t count, const weft_device **room)
{
    for (size_t done = 0; done < count;)
        done += gather(devices, count, room + done);
}
