package main

import (
	"os"

	"go.uber.org/zap"

	"cltrace/internal/base/diag"
	"cltrace/internal/options"
)

func newLogger(o *options.Options) *zap.Logger {
	return zap.New(diag.New(os.Stderr, o.LogLevel)).Named(diag.Name)
}
