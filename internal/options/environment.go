package options

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"cltrace/internal/base/builtin"
)

// Prefix starts the name of every variable.
const Prefix = "CLTRACE_"

// RunVariable tells the library the folder that `cltrace run` watches. It is not an option.
const RunVariable = Prefix + "RUN"

// ReadEnvironment sets the options of a scope from their variables, except those for
// which skip says that a flag was given. An empty variable counts as unset.
func (o *Options) ReadEnvironment(environment []string, scope Scope, skip func(name string) bool) error {
	table := o.Table()
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, Prefix) || value == "" {
			continue
		}
		at := slices.IndexFunc(table, func(option Option) bool { return option.Variable() == name })
		if at < 0 {
			if err := misspelt(name, table); err != nil {
				return err
			}
			continue
		}
		if option := table[at]; option.Scope&scope != 0 && !skip(option.Name) {
			for _, item := range option.items(value) {
				if err := option.Set(item); err != nil {
					return fmt.Errorf("bad %s=%q: %w", name, value, err)
				}
			}
		}
	}
	return nil
}

// misspelt refuses a near miss, which would silently switch a check off. Other names may be the user's own.
func misspelt(name string, table []Option) error {
	for _, option := range table {
		known := option.Variable()
		if levenshtein.ComputeDistance(strings.ToUpper(name), known) <= min(2, (len(known)-len(Prefix))/6) {
			return fmt.Errorf("%s is not an option: did you mean %s?", name, known)
		}
	}
	return nil
}

func (option Option) items(value string) []string {
	if !option.List {
		return []string{value}
	}
	var items []string
	for item := range strings.SplitSeq(value, ":") {
		if n := len(items); n > 0 && items[n-1]+":" == builtin.Prefix {
			items[n-1] += ":" + item
		} else if item != "" {
			items = append(items, item)
		}
	}
	return items
}
