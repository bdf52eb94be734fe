// Gohost leaks a buffer through cgo, after as many balanced pairs of calls as its argument says.
package main

/*
#cgo LDFLAGS: -lOpenCL
#include "case.h"

static void lose_buffer(cl_context context) {
    need(clCreateBuffer(context, CL_MEM_READ_WRITE, 128, NULL, NULL)); // lost
}
*/
import "C"

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
)

func main() {
	pairs, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	context := C.new_context()
	for range pairs / 1000 {
		C.churn(context, 1000)
		runtime.GC()
	}
	C.lose_buffer(context)
	fmt.Println(C.clReleaseContext(context))
}
