package demo;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** Usage: Frames HARNESS SCENARIO. Compares captured frames with Java's own. */
public class Frames {
    static native byte[] plain(int room);
    static native byte[] critical(byte[] array);
    static native byte[] throwing();
    static native int leakedReferences();
    static native int statusOfFork();
    static native int framesOnNewThread();
    static native void captureForEver();
    static native void captureAtExit();
    static native void nativeExit();
    static native double nanosecondsPerCapture(int repeats);

    static void same(Object got, Object want) {
        if (got.equals(want)) return;
        System.out.println("got " + got + "\nwant " + want);
        Runtime.getRuntime().halt(1);
    }

    static String describe(StackTraceElement frame) {
        String type = frame.getClassName(), folder = type.substring(0, type.lastIndexOf('.') + 1).replace('.', '/');
        return type + "." + frame.getMethodName() + "|" + folder + frame.getFileName() + "|" + frame.getLineNumber();
    }

    /** To be called on the same line as the native method. */
    static void check(String method, int room, byte[] captured) {
        List<String> want = new java.util.ArrayList<>(List.of("demo.Frames." + method + "|demo/Frames.java|0"));
        Arrays.stream(new Throwable().getStackTrace()).skip(1).limit(room - 1).forEach(f -> want.add(describe(f)));
        // Newer JVMs hide this method by an annotation, which JVMTI does not show.
        same(new String(captured, StandardCharsets.UTF_8).lines().filter(f -> !f.contains("Thread.runWith|")).toList(), want);
    }

    static void nested(int depth, Runnable then) {
        if (depth == 0) then.run();
        else nested(depth - 1, then);
    }

    static void throughLambdas(int depth, Runnable then) {
        nested(0, depth == 0 ? then : () -> throughLambdas(depth - 1, then));
    }

    static class Größe {
        static void 模型𠮷() { check("plain", 128, plain(128)); }
    }

    static void daemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    static volatile Object garbage;

    public static void main(String[] args) throws Throwable {
        System.load(args[0]);
        switch (args[1]) {
            case "calls" -> { for (int i = 0; i < 3000; i++) nested(i % 5, Größe::模型𠮷); }
            case "room" -> { for (int room : new int[] {1, 5, 128}) throughLambdas(100, () -> check("plain", room, plain(room))); }
            case "exception" -> check("throwing", 128, throwing());
            case "references" -> nested(3, () -> same(leakedReferences(), 0));
            case "critical" -> {
                daemon(() -> { for (;;) garbage = new byte[1 << 16]; });
                for (int i = 0; i < 100; i++) check("critical", 128, critical(new byte[16]));
            }
            case "threads" -> {
                same(framesOnNewThread(), 0);
                for (int i = 0; i < 4; i++) new Thread(() -> { for (int n = 0; n < 100; n++) Größe.模型𠮷(); }).start();
            }
            case "fork" -> {
                same(statusOfFork(), 0);
                Größe.模型𠮷();
                same(statusOfFork(), 0);
            }
            case "return", "exit", "native-exit" -> {
                Größe.模型𠮷();
                captureAtExit();
                for (int i = 0; i < 3; i++) daemon(Frames::captureForEver);
                Thread.sleep(30);
                if (args[1].equals("exit")) System.exit(0);
                if (args[1].equals("native-exit")) nativeExit();
            }
            case "cost" -> {
                int repeats = Integer.parseInt(args[3]);
                nested(Integer.parseInt(args[2]) - 4, () -> System.out.println(nanosecondsPerCapture(repeats)));
            }
            default -> throw new IllegalArgumentException(args[1]);
        }
    }
}
