package gpu;

public class Device {
    static { System.loadLibrary("device"); }

    public Device() { open(); }

    private native void open();

    public native void dispose();
}
