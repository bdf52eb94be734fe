package wire

import (
	"bytes"
	"reflect"
	"testing"
)

type sample struct {
	status  int32
	index   uint8
	flags   [2]bool
	names   []string
	counts  map[uint64]uint64
	missing *uint64
}

func (s *sample) code(c *Codec) {
	Number(c, &s.status)
	Below(c, &s.index, 3)
	c.Bits(&s.flags[0], &s.flags[1])
	List(c, &s.names, func(name *string) { c.Strings(name) })
	Map(c, &s.counts, func(key, count *uint64) { c.Uints(key, count) })
	Optional(c, &s.missing, func(value *uint64) { c.Uints(value) })
}

var (
	example = sample{-1, 2, [2]bool{false, true}, []string{"a", ""}, map[uint64]uint64{300: 1}, nil}
	stored  = []byte{0xff, 0xff, 0xff, 0xff, 0x0f, 2, 2, 2, 1, 'a', 0, 1, 0xac, 0x02, 1, 0}
)

func TestOneFunctionWritesAndReads(t *testing.T) {
	var out bytes.Buffer
	w := NewWriter(&out)
	example.code(w)
	if err := w.Flush(); err != nil || !bytes.Equal(out.Bytes(), stored) {
		t.Errorf("wrote %x, %v", out.Bytes(), err)
	}
	var got sample
	in := NewReader(stored)
	if got.code(in); in.Err() != nil || !reflect.DeepEqual(got, example) {
		t.Errorf("read %+v, %v", got, in.Err())
	}
}

func TestDamageIsNamed(t *testing.T) {
	changed := func(at int, value byte) []byte {
		data := bytes.Clone(stored)
		data[at] = value
		return data
	}
	for _, test := range []struct {
		data []byte
		want string
	}{
		{stored[:len(stored)-1], "it ends early"},
		{changed(4, 0x1f), "a number is out of range"},
		{changed(5, 3), "a number is out of range"},
		{changed(6, 4), "a number is out of range"},
		{changed(7, 100), "a count is larger than the data"},
	} {
		in := NewReader(test.data)
		if new(sample).code(in); in.Err() == nil || in.Err().Error() != test.want {
			t.Errorf("%x gave %v, want %q", test.data, in.Err(), test.want)
		}
	}
}
