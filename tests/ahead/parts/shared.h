/* A struct that the kernels and the application both define from here. */
struct particle {
    float position[3];
    int id;
};
