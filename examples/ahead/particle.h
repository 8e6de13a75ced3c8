/* Included by the kernels. A change here must rebuild them, which is what the depfile is for. */
#ifndef PARTICLE_H
#define PARTICLE_H

#define GRAVITY 10.0f

struct particle {
    float height, speed;
};

#endif
