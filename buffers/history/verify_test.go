package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestVerifyNamesAnyDamagedFile(t *testing.T) {
	s := Open(t.TempDir())
	put(t, s, prose("a"))
	buffer := File{Delta: Delta{Base: put(t, s, prose("a")+"more\n")}}
	closed := File{Disk: Disk{Written: true, Before: VersionOf("older")}}
	backup := s.BackupPath(add(t, s, Entry{Files: []File{closed, buffer}}), closed)
	add(t, s, Entry{Keeps: []Lines{{}}})
	_, err := commit(s, Entry{})
	must(t, errors.Join(err, os.WriteFile(backup, []byte("older"), 0o600), s.Put("kind", "key", 1),
		s.AddProject("/a"), s.PutCache("/a", "name", []byte("data"))))
	equal(t, "the damage", s.Verify(), nil)

	must(t, filepath.WalkDir(s.root, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || file.Name() == countFile || file.Name() == indexLockFile {
			return err
		}
		data, err := readFile(path)
		must(t, err)
		folder := filepath.Base(filepath.Dir(path))
		harmed := []string{string(data[0]^1) + data[1:], data[:len(data)-1] + "\xff"}
		if folder != journalFolder { // a crash may cut a journal
			harmed = append(harmed, "", data[:(len(data)-1)/2])
		}
		if !strings.Contains(path, projectsFolder) && folder != "kind" && folder != journalFolder {
			harmed = append(harmed, "deleted")
		}
		for _, harm := range harmed {
			must(t, os.WriteFile(path, []byte(harm), 0o600))
			if harm == "deleted" {
				must(t, os.Remove(path))
			}
			problems := s.Verify()
			isReported := len(problems) == 1 && errors.Is(problems[0], ErrDamaged)
			if !isReported || !strings.Contains(problems[0].Error(), file.Name()) {
				t.Errorf("with %.20q in %s, got %v", harm, path, problems)
			}
		}
		return os.WriteFile(path, []byte(data), 0o600)
	}))
}
