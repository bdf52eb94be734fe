package plain

import (
	"math"
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Text("größe 画像 <b>%s"), "größe 画像 <b>%s"},
		{Text("a\x1b[2J\r\n\x00\x7f"), `a\x1b[2J\x0d\x0a\x00\x7f`},
		{Text("\u009b\u202e\u2028\ufffe"), `\u009b\u202e\u2028\ufffe`},
		{Text("\xff\xe7\x94 \ufffd"), `\xff\xe7\x94 ` + "\ufffd"},
		{Bytes(1023), "1023 B"},
		{Bytes(1536), "1.5 KiB"},
		{Bytes(1<<20 - 1), "1.0 MiB"},
		{Bytes(math.MaxUint64), "16.0 EiB"},
		{Number(1234567), "1,234,567"},
		{Number(uint64(math.MaxUint64)), "18,446,744,073,709,551,615"},
		{Count(0, "leak"), "0 leaks"},
		{Count(2, "launch"), "2 launches"},
		{Count(1, "process"), "1 process"},
		{Count(2000, "process"), "2,000 processes"},
		{Command(nil), "an unnamed program"},
		{Command([]string{"./app", "-n", "3"}), "./app -n 3"},
		{Command([]string{"./app", strings.Repeat("x", 60), "-n"}), "./app …"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
