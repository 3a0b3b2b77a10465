package history

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"emend/edits"
	"emend/edits/diff"
)

// An Entry is one step of the timeline: a transaction of emend's, what a scan found, a prompt or a keep.
type Entry struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Seq rises in the order in which entries became visible, across processes.
	Seq int64 `json:"-"`

	Command     string `json:"command"`
	Author      Author `json:"author,omitzero"`
	Project     string `json:"project,omitzero"` // the folder whose budget it counts toward
	Caller      string `json:"caller"`           // an id
	Agent       string `json:"agent,omitzero"`   // the caller's plain name
	Explanation string `json:"explanation,omitzero"`
	Turn        string `json:"turn,omitzero"` // without one, an agent's step is a turn of its own
	Undoes      string `json:"undoes,omitzero"`
	Kept        bool   `json:"kept,omitzero"` // the user accepted it in a review, so it makes no change

	// Since is when the files that a scan found changed were last seen as they had been.
	Since time.Time `json:"since,omitzero"`
	// Precedes names the step that this one came just before, although a scan found it only afterwards.
	Precedes string   `json:"precedes,omitzero"`
	Confirms []string `json:"confirms,omitempty"` // unsure steps that are now known to be this step's author's
	Commits  []string `json:"commits,omitempty"`  // git's commits that were made while an agent's command ran
	Folders  []string `json:"folders,omitempty"`  // that a scan found new
	// Omitted says that the agent's tool has changed a file that is not recorded.
	Omitted bool `json:"omitted,omitzero"`
	// Overwrites says that a save came from a buffer which lacked the latest writes to its file.
	Overwrites bool `json:"overwrites,omitzero"`

	Keeps    []Lines `json:"keeps,omitempty"`
	Releases []Lines `json:"releases,omitempty"` // kept lines that are changes again

	TakesBack []string   `json:"takes_back,omitempty"` // the turns that it reverts or rewinds in full
	Reversals []Reversal `json:"reversals,omitempty"`

	Undone bool  `json:"-"`
	Damage error `json:"-"` // why the entry cannot be trusted; then only ID, Time and Seq are set
	Mended error `json:"-"` // damage that it was read in spite of: to the index, or to one of a keep's two files

	Files []File `json:"files"`
}

// MadeFolders returns the folders that the step made.
func (e Entry) MadeFolders() []string {
	folders := slices.Clone(e.Folders)
	for _, file := range e.Files {
		for folder, i := file.Path, 0; i < file.Disk.Folders; i++ {
			folder = filepath.Dir(folder)
			folders = append(folders, folder)
		}
	}
	return folders
}

// An Author says whose work a step is.
type Author string

// The authors.
const (
	ByAgent Author = ""
	Unsure  Author = "unsure" // an agent's tool may have written it, or the user
	ByGit   Author = "git"
	ByUser  Author = "user"
)

// The commands of the steps for which emend itself has written no file.
const (
	Prompt = "prompt" // it starts its Turn, and its Explanation is the start of the prompt
	Scan   = "scan"   // what another program wrote: an agent's own tool, git or the user
	Save   = "save"   // the user's, in an editor
	Commit = "commit" // the keep that the user's commit to git implies
)

// A Reversal says what a step that takes changes back does to one file, where its texts could be read in several ways.
type Reversal struct {
	From    string  `json:"from,omitzero"`     // the file's name before; "" if it comes back
	To      string  `json:"to,omitzero"`       // and after; "" if it goes
	Toggles []Range `json:"toggles,omitempty"` // the lines that go or come back, among all that it has ever had
}

// Lines names some of what one step did to one file.
type Lines struct {
	Step    string  `json:"step"`
	Path    string  `json:"path"` // as of that step; of a move, the new name
	Part    Part    `json:"part,omitzero"`
	Added   []Range `json:"added,omitempty"`   // in the text after the step
	Removed []Range `json:"removed,omitempty"` // in the text before it
}

// A Range is the lines from its first number up to its second, counted from 0.
type Range [2]int

// A Part is one of the things about a file that a step can change. Each but the text is a single line, or none.
type Part int

// The parts. The history stores their numbers.
const (
	TextPart     Part = iota
	NamePart          // a creation adds its line, a deletion removes it, and a move does both
	ModePart          // which also tells a link from a file
	EncodingPart      // the byte order mark
)

// A File is what a step did to one path.
type File struct {
	Path    string      `json:"path"`
	Created bool        `json:"created,omitzero"`
	Deleted bool        `json:"deleted,omitzero"`
	MovedTo int         `json:"moved_to,omitzero"` // of a deleted file: its new name's place among the files, from 1
	MovedIn bool        `json:"moved_in,omitzero"` // of a created one: it came from where emend does not look
	Buffer  bool        `json:"buffer,omitzero"`   // its texts are a buffer's; the file may have been written too
	Saved   string      `json:"saved,omitzero"`    // of an edit of unsaved typing: the version of the text without that
	OnDisk  string      `json:"on_disk,omitzero"`  // likewise, of an edit beside unsaved typing
	Stored  bool        `json:"stored,omitzero"`   // it has no Delta: Disk.Before and Disk.After are among the texts
	Mode    fs.FileMode `json:"mode,omitzero"`
	NewMode fs.FileMode `json:"new_mode,omitzero"`
	Added   int         `json:"added,omitzero"` // lines; a move counts only what changed, on its new name
	Removed int         `json:"removed,omitzero"`

	Delta Delta `json:"delta,omitzero"`
	Disk  Disk  `json:"disk,omitzero"`
}

// A Delta holds a file's edits, and says which text they refer to. Without Base, From or Reverse that is the text in
// the file's own backup, or the empty text if the file was created.
type Delta struct {
	Base    string `json:"base,omitzero"`    // the version of a text in the history
	From    int    `json:"from,omitzero"`    // the place, from 1, of the file whose backup holds the text
	Reverse string `json:"reverse,omitzero"` // with no backup: the version that the edits lead back from

	edits []string // encoded, in pieces
}

// A Disk describes a file's bytes, for recovery and undo.
type Disk struct {
	Written  bool   `json:"written,omitzero"` // by emend, in this transaction
	Slot     int    `json:"slot,omitzero"`    // numbers its temporary file and its backup
	Before   string `json:"before,omitzero"`  // hashes of the bytes
	After    string `json:"after,omitzero"`
	Encoding int    `json:"encoding,omitzero"` // before the transaction
	Folders  int    `json:"folders,omitzero"`  // how many of its ancestors were made for it
	InPlace  bool   `json:"in_place,omitzero"` // it is overwritten rather than replaced
	Beside   bool   `json:"beside,omitzero"`   // it is a FILE.bak, which only a journal lists

	// NewEncoding is the one in which the text afterwards was written. Older entries lack it.
	NewEncoding *int `json:"new_encoding,omitzero"`
	// Displaces says that a folder had its name. That is set aside until the transaction ends.
	Displaces bool `json:"displaces,omitzero"`
	// BelowFile says that the highest of its Folders takes the name of a file that the transaction deletes.
	BelowFile bool `json:"below_file,omitzero"`
	// BackedUp says of a deleted file that its backup was kept, so that a missing one has been lost.
	BackedUp bool `json:"backed_up,omitzero"`
}

// SetEdits stores the edits.
func (d *Delta) SetEdits(changes []edits.Edit) { d.edits = encodeEdits(changes) }

// Edits returns the stored edits, if they fit a text of the given length.
func (d *Delta) Edits(length int) ([]edits.Edit, error) {
	return decodeEdits(strings.Join(d.edits, ""), length)
}

// CountLines sets Added and Removed from the changes to a text.
func (f *File) CountLines(text string, changes []edits.Edit) {
	isLineStart := func(at int) bool { return at == 0 || text[at-1] == '\n' }
	splitsLine := func(change edits.Edit) bool {
		endsLine := change.End == len(text) || change.New == "" || strings.HasSuffix(change.New, "\n")
		return !isLineStart(change.Start) || !isLineStart(change.End) && change.End < len(text) || !endsLine
	}
	if slices.ContainsFunc(changes, splitsLine) {
		changes = diff.Align(text, changes)
	}
	lines := diff.Summarize(text, changes)
	f.Added, f.Removed = lines.Added+lines.Modified, lines.Removed+lines.Modified
}

// Overlay gives the entry the texts of some buffers. A path that it has keeps what it says of the disk.
func (e *Entry) Overlay(buffers []File) {
	if len(buffers) == 0 {
		return
	}
	places, isNewName := map[string]int{}, map[int]bool{}
	for i, file := range e.Files {
		places[file.Path], isNewName[file.MovedTo-1] = i, true
	}
	for _, buffer := range buffers {
		i, known := places[buffer.Path]
		if !known {
			places[buffer.Path] = len(e.Files)
			e.Files = append(e.Files, buffer)
			continue
		}
		file := &e.Files[i]
		file.Buffer, file.Delta = true, buffer.Delta
		file.OnDisk = cmp.Or(buffer.OnDisk, file.OnDisk)
		if buffer.Saved != "" {
			file.Saved = buffer.Saved
		}
		countsAsWhole := file.MovedTo > 0 || file.Created && !isNewName[i]
		if !countsAsWhole {
			file.Added, file.Removed = buffer.Added, buffer.Removed
		}
	}
}

// entryHeader is the JSON of an entry's frame, whose payload is the edits of each file in turn.
type entryHeader struct {
	Entry     Entry `json:"entry"`
	EditBytes []int `json:"edit_bytes"`
	Committed bool  `json:"committed,omitzero"`
}

// paths points to every path in the entry.
func (e *Entry) paths() []*string {
	paths := []*string{&e.Project}
	for i := range e.Files {
		paths = append(paths, &e.Files[i].Path)
	}
	for i := range e.Folders {
		paths = append(paths, &e.Folders[i])
	}
	for i := range e.Reversals {
		paths = append(paths, &e.Reversals[i].From, &e.Reversals[i].To)
	}
	for _, lines := range [][]Lines{e.Keeps, e.Releases} {
		for i := range lines {
			paths = append(paths, &lines[i].Path)
		}
	}
	return paths
}

func encodeEntry(entry Entry, committed bool) ([]string, error) {
	if len(entry.Keeps) > 0 && !IsKeep(entry.ID) {
		return nil, errors.New("an entry got its keeps after its id")
	}
	header := entryHeader{Entry: entry, Committed: committed}
	stored := &header.Entry
	stored.Files, stored.Folders = slices.Clone(entry.Files), slices.Clone(entry.Folders)
	stored.Keeps, stored.Releases = slices.Clone(entry.Keeps), slices.Clone(entry.Releases)
	stored.Reversals = slices.Clone(entry.Reversals)
	for _, path := range stored.paths() {
		*path = (&url.URL{Path: *path}).EscapedPath() // it need not be UTF-8
	}
	var payload []string
	for _, file := range entry.Files {
		header.EditBytes = append(header.EditBytes, totalLength(file.Delta.edits))
		payload = append(payload, file.Delta.edits...)
	}
	return encodeFrame(header, payload...)
}

// decodeEntry reads a journal or an entry, in which each frame replaces the one before. With an error it still
// returns the last frame that is whole.
func decodeEntry(data string) (entry Entry, committed bool, err error) {
	for {
		var header entryHeader
		var payload string
		if payload, data, err = decodeFrame(data, &header); err != nil {
			return entry, committed, err
		}
		for _, path := range header.Entry.paths() {
			if *path, err = url.PathUnescape(*path); err != nil {
				return entry, committed, err
			}
		}
		for i := range header.Entry.Files {
			file := &header.Entry.Files[i]
			if i >= len(header.EditBytes) || uint(header.EditBytes[i]) > uint(len(payload)) {
				return entry, committed, errors.New("its files do not match its edits")
			}
			file.Delta.edits, payload = []string{payload[:header.EditBytes[i]]}, payload[header.EditBytes[i]:]
		}
		entry, committed = header.Entry, header.Committed
		if data == "" {
			return entry, committed, nil
		}
	}
}

// An id is the time in microseconds, in base 36 so that ids sort by it, and three random characters.
const (
	tickDigits = 10
	idLength   = tickDigits + 3
	// keepMark stands for the first of those characters in a keep's id. They are base 32, which lacks it.
	keepMark = "0"
)

// Stamp gives a new entry its time and its id. It must have its Keeps by then.
func (s *Store) Stamp(entry *Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry.Time = time.Now()
	s.lastTick = max(s.lastTick+1, entry.Time.UnixMicro())
	suffix := strings.ToLower(rand.Text())
	if len(entry.Keeps) > 0 {
		suffix = keepMark + suffix
	}
	entry.ID = idAt(s.lastTick) + suffix[:idLength-tickDigits]
}

// IsKeep tells from its id alone whether an entry has Keeps, so that even the loss of one can be told.
func IsKeep(id string) bool { return IsID(id) && strings.HasPrefix(id[tickDigits:], keepMark) }

// TimeOf returns the time in an id.
func TimeOf(id string) time.Time { return time.UnixMicro(tickOf(id)) }

func idAt(tick int64) string { return fmt.Sprintf("%0*s", tickDigits, strconv.FormatInt(tick, 36)) }

// IsID reports whether a name has the form of an id.
func IsID(name string) bool {
	return len(name) == idLength && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z')
	})
}

// tickOf returns the time in an id, in microseconds, or 0.
func tickOf(id string) int64 {
	if !IsID(id) {
		return 0
	}
	tick, _ := strconv.ParseInt(id[:tickDigits], 36, 64)
	return tick
}
