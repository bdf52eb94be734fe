package suppress

import (
	"fmt"
	"regexp"
	"strings"

	"cltrace/internal/symbols"
)

var (
	// valgrindStart matches the first line of a Valgrind suppression, or the one that names its tool.
	valgrindStart = regexp.MustCompile(`^(\{|(Memcheck|Helgrind|drd)[\w,]*:.*)\s*(#.*)?$`)
	valgrindFrame = regexp.MustCompile(`(?m)^\s*(?:fun|obj):\s*(\S+)`)
	// allocator matches the frames that begin a Valgrind rule and that no OpenCL stack has.
	allocator = regexp.MustCompile(`^\*?(\w*alloc|\w*memalign|strn?dup|_Zn[wa].*|operator.*)?\*?$|vgpreload`)
)

// valgrindError says what to write in place of a Valgrind file, with an example from its own first rule.
func valgrindError(text string) error {
	example := "my_function"
	for _, match := range valgrindFrame.FindAllStringSubmatch(text, -1) {
		if names := symbols.Signatures(match[1]); len(names) > 0 && !allocator.MatchString(match[1]) {
			example = strings.ReplaceAll(names[0], "?", "*")
			break
		}
	}
	return fmt.Errorf("this is a Valgrind suppression file, and cltrace reads LeakSanitizer's format. "+
		"For each { } block write one line with the name from a fun: or obj: line, such as %.200q; "+
		"or let --gen-suppressions write the rules", "leak:"+example)
}
