import java.lang.invoke.MethodType;
import jdk.incubator.foreign.*;

/** Captures frames from a foreign-function downcall, with the API of Java 17. */
public class Incubator {
    public static void main(String[] args) throws Throwable {
        System.load(args[0]);
        var capture = CLinker.getInstance().downcallHandle(SymbolLookup.loaderLookup().lookup("capture").get(),
                MethodType.methodType(MemoryAddress.class, int.class), FunctionDescriptor.of(CLinker.C_POINTER, CLinker.C_INT));
        System.out.print(CLinker.toJavaString((MemoryAddress) capture.invokeExact(128)));
    }
}
