package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

type command struct {
	Result declaration   `xml:"proto"`
	Params []declaration `xml:"param"`
}

type declaration struct {
	Name   string `xml:"name"`
	Markup string `xml:",innerxml"`
}

var (
	notType        = regexp.MustCompile(`<name>.*?</name>|<[^>]*>|\bconst\b|\s`)
	ownershipWords = regexp.MustCompile(`^cl(Create|Retain|Release)|Alloc(WithProperties|ARM|INTEL|$)|Free`)
)

// counted has the kind of each type of handle that is counted. Platforms and mutable commands are not.
var counted = map[string]string{
	"cl_context": "context", "cl_command_queue": "queue", "cl_mem": "buffer", "cl_sampler": "sampler",
	"cl_program": "program", "cl_kernel": "kernel", "cl_event": "event", "cl_device_id": "device",
	"cl_command_buffer_khr": "command-buffer", "cl_semaphore_khr": "semaphore", "cl_accelerator_intel": "accelerator",
}

// layerCalls are what a loader calls in cltrace, and so have no rows.
var layerCalls = []string{"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer"}

func (d declaration) cType() string {
	return strings.ReplaceAll(notType.ReplaceAllString(d.Markup, ""), "[]", "*")
}

// eventPosition is the position, from 1, of the parameter that receives an event.
func (c command) eventPosition() int {
	return 1 + slices.IndexFunc(c.Params, func(p declaration) bool {
		return p.cType() == "cl_event*" && !strings.Contains(p.Markup, "const")
	})
}

func (c command) changesOwnership() bool {
	return counted[c.Result.cType()] != "" || c.eventPosition() > 0 || ownershipWords.MatchString(c.Result.Name)
}

// checkRegistry finds calls that the table lacks, and rows that disagree with their declarations.
func checkRegistry(out io.Writer, rows []row, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var registry struct {
		Commands []command `xml:"commands>command"`
	}
	if err := xml.Unmarshal(text, &registry); err != nil {
		return fmt.Errorf("%s is not XML: %w", path, err)
	}
	if len(registry.Commands) == 0 {
		return fmt.Errorf("%s declares no commands: is it the Khronos cl.xml?", path)
	}
	unmatched := map[string]row{}
	for _, r := range rows {
		unmatched[r.Name] = r
	}
	var faults []error
	owning := 0
	for _, c := range registry.Commands {
		r, listed := unmatched[c.Result.Name]
		delete(unmatched, c.Result.Name)
		if c.changesOwnership() {
			owning++
			if !listed || r.Kind == "none" {
				faults = append(faults,
					fmt.Errorf("%s changes ownership, and the table does not track it", c.Result.Name))
			}
		}
		switch {
		case listed:
			faults = append(faults, compareRow(r, c)...)
		case !c.changesOwnership() && !slices.Contains(layerCalls, c.Result.Name):
			faults = append(faults, fmt.Errorf("%s has no row", c.Result.Name))
		}
	}
	for _, r := range rows {
		if _, absent := unmatched[r.Name]; absent {
			fmt.Fprintf(out, "not in this registry, so not checked: %s\n", r.Name)
		}
	}
	fmt.Fprintf(out, "%d commands change ownership; %d faults in the table\n", owning, len(faults))
	return errors.Join(faults...)
}

func compareRow(r row, c command) (faults []error) {
	if len(r.Roles) != len(c.Params) {
		return []error{fmt.Errorf("%s has %d parameters, not %d", r.Name, len(c.Params), len(r.Roles))}
	}
	if r.Position("event") != c.eventPosition() {
		faults = append(faults, fmt.Errorf("%s hands out its event in parameter %d", r.Name, c.eventPosition()))
	}
	for i, param := range c.Params {
		role, named := findRole(r.Roles[i])
		if named && !regexp.MustCompile(role.Type).MatchString(param.cType()) ||
			param.Name == "errcode_ret" && role.Name != "errcode" {
			faults = append(faults, fmt.Errorf("%s: %s is a %s, which does not suit the role %q",
				r.Name, param.Name, param.cType(), r.Roles[i]))
		}
		if !useAgrees(r, c, i+1) {
			faults = append(faults, fmt.Errorf("%s: %s is a %s, and its @KIND is missing or wrong",
				r.Name, param.Name, param.cType()))
		}
	}
	return faults
}

// useAgrees reports whether a parameter is marked as a use exactly if its declaration calls for that.
func useAgrees(r row, c command, position int) bool {
	cType := c.Params[position-1].cType()
	element, isList := strings.CutSuffix(cType, "*")
	at := slices.IndexFunc(r.Uses, func(u use) bool { return u.Position == position })
	if at < 0 {
		isResult := position == c.eventPosition() ||
			isList && (r.Operation.Name == "array" || strings.HasPrefix(r.Name, "clGetDeviceIDs"))
		isCounted := r.Operation.Name == "retain" || r.Operation.Name == "release"
		return counted[element] == "" || isResult || isCounted
	}
	u := r.Uses[at]
	if u.Kind == "svm" {
		return strings.HasPrefix(cType, "void*") && (cType == "void**") == (u.LengthAt != 0)
	}
	if !isList {
		return counted[element] == u.Kind && u.LengthAt == 0
	}
	hasLength := u.LengthAt >= 1 && u.LengthAt <= len(c.Params) &&
		slices.Contains([]string{"cl_uint", "size_t"}, c.Params[u.LengthAt-1].cType())
	return counted[element] == u.Kind && hasLength
}
