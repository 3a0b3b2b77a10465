package snapshot

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"emend/buffers/git"
)

// Covers reports whether a file, which need not exist, is one to record: inside the root, and neither hidden,
// ignored, secret nor a known copy of a secret. Its size has no say. Covers needs no snapshot and no lock, and
// starts git only for a file that would be left out unless git has it.
func Covers(ctx context.Context, options Options, path string) bool {
	options = options.withDefaults()
	known, err := loadSecrets(options.Folder)
	if err != nil {
		known = newSecrets() // the next scan reports the damage, and learns them again
	}
	return newLookup(ctx, &options, known).covers(path)
}

// Recent returns the covered files whose change time is after since, sorted. It needs no snapshot, and reads
// none of them.
func Recent(ctx context.Context, options Options, since time.Time) ([]string, error) {
	options = options.withDefaults()
	known, err := loadSecrets(options.Folder)
	if err != nil {
		return nil, err
	}
	empty := &Snapshot{options: options, index: newIndex(options.Folder), secrets: known}
	s := newScan(ctx, empty, nil)
	defer s.close()
	if _, err := s.walk(); err != nil {
		return nil, err
	}
	var paths []string
	for _, c := range s.checks {
		if !c.gone && !c.secret && utf8.ValidString(c.path) && time.Unix(0, c.stamp.Changed).After(since) {
			paths = append(paths, options.absolute(c.path))
		}
	}
	slices.Sort(paths)
	return paths, ctx.Err()
}

// A lookup judges single paths as a walk would, by going down to them from the root.
type lookup struct {
	ctx     context.Context
	options *Options
	secrets *secrets
	scopes  map[string]*scope // by the folder's path; nil for one in which nothing is covered
}

func newLookup(ctx context.Context, options *Options, known *secrets) *lookup {
	return &lookup{ctx: ctx, options: options, secrets: known, scopes: map[string]*scope{}}
}

func (l *lookup) covers(absolute string) bool {
	path, inside := l.options.relative(absolute)
	if !inside || !utf8.ValidString(path) || l.secrets.isCopy(path) {
		return false
	}
	folder, name := splitPath(path)
	in := l.scopeOf(folder)
	if in == nil {
		return false
	}
	file := entry{name: name}
	in.judge(&file)
	if file.class >= Secret || file.dependsOnIndex() && !l.isTracked(in, &file) {
		return false
	}
	return !l.hasSecretBytes(in, absolute)
}

// splitPath returns the path of the folder that holds a file or a folder, and its name there.
func splitPath(path string) (folder, name string) {
	cut := strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/') + 1
	return path[:cut], path[cut:]
}

func (l *lookup) scopeOf(folder string) *scope {
	found, known := l.scopes[folder]
	if !known {
		found = l.readScope(folder)
		l.scopes[folder] = found
	}
	return found
}

func (l *lookup) readScope(folder string) *scope {
	var in scope
	if folder == "" {
		in = rootScope(l.options)
	} else {
		parentPath, name := splitPath(folder)
		parent := l.scopeOf(parentPath)
		if parent == nil {
			return nil
		}
		e := entry{name: name}
		parent.judge(&e)
		absolute := l.options.absolute(folder)
		stamp, _ := StampOf(absolute) // the folder may be yet to be made
		if e.class == Hidden || stamp.isLink() {
			return nil
		}
		// A repository's own rules hold only if the walk gets there.
		if e.ignored && git.At(absolute) != nil && !l.isTracked(parent, &e) {
			return nil
		}
		in = parent.below(&e)
	}
	if _, err := in.readRepository(l.ctx); err != nil {
		return nil
	}
	in.readIgnoreFile()
	return &in
}

func (l *lookup) isTracked(in *scope, e *entry) bool {
	if in.repository == nil {
		return false
	}
	names, _ := in.repository.Tracked(l.ctx, l.options.absolute(in.path+e.name)) // in doubt, it stays out
	return len(names) > 0
}

func (l *lookup) hasSecretBytes(in *scope, absolute string) bool {
	stamp, err := StampOf(absolute)
	if err != nil || !stamp.Mode.IsRegular() || !l.secrets.knowsSize(stamp.Size) {
		return false
	}
	data, err := readFile(absolute, stamp.Size, new(bytes.Buffer))
	return err == nil && l.secrets.knows(data, xxh3.Hash128(data)) && !in.repository.hasCommitted(absolute, data)
}

// IsNew reports whether a file has got its path since the last scan was saved. It needs no lock, and reads the index
// only if a folder above the file has changed.
func IsNew(options Options, absolute string) bool {
	options = options.withDefaults()
	path, inside := options.relative(absolute)
	saved, err := StampOf(filepath.Join(options.Folder, indexName))
	if !inside || err != nil {
		return false
	}
	for above := path; above != ""; {
		above, _ = splitPath(strings.TrimSuffix(above, "/"))
		stamp, _ := StampOf(options.absolute(above)) // a missing folder has not changed
		if changed := time.Unix(0, stamp.Changed); changed.Add(Tick(changed)).UnixNano() < saved.Modified {
			continue
		}
		index, err := loadIndex(options.Folder)
		if err != nil {
			return false // the next scan reports it
		}
		defer index.close()
		folder, name := splitPath(path)
		listing := decodeListing(index.folders[folder])
		return !listing.has(name)
	}
	return false
}
