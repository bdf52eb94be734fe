// Package watch notices the death of host memory that OpenCL was given: a block that is freed, and a local whose
// function returns. Whether a command still had it is the follower's to say.
package watch

// #cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE
import "C"

import (
	"embed"

	_ "cltrace/shim/internal/base"
	_ "cltrace/shim/internal/stack"
	_ "cltrace/shim/internal/unwind"
)

// Headers makes Go rebuild the packages that import this one when a header changes.
//
//go:embed *.h
var Headers embed.FS
