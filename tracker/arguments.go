package tracker

import (
	"cmp"
	"slices"
	"strings"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// maxArguments bounds the arguments that are kept for a kernel. Drivers allow a few hundred.
const maxArguments = 1024

// valueParameter is the position of the value among the parameters of clSetKernelArg.
const valueParameter = 4

// arguments is what a kernel's arguments are set to.
type arguments struct {
	signature uint32    // a number in Table.signatures; 0 if the driver did not tell
	bound     []binding // by index, up to the last that has been a handle
}

// binding is an argument that is a handle. It pins the object's record, so that a launch
// finds the object that was set, whatever has its address by then.
type binding struct {
	object ref               // 0 if there is none
	set    snapshot.CallSite // of the latest call that gave it a handle, or 0
}

// argumentLists holds the arguments of all kernels. The first entry stands for none, and stays empty.
type argumentLists struct {
	all      []arguments
	free     []uint32
	suspects suspects
	recorded map[uint32]map[recordedArgument]bool // for command buffers, by their indexes in all
}

func newArgumentLists() argumentLists {
	return argumentLists{all: make([]arguments, 1), recorded: map[uint32]map[recordedArgument]bool{}}
}

// of returns a kernel's arguments for writing. The pointer is good until the next call.
func (l *argumentLists) of(kernel *object) *arguments {
	if kernel.arguments == 0 {
		if n := len(l.free); n > 0 {
			kernel.arguments, l.free = l.free[n-1], l.free[:n-1]
		} else {
			kernel.arguments, l.all = uint32(len(l.all)), append(l.all, arguments{})
		}
	}
	return &l.all[kernel.arguments]
}

func (l *argumentLists) bindingAt(kernel *object, index uint32) binding {
	if bound := l.all[kernel.arguments].bound; int(index) < len(bound) {
		return bound[index]
	}
	return binding{}
}

// parameterKinds are the families of the letters in record.KeyParameters. A number has none.
var parameterKinds = [256]calls.Kind{'m': calls.Buffer, 's': calls.Sampler, 'q': calls.Queue}

// parameterKind returns the family that a kernel's parameter takes, and whether the driver told.
func (t *Table) parameterKind(kernel *object, index uint32) (calls.Kind, bool) {
	letters := t.signatures.text[t.arguments.all[kernel.arguments].signature] // the names follow, after a zero byte
	for i := 0; i < len(letters) && letters[i] != 0; i++ {
		if i == int(index) {
			return parameterKinds[letters[i]], true
		}
	}
	return calls.None, false
}

// kernelArgument names an argument for an error.
func (t *Table) kernelArgument(kernel *object, index uint32, set snapshot.CallSite) snapshot.Argument {
	argument := snapshot.Argument{Index: index, Kernel: t.names.text[kernel.detail], Set: set}
	names := strings.Split(t.signatures.text[t.arguments.all[kernel.arguments].signature], "\x00")[1:]
	if int(index) < len(names) {
		argument.Name = names[index]
	}
	return argument
}

func (t *Table) applyArgument(a record.Argument) bool {
	callSite, valid := callSiteOf(a.Site)
	if !valid {
		return false
	}
	index, sort := uint32(a.Index), record.Value(a.Index>>record.TagShift)
	var kernel *object
	if sort == record.ValueRefused {
		_, kernel = t.existing(a.Kernel) // the record before the call has judged it
	} else {
		kernel = t.use(a.Kernel, calls.Kernel, callSite, 1, false)
	}
	if kernel == nil || kernel.kind != calls.Kernel || index >= maxArguments {
		return true
	}
	if len(t.arguments.suspects) > 0 {
		t.arguments.suspects.drop(kernel.arguments, index)
	}
	next := binding{set: t.arguments.bindingAt(kernel, index).set}
	switch {
	case sort == record.ValueRefused && next.set == callSite: // the value has been judged as a handle already
	case calls.Table[callSite.Call()].Operation == calls.OpSetPointer:
		next = t.setPointer(kernel, index, a.Value, sort, callSite)
	default:
		next = t.setValue(kernel, index, a.Value, sort, callSite)
	}
	if sort == record.ValueRefused {
		next.object = 0
	}
	t.bind(kernel, index, next)
	return true
}

func (t *Table) setPointer(
	kernel *object, index uint32, pointer uint64, sort record.Value, at snapshot.CallSite,
) binding {
	switch r, block := t.blockAt(pointer); {
	case block != nil && block.isA(calls.SVM):
		t.noteUse(block, at)
		return binding{r, at}
	case block != nil && sort == record.ValueSure:
		t.judgeUse(block, calls.SVM, at, t.kernelArgument(kernel, index, 0))
	case pointer != 0 && sort != record.ValueRefused:
		t.pending.AddSignal(0) // system SVM, which may have atomics, and which has no end that we see
	}
	return binding{}
}

// setValue judges eight bytes that may be a handle or a number. Where the driver has not told which, the value of a
// living object passes for a handle, unless it is a block's address, which programs do pass as a number.
func (t *Table) setValue(kernel *object, index uint32, value uint64, sort record.Value, at snapshot.CallSite) binding {
	unbound := binding{set: t.arguments.bindingAt(kernel, index).set}
	family, isKnown := t.parameterKind(kernel, index)
	if value == 0 || isKnown && family == calls.None {
		return unbound
	}
	r, o := t.search(value)
	if isKnown || sort == record.ValueRefused {
		t.doubt(value, o, cmp.Or(family, calls.Buffer), at, valueParameter)
	}
	if o == nil || !isKnown && o.isA(calls.SVM) {
		return unbound
	}
	if o.exists() && canBeArgument(o.kind) {
		t.noteUse(o, at)
		return binding{r, at}
	}

	if !isKnown {
		family = t.likelyFamily(o)
	}
	misuse, isWrong := t.misuseOf(o, family, t.kernelArgument(kernel, index, 0))
	if !isWrong {
		return unbound
	}
	hasBeenHandle := unbound.set != 0
	if isKnown || hasBeenHandle || sort == record.ValueRefused {
		misuse.At, misuse.Argument.Repeated = at, t.hasUsed(o, at)
		t.countError(misuse)
		return binding{set: at}
	}
	misuse.Argument.Set = at
	t.arguments.addSuspect(kernel, misuse)
	return unbound
}

// likelyFamily tells what a dead handle that is given to a kernel may have been: a sampler, or else a memory object.
func (t *Table) likelyFamily(o *object) calls.Kind {
	if o.kind == calls.Sampler || o.kind.Family() != calls.Buffer && t.wasOf(o.earlier, calls.Sampler) {
		return calls.Sampler
	}
	return calls.Buffer
}

func canBeArgument(kind calls.Kind) bool {
	switch kind.Family() {
	case calls.Buffer, calls.Sampler, calls.Queue, calls.SVM, calls.Accelerator:
		return true
	}
	return false
}

func (t *Table) bind(kernel *object, index uint32, next binding) {
	old := t.arguments.bindingAt(kernel, index)
	if next == old {
		return
	}
	list := t.arguments.of(kernel)
	if missing := int(index) + 1 - len(list.bound); missing > 0 {
		list.bound = append(list.bound, make([]binding, missing)...)
	}
	list.bound[index] = next
	t.pin(next.object)
	t.unpin(old.object)
}

func (t *Table) pin(r ref) {
	if r != 0 {
		t.objects.at(r).pins++
	}
}

func (t *Table) unpin(r ref) {
	if r == 0 {
		return
	}
	o := t.objects.at(r)
	o.pins--
	if o.is(gone) && !o.isReferredTo() {
		t.rememberDead(r, o)
	}
}

// useArguments is a launch's use of the objects that its kernel's arguments were set to.
func (t *Table) useArguments(kernel *object, callSite snapshot.CallSite) {
	if len(t.arguments.suspects) > 0 {
		t.arguments.suspects.noteLaunch(kernel.arguments, callSite)
	}
	for index, b := range t.arguments.all[kernel.arguments].bound {
		switch o := t.objects.at(b.object); {
		case b.object == 0:
		case o.is(gone):
			t.judgeUse(o, o.kind.Family(), callSite, t.kernelArgument(kernel, uint32(index), b.set))
		default:
			t.noteUse(o, callSite)
		}
	}
}

// copyArguments gives a clone what its source has.
func (t *Table) copyArguments(clone, source *object) {
	if source.arguments == 0 {
		return
	}
	from := t.arguments.all[source.arguments]
	t.setArguments(clone, arguments{from.signature, slices.Clone(from.bound)})
	for _, misuse := range t.arguments.suspects[source.arguments] {
		misuse.At = 0
		t.arguments.addSuspect(clone, misuse)
	}
}

// setArguments is for a kernel that has none yet.
func (t *Table) setArguments(kernel *object, list arguments) {
	*t.arguments.of(kernel) = list
	for _, b := range list.bound {
		t.pin(b.object)
	}
}

func (t *Table) dropArguments(kernel *object) {
	if kernel.arguments == 0 {
		return
	}
	list := &t.arguments.all[kernel.arguments]
	for _, b := range list.bound {
		t.unpin(b.object)
	}
	*list = arguments{bound: list.bound[:0]}
	delete(t.arguments.suspects, kernel.arguments)
	t.dropRecorded(kernel.arguments)
	t.arguments.free = append(t.arguments.free, kernel.arguments)
	kernel.arguments = 0
}
