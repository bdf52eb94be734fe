package device

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"cltrace/internal/proc"
)

func TestDRM(t *testing.T) {
	const intel = "pos:\t0\ndrm-driver:\txe\ndrm-pdev:\t0000:03:00.0\ndrm-client-id:\t7\n" +
		"drm-total-system:\t4096\ndrm-total-vram0:\t20 MiB\ndrm-resident-vram0:\t3 " +
		"MiB\ndrm-total-cycles-ccs:\t987654321\n"
	const amd = "drm-driver:\tamdgpu\ndrm-pdev:\t0000:08:00.0\ndrm-client-id:\t7\n" +
		"drm-memory-vram:\t2048 KiB\ndrm-memory-gtt: \t8 KiB\ndrm-engine-gfx:\t107322799 ns\n"
	type descriptor struct{ target, info string }
	for name, c := range map[string]struct {
		descriptors []descriptor
		want        uint64
	}{
		"totals":           {[]descriptor{{"/dev/dri/renderD128", intel}}, 20<<20 + 4096},
		"older keys":       {[]descriptor{{"/dev/dri/renderD129", amd}}, 2056 << 10},
		"one client twice": {[]descriptor{{"/dev/dri/renderD129", amd}, {"/dev/dri/renderD129", amd}}, 2056 << 10},
		"two devices":      {[]descriptor{{"/dev/dri/card0", intel}, {"/dev/dri/card1", amd}}, 22<<20 + 12<<10},
		"no statistics":    {[]descriptor{{"/dev/dri/card0", "pos:\t0\n"}}, 0},
		"no device":        {[]descriptor{{"/tmp/file", amd}}, 0},
	} {
		folder := t.TempDir()
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		must(os.Mkdir(filepath.Join(folder, "fd"), 0o700))
		must(os.Mkdir(filepath.Join(folder, "fdinfo"), 0o700))
		for number, d := range c.descriptors {
			must(os.Symlink(d.target, filepath.Join(folder, "fd", strconv.Itoa(number))))
			must(os.WriteFile(filepath.Join(folder, "fdinfo", strconv.Itoa(number)), []byte(d.info), 0o600))
		}
		if got := newMeter(1, proc.Folder(folder)).Bytes(); got != c.want {
			t.Errorf("%s: got %d bytes, want %d", name, got, c.want)
		}
	}
}
