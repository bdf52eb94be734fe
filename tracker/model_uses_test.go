package tracker_test

import (
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// use returns the object if the use is right.
func (m *model) use(handle uint64, family calls.Kind, callSite snapshot.CallSite) *thing {
	t := m.byHandle[handle]
	if t == nil {
		return nil
	}
	return m.useThing(t, family, callSite)
}

func (m *model) isExempt(t *thing) bool {
	isMapped := slices.ContainsFunc(m.alive, func(other *thing) bool { return other.object == t.handle })
	return t.unowned || t.keptByDriver || isMapped
}

func (m *model) useThing(t *thing, family calls.Kind, callSite snapshot.CallSite) *thing {
	switch sameKind := t.kind.Family() == family; {
	case sameKind && !t.gone:
		t.used = callSite
		return t
	case m.isExempt(t):
	case sameKind && t.released != 0:
		m.errors[misuse{snapshot.UseAfterRelease, callSite, t.life, t.earlier}]++
	case !sameKind && t.earlier.kind.Family() == family:
		m.errors[misuse{fault: snapshot.UseAfterRelease, at: callSite, life: t.earlier}]++
	}
	return nil
}

func (m *model) setArgument(kernel uint64, index int, value uint64, callSite snapshot.CallSite) {
	k := m.use(kernel, calls.Kernel, callSite)
	if k == nil {
		return
	}
	family := calls.Buffer
	if t := m.existing(value); t != nil && (t.kind == calls.Queue || t.kind == calls.SVM) {
		family = t.kind // drivers take these too
	}
	k.arguments[index] = m.use(value, family, callSite)
}

func (m *model) launch(kernel uint64, callSite snapshot.CallSite) {
	if k := m.use(kernel, calls.Kernel, callSite); k != nil {
		for _, argument := range k.arguments {
			if argument != nil {
				m.useThing(argument, argument.kind.Family(), callSite)
			}
		}
	}
}

func (m *model) isArgument(t *thing) bool {
	return slices.ContainsFunc(m.alive, func(k *thing) bool { return slices.Contains(k.arguments[:], t) })
}

// useSomething makes a random use, which is usually of a kernel if there is one.
func (p *player) useSomething(handle uint64) {
	var kernels []uint64
	for _, t := range p.model.alive {
		if t.kind == calls.Kernel {
			kernels = append(kernels, t.handle)
		}
	}
	kernel := handle
	if len(kernels) > 0 && !p.oneIn(8) {
		kernel = kernels[p.IntN(len(kernels))]
	}
	switch p.IntN(5) {
	case 0:
		callSite := p.callSite("clGetMemObjectInfo")
		p.write(record.TypeUse, site(callSite), handle)
		p.model.use(handle, calls.Buffer, callSite)
	case 1:
		callSite := p.callSite("clWaitForEvents")
		p.write(record.TypeUseList, site(callSite), 2, uint64(calls.Event), handle)
		p.model.use(handle, calls.Event, callSite)
	case 2:
		callSite := p.callSite("clEnqueueTask")
		p.write(record.TypeUse, site(callSite), 0, kernel)
		p.model.launch(kernel, callSite)
	default:
		callSite, index := p.callSite("clSetKernelArg"), p.IntN(2)
		p.describe(kernel, record.KeyParameters, "mm\x00in\x00out\x00")
		p.write(record.TypeArgument, kernel, site(callSite), uint64(index)|uint64(record.ValueUnsure)<<32, handle)
		p.model.setArgument(kernel, index, handle, callSite)
	}
}
