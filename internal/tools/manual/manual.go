// Package manual writes the man page and the page of options from the commands and the
// option table, so that neither can disagree with the CLI.
package manual

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"

	"cltrace/internal/base/version"
	"cltrace/internal/options"
)

//go:embed *.tmpl
var templates embed.FS

// Markdown returns docs/options.md.
func Markdown(root *cobra.Command) ([]byte, error) { return render("options.tmpl", root, table) }

// Man returns docs/cltrace.1.
func Man(root *cobra.Command) ([]byte, error) {
	text, err := render("man.tmpl", root, definitions)
	return md2man.Render(text), err
}

// option is a row of the table, with the commands that take it.
type option struct {
	options.Option
	Commands string
}

// render fills a template. Layout sets out the terms and meanings that the templates give to "terms".
func render(name string, root *cobra.Command, layout func(heading string, pairs ...string) string) ([]byte, error) {
	// "completion" has subcommands, and needs only the line that the man page gives it.
	commands := slices.DeleteFunc(slices.Clone(root.Commands()), func(c *cobra.Command) bool {
		return !c.IsAvailableCommand() || c.HasSubCommands()
	})
	var rows []option
	for _, o := range options.New().Table() {
		var takers []string
		for _, command := range commands {
			if command.Flags().Lookup(o.Name) != nil {
				takers = append(takers, command.Name())
			}
		}
		rows = append(rows, option{o, strings.Join(takers, ", ")})
	}
	helpers := template.FuncMap{"terms": layout, "describe": describe, "prose": prose, "unindent": unindent}
	pages, err := template.New(name).Funcs(helpers).ParseFS(templates, "*.tmpl")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = pages.Execute(&out, map[string]any{"Version": version.Number, "Commands": commands, "Options": rows})
	return out.Bytes(), err
}

// describe leaves out the paragraph on variables that ends each command's help; the manual says it once.
func describe(command *cobra.Command) string {
	text, _, _ := strings.Cut(command.Long, "\n\nEach flag is also a variable")
	return prose(text)
}

// prose keeps help text from being read as Markdown.
var prose = strings.NewReplacer("*", `\*`, "<", `\<`, "|", `\|`).Replace

func unindent(example string) string {
	return strings.ReplaceAll(strings.TrimSpace(example), "\n  ", "\n")
}

func table(heading string, pairs ...string) string {
	text := "| " + heading + " |\n|---|---|"
	for pair := range slices.Chunk(pairs, 2) {
		text += fmt.Sprintf("\n| %s | %s |", pair[0], pair[1])
	}
	return text
}

func definitions(_ string, pairs ...string) string {
	var entries []string
	for pair := range slices.Chunk(pairs, 2) {
		entries = append(entries, fmt.Sprintf("%s\n: %s.", pair[0], pair[1]))
	}
	return strings.Join(entries, "\n\n")
}
