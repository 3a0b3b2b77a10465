package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// ModeBits are all that git keeps of a mode.
const ModeBits = fs.ModeSymlink | 0o100

// BlobID returns the id that a blob of these bytes has in the repository.
func (r *Repository) BlobID(data []byte) string { return r.hash("blob", data) }

func (r *Repository) hash(kind string, data []byte) string {
	digest := sha1.New()
	if r.format().sha256 {
		digest = sha256.New()
	}
	digest.Write([]byte(kind + " " + strconv.Itoa(len(data)) + "\x00"))
	digest.Write(data)
	return hex.EncodeToString(digest.Sum(nil))
}

// A TooLargeError says that a blob is over the limit that its reader gave.
type TooLargeError struct {
	Name string
	Size int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s is too large: %d bytes", e.Name, e.Size)
}

// Objects reads blobs through one git process, which starts at the first read. It is for one goroutine.
type Objects struct {
	ctx        context.Context
	repository *Repository

	process *exec.Cmd // nil while none runs
	stop    context.CancelFunc
	input   io.Writer
	output  *bufio.Reader
}

// Objects returns a reader of the repository's blobs, which must be closed.
func (r *Repository) Objects(ctx context.Context) *Objects {
	return &Objects{ctx: ctx, repository: r}
}

// File returns the raw bytes of a file in a revision, or in the index if the revision is "".
func (o *Objects) File(revision, absolutePath string, limit int64) (data string, found bool, err error) {
	name, inside := o.repository.relative(absolutePath)
	if !inside {
		return "", false, nil
	}
	if revision == "" {
		revision = ":0" // without its stage, a file named "1:a" would be another
	}
	return o.Read(revision+":"+name, limit)
}

// Read returns the raw bytes of a blob, named by its id, as "REVISION:path" or as ":path". For one that is
// larger than the limit the error is a *TooLargeError. After any error the next read starts afresh.
func (o *Objects) Read(name string, limit int64) (data string, found bool, err error) {
	if strings.ContainsAny(name, "\r\n") { // git reads one name a line
		name, err = o.repository.objectID(o.ctx, name)
		if name == "" {
			return "", false, err
		}
	}
	if o.process == nil {
		err = o.start()
	}
	if err == nil {
		data, found, err = o.ask(name, limit)
	}
	if err == nil {
		return data, found, nil
	}
	o.Close()
	if o.ctx.Err() != nil {
		err = o.ctx.Err()
	}
	return "", false, fmt.Errorf("git cat-file in %s: %w", o.repository.Root, err)
}

func (o *Objects) start() error {
	ctx, stop := context.WithCancel(o.ctx)
	o.stop = stop
	process := o.repository.command(ctx, "cat-file", "--batch=%(objectsize) %(objecttype)")
	input, err := process.StdinPipe()
	if err != nil {
		return err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	o.process, o.input, o.output = process, input, bufio.NewReaderSize(output, 64<<10)
	return nil
}

func (o *Objects) ask(name string, limit int64) (data string, found bool, err error) {
	timer := time.AfterFunc(timeLimit, o.stop)
	defer timer.Stop()
	if _, err := io.WriteString(o.input, name+"\n"); err != nil {
		return "", false, err
	}
	header, err := o.output.ReadString('\n')
	if err != nil {
		return "", false, fmt.Errorf("no answer for %s: %w", name, err)
	}
	length, kind, _ := strings.Cut(strings.TrimSuffix(header, "\n"), " ")
	size, _ := strconv.ParseInt(length, 10, 64)
	switch kind {
	case "blob":
	case "tree", "commit", "tag":
		_, err = o.output.Discard(int(size) + 1)
		return "", false, err
	default: // "NAME missing" and its like
		return "", false, nil
	}
	if size > limit {
		return "", false, &TooLargeError{name, size}
	}
	content := make([]byte, size+1) // a newline follows it
	_, err = io.ReadFull(o.output, content)
	return string(content[:size]), true, err
}

// Close ends the process, if one runs.
func (o *Objects) Close() {
	if o.stop != nil {
		o.stop()
	}
	if o.process != nil {
		_ = o.process.Wait() // it says only that the process was ended
		o.process = nil
	}
}
