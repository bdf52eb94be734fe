// Package secret takes passwords and tokens out of command lines, because reports are uploaded and shared.
package secret

import (
	"regexp"
	"strings"
	"sync"
)

// Mask stands where a secret was.
const Mask = "***"

// name is the name of an option, a variable, a header or a field whose value is a secret. Its last word decides,
// so --api-token has a secret, and --max-tokens and --token-file have none.
const name = `(?:[\w./:-]*?(?:password|passwd|passphrase|secret|token|credentials?|authorization|cookie|` +
	`(?:api|access|account|secret|private|license|auth|encryption|signing)[_.-]?key)|` +
	`(?:[\w./:-]*[_./:-])?(?:pass|pwd|auth)|-*key)`

// value is a secret inside a longer text, such as a script for sh -c or a URL.
const value = `(?:"[^"]*"|'[^']*'|(?:(?:bearer|basic|token) +)?[^\s&;"']+)`

// patterns are compiled when they are needed, since most starts of cltrace make no report.
var patterns = sync.OnceValue(func() (p struct {
	option, login, harmless *regexp.Regexp
	inside                  []*regexp.Regexp // in each, the secret follows the first group and is the second
}) {
	const login = `(?:-u|--user|--proxy-user)`
	p.option = regexp.MustCompile(`(?i)^` + name + `$`)
	p.login = regexp.MustCompile(`^` + login + `$`)
	p.harmless = regexp.MustCompile(`^(?:\d\d?|true|false|--[a-z].*)$`) // as in "-pass 2", and after a switch
	for _, pattern := range []string{
		`(?is)^(` + name + `=)(.+)`,
		`(?i)((?:^|[^\w-])` + name + `["']?(?: ?= ?|: |":))(` + value + `)`,
		`(?i)((?:^|\s)-` + name + `\s+)(` + value + `)`,
		`(\s` + login + `[ =][^\s:]+:)(\S+)`,
		`(://[^\s/:@]*:)([^\s/]+)(@)`,
		`(://)([\w-]{20,})(@)`,
		`(^|[^\w-])((?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|eyJ)[\w.-]{16,}|` +
			`(?:hf_|sk-)[\w-]*[[:alnum:]]{20}[\w-]*)`,
	} {
		p.inside = append(p.inside, regexp.MustCompile(pattern))
	}
	return p
})

// Hide returns a copy of a command with each secret that it recognises replaced by Mask.
func Hide(command []string) (hidden []string) {
	p, previous := patterns(), ""
	for _, word := range command {
		shown := word
		if len(previous) > 1 && previous[0] == '-' && p.option.MatchString(previous) && !p.harmless.MatchString(word) {
			shown = Mask
		} else if user, _, hasPassword := strings.Cut(word, ":"); hasPassword && p.login.MatchString(previous) {
			shown = user + ":" + Mask
		}
		for _, pattern := range p.inside {
			shown = pattern.ReplaceAllStringFunc(shown, func(match string) string {
				if p.harmless.MatchString(pattern.ReplaceAllString(match, "$2")) {
					return match
				}
				return pattern.ReplaceAllString(match, "${1}"+Mask+"${3}")
			})
		}
		hidden, previous = append(hidden, shown), word
	}
	return hidden
}
