// Two callers share one helper, and only one of them releases what it gets. The argument is the number of frames.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class CL {
    const string Library = "libOpenCL.so.1";
    [DllImport(Library)] public static extern int clGetPlatformIDs(uint room, out IntPtr platform, IntPtr count);
    [DllImport(Library)] public static extern int clGetDeviceIDs(IntPtr platform, ulong type, uint room, out IntPtr device, IntPtr count);
    [DllImport(Library)] public static extern IntPtr clCreateContext(IntPtr properties, uint count, ref IntPtr device, IntPtr notify, IntPtr data, out int error);
    [DllImport(Library)] public static extern IntPtr clCreateBuffer(IntPtr context, ulong flags, UIntPtr size, IntPtr host, out int error);
    [DllImport(Library)] public static extern int clReleaseMemObject(IntPtr buffer);
    [DllImport(Library)] public static extern int clReleaseContext(IntPtr context);
}

class Camera {
    static IntPtr context;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static IntPtr Allocate(uint size) {
        int error;
        IntPtr buffer = CL.clCreateBuffer(context, 1, (UIntPtr)size, IntPtr.Zero, out error);
        if (error != 0) throw new InvalidOperationException("clCreateBuffer failed");
        return buffer;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Tidy() { CL.clReleaseMemObject(Allocate(32)); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Careless() { return Allocate(64) == IntPtr.Zero ? 0 : 1; }

    static void Background() { Allocate(128); }

    static void Main(string[] arguments) {
        IntPtr platform, device;
        int error, made = 0;
        CL.clGetPlatformIDs(1, out platform, IntPtr.Zero);
        CL.clGetDeviceIDs(platform, 0xFFFFFFFF, 1, out device, IntPtr.Zero);
        context = CL.clCreateContext(IntPtr.Zero, 1, ref device, IntPtr.Zero, IntPtr.Zero, out error);
        for (int frame = int.Parse(arguments[0]); frame > 0; frame--) {
            Tidy();
            made += Careless();
            if (frame % 1000 == 0) GC.Collect();
        }
        var thread = new Thread(Background);
        thread.Start();
        thread.Join();
        CL.clReleaseContext(context);
        Console.WriteLine(made);
    }
}
