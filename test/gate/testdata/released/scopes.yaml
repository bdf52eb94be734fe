# The known OpenCL leaks. Give this file to cltrace's --baseline, and write it again with --gen-baseline.
cltrace_baseline: 1
commands: 57144eddfc41a0ba
symbols:
  app: lines
known:
  - finding: leak
    kind: buffer
    file: app.c
    frames:
      - factory | static cl_mem factory(size_t size) { return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL); }
      - careless | static void careless(void) { need(factory(10)); }
    total: 2 (20 bytes)
    tests:
      b-2: 1 (10 bytes)
      b-3: 1 (10 bytes)
  - finding: leak
    kind: buffer
    file: app.c
    frames:
      - factory | static cl_mem factory(size_t size) { return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL); }
      - careless | static void careless(void) { need(factory(10)); }
    via:
      - test_a
    total: 1 (10 bytes)
    each_process: 1 (10 bytes)
    tests:
      a-1: 1 (10 bytes)
  - finding: leak
    kind: buffer
    file: app.c
    frames:
      - factory | static cl_mem factory(size_t size) { return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL); }
      - need_table | if (!table) table = factory(1000);
    total: 1 (1000 bytes)
    each_process: 1 (1000 bytes)
    tests:
      a-1: 1 (1000 bytes)
  - finding: leak
    kind: context
    file: case.h
    frames:
      - new_context | cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    total: 1
    each_process: 1
    tests:
      a-1: 1
  - finding: leak
    kind: event
    file: app.c
    frames:
      - test_c | cl_event ready = clCreateUserEvent(context, NULL);
    total: 1
    each_process: 1
    tests:
      c-4: 1
