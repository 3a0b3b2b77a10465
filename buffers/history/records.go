package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ViewRecords is the kind of the records of what callers have seen. The texts that they keep give way to newer ones
// when there are too many.
const ViewRecords = "seen"

// keyInName is how much of an escaped key its file's name holds, so that List need not open the other files.
const keyInName = 160

// A Record is a small JSON value under a kind and a key.
type Record struct {
	Key string

	value string
	keep  []string
}

// Decode reads the record's value into value.
func (r Record) Decode(value any) error { return json.Unmarshal([]byte(r.value), value) }

// recordHeader is the JSON of a record's frame, whose payload is the value.
type recordHeader struct {
	Key  string   `json:"key"` // escaped, since it need not be UTF-8
	Keep []string `json:"keep,omitempty"`
}

// namePrefix returns how the file names start of all keys that start with keyPrefix. Its first letter keeps them from
// being the name of a device on Windows.
func namePrefix(keyPrefix string) string {
	escaped := url.QueryEscape(keyPrefix)
	return "k" + escaped[:min(len(escaped), keyInName)]
}

func fileName(key string) string { return namePrefix(key) + "-" + VersionOf(key) }

func (s *Store) recordPath(kind, key string) string {
	return s.Path(recordsFolder, kind, fileName(key))
}

// Put stores a record, without waiting for the disk. The texts whose versions are in keep outlive pruning for as long
// as the record does, which is 30 days after it was last put.
func (s *Store) Put(kind, key string, value any, keep ...string) error {
	encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return s.Failure(err)
	}
	frame, err := encodeFrame(recordHeader{url.QueryEscape(key), keep}, string(encoded))
	if err != nil {
		return s.Failure(err)
	}
	return s.put(s.recordPath(kind, key), frame...)
}

// Get reads a record into value. A damaged one is an ErrDamaged until it is put again or deleted.
func (s *Store) Get(kind, key string, value any) (found bool, err error) {
	if err := s.checkFormat(); err != nil {
		return false, err
	}
	record, err := readRecord(s.recordPath(kind, key))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		err = record.Decode(value)
	}
	return err == nil, s.Failure(err)
}

// Delete removes a record, if there is one.
func (s *Store) Delete(kind, key string) error {
	if err := s.checkFormat(); err != nil {
		return err
	}
	return s.Failure(removeFile(s.recordPath(kind, key)))
}

// List yields the records of a kind whose keys start with keyPrefix. It goes on after a damaged one.
func (s *Store) List(kind, keyPrefix string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		names, err := s.names(recordsFolder, kind)
		if err = cmp.Or(s.checkFormat(), err); err != nil {
			yield(Record{}, err)
			return
		}
		prefix := namePrefix(keyPrefix)
		names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
		slices.Sort(names)
		for _, name := range names {
			record, err := readRecord(s.Path(recordsFolder, kind, name))
			isOther := errors.Is(err, fs.ErrNotExist) || err == nil && !strings.HasPrefix(record.Key, keyPrefix)
			if !isOther && !yield(record, s.Failure(err)) {
				return
			}
		}
	}
}

func readRecord(path string) (Record, error) {
	data, err := readFile(path)
	if err != nil {
		return Record{}, err
	}
	var header recordHeader
	value, err := decodeOnlyFrame(data, &header)
	key, keyErr := url.QueryUnescape(header.Key)
	if err = errors.Join(err, keyErr); err != nil {
		return Record{}, fmt.Errorf("the record %s %w: %w", path, ErrDamaged, err)
	}
	return Record{Key: key, value: value, keep: header.Keep}, nil
}
