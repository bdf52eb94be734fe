package patch

import "slices"

// holding is what the tracked variable has.
type holding uint8

const (
	absent   holding = iota // its declaration has not been passed
	unset                   // declared with no value; an edit can make that NULL
	null                    // the source set it to NULL, or knows that it is
	failed                  // NULL from a creation that failed. Releasing that does no harm
	owned                   // a reference that nothing else will release
	released                // by the source
	dropped                 // released by an edit, so it must not be read again
	foreign                 // anything else
)

// fault is why an edit would be wrong.
type fault uint8

const (
	noFault fault = iota
	notOwned
	readAgain
	stillArgument
	stillMapped
)

// ending is how a path leaves an expression other than with a value.
type ending uint8

const (
	goesOn ending = iota
	exited        // by exit(0). The paths on which the process fails are not followed at all
	thrown
)

// state is all that is known on one path about one variable. There are few different ones, so all can be visited.
type state struct {
	held holding
	// lent has a bit for each of the tracker's borrowers that has the variable's object, and stale for each that
	// has an object that an edit released.
	lent, stale uint64
	mappings    uint8 // 2 stands for any more
	keepsOld    bool  // an edit has copied the handle, and releases it once it is overwritten
	facts       [3]fact

	// These say what happened in the last step.
	ending     ending
	fault      fault
	made, lost bool // it got a new reference; it was overwritten while it owned one
}

// fact is a variable's value that follows from whether the call which set the tracked one failed.
type fact struct {
	variable *variable
	value    value
}

func (s *state) forget(matches func(*variable) bool) {
	var kept [len(s.facts)]fact
	copy(kept[:], slices.DeleteFunc(s.facts[:], func(f fact) bool { return f.variable == nil || matches(f.variable) }))
	s.facts = kept
}

// learn drops the oldest fact if there is no room. Knowing less only adds paths.
func (s *state) learn(v *variable, known value) {
	copy(s.facts[1:], s.facts[:])
	s.facts[0] = fact{v, known}
}

type valueKind uint8

const (
	unknown valueKind = iota
	number
	sign    // only that is known, and the number is -1 or 1: the status of a failed call, or a pointer that is not null
	content // whatever an lvalue holds
	address // of an lvalue
)

// anyIndex is that of an element that may be any.
const anyIndex = -1

// lvalue is a variable, or an element of an array.
type lvalue struct {
	variable *variable
	index    int
}

// value is the little that a proof knows of an expression's value.
type value struct {
	kind   valueKind
	number int
	isFact bool // it depends on whether the tracked variable's call failed
	isCopy bool // it is a parameter's, so an assignment would not reach the lvalue
	lvalue
}

var (
	success = value{kind: number, isFact: true}
	failure = value{kind: sign, number: -1, isFact: true}
	created = value{kind: sign, number: 1, isFact: true} // the result of a call that made something
	pointer = value{kind: sign, number: 1}
	zero    = value{kind: number}
)

func truth(holds, isFact bool) value {
	if holds {
		return value{kind: number, number: 1, isFact: isFact}
	}
	return value{kind: number, isFact: isFact}
}

func (v value) isZero() bool { return v.kind == number && v.number == 0 }

func (v value) isNonzero() bool { return (v.kind == number || v.kind == sign) && v.number != 0 }

func (v value) isFailure() bool { return v.kind == sign && v.number < 0 }

// outcome is one way for an expression to end.
type outcome struct {
	value
	state
}

func only(v value, s state) []outcome { return []outcome{{v, s}} }

// then continues each outcome that goes on.
func then(outcomes []outcome, next func(value, state) []outcome) (all []outcome) {
	for _, o := range outcomes {
		results := []outcome{o}
		if o.ending == goesOn {
			results = next(o.value, o.state)
		}
		for _, result := range results {
			if !slices.Contains(all, result) {
				all = append(all, result)
			}
		}
	}
	return all
}
