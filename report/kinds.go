package report

import (
	"cmp"
	"strings"

	"cltrace/internal/trace/calls"
)

// KindHost is the kind of an error about the program's own memory.
const KindHost = "host"

// Kinds lists the kinds of object, and KindHost.
func Kinds() (names []string) {
	for kind := calls.Kind(1); kind < calls.KindLimit; kind++ {
		names = append(names, kind.String())
	}
	return append(names, KindHost)
}

// Noun is what an object is called in a sentence. The call that made it may be empty.
func Noun(kind, call string) string {
	switch {
	case call == "clCreateSubBuffer":
		return "sub-buffer"
	case call == "clCreateUserEvent":
		return "user event"
	case kind == KindHost:
		return "block of host memory"
	case kind == "buffer" && strings.HasPrefix(call, "clCreateImage"):
		return "image"
	case kind == "device":
		return "sub-device"
	case kind == "svm", kind == "usm":
		return strings.ToUpper(kind) + " block"
	}
	return strings.ReplaceAll(kind, "-", " ")
}

// WithArticle puts "a" or "an" before a Noun.
func WithArticle(noun string) string {
	noun = cmp.Or(noun, "object")
	if strings.ContainsAny(noun[:1], "aeioS") {
		return "an " + noun
	}
	return "a " + noun
}
