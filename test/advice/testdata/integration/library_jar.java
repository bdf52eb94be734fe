/* One object of a jar owns a context, a queue and two buffers. */
// fix: dispose\(\).* on the object that owns them
class Main {
    public static void main(String[] arguments) {
        gpu.Device device = new gpu.Device();
        //+ device.dispose();
    }
}
