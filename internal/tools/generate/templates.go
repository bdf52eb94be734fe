package main

const callsHeader = `/* {{.Banner}} */
#ifndef CLTRACE_CALLS_GEN_H
#define CLTRACE_CALLS_GEN_H

enum operation {
{{- range .Operations}}
    OP_{{C .Name}}, /* {{.Doc}} */
{{- end}}
};

enum role {
{{- range .Roles}}
    ROLE_{{C .Name}}, /* {{.Doc}} */
{{- end}}
    ROLE_TOTAL
};

enum kind {
    KIND_NONE,
{{- range .Kinds}}
    KIND_{{C .}},
{{- end}}
};

enum call_id {
{{- range .Rows}}
    CALL_{{.Name}},
{{- end}}
    CALL_TOTAL
};

#endif
`

const callsSource = `/* {{.Banner}} */
#include "enter.h"

const struct row rows[CALL_TOTAL] = {
{{- range $row := .Rows}}
    {"{{.Name}}", {{or .Operation.Handler "NULL"}}, CALL_{{.Name}}, {{.Slot}}, OP_{{C .Operation.Name}}, KIND_{{C .Kind}}, {{len .Roles}}, {
        {{- range .Roles}}{{if ne . "_"}}[ROLE_{{C .}}] = {{$row.Position .}}, {{end}}{{end}}{{if .Plain}}0{{end}} }},
{{- end}}
};

const uint16_t rows_by_name[CALL_TOTAL] = {
{{- range .Sorted}}
    CALL_{{.Name}},
{{- end}}
};
`

const exportsSource = `/* {{.Banner}} */
#include "exports.h"
{{range .Rows}}{{if .Operation.Handler}}
EXPORT word {{.Name}}({{range $i, $_ := .Roles}}{{if $i}}, {{end}}word a{{$i}}{{end}}) { LINKED{{if .Shortcut}}_SHORTCUT{{end}}({{.Name}}, {{if .Shortcut}}{{.Shortcut}}, KIND_{{C .Kind}}{{else}}{{.Operation.Handler}}{{end}}{{range $i, $_ := .Roles}}, a{{$i}}{{end}}); }
{{- end}}{{end}}
`

const callsGo = `// {{.Banner}}

package calls

// The operations.
const (
{{- range $i, $_ := .Operations}}
	Op{{Go .Name}}{{if not $i}} Operation = iota{{end}} // {{.Doc}}
{{- end}}
)

// The kinds.
const (
	None Kind = iota
{{- range .Kinds}}
	{{Go .}}
{{- end}}
	KindLimit // one more than the last kind
)

var kindNames = [...]string{"none"{{range .Kinds}}, "{{.}}"{{end}}}

// Table has every call, by its ID.
var Table = [...]Call{
{{- range .Rows}}
	{"{{.Name}}", Op{{Go .Operation.Name}}, {{Go .Kind}}},
{{- end}}
}
`

const recordHeader = `/* {{.Banner}} */
#ifndef CLTRACE_RECORD_GEN_H
#define CLTRACE_RECORD_GEN_H

#include <stdint.h>
{{define "fields"}}{{range .}}
    uint64_t {{c .Name}}{{if .Words}}[{{.Words}}]{{end}};{{if .Doc}} /* {{.Doc}} */{{end}}
{{- end}}{{end}}
{{- range .Constants}}
#define TRACE_{{C .Name}} UINT64_C({{printf "%#x" .Value}}) /* {{.Doc}} */
{{- end}}
{{range .Names}}
#define TRACE_{{C .Name}} "{{.Value}}" /* {{.Doc}} */
{{- end}}

struct header { {{- template "fields" .Header}}
};

struct slot { {{- template "fields" .Slot}}
};

struct owed { {{- template "fields" .Owed}}
};

enum record_type { RECORD_NONE{{range .Records}}, RECORD_{{C .Name}}{{end}} };
{{range .Records}}
/* This {{.Doc}}. */
struct record_{{c .Name}} { uint64_t {{range $i, $_ := .Fields}}{{if $i}}, {{end}}{{c .}}{{end}}; };
{{end}}{{range $enum := .Enums}}
/* This {{.Doc}}. */
enum record_{{c .Name}} { {{C .Name}}_NONE{{range .Values}}, {{C $enum.Name}}_{{C .}}{{end}} };
{{end}}
#endif
`

const recordGo = `// {{.Banner}}

package record
{{define "fields"}}{{range .}}
	{{Go .Name}} {{if .Words}}[{{.Words}}]{{end}}uint64{{if .Doc}} // {{.Doc}}{{end}}
{{- end}}{{end}}
const (
{{- range .Constants}}
	// {{Go .Name}} {{.Doc}}.
	{{Go .Name}} = {{printf "%#x" .Value}}
{{- end}}
{{- range .Names}}
	// {{Go .Name}} {{.Doc}}.
	{{Go .Name}} = "{{.Value}}"
{{- end}}
)

// Header starts a journal.
type Header struct { {{template "fields" .Header}}
}

// Slot shows what one thread was doing when its process died.
type Slot struct { {{template "fields" .Slot}}
}

// Owed is an object that the program owns, as a follower tells it.
type Owed struct { {{template "fields" .Owed}}
}

// The types of record.
const (
	_ Type = iota
{{- range .Records}}
	Type{{Go .Name}}
{{- end}}
)

var fieldCounts = [...]int{0{{range .Records}}, {{len .Fields}}{{end}}}
{{range .Records}}
// {{Go .Name}} {{.Doc}}.
type {{Go .Name}} struct { {{range $i, $_ := .Fields}}{{if $i}}, {{end}}{{Go .}}{{end}} uint64 }

// As{{Go .Name}} reads the fields of a record of that type.
func (r Record) As{{Go .Name}}() {{Go .Name}} {
	f := r[1:][:{{len .Fields}}]
	return {{Go .Name}}{ {{range $i, $_ := .Fields}}f[{{$i}}], {{end}} }
}
{{end}}{{range $enum := .Enums}}
// {{Go .Name}} {{.Doc}}.
type {{Go .Name}} uint64

// The values of {{Go .Name}}.
const (
	_ {{Go .Name}} = iota
{{- range .Values}}
	{{Go $enum.Name}}{{Go .}}
{{- end}}
)
{{end}}`
