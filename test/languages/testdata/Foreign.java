import java.lang.foreign.*;

/** Captures frames from a foreign-function downcall, with the API of Java 22. A critical call must give none. */
public class Foreign {
    static String capture(Linker.Option... options) throws Throwable {
        var capture = Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().find("capture").get(),
                FunctionDescriptor.of(ValueLayout.ADDRESS, ValueLayout.JAVA_INT), options);
        return ((MemorySegment) capture.invokeExact(128)).reinterpret(Integer.MAX_VALUE).getString(0);
    }

    public static void main(String[] args) throws Throwable {
        System.load(args[0]);
        String before = capture(Linker.Option.critical(false));
        System.out.print(capture());
        if (!(before + capture(Linker.Option.critical(false))).isEmpty()) throw new AssertionError("frames in a critical call");
    }
}
