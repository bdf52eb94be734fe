package endings

import (
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// refused gives the notes of a way of refused.c, and the lines that its report opens with.
func refused(t *testing.T, way string) ([]report.Note, []string) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, harness.Compile(t, "testdata/refused.c", "-lOpenCL"), way)
	opening, _, _ := strings.Cut(result.Err, "\n\n")
	t.Log(opening)
	return slices.DeleteFunc(r.Notes, func(n report.Note) bool { return !n.IsSerious() }), strings.Split(opening, "\n")
}

func TestANullHandleNamesEachCallThatCanHaveGivenIt(t *testing.T) {
	notes, lines := refused(t, "rivals")
	at := func(comment string) string { return placeOf(t, "refused.c", comment) }
	harness.Has(t, notes[0].Message, "clEnqueueWriteBuffer", at("overlooked"), at("handled"))
	harness.Lacks(t, notes[0].Message, at("other kind"), at("later"))
	if told := strings.Count(strings.Join(lines, "\n"), "CL_INVALID_HOST_PTR"); told != 1 {
		t.Errorf("a failure is told %d times", told)
	}
}

func TestAFailedCreationGivesNoGarbage(t *testing.T) {
	notes, _ := refused(t, "garbage")
	harness.Has(t, notes[0].Message, "0x5a5a5a5a5a5a5a58", "never set")
}

func TestTheCauseComesBeforeTheCleanUp(t *testing.T) {
	notes, lines := refused(t, "clean-up")
	harness.Has(t, lines[1], placeOf(t, "refused.c", "wrong index"), "CL_INVALID_ARG_INDEX")
	harness.Has(t, notes[len(notes)-1].Message, placeOf(t, "refused.c", "probes"), "went on")
}

func TestAChainOfFailuresOpensWithItsFirst(t *testing.T) {
	notes, lines := refused(t, "no device")
	harness.Has(t, lines[1], placeOf(t, "refused.c", "finds none"), "CL_DEVICE_NOT_FOUND")
	harness.Has(t, notes[1].Message, "a null device")
}

func TestALaunchThatCrashesNamesAnArgumentThatIsNoBuffer(t *testing.T) {
	notes, lines := refused(t, "by value")
	harness.Has(t, strings.Join(lines, "\n"), "in clEnqueueNDRangeKernel",
		placeOf(t, "refused.c", "no buffer"), "&buffer")
	if len(notes) != 1 || notes[0].Type != report.NoteInvalidHandle {
		t.Errorf("the notes are %+v", notes)
	}
}

func TestAForkIsNotBlamedForWrongArguments(t *testing.T) {
	_, lines := refused(t, "death tests")
	harness.Has(t, strings.Join(lines, "\n"), "CL_INVALID_BUFFER_SIZE", "null queue")
	harness.Lacks(t, strings.Join(lines, "\n"), "before the fork")
}

func TestTheOrderOfExitIsNotBlamedForABadHandle(t *testing.T) {
	_, lines := refused(t, "at exit")
	harness.Has(t, strings.Join(lines, "\n"), "during exit", "never set")
	harness.Lacks(t, strings.Join(lines, "\n"), "before main returns")
}
