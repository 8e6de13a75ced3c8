/* Types and names that a header must get right. Its assertions check the layouts. */
typedef struct {
    char tag;
    double weight;
    half small[3];
} plain;

struct __attribute__((packed)) tight {
    char first;
    float4 vector;
    plain inner;
};

#pragma pack(push, 2)
struct paired {
    char first;
    long second;
};
#pragma pack(pop)

struct __attribute__((aligned(64))) wide {
    char first;
    int far_along __attribute__((aligned(16)));
    int3 three;
};

union either {
    float real;
    uchar bytes[5];
    struct tight tight;
};

struct nest {
    struct {
        short x, y;
    } corners[2][3];
    union {
        int whole;
        struct {
            char low, high;
        };
    };
    struct paired pair;
    bool class;
    global int *pointer;
    bfloat16 brain;
    float rest[];
};

struct program {
    int new, new_;
};

struct unfinished;

struct empty {
};

kernel void delete(plain class, struct tight this, union either template, struct wide weft_args,
                   struct program int32_t, half namespace, uchar3 awkward_plain, char and)
{
}

kernel void load(global struct nest *nests, constant half8 *halves, global void *anything,
                 local float4 *room, global float (*rows)[4], global struct unfinished *unknown,
                 global half *scalars, struct empty queue)
{
}

/* Only those that would meet another name lose their own. */
struct launch_options { int a; };
struct frame_buffer { int a; };
struct launch_nothing { int a; };
struct nest_buffer { int a; };
struct nest_buffer_wrap { int a; };
struct ring_buffer { int a; };
struct ring { int a; };

kernel void names(struct launch_options a, global struct frame_buffer *b, struct launch_nothing c,
                  struct nest_buffer d, struct nest_buffer_wrap e, struct ring_buffer f,
                  global struct ring *g)
{
}

kernel void nothing(void)
{
}

kernel void größe(float länge)
{
}

kernel void picture(read_only image2d_t image)
{
}
