package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
)

type siteKey struct {
	callSite snapshot.CallSite
	kind     calls.Kind
}

// latestSite is the quick way to a site's number, for one that is the last to have been made from its stack.
func (t *Table) latestSite(callSite snapshot.CallSite, kind calls.Kind) (id uint32, known bool) {
	if stack := int(callSite.Stack()); stack < len(t.siteOfStack) {
		if id := t.siteOfStack[stack] - 1; int(id) < len(t.sites) {
			site := &t.sites[id]
			return id, site.CallSite == callSite && site.Kind == kind
		}
	}
	return 0, false
}

// site returns the number of a site, giving it one if it is new.
func (t *Table) site(callSite snapshot.CallSite, kind calls.Kind) uint32 {
	stack := int(callSite.Stack())
	if stack >= len(t.siteOfStack) {
		t.siteOfStack = append(t.siteOfStack, make([]uint32, stack+1-len(t.siteOfStack))...)
	}
	id, known := t.siteIDs[siteKey{callSite, kind}]
	if !known {
		id = uint32(len(t.sites))
		t.sites = append(t.sites, snapshot.Site{CallSite: callSite, Kind: kind})
		t.siteIDs[siteKey{callSite, kind}] = id
	}
	t.siteOfStack[stack] = id + 1
	return id
}
