package scan_test

import (
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestVectorRegisterKeepsAHandle(t *testing.T) {
	program := harness.Compile(t, "testdata/places.cpp", "-lOpenCL")
	result, r := harness.Trace(t, harness.ByRun, failOnLost, program, "in_vector_register")
	expect(t, result, r, 0, answers{1: report.HolderStack})
}
