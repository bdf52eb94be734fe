package stacks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/report"
)

// markJars makes libraries of the Java classes that came from a jar other than the program's own, and of the native
// code that those call. A trace does not say where a class came from, so that is judged by the class path.
func (p *Process) markJars() {
	if !slices.ContainsFunc(p.set.Frames, isJava) {
		return
	}
	classes := classPath{
		folders: classFolders(p.Command), ownPackages: map[string]bool{}, inFolder: map[*report.Frame]bool{},
	}
	for _, raw := range p.Sites {
		classes.addEntry(p.Stack(raw.Stack()).Frames)
	}
	for id := range p.Stacks.All() {
		stack, isUnderJar := p.Stack(id).Frames, false
		for _, f := range slices.Backward(stack) {
			if isJava(f) {
				isUnderJar = f.Owner == report.Library || frames.OwnerOf(f) == report.Own && classes.isInJar(f)
			}
			if isUnderJar && frames.OwnerOf(f) == report.Own {
				f.Owner = report.Library
			}
		}
	}
}

func isJava(f *report.Frame) bool { return f.Language == "java" }

func isRunner(f *report.Frame) bool { return frames.OwnerOf(f) == report.Runner }

type classPath struct {
	folders      []string
	inFolder     map[*report.Frame]bool
	ownPackages  map[string]bool // those of the main class and of the tests
	isUnpackaged bool            // those classes are in the folders
}

// classFolders lists a JVM's class path, jars and all. The default is the current folder.
func classFolders(command []string) []string {
	for i, word := range command[:max(len(command)-1, 0)] {
		if word == "-cp" || word == "-classpath" || word == "--class-path" {
			return filepath.SplitList(command[i+1])
		}
	}
	return []string{"."}
}

// addEntry takes note of the class in which the program or a test begins.
func (c *classPath) addEntry(stack report.Stack) {
	hasRunner := false
	for _, f := range slices.Backward(stack) {
		owner := frames.OwnerOf(f)
		if hasRunner = hasRunner || owner == report.Runner; !isJava(f) || owner != report.Own {
			continue
		}
		if hasRunner || strings.HasSuffix(f.Function, ".main") {
			c.ownPackages[topPackage(f)], c.isUnpackaged = true, c.isUnpackaged || c.isInFolder(f)
		}
		// A build tool's main class may have started the runner, whose tests are further in.
		if hasRunner || !slices.ContainsFunc(stack, isRunner) {
			return
		}
	}
}

func (c *classPath) isInJar(f *report.Frame) bool {
	if c.isUnpackaged {
		return !c.isInFolder(f)
	}
	return len(c.ownPackages) > 0 && !c.ownPackages[topPackage(f)] && f.Source == "" && !c.isInFolder(f)
}

func (c *classPath) isInFolder(f *report.Frame) bool {
	is, isKnown := c.inFolder[f]
	if !isKnown {
		file := filepath.Join(classParts(f)...) + ".class"
		is = slices.ContainsFunc(c.folders, func(folder string) bool {
			_, err := os.Stat(filepath.Join(folder, file))
			return err == nil
		})
		c.inFolder[f] = is
	}
	return is
}

// classParts is "org", "gpu" and "Device" for a frame in org.gpu.Device.open.
func classParts(f *report.Frame) []string {
	parts := strings.Split(f.Function, ".")
	return parts[:len(parts)-1]
}

// topPackage is "org.gpu" for a frame in org.gpu.memory.Pool.take.
func topPackage(f *report.Frame) string {
	parts := classParts(f)
	return strings.Join(parts[:max(min(len(parts)-1, 2), 0)], ".")
}
