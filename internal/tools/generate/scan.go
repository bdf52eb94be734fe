package main

// This file defines what a program that is to be scanned tells its follower. The follower reads
// both structures from the program's memory, so they are no part of a stored trace.

var scanProcess = []field{
	{Name: "started", Doc: "the journal's, which shows that the right process is being read"},
	{Name: "allocator", Doc: "a value of the enum allocator"},
	{Name: "heap-end", Doc: "the program break"},
	{Name: "modules", Doc: "the address of an array of scan modules, in load order"},
	{Name: "module-count"},
	{Name: "link-map", Doc: "the address of the first struct link_map in the dynamic linker's list"},
	{Name: "own-pages", Doc: "the address of an array of the library's own mappings, each a start and a size"},
	{Name: "own-page-count"},
	{Name: "host-pointers", Doc: "the address of a table of pointers that drivers were given and may keep, or zeros"},
	{Name: "host-pointer-count"},
	{Name: "samples", Doc: "the addresses of blocks of known sizes, one of each sort that malloc makes", Words: 3},
	{Name: "sample-bytes", Words: 3},
	{Name: "thread-pointer", Doc: "of the thread that is exiting"},
	{Name: "descriptor", Doc: "that thread's struct pthread"},
	{Name: "static-tls-bytes", Doc: "the size of each thread's static thread-local storage, with its descriptor"},
	{Name: "stack-pointer", Doc: "of the function that called exit"},
	{Name: "registers", Doc: "the callee-saved registers of that function", Words: 20},
}

var scanModule = []field{
	{Name: "traits", Doc: "a bit for each value of the enum trait that applies"},
	{Name: "path", Doc: "the address of the dynamic linker's name for it"},
	{Name: "build-id", Doc: "its address"},
	{Name: "build-id-bytes"},
	{Name: "bias"},
	{Name: "headers", Doc: "the address of the program headers"},
	{Name: "header-count"},
	{Name: "tls-id", Doc: "the module's index in each thread's dynamic thread vector, or 0"},
	{Name: "tls-block", Doc: "for the library itself, its thread-local storage on the exiting thread"},
}

var scanEnums = []enum{
	{"allocator", "says whether freed memory can be told from a program's data", []string{
		"clearing", "foreign", "not-clearing",
	}},
	{"trait", "is what a scan needs to know of a module", []string{
		"own", "libc", "opencl", "malloc", "jvm", "free-threaded-python",
	}},
}

var scanLayout = map[string]any{"Process": scanProcess, "Module": scanModule, "Enums": scanEnums}

const scanHeader = `/* {{.Banner}} */
#ifndef CLTRACE_SCAN_GEN_H
#define CLTRACE_SCAN_GEN_H

#include <stdint.h>
{{define "fields"}}{{range .}}
    uint64_t {{c .Name}}{{if .Words}}[{{.Words}}]{{end}};{{if .Doc}} /* {{.Doc}} */{{end}}
{{- end}}{{end}}
struct scan_process { {{- template "fields" .Scan.Process}}
};

struct scan_module { {{- template "fields" .Scan.Module}}
};
{{range $enum := .Scan.Enums}}
/* This {{.Doc}}. */
enum scan_{{c .Name}} { {{range $i, $_ := .Values}}{{if $i}}, {{end}}{{C $enum.Name}}_{{C .}}{{end}} };
{{end}}
#endif
`

const scanGo = `// {{.Banner}}

package scan
{{define "fields"}}{{range .}}
	{{Go .Name}} {{if .Words}}[{{.Words}}]{{end}}uint64{{if .Doc}} // {{.Doc}}{{end}}
{{- end}}{{end}}
// processFacts is the library's struct scan_process.
type processFacts struct { {{template "fields" .Scan.Process}}
}

// moduleFacts is the library's struct scan_module.
type moduleFacts struct { {{template "fields" .Scan.Module}}
}
{{range $enum := .Scan.Enums}}
// This {{.Doc}}.
const (
{{- range $i, $_ := .Values}}
	{{$enum.Name}}{{Go .}}{{if not $i}} = iota{{end}}
{{- end}}
)
{{end}}`
