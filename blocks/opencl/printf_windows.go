package opencl

// flushPrintf has nothing to reach: each driver has a C library of its own.
func flushPrintf() {}
