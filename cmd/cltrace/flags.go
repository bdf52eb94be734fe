package main

import (
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cltrace/internal/options"
	"cltrace/internal/stale"
)

// flag is an option as cobra sees it.
type flag struct{ options.Option }

// String is the default that the help shows. Each option's own help names that.
func (f *flag) String() string { return "" }

func (f *flag) Set(value string) error {
	// A variable that came out empty must not turn the next flag into a file's name.
	if strings.HasPrefix(value, "--") {
		return errors.New("its value is missing")
	}
	return f.Option.Set(value)
}

// Type is the word that the help shows after the flag. For "bool" it shows none.
func (f *flag) Type() string {
	if f.Value == "" {
		return "bool"
	}
	return f.Value
}

// bind gives a command the options of its scope. They have their values when it runs.
func bind(cmd *cobra.Command, scope options.Scope) *options.Options {
	o := options.New()
	cmd.Flags().SortFlags = false
	for _, option := range o.Table() {
		if option.Scope&scope == 0 {
			continue
		}
		added := cmd.Flags().VarPF(&flag{option}, option.Name, "", option.Help)
		switch option.Value {
		case "":
			added.NoOptDefVal = "true"
		case "DIR":
			_ = cmd.MarkFlagDirname(option.Name) // it fails only for a flag that is missing
		}
	}
	cmd.Long += "\n\nEach flag is also a variable: --some-flag is CLTRACE_SOME_FLAG. The flag wins."
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		defer stale.Replace(o, os.Args[1:], time.Now())
		return o.ReadEnvironment(os.Environ(), scope, cmd.Flags().Changed)
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		_ = cmd.PreRunE(cmd, nil) // for the old outputs; the flag is the first thing to mend
		return cmd.Root().FlagErrorFunc()(cmd, err)
	})
	return o
}
