package runner

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/options"
)

// environment is ours, with the variables that have the program at a path traced.
func environment(c Config, path string) []string {
	variables := os.Environ()
	set := func(name, value string) {
		isOld := func(entry string) bool { return strings.HasPrefix(entry, name+"=") }
		variables = append(slices.DeleteFunc(variables, isOld), name+"="+value)
	}
	putFirst := func(name, item string) {
		if others := os.Getenv(name); others != "" {
			item += ":" + others
		}
		set(name, item)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Switches)) {
		set(name, c.Switches[name])
	}
	if libcMismatch(path, c.Library) != "" {
		return variables
	}
	putFirst("LD_PRELOAD", c.Library)                    // so that it sees the program's calls, not another preload's
	putFirst("ASAN_OPTIONS", "verify_asan_link_order=0") // a program's own __asan_default_options hides the library's
	// .NET is to write the names of the code that it compiles, unless the user has chosen for themselves.
	if !hasDotNetSetting("PerfMapEnabled") {
		if !hasDotNetSetting("PerfMapJitDumpPath") {
			set("DOTNET_PerfMapJitDumpPath", c.Run.Folder)
		}
		set("DOTNET_PerfMapEnabled", "3") // the map, and no dump of the code
	}
	set(options.RunVariable, c.Run.Folder)
	return variables
}

func hasDotNetSetting(name string) bool {
	_, isSet := os.LookupEnv("DOTNET_" + name)
	_, isSetTheOldWay := os.LookupEnv("COMPlus_" + name)
	return isSet || isSetTheOldWay
}

// removePerfMaps deletes .NET's maps. The traces have the names that they need.
func removePerfMaps(folder string) {
	names, _ := fs.Glob(os.DirFS(folder), "perf*-*.map") // the pattern is well formed
	for _, name := range names {
		os.Remove(filepath.Join(folder, name))
	}
}
