package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
)

// Handles lists the handles of the living objects, and of the dead ones that are still remembered.
func (t *Table) Handles() []snapshot.Handle {
	var handles []snapshot.Handle
	for o := range t.objects.all {
		handles = append(handles, snapshot.Handle{
			Value: o.handle, Position: o.born, Owned: o.references > 0, Dead: o.is(gone),
			Site: o.site, Bytes: o.bytes, References: o.references,
			IsPointer: o.kind.Family() == calls.SVM || o.kind == calls.Mapping,
		})
	}
	return handles
}

// SetScan makes later snapshots tell lost objects from kept ones. The scan may be nil.
func (t *Table) SetScan(scan *snapshot.Scan) { t.scan = scan }
