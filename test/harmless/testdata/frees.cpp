#undef _GNU_SOURCE
#include "frees.c"
