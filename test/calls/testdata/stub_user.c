void leak_through_stubs(void);

int main(void) { leak_through_stubs(); }
