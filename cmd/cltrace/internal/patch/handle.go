package patch

import (
	"slices"

	"cltrace/internal/trace/calls"
)

// This file has what reading, storing and lending do to the tracked handle.

// isTracked reports whether a value may be the tracked variable's content or address. An address in an array leads
// to its other elements too.
func (t *tracker) isTracked(v value) bool {
	return v.variable == t.variable && (v.kind == address || v.index == t.index || v.index == anyIndex)
}

// borrowing returns the bits of some borrowers.
func (t *tracker) borrowing(matches func(borrower) bool) (bits uint64) {
	for i, b := range t.borrowers {
		if matches(b) {
			bits |= 1 << i
		}
	}
	return bits
}

func (t *tracker) kernels() uint64 { return t.borrowing(func(b borrower) bool { return b.isKernel }) }

func (t *tracker) copies() uint64 {
	return t.borrowing(func(b borrower) bool { return b.variable != nil && !b.isKernel })
}

// named returns the bits of the borrowers that are in a value's variable.
func (t *tracker) named(v value) uint64 {
	return t.borrowing(func(b borrower) bool { return v.variable != nil && b.variable == v.variable })
}

func (t *tracker) copiesIn(v value) uint64 { return t.named(v) &^ t.kernels() }

// isOurs reports whether a value leads to the tracked variable, or to one that has a copy of it at some time.
func (t *tracker) isOurs(v value) bool { return t.isTracked(v) || t.copiesIn(v) != 0 }

// hasObject reports whether a value may be, or point to, a handle of the object that the variable owns.
func (t *tracker) hasObject(v value, s state) bool {
	return t.isTracked(v) && s.held == owned || t.copiesIn(v)&s.lent != 0
}

// read finds the fault in reading an lvalue after an edit has released its object.
func (t *tracker) read(v value, s state) state {
	if v.kind == content {
		return t.readThrough(v, s)
	}
	return s
}

// readThrough also reads what an address points to.
func (t *tracker) readThrough(v value, s state) state {
	if t.isTracked(v) && s.held == dropped || t.copiesIn(v)&s.stale != 0 {
		s.fault = readAgain
	}
	return s
}

// escape hands a value to something that may keep it or release it. What the variable has at that time does not matter:
// through an address, or a reference in C++, it can be read and written at any later one.
func (t *tracker) escape(v value, s state, how string) state {
	if t.isOurs(v) {
		t.refuse("%s", how)
	}
	s.forget(func(known *variable) bool { return known == v.variable })
	return s
}

// overwrite replaces what the tracked variable has.
func (t *tracker) overwrite(with holding, s state) state {
	if s.keepsOld {
		s.stale |= s.lent
	}
	s.lost, s.made = s.lost || s.held == owned && !s.keepsOld, s.made || with == owned
	s.held, s.lent, s.mappings, s.keepsOld = with, 0, 0, false
	return s
}

// store puts a value that is not a new reference in an lvalue. The lvalue is unknown for a member or behind a pointer.
func (t *tracker) store(target, v value, s state) state {
	known, to := t.known(v, s), target.variable
	switch {
	case target.kind != content:
		s.forget(func(v *variable) bool { return !v.isLocal })
		return t.escapeIfOurs(v, s, "is stored elsewhere")
	case target.isCopy && t.isOurs(target):
		t.refuse("is passed to a function that changes its copy")
	case t.isTracked(target) && target.index == anyIndex:
		t.refuse("may be overwritten through an index that is not a constant")
	case t.isTracked(target) && known.isZero():
		return t.overwrite(null, s)
	case t.isTracked(target):
		return t.overwrite(foreign, t.escapeIfOurs(v, s, "is assigned to itself"))
	}
	isFollowed := v.kind == content && to.isLocal && !to.isExposed && to.holdsHandles() && to != t.variable
	isLending := isFollowed && t.hasObject(v, s)
	if !isFollowed {
		s = t.escapeIfOurs(v, s, "is stored in "+to.name)
	}
	// What was in the lvalue is gone. A kernel that others know lives on without this name.
	replaced := func(b borrower) bool { return b.variable == to && (b.isKernel || b.index == target.index) }
	s = t.loseSight(s, t.borrowing(func(b borrower) bool { return replaced(b) && t.isPublic(b) }))
	s = t.unlend(s, func(b borrower) bool { return replaced(b) && b.index == target.index && b.index != anyIndex })
	if isLending {
		s = t.lend(s, borrower{lvalue: target.lvalue})
	}
	s.forget(func(old *variable) bool { return old == to })
	keepsSign := !known.isFailure() || slices.Contains(signedTypes, to.typeName)
	if known.isFact && keepsSign && !target.isCopy && !to.isExposed && !to.isArray && !isLending {
		s.learn(to, known)
	}
	return s
}

// signedTypes can hold a failure. The type of a name from outside the function is not known, and is taken to.
var signedTypes = []string{"", "int", "cl_int", "long", "pid_t", "auto"}

// escapeIfOurs is escape for a value that is only copied, so that a status stays known.
func (t *tracker) escapeIfOurs(v value, s state, how string) state {
	if v.kind == content && !t.isOurs(v) {
		return s
	}
	return t.escape(v, s, how)
}

func (t *tracker) bit(b borrower) uint64 {
	if !slices.Contains(t.borrowers, b) {
		if len(t.borrowers) == 64 {
			t.refuse("is copied to too many places")
			return 0
		}
		t.borrowers = append(t.borrowers, b)
	}
	return 1 << slices.Index(t.borrowers, b)
}

func (t *tracker) lend(s state, to borrower) state {
	s.lent |= t.bit(to)
	return s
}

func (t *tracker) unlend(s state, matches func(borrower) bool) state {
	bits := t.borrowing(matches)
	s.lent, s.stale = s.lent&^bits, s.stale&^bits
	return s
}

// loseSight gives the arguments of some kernels to anyKernel.
func (t *tracker) loseSight(s state, kernels uint64) state {
	if s.stale&kernels != 0 {
		s.stale |= t.bit(anyKernel)
	}
	if s.lent&kernels != 0 {
		s.lent |= t.bit(anyKernel)
	}
	return s
}

// isPublic reports whether code that is out of sight may use what a borrower has.
func (t *tracker) isPublic(b borrower) bool {
	return b.variable == nil || b.isKernel && !t.isPrivateKernel(b.lvalue)
}

// isPrivateKernel reports whether a local variable is the only name of the kernels that it holds.
func (p *prover) isPrivateKernel(kernel lvalue) bool {
	v := kernel.variable
	if v == nil || !v.isLocal || v.isPointer || v.isReference || !v.holdsHandles() || kernel.index == anyIndex {
		return false
	}
	if _, known := p.private[kernel]; !known {
		t := p.track(v.body, kernel, calls.Kernel)
		p.private[kernel] = t.refusal == nil && !t.unedited.hasForeign && t.copies() == 0 && len(t.unedited.returned) == 0
	}
	return p.private[kernel]
}

// mayLaunch finds the fault in launching a kernel that has a released argument. That is the kernel in a variable, if
// one is given, and any that has other names.
func (t *tracker) mayLaunch(kernel *variable, s state) state {
	isLaunched := func(b borrower) bool { return b.isKernel && b.variable == kernel || t.isPublic(b) }
	if s.stale != 0 && s.stale&t.borrowing(isLaunched) != 0 {
		s.fault = stillArgument
	}
	return s
}

// unseenCode is the effect of a function that is not followed, apart from that on its arguments.
func (t *tracker) unseenCode(s state) state {
	s.forget(func(v *variable) bool { return !v.isLocal })
	return t.mayLaunch(nil, s)
}
