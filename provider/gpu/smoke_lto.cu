// Compiled and linked with -dlto, which takes parts of the toolkit that no other step does.
__global__ void set_to_one(int* out) { *out = 1; }
