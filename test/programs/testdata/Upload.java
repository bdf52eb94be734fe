/** A binding whose native methods are upload.c. */
public class Upload {
    static native long write();

    static native void free(long block);

    public static void main(String[] arguments) {
        System.load(arguments[0]);
        long block = write();
        free(block); // too soon
        System.out.println("freed");
    }
}
