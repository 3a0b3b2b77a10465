package authors

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"emend/buffers/snapshot"
)

// This file keeps what an agent has changed and emend does not record, until the user is told.

// An Omission is a write that is not recorded.
type Omission = snapshot.Unrecorded

// NoteOmissions keeps what an agent has written in a project and is not recorded. A step marks its turn, so that
// nobody takes that for one which wrote nothing.
func (r *Recorder) NoteOmissions(agent Agent, project string, omissions ...Omission) error {
	if len(omissions) == 0 {
		return nil
	}
	entry := agent.entry(project, "")
	entry.Omitted = true
	_, err := r.disk.Record(entry, nil)
	return errors.Join(err, r.keepOmissions(agent, omissions...))
}

func (r *Recorder) keepOmissions(agent Agent, omissions ...Omission) error {
	return r.history.Put(unrecordedKind, fmt.Sprint(agent.Session, " ", time.Now().UnixNano()), omissions)
}

func (s *scan) noteOmissions(found snapshot.Result) (err error) {
	byAgent := map[Agent][]Omission{}
	for _, omission := range found.Unrecorded {
		if by := s.authorOf(omission.Path, time.Now()); by.tool != nil {
			byAgent[by.tool.Agent] = append(byAgent[by.tool.Agent], omission)
		}
	}
	for agent, omissions := range byAgent {
		err = errors.Join(err, s.NoteOmissions(agent, s.project, omissions...))
	}
	if by := s.authorOf(s.project, time.Now()); by.tool != nil && found.Partial != "" {
		err = errors.Join(err, s.keepOmissions(by.tool.Agent, Omission{Path: s.project, Reason: found.Partial}))
	}
	return err
}

// TakeOmissions returns each of those once.
func (r *Recorder) TakeOmissions(session string) (omissions []Omission) {
	for record, err := range r.history.List(unrecordedKind, session+" ") {
		var noted []Omission
		if err != nil || record.Decode(&noted) != nil || r.history.Delete(unrecordedKind, record.Key) != nil {
			continue
		}
		omissions = append(omissions, noted...)
	}
	seen := map[Omission]bool{}
	return slices.DeleteFunc(omissions, func(omission Omission) bool {
		isRepeat := seen[omission]
		seen[omission] = true
		return isRepeat
	})
}
