package snapshot

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"emend/buffers/git"
)

// A repository is a git working tree during one scan. It asks git each question once, and only if it must.
type repository struct {
	*git.Repository
	path     string // of its top
	excludes git.Excludes

	head    func() string
	index   func() uint64 // the hash of the index's stamp; zero if that cannot be trusted
	tracked func() ([]string, error)
	blobs   func() map[string]bool // the ids of HEAD's files

	mu      sync.Mutex
	objects *git.Objects
}

func newRepository(ctx context.Context, found *git.Repository, path string) (*repository, error) {
	excludes, err := found.Excludes(ctx)
	if err != nil {
		return nil, err
	}
	r := &repository{Repository: found, path: path, excludes: excludes, objects: found.Objects(ctx)}
	// If git cannot say what HEAD has, nothing is shared with it.
	r.head = sync.OnceValue(func() string {
		head, _ := r.Head(ctx)
		return head
	})
	r.blobs = sync.OnceValue(func() map[string]bool {
		if r.head() == "" {
			return nil
		}
		ids, _ := r.BlobIDs(ctx, r.head())
		return ids
	})
	r.index = sync.OnceValue(r.hashIndexStamp)
	r.tracked = sync.OnceValues(func() ([]string, error) {
		names, err := r.Tracked(ctx)
		for i, name := range names {
			names[i] = r.fold(name)
		}
		slices.Sort(names)
		return names, err
	})
	return r, nil
}

func (r *repository) hashIndexStamp() uint64 {
	now := time.Now()
	stamp, _ := StampOfTarget(r.IndexFile()) // that there is no index is a state like another
	if !stamp.Trusted(now) {
		return 0
	}
	var out encoder
	out.stamp(stamp)
	return xxh3.Hash(out)
}

// fold spells a name as the repository compares it.
func (r *repository) fold(name string) string {
	if r != nil && r.excludes.IgnoreCase {
		return strings.ToLower(name)
	}
	return name
}

// tracks reports whether git tracks a file, or a folder as a submodule, or anything in a folder.
func (r *repository) tracks(path string) (bool, error) {
	names, err := r.tracked()
	name := r.fold(strings.TrimPrefix(path, r.path))
	_, found := slices.BinarySearch(names, strings.TrimSuffix(name, "/"))
	if found || !strings.HasSuffix(name, "/") {
		return found, err
	}
	next, _ := slices.BinarySearch(names, name)
	return next < len(names) && strings.HasPrefix(names[next], name), err
}

// share returns the id of the blob in HEAD that has just these bytes, in binary, or "".
func (r *repository) share(data []byte) string {
	if r == nil || len(r.blobs()) == 0 {
		return ""
	}
	id := r.BlobID(data)
	if !r.blobs()[id] {
		return ""
	}
	binary, _ := hex.DecodeString(id)
	return string(binary)
}

func (r *repository) headHas(blob string) bool {
	return r != nil && r.blobs()[hex.EncodeToString([]byte(blob))]
}

// read returns the bytes of a shared content, if the repository still has them.
func (r *repository) read(c content) (data string, found bool) {
	if r == nil {
		return "", false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	data, found, _ = r.objects.Read(hex.EncodeToString([]byte(c.blob)), c.size)
	return data, found && xxh3.HashString128(data) == c.hash
}

// hasCommitted reports whether HEAD has these bytes at this path. Such a file is no copy of a secret, but the
// template that the secret was made from, as .env is from .env.example.
func (r *repository) hasCommitted(absolute string, data []byte) bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.objects.Close()                                                   // a lookup has no later time to do so
	committed, found, _ := r.objects.File("HEAD", absolute, int64(len(data))) // in doubt, it is a copy
	return found && committed == string(data)
}
