typedef struct __attribute__((packed)) {
    short tag;
    int cells[2];
} tight;

kernel void accesses(global float3 *v, volatile global tight *t)
{
    v[1].zxy = vload3(1, (global float *)v);
    t->cells[1] = t->tag > 0 ? 1 : -1;
}
