package symbols

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

const (
	maxSourceSize    = 16 << 20
	maxCachedSources = 64 << 20
	maxLineRunes     = 160
)

// sources caches source files.
type sources struct {
	files map[string]source
	size  int
}

// source is empty if the file is unavailable.
type source struct {
	text    string
	starts  []uint32 // of each line
	modTime int64
}

func (s *sources) load(path string) source {
	file, cached := s.files[path]
	if !cached {
		if s.size > maxCachedSources {
			clear(s.files)
			s.size = 0
		}
		file = readSource(path)
		s.files[path] = file
		s.size += len(file.text) + 4*len(file.starts)
	}
	return file
}

func readSource(path string) source {
	// From another folder, a relative path could name some other file.
	if !filepath.IsAbs(path) {
		return source{}
	}
	file, info, err := openRegular(path)
	if err != nil {
		return source{}
	}
	defer file.Close()
	if info.Size() > maxSourceSize {
		return source{}
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return source{}
	}
	s := source{text: string(data), starts: []uint32{0}, modTime: info.ModTime().UnixNano()}
	for i, b := range data {
		if b == '\n' {
			s.starts = append(s.starts, uint32(i+1))
		}
	}
	return s
}

func (s source) line(number int) string {
	if number < 1 || number > len(s.starts) {
		return ""
	}
	text, _, _ := strings.Cut(s.text[s.starts[number-1]:], "\n")
	text = strings.TrimSpace(text)
	start := fmt.Sprintf("%.*s", maxLineRunes, text) // a copy, which does not pin the whole file
	if start != text {
		return start + "…"
	}
	return start
}
