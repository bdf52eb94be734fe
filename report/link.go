package report

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Link completes a report that has only the fields of the JSON document. It shares the frames, follows the indexes,
// and fills in what an earlier release left out.
func (r *Report) Link() error {
	if !r.shareFrames(reflect.ValueOf(r).Elem(), map[Frame]*Frame{}) {
		return errors.New("a list has a null in it")
	}
	for class, list := range map[string][]*Finding{
		ClassLeak: slices.Concat(r.Leaks, r.Unconfirmed), ClassError: r.Errors, ClassGrowth: r.Growth,
	} {
		for _, f := range list {
			f.setClass(class)
		}
	}
	for _, f := range r.Unconfirmed {
		f.Unconfirmed = true
	}
	for _, f := range r.Fixed {
		f.setClass(f.Class)
	}
	for _, f := range r.All() {
		if err := r.follow(f); err != nil {
			return err
		}
	}
	r.addLive()
	r.addModulesToNotes()
	return nil
}

// shareFrames visits every stack below a value. It reports false for a list with a nil in it.
func (r *Report) shareFrames(v reflect.Value, shared map[Frame]*Frame) bool {
	switch v.Kind() {
	case reflect.Pointer:
		f, isFrame := reflect.TypeAssert[*Frame](v)
		if v.IsNil() || !isFrame {
			return v.IsNil() || r.shareFrames(v.Elem(), shared)
		}
		if shared[*f] == nil {
			shared[*f], r.Frames = f, append(r.Frames, f)
		}
		v.Set(reflect.ValueOf(shared[*f]))
	case reflect.Slice:
		for _, item := range v.Seq2() {
			if item.Kind() == reflect.Pointer && item.IsNil() || !r.shareFrames(item, shared) {
				return false
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if (field.Anonymous || isStored(field)) && !r.shareFrames(value, shared) {
				return false
			}
		}
	}
	return true
}

// setClass leaves a finding with the details of its class, and of no other.
func (f *Finding) setClass(class string) {
	leak, misuse, growth := f.Leak, f.Error, f.Growth
	f.Class, f.Leak, f.Error, f.Growth = class, nil, nil, nil
	switch class {
	case ClassError:
		f.Error = cmp.Or(misuse, &Error{Type: ClassError})
	case ClassGrowth:
		f.Growth = cmp.Or(growth, &Growth{})
	default:
		f.Leak = cmp.Or(leak, &Leak{})
	}
}

// AsFixed copies a finding of an earlier report, without what only makes sense in that one.
func (f *Finding) AsFixed() *Finding {
	fixed := &Finding{
		Kind: f.Kind, Call: f.Call, Fingerprint: f.Fingerprint, Summary: f.Summary, Fix: f.Fix, Stack: f.Stack,
		StackCut: f.StackCut, TidyFrames: f.TidyFrames, RecursionAt: f.RecursionAt,
		Amount: f.Amount, Error: f.Error, Growth: f.Growth,
	}
	if f.Leak != nil {
		fixed.Leak = new(*f.Leak)
		fixed.Holds, fixed.Objects, fixed.Live, fixed.LiveAtCrash = nil, nil, false, false
	}
	fixed.setClass(f.Class)
	return fixed
}

// follow checks a finding's indexes, and turns those of its holds into pointers.
func (r *Report) follow(f *Finding) error {
	if slices.ContainsFunc(f.Shares, func(s Share) bool { return s.Process < 0 || s.Process >= len(r.Processes) }) {
		return fmt.Errorf(`finding %.40q names a process that is not in "processes"`, f.Fingerprint)
	}
	if f.Was != nil {
		f.Allowed.Amount = *f.Was
	}
	if f.Leak == nil {
		return nil
	}
	for i, hold := range f.Holds {
		if hold.Held < 0 || hold.Held >= len(r.Held) {
			return fmt.Errorf(`leak %.40q holds an entry that is not in "held"`, f.Fingerprint)
		}
		f.Holds[i].Of = r.Held[hold.Held]
	}
	return nil
}

// addLive sets aside the live objects that the stored report's gate did not judge. Version 0.1.0 did not say which
// processes were cut short, nor what was live.
func (r *Report) addLive() {
	isMarked := slices.ContainsFunc(r.Processes, func(p Process) bool { return p.CutShort })
	for _, f := range r.Leaks {
		if !isMarked {
			f.Live = f.LiveAtCrash || r.EndedBy(f, Running) && !r.EndedBy(f, Exited, Killed, Abrupt)
		}
		f.SetAside = f.Live && !f.Fails && f.Baseline == ""
	}
}

// addModulesToNotes migrates the notes on symbols of version 0.1.0, which have these fields only in their message.
func (r *Report) addModulesToNotes() {
	for i, n := range r.Notes {
		if n.Type != NoteSymbols || n.Module != "" {
			continue
		}
		for _, f := range r.Frames {
			if rest, found := strings.CutPrefix(n.Message, f.Module+" "); found && f.Module != "" {
				r.Notes[i].Module = f.Module
				r.Notes[i].Problem, _, _ = strings.Cut(rest, "; ")
			}
		}
	}
}
