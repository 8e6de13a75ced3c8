/* Keeps fork() waiting while LLVM loads or runs. A child would otherwise inherit its tables half
 * made, and its locks taken. */
#ifndef WEFT_CPU_FORKS_H
#define WEFT_CPU_FORKS_H

#include <stdbool.h>

/* Any number of threads may be between these two. False if memory ran out. */
bool cpu_delay_forks(void);
void cpu_allow_forks(void);

#endif
