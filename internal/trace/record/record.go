// Package record is the layout of a journal: its header and its records. The
// definition is in internal/tools/generate/format.go, from which the shim's C follows too.
package record

import (
	"math/bits"
	"strings"
	"unsafe"
)

// Type tells records apart.
type Type uint8

// Record is the words of one record. The first is its seal: the type in the low
// 8 bits, the length in the next 12, and in the rest a checksum of the record and
// its position. The seal is stored last, so a record that matches it is whole.
type Record []uint64

const labelMask = 1<<LabelBits - 1

// Type returns the record's type.
func (r Record) Type() Type { return Type(r[0]) }

// Label returns the type and the length, as a seal has them.
func Label(seal uint64) uint64 { return seal & labelMask }

// FieldsAt views, with no copy, the fields of the record that starts at words[at].
func FieldsAt[Fields Create | Release](words []uint64, at int) *Fields {
	var fields *Fields
	_ = words[at+int(unsafe.Sizeof(*fields))/8]
	return (*Fields)(unsafe.Add(unsafe.Pointer(&words[at]), 8))
}

// Length returns the number of words that a seal claims for its record.
func Length(seal uint64) int { return int(seal & labelMask >> LengthShift) }

func seal(position, label uint64, fields []uint64) uint64 {
	return sealOfSum(addAllToSum(position<<LabelBits|label, fields), label)
}

func addToSum(sum, word uint64) uint64 { return bits.RotateLeft64(sum, 11) + word }

func addAllToSum(sum uint64, words []uint64) uint64 {
	for _, word := range words {
		sum = addToSum(sum, word)
	}
	return sum
}

func sealOfSum(sum, label uint64) uint64 { return (sum^sum>>32)*Mixer&^labelMask | label }

// Whole returns the whole records at the start of words, the first of which is at a position.
// It is the follower's inner loop. The commonest lengths are spelled out, which lets the processor run ahead.
func Whole(words []uint64, position uint64) []uint64 {
	at := 0
	for at < len(words) {
		first := words[at]
		label := Label(first)
		sum, next := (position+uint64(at))<<LabelBits|label, 0
		switch length := Length(first); {
		case length == 3 && at < len(words)-2:
			sum, next = addToSum(addToSum(sum, words[at+1]), words[at+2]), at+3
		case length == 7 && at < len(words)-6:
			r := (*[7]uint64)(unsafe.Pointer(&words[at]))
			sum = addToSum(addToSum(addToSum(sum, r[1]), r[2]), r[3])
			sum, next = addToSum(addToSum(addToSum(sum, r[4]), r[5]), r[6]), at+7
		case length == 0 || length > len(words)-at:
			return words[:at]
		default:
			sum, next = addAllToSum(sum, words[at+1:at+length]), at+length
		}
		if first != sealOfSum(sum, label) {
			break
		}
		at = next
	}
	return words[:at]
}

// Sealed reports whether the record was wholly written at this position.
func (r Record) Sealed(position uint64) bool { return r[0] == seal(position, r[0]&labelMask, r[1:]) }

// IsFiller reports whether the record only stands in for one that its thread never finished.
func (r Record) IsFiller() bool { return r.Type() == 0 }

// Known reports whether the record has a type of this format version, and all of that type's fields.
func (r Record) Known() bool {
	t := r.Type()
	return t != 0 && int(t) < len(fieldCounts) && len(r) > fieldCounts[t]
}

// New makes a record as the shim does.
func New(position uint64, t Type, fields ...uint64) Record {
	return append(Record{seal(position, uint64(len(fields)+1)<<LengthShift|uint64(t), fields)}, fields...)
}

// Tail returns the words after the fields.
func (r Record) Tail() []uint64 { return r[1+fieldCounts[r.Type()]:] }

// Text returns the first bytes of the tail, or all of it if it is shorter.
func (r Record) Text(size uint64) string {
	tail := Bytes(r.Tail())
	return string(tail[:min(size, uint64(len(tail)))])
}

// Bytes views words as the bytes that a file holds.
func Bytes(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// SplitSite takes a record's site apart. The route means something only to the process that wrote it.
func SplitSite(site uint64) (stack uint32, call, route uint16) {
	return uint32(site), uint16(site >> CallShift), uint16(site >> RouteShift)
}

// SplitWhen takes a record's time and thread apart.
func SplitWhen(when uint64) (millis uint64, thread int) {
	return when & (1<<ThreadShift - 1), int(when >> ThreadShift)
}

// SplitFrame takes a stack's frame apart. For ScriptModule, the address is a script frame's number.
func SplitFrame(frame uint64) (module uint32, address uint64) {
	return uint32(frame >> ModuleShift), frame & (1<<ModuleShift - 1)
}

// Trim takes the zero byte off a string that a driver gave.
func Trim(text string) string { return strings.TrimRight(text, "\x00") }

// SplitCommand takes apart arguments that are each ended by a zero byte, as the header and /proc have them.
func SplitCommand(line []byte) []string { return strings.Split(Trim(string(line)), "\x00") }
