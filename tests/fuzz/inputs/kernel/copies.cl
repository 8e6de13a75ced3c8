kernel void k(global float2 *p, local float2 *t, int n)
{
    event_t e[2];
    e[0] = async_work_group_copy(t, p, n, 0);
    e[1] = async_work_group_strided_copy(t + n, p, 4, 2, 0);
    wait_group_events(2, e);
    prefetch(p, 8);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    p[get_global_id(0)] = t[get_local_id(0)];
}
