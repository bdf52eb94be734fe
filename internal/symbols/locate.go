package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"io"
	"path/filepath"
	"strings"
)

// findDebugFile looks for a separate debug file, in the places where GDB does,
// then anywhere below the user's folders, then through debuginfod.
func (m *module) findDebugFile() *object {
	id := strings.ToLower(m.BuildID)
	if m.binary != nil {
		id = m.binary.buildID
	}
	o := m.openFirst(m.buildIDPaths(id), hasBuildID(id))
	if o == nil {
		o = m.findByDebugLink(id)
	}
	if o == nil {
		o = m.findByBuildID(id)
	}
	return o
}

// findByBuildID prefers a file with lines to one that has only the names of functions.
func (m *module) findByBuildID(id string) *object {
	if id == "" {
		return nil
	}
	candidates := m.index.candidates(id, "")
	o := m.openFirst(candidates, (*object).hasDWARF)
	if o == nil {
		o = m.openFirst(m.debuginfod.find(id, "debuginfo"), hasBuildID(id))
	}
	if o == nil {
		o = m.openFirst(candidates, func(o *object) bool { return o.elf.SectionByType(elf.SHT_SYMTAB) != nil })
	}
	return o
}

func (m *module) findByDebugLink(id string) *object {
	name, crc := filepath.Base(m.Path)+".debug", []byte(nil)
	if m.binary != nil {
		if linked, rest := m.binary.link(".gnu_debuglink"); len(rest) >= 4 {
			name, crc = linked, rest[len(rest)-4:]
		}
	}
	dir := m.realDir(m.Path)
	paths := []string{filepath.Join(dir, name), filepath.Join(dir, ".debug", name)}
	for _, root := range m.debugDirs {
		paths = append(paths, filepath.Join(root, dir, name), filepath.Join(root, name))
	}
	return m.openFirst(paths, func(o *object) bool {
		if id != "" {
			return o.buildID == id
		}
		return crc != nil && hasCRC(o, le.Uint32(crc))
	})
}

// findAltFile looks for the file into which dwz moved what debug shares with others.
func (m *module) findAltFile(debug *object) *object {
	name, rawID := debug.link(".gnu_debugaltlink")
	if len(rawID) == 0 {
		return nil
	}
	id := hex.EncodeToString(rawID)
	paths := append(m.buildIDPaths(id), joinPath(m.realDir(debug.file.Name()), name))
	for _, root := range m.debugDirs {
		// A debug package may have been unpacked elsewhere.
		paths = append(paths, filepath.Join(root, strings.TrimPrefix(name, "/usr/lib/debug")))
	}
	alt := m.openFirst(paths, hasBuildID(id))
	if alt == nil {
		alt = m.openFirst(m.index.candidates(id, ""), hasBuildID(id))
	}
	if alt == nil {
		alt = m.openFirst(m.debuginfod.find(id, "debuginfo"), hasBuildID(id))
	}
	if alt == nil {
		m.warn("is missing its shared debug file "+name, "some frames may have no names")
	}
	return alt
}

// findSplitFile looks for a .dwo file where it was built, then beside the module.
func (m *module) findSplitFile(path string, wanted func(*object) bool) {
	if m.openFirst([]string{path, filepath.Join(m.realDir(m.Path), filepath.Base(path))}, wanted) == nil {
		m.warn("has no matching split debug file at "+path, "inlined calls have no frames of their own")
	}
}

func (m *module) buildIDPaths(id string) []string {
	if len(id) <= 2 {
		return nil
	}
	var paths []string
	for _, root := range m.debugDirs {
		paths = append(paths, filepath.Join(root, ".build-id", id[:2], id[2:]+".debug"))
	}
	return paths
}

func (m *module) openFirst(paths []string, wanted func(*object) bool) *object {
	var localPaths []string
	for _, path := range paths {
		localPaths = append(localPaths, m.localPaths(path)...)
	}
	for _, path := range localPaths {
		o, err := openObject(path)
		if err != nil {
			continue
		}
		if wanted(o) {
			m.objects = append(m.objects, o)
			return o
		}
		o.close()
	}
	return nil
}

func hasBuildID(id string) func(*object) bool {
	return func(o *object) bool { return o.buildID == id }
}

func hasCRC(o *object, want uint32) bool {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.NewSectionReader(o.file, 0, o.size))
	return err == nil && sum.Sum32() == want
}

// link splits a section that holds a file name and then that file's identity.
func (o *object) link(section string) (name string, identity []byte) {
	s := o.elf.Section(section)
	if s == nil {
		return "", nil
	}
	path, identity, _ := bytes.Cut(o.head(s.Offset, s.FileSize), []byte{0})
	return string(path), identity
}

// joinPath returns the cleaned path of name as seen from dir.
func joinPath(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
