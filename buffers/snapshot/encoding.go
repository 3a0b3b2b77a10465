package snapshot

// The stored files are read at every hook, so their format is one that decodes without copying: numbers
// are varints or eight bytes, and a text is its length and its bytes.

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/zeebo/xxh3"
)

type encoder []byte

func (e *encoder) number(n int64) { *e = binary.AppendUvarint(*e, uint64(n)) }

func (e *encoder) word(n uint64) { *e = binary.LittleEndian.AppendUint64(*e, n) }

func (e *encoder) text(s string) {
	e.number(int64(len(s)))
	*e = append(*e, s...)
}

func (e *encoder) flag(set bool) {
	if set {
		e.number(1)
	} else {
		e.number(0)
	}
}

func (e *encoder) hash(h xxh3.Uint128) {
	e.word(h.Hi)
	e.word(h.Lo)
}

// frame adds a body with its checksum.
func (e *encoder) frame(body encoder) {
	e.word(xxh3.Hash(body))
	e.word(uint64(len(body)))
	*e = append(*e, body...)
}

// A decoder gives zeros once its input has run out. Only a frame needs checking, as all else is inside one.
type decoder struct{ rest string }

func (d *decoder) more() bool { return d.rest != "" }

func (d *decoder) take(length uint64) string {
	length = min(length, uint64(len(d.rest)))
	taken := d.rest[:length]
	d.rest = d.rest[length:]
	return taken
}

func (d *decoder) number() int64 {
	var n uint64
	for i := range len(d.rest) {
		n |= uint64(d.rest[i]&0x7f) << (7 * i)
		if d.rest[i] < 0x80 {
			d.rest = d.rest[i+1:]
			return int64(n)
		}
	}
	d.rest = ""
	return 0
}

func (d *decoder) word() uint64 {
	taken := d.take(8)
	if len(taken) < 8 {
		return 0
	}
	return binary.LittleEndian.Uint64([]byte(taken))
}

func (d *decoder) text() string { return d.take(uint64(d.number())) }

func (d *decoder) flag() bool { return d.number() != 0 }

func (d *decoder) hash() xxh3.Uint128 { return xxh3.Uint128{Hi: d.word(), Lo: d.word()} }

func (d *decoder) frame() (body decoder, intact bool) {
	checksum := d.word()
	length := d.word()
	body = decoder{d.take(length)}
	return body, uint64(len(body.rest)) == length && xxh3.HashString(body.rest) == checksum
}

func decodeFile(path string) (decoder, error) {
	data, err := os.ReadFile(path)
	return newDecoder(data), err
}

// newDecoder is for bytes that nothing will change.
func newDecoder(data []byte) decoder {
	return decoder{unsafe.String(unsafe.SliceData(data), len(data))}
}

// replaceFile writes a file whole or not at all.
func replaceFile(path string, data []byte) error {
	temporary := filepath.Join(filepath.Dir(path), "unfinished")
	if err := os.WriteFile(temporary, data, 0o600); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
