package wire

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
)

const flushWait = time.Second

// An outbox queues frames for a goroutine of its own, so that a call to a frozen peer can time
// out although the pipe is full.
type outbox struct {
	out io.WriteCloser

	mu      sync.Mutex
	queue   [][]byte
	drained chan struct{} // nil while nothing is being sent
	err     error
}

func (o *outbox) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	// The header goes into room left before the body, which saves a copy and a write.
	const room = 48
	frame := jsonrpc2.AppendMessage(make([]byte, room, 1024), message)
	header := fmt.Sprintf("Content-Length: %d\r\n\r\n", len(frame)-room)
	frame = frame[room-len(header):]
	copy(frame, header)

	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return 0, o.err
	}
	o.queue = append(o.queue, frame)
	if o.drained == nil {
		o.drained = make(chan struct{})
		go o.drain()
	}
	return int64(len(frame)), nil
}

func (o *outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 && o.err == nil {
		frame := o.queue[0]
		o.queue[0], o.queue = nil, o.queue[1:]
		o.mu.Unlock()
		_, err := o.out.Write(frame)
		o.mu.Lock()
		o.err = err
	}
	close(o.drained)
	o.queue, o.drained = nil, nil
}

func (o *outbox) flush() {
	o.mu.Lock()
	drained := o.drained
	o.mu.Unlock()
	if drained != nil {
		select {
		case <-drained:
		case <-time.After(flushWait):
		}
	}
}

func (o *outbox) Close() error {
	o.flush()
	return o.out.Close()
}
