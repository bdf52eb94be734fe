package patch

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/trace/calls"
)

// besideSiblings advises on a global or a member. Its release most likely belongs in the function that releases the
// most others of its sort, though that cannot be proved.
func (p *prover) besideSiblings(name string, kind calls.Kind, f *file) string {
	var most []*node
	var best *function
	for _, fn := range f.functions {
		releases := p.releasesOfGlobals(fn)
		if i := slices.IndexFunc(releases, func(n *node) bool { return written(n.arguments()[0].bare()) == name }); i >= 0 {
			return fmt.Sprintf("Make sure that its release in %s, at %s, runs for each object that it holds",
				fn.name, f.where(releases[i].span().start))
		}
		if len(releases) > len(most) {
			most, best = releases, fn
		}
	}
	if best == nil {
		return ""
	}
	alike := slices.IndexFunc(most, func(n *node) bool {
		call, _ := openCL(n)
		return call.Kind == kind
	})
	return fmt.Sprintf("Call %s(%s) beside its siblings in %s, at %s",
		families[rank(kind)].release, name, best.name, f.where(most[max(0, alike)].span().start))
}

// releasesOfGlobals returns a function's releases of what is not its own, in its first build.
func (p *prover) releasesOfGlobals(fn *function) (releases []*node) {
	if !strings.Contains(fn.file.text[fn.block.start:fn.block.end], "clRelease") {
		return nil
	}
	bodies, err := p.bodies(fn)
	if err != nil {
		return nil
	}
	isLocal := func(n *node) bool { return n.variable != nil && n.variable.isLocal }
	for _, s := range bodies[0].steps {
		for n := range s.expression.all() {
			if call, isOpenCL := openCL(n); isOpenCL && call.is(calls.OpRelease) && n.arguments()[0].find(isLocal) == nil {
				releases = append(releases, n)
			}
		}
	}
	return releases
}
