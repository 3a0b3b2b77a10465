package agents

import (
	"iter"
	"time"

	"emend/buffers/history"
	"emend/lsp/agents/hosts"
)

// records yields the records of a kind that can be read. A damaged one has only lost a hook's own bookkeeping.
func records[T any](store *history.Store, kind, keyPrefix string) iter.Seq2[string, *T] {
	return func(yield func(string, *T) bool) {
		for record, err := range store.List(kind, keyPrefix) {
			value := new(T)
			if err == nil && record.Decode(value) == nil && !yield(record.Key, value) {
				return
			}
		}
	}
}

// An Activity is the last time that something happened in a host's hooks, which have no other way to be heard.
type Activity struct {
	Time    time.Time
	Message string
}

func putActivity(home string, host *hosts.Host, what, message string) error {
	return history.Open(home).Put(activityKind, host.Name+" "+what, Activity{time.Now(), message})
}

// NoteFailure keeps the error of a hook for `emend doctor`.
func NoteFailure(home string, host *hosts.Host, failure error) error {
	return putActivity(home, host, "failure", failure.Error())
}

// LastActivity returns the host's last prompt and its hooks' last failure. Each is zero if there was none.
func LastActivity(home string, host *hosts.Host) (prompt, failure Activity) {
	store := history.Open(home)
	// A damaged record says nothing.
	_, _ = store.Get(activityKind, host.Name+" prompt", &prompt)
	_, _ = store.Get(activityKind, host.Name+" failure", &failure)
	return prompt, failure
}
