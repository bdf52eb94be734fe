package analyze

import (
	"cltrace/internal/base/tally"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// callKey is a call site as people see it: raw stacks that symbolize alike are one.
type callKey struct {
	call  calls.ID
	stack *stack
}

func (b *Analysis) keyAt(p *traced, at snapshot.CallSite) callKey {
	return callKey{at.Call(), b.stacks.of(p, at.Stack())}
}

// keyIfAny gives the zero key for the call site 0, which stands for no call.
func (b *Analysis) keyIfAny(p *traced, at snapshot.CallSite) callKey {
	if at == 0 {
		return callKey{}
	}
	return b.keyAt(p, at)
}

// use is nil for the zero key.
func (key callKey) use() *report.Use {
	if key.stack == nil {
		return nil
	}
	return &report.Use{Call: key.call.String(), Stack: key.stack.shown()}
}

func (b *Analysis) use(p *traced, at snapshot.CallSite) report.Use { return *b.keyAt(p, at).use() }

func (key callKey) reference(count uint64) report.Reference {
	return report.Reference{Call: key.call.String(), Count: count, Stack: key.stack.shown()}
}

func references(t *tally.Of[callKey], keys []callKey) (list []report.Reference) {
	for _, key := range keys {
		list = append(list, key.reference(t.Count(key)))
	}
	return list
}
