import java.util.List;
import org.lwjgl.opencl.*;

/** LWJGL opens the loader itself, and asks it for every function by name. */
public class Camera {
    static CLMem allocate(CLContext context, long size) {
        return CL10.clCreateBuffer(context, CL10.CL_MEM_READ_WRITE, size, null);
    }

    public static void main(String[] arguments) throws Exception {
        CL.create();
        CLPlatform platform = CLPlatform.getPlatforms().get(0);
        List<CLDevice> devices = platform.getDevices(CL10.CL_DEVICE_TYPE_ALL);
        CLContext context = CLContext.create(platform, devices, null); // context
        for (int i = 0; i < 3; i++) allocate(context, 1024); // frame
        System.out.println(allocate(context, 64).getInfoSize(CL10.CL_MEM_SIZE)); // mask
        // LWJGL releases a context's buffers along with it.
        if (arguments.length == 0) CL10.clReleaseContext(context);
    }
}
