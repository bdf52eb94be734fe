package patch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// site is a line of a creation's stack.
type site struct {
	file *file
	line int
}

// site opens a frame's source, if that is still what ran.
func (p *patcher) site(frame *report.Frame) (site, error) {
	switch {
	case frame.Language == "" && (frame.File == "" || frame.Line == 0):
		return site{}, fmt.Errorf("it is made in %s, which has no line numbers", frame.Title())
	case !isSource(frame):
		return site{}, fmt.Errorf("%s is not C or C++", filepath.Base(frame.File))
	}
	f, err := p.open(frame.File)
	if err != nil {
		return site{}, err
	}
	if frame.Line < 1 || frame.Line >= len(f.lineStarts) || !p.isUnchanged(f, frame) {
		return site{}, fmt.Errorf("%s has changed since the program was built", filepath.Base(f.path))
	}
	return site{f, frame.Line}, nil
}

func (p *patcher) isUnchanged(f *file, frame *report.Frame) bool {
	// A frame has no text if its source was newer than its binary when the report was made.
	if digest, known := p.digests[frame.File]; known || frame.Source == "" {
		return frame.Source != "" && digest == report.SourceDigest([]byte(f.text))
	}
	// Version 0.1.0 stored no digests. JSON has replaced any invalid bytes, and a long line is cut.
	line := string([]rune(strings.TrimSpace(f.text[f.lineStarts[frame.Line-1]:f.lineStarts[frame.Line]])))
	start, isCut := strings.CutSuffix(frame.Source, "…")
	source, _ := os.Stat(f.path)
	binary, _ := os.Stat(frame.Module)
	isNewer := source != nil && binary != nil && source.ModTime().After(binary.ModTime())
	return !isNewer && (line == frame.Source || isCut && strings.HasPrefix(line, start))
}

func (s site) String() string { return s.file.where(s.file.lineStarts[s.line-1]) }

func (s site) overlaps(with span) bool {
	return s.file.line(with.start) <= s.line && s.line <= s.file.line(with.end-1)
}

func (s site) isIn(n *node) bool { return n != nil && s.overlaps(statementOf(n).span()) }

// statementOf returns the declarator that an initializer belongs to, or else the expression itself.
func statementOf(n *node) *node {
	if n.parent.is("init_declarator") {
		return n.parent
	}
	return n
}

// destination returns what takes the handle on a line: a name, a return statement, or any other expression.
func (p *prover) destination(at site, kind calls.Kind, from *delivery) (target *node, in *body, err error) {
	i := slices.IndexFunc(at.file.functions, func(fn *function) bool { return at.overlaps(fn.block) })
	if i < 0 {
		return nil, nil, fmt.Errorf("no function's body could be found at %s", at)
	}
	bodies, err := p.bodies(at.file.functions[i])
	if err != nil {
		return nil, nil, err
	}
	for _, b := range bodies {
		for _, s := range b.steps {
			if !at.isIn(s.expression) {
				continue
			}
			for n := range s.expression.all() {
				found := p.receiver(n, b.function, kind, from)
				switch {
				case found == nil:
				case target == nil:
					target, in = found, b
				case found.text() != target.text():
					return nil, nil, fmt.Errorf("%s makes several objects, and the run does not say which one leaked", at)
				}
			}
		}
	}
	if target == nil {
		return nil, nil, fmt.Errorf("the call that makes it cannot be found at %s", at)
	}
	for outer := target; outer != nil; outer = outer.parent {
		if outer.is("lambda_expression") {
			return nil, nil, &refusal{reason: errors.New("it is made in a lambda"), name: written(target)}
		}
	}
	return target, in, nil
}

// receiver returns what takes a new handle from a call, or nil if the node makes none.
func (p *prover) receiver(n *node, in *function, kind calls.Kind, from *delivery) *node {
	call, isOpenCL := openCL(n)
	name, _ := n.callee()
	argument := asResult
	switch {
	case isOpenCL && from == nil && kind == calls.Event && !call.creates():
		if argument = call.eventIndex(len(n.arguments())); argument < 0 {
			return nil
		}
	case from != nil && name == from.function:
		argument = from.parameter
	case name == "" || isOpenCL && from != nil || !p.creation(n, in, kind).makes: // a tail call leaves no frame
		return nil
	}
	if argument != asResult {
		if argument >= len(n.arguments()) {
			return nil
		}
		target := n.arguments()[argument].bare()
		if target.is("pointer_expression") && target.operator() == "&" {
			return target.child("argument").bare()
		} else if _, isNull := target.constant(); isNull {
			return nil
		}
		return target
	}
	user, through := n.user()
	if user.is("initializer_list", "argument_list") && len(user.children) == 1 && user.parent.is("init_declarator") {
		user = user.parent
	}
	switch {
	case user.is("assignment_expression") && through.field == "right":
		return user.child("left").bare()
	case user.is("init_declarator", "declaration"):
		return user.child("declarator").find(func(n *node) bool { return n.is("identifier") })
	case user.is("return_statement"):
		return user
	}
	return n
}
