// The smoke test compiles and links this with -dlto, which needs parts of the toolkit that no other
// step uses.
__global__ void set_to_one(int* out) { *out = 1; }
