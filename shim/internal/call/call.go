// Package call has the table of OpenCL calls, the routes to the real functions, and the
// handlers that record each call.
package call

// #cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE
import "C"

import (
	"embed"

	_ "cltrace/shim/internal/base"
	_ "cltrace/shim/internal/journal"
	_ "cltrace/shim/internal/scan"
	_ "cltrace/shim/internal/scope"
	_ "cltrace/shim/internal/stack"
	_ "cltrace/shim/internal/unwind"
	_ "cltrace/shim/internal/watch"
)

// Headers makes Go rebuild the packages that import this one when a header changes.
//
//go:embed *.h
var Headers embed.FS
