package symbols

// DW_FORM_*
const (
	formAddr          = 0x01
	formBlock2        = 0x03
	formBlock4        = 0x04
	formData2         = 0x05
	formData4         = 0x06
	formData8         = 0x07
	formString        = 0x08
	formBlock         = 0x09
	formBlock1        = 0x0a
	formData1         = 0x0b
	formFlag          = 0x0c
	formSdata         = 0x0d
	formStrp          = 0x0e
	formUdata         = 0x0f
	formRefAddr       = 0x10
	formRef1          = 0x11
	formRef2          = 0x12
	formRef4          = 0x13
	formRef8          = 0x14
	formRefUdata      = 0x15
	formIndirect      = 0x16
	formSecOffset     = 0x17
	formExprloc       = 0x18
	formFlagPresent   = 0x19
	formStrx          = 0x1a
	formAddrx         = 0x1b
	formRefSup4       = 0x1c
	formStrpSup       = 0x1d
	formData16        = 0x1e
	formLineStrp      = 0x1f
	formRefSig8       = 0x20
	formImplicitConst = 0x21
	formLoclistx      = 0x22
	formRnglistx      = 0x23
	formRefSup8       = 0x24
	formStrx1         = 0x25
	formStrx2         = 0x26
	formStrx3         = 0x27
	formStrx4         = 0x28
	formAddrx1        = 0x29
	formAddrx2        = 0x2a
	formAddrx3        = 0x2b
	formAddrx4        = 0x2c
	formGNUAddrIndex  = 0x1f01
	formGNUStrIndex   = 0x1f02
	formGNURefAlt     = 0x1f20
	formGNUStrpAlt    = 0x1f21
)

// class says what a value's number means.
type class uint8

const (
	absent class = iota
	constant
	directAddress
	addressIndex
	rangesIndex
	inlineString
	stringOffset
	lineStringOffset
	altStringOffset
	stringIndex
	unitReference
	fileReference
	altReference
)

// value is an attribute's value, with strings and addresses not yet looked up.
type value struct {
	class class
	n     uint64
}

// encoding is what the sizes of forms depend on.
type encoding struct{ version, offsetSize uint64 }

func (e encoding) readValue(c *cursor, f field) value {
	for f.form == formIndirect {
		f.form = uint16(c.uleb())
	}
	switch f.form {
	case formData1, formFlag:
		return value{constant, uint64(c.byte())}
	case formData2:
		return value{constant, c.uint(2)}
	case formData4:
		return value{constant, c.uint(4)}
	case formData8, formRefSig8:
		return value{constant, c.uint(8)}
	case formSdata:
		return value{constant, c.sleb()}
	case formUdata, formLoclistx:
		return value{constant, c.uleb()}
	case formSecOffset:
		return value{constant, c.uint(e.offsetSize)}
	case formFlagPresent:
		return value{constant, 1}
	case formImplicitConst:
		return value{constant, f.constant}
	case formAddr:
		return value{directAddress, c.uint(addressSize)}
	case formAddrx, formGNUAddrIndex:
		return value{addressIndex, c.uleb()}
	case formAddrx1, formAddrx2, formAddrx3, formAddrx4:
		return value{addressIndex, c.uint(uint64(f.form-formAddrx1) + 1)}
	case formRnglistx:
		return value{rangesIndex, c.uleb()}
	case formString:
		start := c.offset()
		c.skipString()
		return value{inlineString, start}
	case formStrp:
		return value{stringOffset, c.uint(e.offsetSize)}
	case formLineStrp:
		return value{lineStringOffset, c.uint(e.offsetSize)}
	case formStrpSup, formGNUStrpAlt:
		return value{altStringOffset, c.uint(e.offsetSize)}
	case formStrx, formGNUStrIndex:
		return value{stringIndex, c.uleb()}
	case formStrx1, formStrx2, formStrx3, formStrx4:
		return value{stringIndex, c.uint(uint64(f.form-formStrx1) + 1)}
	case formRef1, formRef2, formRef4, formRef8:
		return value{unitReference, c.uint(1 << (f.form - formRef1))}
	case formRefUdata:
		return value{unitReference, c.uleb()}
	case formRefAddr:
		if e.version == 2 {
			return value{fileReference, c.uint(addressSize)}
		}
		return value{fileReference, c.uint(e.offsetSize)}
	case formRefSup4:
		return value{altReference, c.uint(4)}
	case formRefSup8:
		return value{altReference, c.uint(8)}
	case formGNURefAlt:
		return value{altReference, c.uint(e.offsetSize)}
	case formBlock1:
		c.skip(c.uint(1))
	case formBlock2:
		c.skip(c.uint(2))
	case formBlock4:
		c.skip(c.uint(4))
	case formBlock, formExprloc:
		c.skip(c.uleb())
	case formData16:
		c.skip(16)
	default:
		c.damaged("unknown form")
	}
	return value{}
}

// text returns a string attribute, or "".
func (u *unit) text(v value) string {
	switch v.class {
	case inlineString:
		return u.info.stringAt(v.n)
	case stringOffset:
		return u.str.stringAt(v.n)
	case lineStringOffset:
		return u.lineStr.stringAt(v.n)
	case altStringOffset:
		if u.alt != nil {
			return u.alt.str.stringAt(v.n)
		}
	case stringIndex:
		return u.str.stringAt(u.strOffsets.uintAt(u.tableBase(attrStrOffsetsBase, 4)+v.n*u.offsetSize, u.offsetSize))
	}
	return ""
}

// tableBase returns where the unit's part of an indexed section starts. In a
// split file that goes unsaid: it is after the length and the rest of the header.
func (u *unit) tableBase(base attr, restOfHeader uint64) uint64 {
	if u.skeleton == nil || u.version < 5 {
		return u.root().values[base].n
	}
	return 2*u.offsetSize - 4 + restOfHeader
}

func (u *unit) address(v value) uint64 {
	if v.class != addressIndex {
		return v.n
	}
	u = u.linked()
	return u.addr.uintAt(u.root().values[attrAddrBase].n+v.n*addressSize, addressSize)
}

// follow returns the entry that v refers to; the unit is nil if there is none.
func (u *unit) follow(v value) (*unit, uint64) {
	switch {
	case v.class == unitReference:
		return u, u.start + v.n
	case v.class == fileReference:
		return u.unitAt(v.n), v.n
	case v.class == altReference && u.alt != nil:
		return u.alt.unitAt(v.n), v.n
	}
	return nil, 0
}
