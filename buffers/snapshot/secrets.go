package snapshot

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

const (
	secretsName = "secrets"
	// minSecretBytes keeps a secret file that is all but empty from making secrets of all that are.
	minSecretBytes = 8
	// maxFingerprints bounds the list, which every edit's hooks read. The oldest go first.
	maxFingerprints = 4096
)

// secrets recognise a secret under another name. They are apart from the index so that Covers need not load that.
type secrets struct {
	mu           sync.Mutex
	fingerprints []fingerprint   // of each version of each secret that a scan has seen
	copies       map[string]bool // the paths of files that have had a secret's bytes
	changed      bool            // since they were saved
}

type fingerprint struct {
	size int64
	hash xxh3.Uint128
}

func newSecrets() *secrets { return &secrets{copies: map[string]bool{}} }

func loadSecrets(folder string) (*secrets, error) {
	s := newSecrets()
	path := filepath.Join(folder, secretsName)
	in, err := decodeFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	body, intact := in.frame()
	if !intact {
		return nil, damaged(path, "does not match its checksum")
	}
	for range body.number() {
		s.fingerprints = append(s.fingerprints, fingerprint{body.number(), body.hash()})
	}
	for body.more() {
		s.copies[body.text()] = true
	}
	return s, nil
}

func (s *secrets) save(folder string) error {
	if !s.changed {
		return nil
	}
	s.fingerprints = s.fingerprints[max(0, len(s.fingerprints)-maxFingerprints):]
	var body, out encoder
	body.number(int64(len(s.fingerprints)))
	for _, known := range s.fingerprints {
		body.number(known.size)
		body.hash(known.hash)
	}
	for path := range s.copies {
		body.text(path)
	}
	out.frame(body)
	err := replaceFile(filepath.Join(folder, secretsName), out)
	s.changed = err != nil
	return err
}

func (s *secrets) clone() *secrets {
	return &secrets{fingerprints: slices.Clone(s.fingerprints), copies: maps.Clone(s.copies), changed: s.changed}
}

func (s *secrets) isEmpty() bool { return len(s.fingerprints) == 0 && len(s.copies) == 0 }

// learn notes the bytes of a secret.
func (s *secrets) learn(data []byte, hash xxh3.Uint128) {
	if len(bytes.TrimSpace(data)) < minSecretBytes || s.knows(data, hash) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fingerprints = append(s.fingerprints, fingerprint{int64(len(data)), hash})
	s.changed = true
}

func (s *secrets) knows(data []byte, hash xxh3.Uint128) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.fingerprints, fingerprint{int64(len(data)), hash})
}

func (s *secrets) knowsSize(size int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.fingerprints, func(known fingerprint) bool { return known.size == size })
}

func (s *secrets) isCopy(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.copies[path]
}

func (s *secrets) setCopy(path string, isCopy bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed = s.changed || s.copies[path] != isCopy
	if isCopy {
		s.copies[path] = true
	} else {
		delete(s.copies, path)
	}
}
