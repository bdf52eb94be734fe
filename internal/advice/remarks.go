package advice

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

const (
	callersShown = 3
	holdersShown = 3
	scopesShown  = 5
)

// remarks says what else is known of a cause, in the order of an entry's lines.
func remarks(c *report.Cause) []report.Remark {
	all := []report.Remark{holdersRemark(c), callersRemark(c), scopesRemark(c)}
	say := func(text string, stack report.Stack) { all = append(all, report.Remark{Text: text, Stack: stack}) }
	if c.Error != nil {
		all = append(all, argumentRemark(c), alongRemark(c))
	}
	if c.Leak != nil && c.LateRelease != nil {
		say("the OpenCL loader had shut down, and so refused the "+c.LateRelease.Call, c.LateRelease.Stack)
	}
	if c.Leak != nil && c.OnePerThread {
		say("each object from this stack was made by a thread of its own, and those threads have ended", nil)
	}
	if c.LastUse != nil {
		say("last used by "+c.LastUse.Call, c.LastUse.Stack)
	}
	if c.Leak != nil && c.Unscanned != "" {
		say("not known to be lost or kept: "+c.Unscanned, nil)
	}
	return slices.DeleteFunc(all, func(remark report.Remark) bool { return remark.Text == "" })
}

// firstFew words the first items of a list, and counts the rest: "3 in a, 2 in b, and 4 other scopes".
func firstFew[T any](items []T, shown int, noun string, words func(T) string) string {
	var parts []string
	for _, item := range items[:min(len(items), shown)] {
		parts = append(parts, words(item))
	}
	if rest := len(items) - shown; rest > 0 {
		parts = append(parts, "and "+plain.Count(rest, "other "+noun))
	}
	return strings.Join(parts, ", ")
}

// holdersRemark divides the objects among their holders, or says why there is none.
func holdersRemark(c *report.Cause) (remark report.Remark) {
	switch {
	case len(c.Holders) > 1:
		remark.Text = "held: " + firstFew(c.Holders, holdersShown, "holder", func(h report.Holder) string {
			return plain.Number(h.Count) + " by " + h.Path
		})
	case len(c.Holders) == 0 && c.NoHolder != "":
		remark.Text = "no holder was found: " + c.NoHolder
	}
	return remark
}

// callersRemark says how the stacks of a cause differ.
func callersRemark(c *report.Cause) (remark report.Remark) {
	if len(c.Members) > 1 {
		remark.Text = "reached along " + plain.Count(len(c.Members), "stack") + ", of which one is shown"
	}
	if len(c.Members) > 1 && len(c.Callers) > 0 {
		remark.Text += ": " + firstFew(c.Callers, callersShown, "caller", func(caller report.Caller) string {
			return plain.Number(caller.Count) + " from " + caller.Where()
		})
	}
	return remark
}

func scopesRemark(c *report.Cause) report.Remark {
	label := "made"
	switch {
	case len(c.BlamedScopes()) == 0:
		return report.Remark{}
	case len(c.NewIn) > 0:
		label = "beyond the baseline"
	case c.Error != nil:
		label = "calls"
	}
	scopes := firstFew(c.BlamedScopes(), scopesShown, "scope", func(scope report.NameCount) string {
		return plain.Number(scope.Count) + " in " + scope.Name
	})
	return report.Remark{Text: label + ": " + scopes, EvenIfFolded: true}
}

// argumentRemark says how the call of a use after release came by the handle.
func argumentRemark(c *report.Cause) (remark report.Remark) {
	switch a := c.Argument; {
	case a == nil:
	case a.Set != nil:
		remark.Text, remark.Stack = a.Words()+" was set to it by "+a.Set.Call, a.Set.Stack
	case a.Index != nil:
		remark.Text = "it is the new value of " + a.Words()
	case a.Inside && c.Kind == "event":
		remark.Text = fmt.Sprintf("it is in the list of events, parameter %d of %s", a.Parameter, c.Call)
	case a.Inside:
		remark.Text = fmt.Sprintf("it is in parameter %d of %s", a.Parameter, c.Call)
	default:
		remark.Text = fmt.Sprintf("it is parameter %d of %s", a.Parameter, c.Call)
	}
	return remark
}

// alongRemark names one of the errors that a repeated release leads to.
func alongRemark(c *report.Cause) report.Remark {
	if len(c.Along) == 0 {
		return report.Remark{}
	}
	first := c.Along[0]
	text := "this also causes the " + first.Type + " in " + first.Call
	if len(c.Along) > 1 {
		text = "this also causes " + plain.Count(len(c.Along), "error") + ", such as the " + first.Type + " in " + first.Call
	}
	return report.Remark{Text: text, Stack: first.Stack}
}
