package patch

import "cltrace/internal/trace/calls"

// shortStatement is more tokens than a release has with its guard or its check.
const shortStatement = 60

type gapForm uint8

const (
	inBlock   gapForm = iota // between two statements, or next to a brace
	braceless                // before a lone statement, which then needs braces
	noElse                   // in an else that has yet to be written
)

// spot names a gap in every build that has it.
type spot struct {
	form   gapForm
	offset int // of what follows it
}

// gap is a point in the source where a statement can be put in.
type gap struct {
	spot
	// end is that of the statement that follows, with the check of its status. It is 0 if that differs between builds.
	end int
	// model is on a line whose indentation to follow: a neighbour's in a block, and else that of the if or the loop.
	model int
	// beforeRelease is the kind that the next statement releases.
	beforeRelease calls.Kind
	inSwitch      bool
}

// isApart reports whether a token and the one before it are apart in the source, and not in one use of a macro.
func (b *builder) isApart(index int) bool {
	tokens := b.body.tokens
	return index == len(tokens) || tokens[index-1].end <= tokens[index].start
}

func (f *file) hasDirective(s span) bool { return mentions(f.tokensIn(s), "#") }

// between returns the gap before a block's next statement, or before its closing brace if that is nil.
func (b *builder) between(block, previous, next *node) *gap {
	index := block.first + len(block.tokens) - 1
	if next != nil {
		index = next.first
	}
	f, offset := b.body.function.file, b.body.tokens[index].start
	followsPragma := f.tokens[f.index(offset)-1].directive() == "pragma"
	if !b.isApart(index) || next.text() == ";" || b.checksStatus(next) || followsPragma {
		return nil
	}
	g := &gap{spot: spot{inBlock, offset}, inSwitch: block.parent.is("switch_statement")}
	if g.model = g.offset; previous != nil && (next == nil || next.is("labeled_statement", "case_statement")) {
		g.model = previous.span().start
		return g
	}
	for n := range next.all() {
		if call, isOpenCL := openCL(n); isOpenCL && call.is(calls.OpRelease) && len(next.tokens) < shortStatement {
			g.beforeRelease = call.Kind
		}
	}
	return g
}

// endsWith tells a gap of the last statement before the next gap of its block.
func (g *gap) endsWith(last *node, f *file) {
	if g != nil && last != nil && last.span().end > g.offset && !f.hasDirective(span{g.offset, last.span().end}) {
		g.end = last.span().end
	}
}

// braceless returns the gap before the body of an if, an else or a loop, if that is one simple statement.
func (b *builder) braceless(owner, statement *node) *gap {
	if !b.isSimple(statement) {
		return nil
	}
	return &gap{spot: spot{braceless, statement.span().start}, end: statement.span().end, model: owner.span().start}
}

// isSimple reports whether braces could go around a statement, which has no gap inside.
func (b *builder) isSimple(statement *node) bool {
	first, whole, tokens := statement.first, statement.span(), statement.tokens
	isOneMacro := len(tokens) > 2 && tokens[0].end >= tokens[len(tokens)-2].end // but for its semicolon
	return (isOneMacro || statement.is(simpleStatements...)) &&
		b.isApart(first) && b.isApart(first+len(statement.tokens)) && b.isApart(first-1) &&
		!b.body.function.file.hasDirective(span{b.body.tokens[first-1].start, whole.end})
}

var simpleStatements = []string{
	"expression_statement", "return_statement", "throw_statement", "break_statement", "continue_statement",
	"goto_statement",
}

// missingElse returns the gap of an else that could follow an if.
func (b *builder) missingElse(n *node) *gap {
	f, then, whole := b.body.function.file, n.child("consequence"), n.span()
	isBlock := then.is("compound_statement") && b.isApart(then.first+len(then.tokens)-1)
	isPlain := then.is(simpleStatements...) && b.isSimple(then) // an if in a macro would take the else
	if !n.parent.is("compound_statement") || !isBlock && !isPlain || !b.isApart(n.first+1) ||
		f.hasDirective(whole) || f.nextLine(whole.end) == 0 {
		return nil
	}
	return &gap{spot: spot{noElse, whole.end - 1}, end: whole.end, model: whole.start}
}
