// HERE prints the address of its call, with the line and function expected there.
#ifdef __cplusplus
extern "C"
#endif
int probe(int line, const char *function);

extern volatile int sink;

// The store keeps the call from becoming a jump.
#define HERE(function) (sink = probe(__LINE__, function))

#define NOINLINE __attribute__((noinline))
