package tracker

import (
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// Shorter ways for the records of a program's tightest loops. Each does what Apply does for a record that needs none
// of the rarer steps, and changes nothing for any other. docs/architecture.md says what they gain.

// The lengths and labels of those records, as the shim writes them.
const (
	createWords  = 7
	countWords   = 3
	createLabel  = createWords<<record.LengthShift | uint64(record.TypeCreate)
	retainLabel  = countWords<<record.LengthShift | uint64(record.TypeRetain)
	releaseLabel = countWords<<record.LengthShift | uint64(record.TypeRelease)
)

// takeShortcuts takes in the records at the start of words that have a shortcut, and returns their length.
func (t *Table) takeShortcuts(position uint64, words []uint64) (taken int) {
	for taken < len(words) {
		switch record.Label(words[taken]) {
		case createLabel:
			if !t.createAgain(position+uint64(taken), record.FieldsAt[record.Create](words, taken)) {
				return taken
			}
			taken += createWords
		case releaseLabel:
			if !t.releaseLast(position+uint64(taken), record.FieldsAt[record.Release](words, taken)) {
				return taken
			}
			taken += countWords
		case retainLabel:
			repeated := t.repeatSteps(words[taken:])
			if repeated == 0 {
				return taken
			}
			taken += repeated
		default:
			return taken
		}
	}
	return taken
}

// createAgain is for a memory object from a known site, in the context of the last one, at the address of an
// object that has been released.
func (t *Table) createAgain(position uint64, c *record.Create) bool {
	_, o := t.find(c.Handle)
	if o == nil || o.flags&(gone|unowned) != gone || o.released == 0 || o.isReferredTo() || o.kind.Family() == calls.SVM {
		return false
	}
	context := t.index.lastParent.object
	if context == nil || context.handle != c.Parent || context.kind != calls.Context ||
		context.flags&(inUse|gone) != inUse || context.born >= position ||
		context.born < t.scopes.TestStart() && !context.is(reused) {
		return false
	}
	callSite, valid := callSiteOf(c.Site)
	if !valid {
		return false
	}
	kind := calls.Table[callSite.Call()].Kind
	site, known := t.latestSite(callSite, kind)
	if !known || kind.Family() != calls.Buffer {
		return false
	}
	earlier, kept := o.life(), o.flags&queued
	*o = object{}
	o.handle, o.born, o.earlier, o.flags = c.Handle, position, earlier, inUse|kept
	o.site, o.kind, o.bytes, o.when, o.references = site, kind, c.Bytes, c.When, 1
	_, _, o.route = record.SplitSite(c.Site)
	o.detail, o.parent = uint32(c.Flags), t.index.lastParent.ref
	context.children++
	t.markUsed(context, callSite, position)
	made := &t.sites[site]
	made.Made++
	made.MadeBytes += c.Bytes
	millis, _ := record.SplitWhen(c.When)
	t.timeline.Time(millis)
	t.countCreation(o)
	return true
}

// releaseLast is for the first release of a young object with nothing attached to it, at an address that has been
// used before.
func (t *Table) releaseLast(position uint64, r *record.Release) bool {
	_, o := t.find(r.Handle)
	if o == nil || o.references != 1 || o.released != 0 || o.hasAttachments() ||
		o.flags&^(keptByDriver|reused|diedAgain) != inUse|queued || isOld(o, position) {
		return false
	}
	callSite, valid := callSiteOf(r.Site)
	if family := o.kind.Family(); !valid || family != familyOf(callSite) || family == calls.SVM {
		return false
	}
	if o.parent != 0 {
		parent := t.objects.at(o.parent)
		if parent.references == 0 {
			return false
		}
		parent.children--
	}
	o.references, o.released, o.unknownCalls = 0, callSite, t.unknowns.returned
	o.flags |= gone | diedAgain
	t.sites[o.site].Released++
	t.markReleased(o, callSite, position)
	t.countRelease(o)
	t.timeline.Change(o.site, -1, -int64(o.bytes))
	return true
}

// hasAttachments reports whether an object has children, an extra or arguments, with one test for all three.
func (o *object) hasAttachments() bool { return o.children|o.extra|o.arguments != 0 }

// repeatSteps is for the retains and releases that an object has had from the same call site before,
// and that leave it owned. It returns the number of words that it has taken in.
func (t *Table) repeatSteps(words []uint64) (taken int) {
	for taken+countWords <= len(words) {
		_, o := t.find(words[taken+1])
		if o == nil || o.extra == 0 || o.references == 0 || o.is(revived|overReleased) {
			break
		}
		repeated := t.extras.all[o.extra].history.repeat(o, words[taken:])
		if repeated == 0 {
			break
		}
		taken += repeated
	}
	return taken
}

// repeat does that for the records at the start of words that are about this history's object.
func (h *history) repeat(o *object, words []uint64) (taken int) {
	if len(h.steps) > stepsScanned {
		return 0
	}
	references := o.references
	for ; taken+countWords <= len(words); taken += countWords {
		r := record.Record(words[taken : taken+countWords : taken+countWords])
		after := references + 1
		if record.Label(r[0]) != retainLabel {
			after = references - 1
			if record.Label(r[0]) != releaseLabel || after == 0 {
				break
			}
		}
		c := r.AsRetain() // a release has the same fields
		callSite, valid := callSiteOf(c.Site)
		if c.Handle != o.handle || !valid {
			break
		}
		step := h.scan(callSite)
		if step == nil {
			break
		}
		step.Count++
		step.Reach, h.latest, references = uint32(len(h.steps)), callSite, after
	}
	o.references = references
	return taken
}
