/* Turns ranges of cells into boxes of groups. */
#include "grid.h"

void cpu_grid_init(cpu_grid *grid, const uint32_t groups[3], const uint32_t grain[3])
{
    /* The outer axes go first, so that cells grow along x when they must. */
    grid->total = 1;
    for (int axis = 2; axis >= 0; axis--) {
        uint32_t side = grain[axis], cells = (groups[axis] - 1) / side + 1;
        while ((uint64_t)grid->total * cells > INT32_MAX) {
            side *= 2;
            cells = (cells + 1) / 2;
        }
        grid->groups[axis] = groups[axis];
        grid->side[axis] = side;
        grid->cells[axis] = cells;
        grid->total *= cells;
    }
}

uint32_t cpu_grid_box(const cpu_grid *grid, uint32_t begin, uint32_t end, cpu_box *box)
{
    /* The box is whole along the inner axes, partial along one, and one cell thick on the rest. */
    uint32_t position = begin, volume = 1;
    bool growing = true;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t cells = grid->cells[axis], first = 0, count = 1;
        if (cells > 1) {
            first = position % cells;
            position /= cells;
            if (growing) {
                count = (end - begin) / volume;
                if (count > cells - first)
                    count = cells - first;
                volume *= count;
                growing = count == cells;
            }
        }
        uint64_t limit = (uint64_t)(first + count) * grid->side[axis];
        box->begin[axis] = first * grid->side[axis];
        box->end[axis] = limit < grid->groups[axis] ? (uint32_t)limit : grid->groups[axis];
    }
    return begin + volume;
}
