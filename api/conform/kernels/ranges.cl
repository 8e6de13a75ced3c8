/* Kernels for the checks of ranges. */

size_t place(uint axis)
{
    return get_global_id(axis) - get_global_offset(axis);
}

size_t item(void)
{
    return (place(2) * get_global_size(1) + place(1)) * get_global_size(0) + place(0);
}

#define ASK(query)                                                                                 \
    for (uint axis = 0; axis < 4; axis++)                                                          \
    *own++ = (uint2)((uint)(query), (uint)((size_t)(query) >> 32))

kernel void ask_global(global uint2 *answers)
{
    global uint2 *own = answers + item() * 3 * 4;
    ASK(get_global_id(axis));
    ASK(get_global_size(axis));
    ASK(get_global_offset(axis));
}

kernel void ask_all(global uint2 *answers)
{
    global uint2 *own = answers + item() * 8 * 4;
    ASK(get_global_id(axis));
    ASK(get_global_size(axis));
    ASK(get_global_offset(axis));
    ASK(get_local_id(axis));
    ASK(get_local_size(axis));
    ASK(get_group_id(axis));
    ASK(get_num_groups(axis));
    ASK(get_work_dim());
}

kernel void visit(global uint *visits)
{
    visits[item()] += item() + 1;
}

kernel void visit_by_group(global uint *visits)
{
    size_t index = 0;
    for (int axis = 2; axis >= 0; axis--) {
        size_t size = get_local_size(axis);
        index = (index * get_num_groups(axis) + get_group_id(axis)) * size + get_local_id(axis);
    }
    visits[index] += item() + 1;
}
