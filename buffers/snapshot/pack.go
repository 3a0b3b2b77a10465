package snapshot

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

const (
	packPrefix = "pack-"
	packSlack  = 4 << 20
)

// A pack is files' bytes, one after another. The index says where each is, and how much of the pack was saved.
type pack struct {
	path string

	mu     sync.Mutex
	file   *os.File // nil while the pack is empty
	length int64
}

func openPack(folder string, number, length int64) (*pack, error) {
	p := &pack{path: filepath.Join(folder, packPrefix+strconv.FormatInt(number, 10)), length: length}
	if length == 0 {
		return p, nil
	}
	info, err := os.Stat(p.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() < length {
		return nil, damaged(p.path, "is missing or cut short")
	}
	p.file, err = os.OpenFile(p.path, os.O_RDWR, 0)
	return p, err
}

func (p *pack) close() error {
	if p.file == nil {
		return nil
	}
	return p.file.Close()
}

// removePacks removes all but one. A pack that cannot be removed now is only waste, and goes the next time.
func removePacks(folder, keep string) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		if strings.HasPrefix(file.Name(), packPrefix) && path != keep {
			_ = os.Remove(path)
		}
	}
}

func (p *pack) add(data []byte) (offset int64, err error) {
	if len(data) == 0 {
		return 0, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file == nil {
		if err := os.MkdirAll(filepath.Dir(p.path), 0o700); err != nil {
			return 0, err
		}
		p.file, err = os.OpenFile(p.path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return 0, err
		}
	}
	offset = p.length
	p.length += int64(len(data))
	_, err = p.file.WriteAt(data, offset)
	return offset, err
}

// read returns the bytes at a content's place, unchecked.
func (p *pack) read(c content) ([]byte, error) {
	if c.size == 0 {
		return nil, nil
	}
	data := make([]byte, c.size)
	_, err := p.file.ReadAt(data, c.offset)
	return data, err
}

// copyLive copies the bytes that the listings need into another pack, and makes them point there.
func (p *pack) copyLive(to *pack, folders map[string]string) error {
	for path, encoded := range folders {
		if encoded == "" {
			continue
		}
		l := decodeListing(encoded)
		for i := range l.entries {
			e := &l.entries[i]
			if !e.isInPack() {
				continue
			}
			data, err := p.read(e.content)
			if err != nil {
				return err
			}
			e.offset, err = to.add(data)
			if err != nil {
				return err
			}
		}
		folders[path] = l.encode()
	}
	return nil
}

// verify checks all the bytes that the listings need.
func (p *pack) verify(folders map[string]string) (problems []error) {
	for _, path := range slices.Sorted(maps.Keys(folders)) {
		for _, e := range decodeListing(folders[path]).entries {
			if !e.isInPack() {
				continue
			}
			data, err := p.read(e.content)
			if err != nil || xxh3.Hash128(data) != e.hash {
				problems = append(problems, damaged(p.path, "has lost its copy of "+path+e.name))
			}
		}
	}
	return problems
}
