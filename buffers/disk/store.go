package disk

import "emend/buffers/history"

// A Store writes files under the journal of one emend home. Any number of processes may share it.
type Store struct {
	history *history.Store
}

// Open touches nothing, so that a process that only reads leaves no trace.
func Open(home string) *Store { return &Store{history: history.Open(home)} }

// History returns the history that the transactions are recorded in.
func (s *Store) History() *history.Store { return s.history }
