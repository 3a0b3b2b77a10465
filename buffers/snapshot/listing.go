package snapshot

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// A listing is what the snapshot knows of one folder.
type listing struct {
	stamp   Stamp   // the folder's when it had just these names; zero if it must be listed again
	rules   uint64  // the hash of the rules by which the names were judged
	index   uint64  // the hash of the stamp of git's index when it was asked about them; zero if it must be again
	entries []entry // sorted by name
}

// An entry is one name in a folder. A folder's ends in a slash, so a file that becomes a folder is two entries.
type entry struct {
	name   string
	status status

	class   Class
	ignored bool // an ignore rule matches it
	tracked bool // git tracks it, or something in it; known only if that matters

	stamp     Stamp
	untrusted bool // the stamp does not vouch for the content

	content       // of a recorded file; of a secret, only the hash
	mustCopy bool // HEAD no longer has the blob, so git may prune it
}

// A content is a file's recorded state, and where its bytes are.
type content struct {
	size   int64
	mode   fs.FileMode
	hash   xxh3.Uint128
	blob   string // the id of the git blob that has the bytes, in binary; "" if the pack has them
	offset int64  // in the pack
}

// A status is what is known of a name's content.
type status uint8

const (
	absent   status = iota // it did not exist: the name is new, and has not been read yet
	recorded               // of a folder: it has a listing
	unread                 // it was there before it came into view
	skipped                // ignored or hidden; the name is kept so that it never looks created
	tooLarge
	secret
	unreadable
	overBudget
	badName
	removed // only during a scan: the entry is to be dropped
)

// reasons tell the user why a file of each status is not recorded.
var reasons = map[status]string{
	unread:     "not yet read",
	tooLarge:   "too large",
	secret:     "secret",
	unreadable: "unreadable",
	overBudget: "over budget",
	badName:    "its name is not UTF-8",
}

func (e *entry) isFolder() bool { return strings.HasSuffix(e.name, "/") }

func (e *entry) isInPack() bool { return e.status == recorded && !e.isFolder() && e.blob == "" }

// dependsOnIndex reports whether it matters that git tracks the name.
func (e *entry) dependsOnIndex() bool {
	return e.class != Hidden && (e.ignored || e.class == SecretUnlessTracked)
}

func (e *entry) isIgnored() bool { return e.ignored && !e.tracked }

func (e *entry) hasSecretName() bool {
	return e.class == Secret || e.class == SecretUnlessTracked && !e.tracked
}

// leaveOut forgets the content.
func (e *entry) leaveOut(why status) {
	e.status = why
	e.content = content{}
	e.mustCopy = false
}

func (l *listing) has(name string) bool {
	_, found := slices.BinarySearchFunc(l.entries, name, func(e entry, name string) int {
		return strings.Compare(e.name, name)
	})
	return found
}

// A usage is what listings take of the budgets.
type usage struct {
	names   int64
	files   int64 // that are recorded
	bytes   int64 // in the pack
	refused int64 // names that are over budget
}

// add counts entries in, or with a sign of -1 out.
func (u *usage) add(entries []entry, sign int64) {
	for i := range entries {
		e := &entries[i]
		if e.status != skipped {
			u.names += sign
		}
		if e.status == recorded && !e.isFolder() {
			u.files += sign
		}
		if e.isInPack() {
			u.bytes += sign * e.size
		}
		if e.status == overBudget {
			u.refused += sign
		}
	}
}

func (l *listing) encode() string {
	out := make(encoder, 0, 64+128*len(l.entries))
	out.stamp(l.stamp)
	out.word(l.rules)
	out.word(l.index)
	out.number(int64(len(l.entries)))
	for i := range l.entries {
		e := &l.entries[i]
		out.text(e.name)
		out.number(int64(e.status))
		out.number(int64(e.class))
		out.flag(e.ignored)
		out.flag(e.tracked)
		out.stamp(e.stamp)
		out.flag(e.untrusted)
		out.number(e.size)
		out.number(int64(e.mode))
		out.hash(e.hash)
		out.text(e.blob)
		out.number(e.offset)
		out.flag(e.mustCopy)
	}
	return string(out)
}

// decodeListing gives an empty listing for "".
func decodeListing(encoded string) listing { return decodeListingInto(nil, encoded) }

// decodeListingInto uses the memory of some entries that are no longer needed.
func decodeListingInto(spare []entry, encoded string) listing {
	in := decoder{encoded}
	l := listing{stamp: in.stamp(), rules: in.word(), index: in.word()}
	count := int(in.number())
	l.entries = slices.Grow(spare[:0], count)[:count]
	for i := range l.entries {
		e := &l.entries[i]
		e.name = in.text()
		e.status = status(in.number())
		e.class = Class(in.number())
		e.ignored = in.flag()
		e.tracked = in.flag()
		e.stamp = in.stamp()
		e.untrusted = in.flag()
		e.size = in.number()
		e.mode = fs.FileMode(in.number())
		e.hash = in.hash()
		e.blob = in.text()
		e.offset = in.number()
		e.mustCopy = in.flag()
	}
	return l
}

func (e *encoder) stamp(s Stamp) {
	e.number(s.Size)
	e.word(uint64(s.Modified))
	e.word(uint64(s.Changed))
	e.number(int64(s.Inode))
	e.number(int64(s.Mode))
}

func (d *decoder) stamp() Stamp {
	return Stamp{
		Size: d.number(), Modified: int64(d.word()), Changed: int64(d.word()),
		Inode: uint64(d.number()), Mode: fs.FileMode(d.number()),
	}
}
