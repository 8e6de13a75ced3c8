/* Heat spreads over a plate with insulated edges, on as many devices as there are MPI ranks.
 *
 *     mpirun -n 4 ./heat WIDTH HEIGHT STEPS FILE
 *
 * Each rank keeps a strip of rows on its own device, between two halo rows that mirror its
 * neighbours' edges. Only those edges leave the device between steps. FILE gets the last field, as
 * rows of raw floats. */
#include <mpi.h>
#include <weft/weft.h>

#include <stdio.h>
#include <stdlib.h>

enum { MAX_SIDE = 40000 /* The kernel's indices and MPI's counts are ints. */ };

static const char source[] =
    "kernel void diffuse(global const float *now, global float *next, int width)\n"
    "{\n"
    "    int x = get_global_id(0), at = (get_global_id(1) + 1) * width + x;\n"
    "    float around = now[x > 0 ? at - 1 : at] + now[x < width - 1 ? at + 1 : at] +\n"
    "                   now[at - width] + now[at + width];\n"
    "    next[at] = now[at] + 0.2f * (around - 4 * now[at]);\n"
    "}\n";

typedef struct plate {
    int width, height, steps;
    int rank, ranks;
} plate;

/* One rank's rows. In its buffers they are rows 1 to `rows`, and the halos are 0 and `rows` + 1. */
typedef struct strip {
    int first_row, rows;
    size_t row_bytes;
    weft_buffer *now, *next;
    weft_launch *step;
    float *edge, *halo; /* A row on its way out, and one on its way in. */
} strip;

/* A rank that merely returned would leave the others waiting for it. */
static _Noreturn void give_up(const char *what, const char *why)
{
    (void)fprintf(stderr, "heat: %s: %s\n", what, why);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void check(weft_status status)
{
    if (status != WEFT_OK)
        give_up("Weft", weft_error_message());
}

static void *allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count, bytes);
    if (!memory)
        give_up("the host", "out of memory");
    return memory;
}

/* Where the rows do not divide evenly, strips differ by one. */
static int first_row_of(const plate *whole, int rank)
{
    return (int)((int64_t)whole->height * rank / whole->ranks);
}

/* The plate starts at 0, but for a patch at 1. */
static void heat_patch(const plate *whole, strip *own)
{
    for (int x = 0; x < whole->width; x++)
        own->edge[x] = x >= whole->width / 4 && x < whole->width / 2 ? 1 : 0;
    for (int row = 1; row <= own->rows; row++) {
        int y = own->first_row + row - 1;
        if (y >= whole->height / 8 && y < whole->height * 5 / 8)
            check(weft_buffer_write(own->now, row * own->row_bytes, own->edge, own->row_bytes));
    }
}

static strip create_strip(weft_context *context, const plate *whole)
{
    strip own = {
        .first_row = first_row_of(whole, whole->rank),
        .rows = first_row_of(whole, whole->rank + 1) - first_row_of(whole, whole->rank),
        .row_bytes = whole->width * sizeof(float),
        .edge = allocate(whole->width, sizeof(float)),
        .halo = allocate(whole->width, sizeof(float)),
    };
    check(weft_buffer_create(context, (own.rows + 2) * own.row_bytes, &own.now));
    check(weft_buffer_create(context, (own.rows + 2) * own.row_bytes, &own.next));
    heat_patch(whole, &own);

    weft_queue *queue;
    weft_program *program;
    const weft_kernel *diffuse;
    const weft_launch_info *info;
    weft_range range = weft_range_2d(whole->width, own.rows);
    weft_arg args[] = {weft_arg_buffer(own.now), weft_arg_buffer(own.next),
                       weft_arg_int(whole->width)};
    check(weft_queue_create(context, "rank", &queue));
    check(weft_program_create(context, source, NULL, &program));
    check(weft_program_find_kernel(program, "diffuse", &diffuse));
    check(weft_launch_create(queue, diffuse, &range, args, 3, &own.step));
    check(weft_launch_describe(own.step, &info));
    printf("rank %d has rows %d to %d on %s\n", whole->rank, own.first_row,
           own.first_row + own.rows - 1, info->device->id);
    return own;
}

/* Swaps an edge row for a neighbour's. At the plate's end the halo repeats the strip's own edge,
 * so no heat crosses. A read waits for the step that writes the row. */
static void exchange(const plate *whole, strip *own, int neighbour, int edge_row, int halo_row)
{
    check(weft_buffer_read(own->now, edge_row * own->row_bytes, own->edge, own->row_bytes));
    bool is_end = neighbour < 0 || neighbour == whole->ranks;
    if (!is_end)
        MPI_Sendrecv(own->edge, whole->width, MPI_FLOAT, neighbour, 0, own->halo, whole->width,
                     MPI_FLOAT, neighbour, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(weft_buffer_write(own->now, halo_row * own->row_bytes, is_end ? own->edge : own->halo,
                            own->row_bytes));
}

static void advance(const plate *whole, strip *own)
{
    /* Even ranks look up first and odd ones down, so that all pairs talk at once. */
    for (int turn = 0; turn < 2; turn++) {
        if (turn == whole->rank % 2)
            exchange(whole, own, whole->rank - 1, 1, 0);
        else
            exchange(whole, own, whole->rank + 1, own->rows, own->rows + 1);
    }
    check(weft_launch_set_arg(own->step, 0, weft_arg_buffer(own->now)));
    check(weft_launch_set_arg(own->step, 1, weft_arg_buffer(own->next)));
    check(weft_launch_submit(own->step, NULL));
    weft_buffer *written = own->next;
    own->next = own->now;
    own->now = written;
}

/* Rank 0 writes each row as it arrives, so no rank holds the whole plate. */
static void save(const plate *whole, strip *own, const char *path)
{
    FILE *file = whole->rank == 0 ? fopen(path, "wb") : NULL;
    if (whole->rank == 0 && !file)
        give_up(path, "cannot create it");
    for (int row = 1; row <= own->rows; row++) {
        check(weft_buffer_read(own->now, row * own->row_bytes, own->edge, own->row_bytes));
        if (file)
            (void)fwrite(own->edge, own->row_bytes, 1, file);
        else
            MPI_Ssend(own->edge, whole->width, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
    }
    for (int rank = 1; file && rank < whole->ranks; rank++) {
        for (int y = first_row_of(whole, rank); y < first_row_of(whole, rank + 1); y++) {
            MPI_Recv(own->halo, whole->width, MPI_FLOAT, rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
            (void)fwrite(own->halo, own->row_bytes, 1, file);
        }
    }
    if (file && (ferror(file) || fclose(file) != 0))
        give_up(path, "cannot write it");
}

static int read_number(const char *name, const char *text, long least, long most)
{
    char *end, why[128];
    long number = strtol(text, &end, 10);
    (void)snprintf(why, sizeof why, "must be a whole number from %ld to %ld", least, most);
    if (end == text || *end || number < least || number > most)
        give_up(name, why);
    return (int)number;
}

int main(int count, char **words)
{
    /* Weft starts threads, but only this one calls MPI. */
    int provided;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    plate whole;
    MPI_Comm_rank(MPI_COMM_WORLD, &whole.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &whole.ranks);
    if (count != 5)
        give_up("usage", "heat WIDTH HEIGHT STEPS FILE");
    whole.width = read_number("WIDTH", words[1], 1, MAX_SIDE);
    whole.height = read_number("HEIGHT, with a row for each rank", words[2], whole.ranks, MAX_SIDE);
    whole.steps = read_number("STEPS", words[3], 0, INT32_MAX);

    weft_context *context;
    check(weft_context_create(NULL, &context));
    strip own = create_strip(context, &whole);
    for (int step = 0; step < whole.steps; step++)
        advance(&whole, &own);
    save(&whole, &own, words[4]);

    weft_context_destroy(context);
    free(own.edge);
    free(own.halo);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
