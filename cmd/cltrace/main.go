// Command cltrace finds leaked OpenCL objects and names the lines that leak them.
package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	_ "cltrace/internal/base/linuxonly"
	"cltrace/internal/base/plain"
	"cltrace/internal/base/version"
	"cltrace/internal/conclude"
)

// exit ends a command with a status. Its error, if it has one, is printed.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "cltrace",
		Short:         "Find leaked OpenCL objects, and the lines that leak them",
		Example:       "  cltrace run -- ./app\n  LD_PRELOAD=libcltrace.so ./app",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("cltrace {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newRun(), newReport(), newTop(), newServe(), newDiff(), newDoctor(), newProbe())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		// Cobra would print help and succeed, and a script would save that as its completions.
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("name a shell: `cltrace completion bash`, zsh or fish")
		}
	}
	return root
}

func main() {
	root := newRoot()
	if len(os.Args) == 1 {
		// A script whose variable came out empty must not pass.
		root.SetOut(os.Stderr)
		_ = root.Help()
		os.Exit(conclude.StatusMisuse)
	}
	err := root.Execute()
	end, hasStatus := errors.AsType[exit](err)
	if !hasStatus && err != nil {
		end = exit{conclude.StatusMisuse, err}
	}
	if end.err != nil {
		fmt.Fprintln(os.Stderr, "cltrace:", plain.Text(oneLine(end.err.Error())))
	}
	os.Exit(end.status)
}

// oneLine joins the lines of a message. Spaces within a line may be part of a path, so they stay.
func oneLine(message string) string {
	return regexp.MustCompile(`\s*\n\s*`).ReplaceAllString(strings.TrimSpace(message), " ")
}
