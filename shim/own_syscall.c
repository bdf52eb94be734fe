/* main.go has the linker send the library's own calls of `syscall` here. The exported one must look the real function
 * up, which can itself take a system call. */
#include <errno.h>
#include <stdarg.h>

__attribute__((visibility("hidden"))) long __wrap_syscall(long number, ...) {
    enum { HIGHEST_ERROR = 4095 };
    va_list list;
    va_start(list, number);
    long a = va_arg(list, long), b = va_arg(list, long), c = va_arg(list, long);
    long d = va_arg(list, long), e = va_arg(list, long), f = va_arg(list, long), result;
    va_end(list);
#ifdef __x86_64__
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
#else
    register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e, x5 __asm__("x5") = f, x8 __asm__("x8") = number;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8) : "memory");
    result = x0;
#endif
    if (result >= 0 || result < -HIGHEST_ERROR) return result;
    errno = (int)-result;
    return -1;
}
