#include "particle.h"

kernel void fall(global struct particle *particles, float seconds)
{
    global struct particle *own = &particles[get_global_id(0)];
    own->height += (own->speed - GRAVITY * seconds / 2) * seconds;
    own->speed -= GRAVITY * seconds;
}
