// Package upgrade converts a history of format 1 or 2 to the current format, once and whole. No other package knows
// those formats.
//
// A conversion has two stages, which the format file names. The first leaves all of its sources in place and writes
// the same each time, and the second only removes. So either can be repeated after an interruption.
package upgrade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"emend/buffers/disk"
	"emend/buffers/history"
)

// The stages.
const (
	converting = "converting"
	clearing   = "clearing"
)

// oldIndex is the name under which format 2's index is kept during a conversion.
const oldIndex = "index.old"

// obsolete matches what the current format has no use for.
var obsolete = []string{
	"drafts", "locks", "tally-*", oldIndex,
	"records/changes*", "records/saved", "records/agent-note", "records/agent-save", "records/agent-files",
}

type converter struct {
	history.Conversion
	disk *disk.Store
}

// Run converts the history in an emend home, if it has an older format. Otherwise it costs one small read. After an
// error the history stays closed, and the next Run goes on.
func Run(ctx context.Context, home string) error {
	c := &converter{Conversion: history.OpenConversion(home), disk: disk.Open(home)}
	isDue, err := c.IsDue()
	if !isDue {
		return err
	}
	if err := c.run(ctx); err != nil {
		return c.Failure(fmt.Errorf("it cannot be converted from an older format: %w", err))
	}
	return nil
}

func (c *converter) run(ctx context.Context) error {
	lock := flock.New(c.Path("upgrade.lock"))
	defer func() { _ = lock.Close() }()
	if err := await(ctx, time.Minute, "another emend is converting it", lock.TryLock); err != nil {
		return err
	}
	isDue, err := c.IsDue()
	if !isDue {
		return err
	}
	stage, err := c.Stage()
	if err != nil {
		return err
	}
	if stage != clearing {
		if err := c.convert(ctx); err != nil {
			return err
		}
	}
	if err := c.removeObsolete(ctx); err != nil {
		return err
	}
	return c.Finish()
}

func (c *converter) convert(ctx context.Context) error {
	if err := c.shutOutOlder(ctx); err != nil {
		return err
	}
	index, err := c.setIndexAside()
	if err != nil {
		return err
	}
	steps, err := c.convertSteps(ctx, index)
	if err != nil {
		return err
	}
	ids, prompts := c.withPrompts(steps)
	keeps, err := c.keeps(ctx, steps)
	if err != nil {
		return err
	}
	for _, keep := range keeps {
		ids = append(ids, keep.ID)
	}
	if err := inParallel(ctx, append(prompts, keeps...), c.PutEntry); err != nil {
		return err
	}
	if err := c.PutIndex(ids); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.SetStage(clearing)
}

// setIndexAside returns format 2's index, to whose positions its cursor refers. Format 1 had none.
func (c *converter) setIndexAside() (string, error) {
	path := c.Path(oldIndex)
	if !disk.Exists(path) {
		err := os.Rename(c.Path("index"), path)
		if errors.Is(err, fs.ErrNotExist) {
			err = os.WriteFile(path, nil, 0o600)
		}
		if err != nil {
			return "", err
		}
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

func (c *converter) removeObsolete(ctx context.Context) error {
	for _, pattern := range obsolete {
		names, _ := fs.Glob(os.DirFS(c.Path()), pattern) // the patterns are well formed
		for _, name := range names {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := os.RemoveAll(c.Path(filepath.FromSlash(name))); err != nil {
				return err
			}
		}
	}
	return nil
}
