/* Cuts a dispatch's groups into cells, numbered with x fastest, so that sharing out work is a
 * matter of ranges of numbers. */
#ifndef WEFT_CPU_GRID_H
#define WEFT_CPU_GRID_H

#include "image.h"

typedef struct cpu_grid {
    uint32_t groups[3];
    uint32_t side[3];  /* Of a cell, in groups. Cells at the far edges may be smaller. */
    uint32_t cells[3]; /* Along each axis. */
    uint32_t total;    /* Below 2^31. */
} cpu_grid;

/* A cell is one grain, or a multiple of it where there would be too many. */
void cpu_grid_init(cpu_grid *grid, const uint32_t groups[3], const uint32_t grain[3]);

/* Gives the largest box of the cells from `begin` up to `end` that starts at `begin`, and returns
 * the first cell that it leaves out. Five boxes cover any range. */
uint32_t cpu_grid_box(const cpu_grid *grid, uint32_t begin, uint32_t end, cpu_box *box);

#endif
