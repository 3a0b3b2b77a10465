package command

// This file holds the arguments of the commands that only emend's hooks send.

// An OutsideWrite names a file that another program has written, for the editor to follow.
type OutsideWrite struct {
	FilePath  string `json:"file_path"`
	MovedFrom string `json:"moved_from,omitempty"`
	Created   bool   `json:"created,omitempty"`
	Deleted   bool   `json:"deleted,omitempty"`
}

type followArguments struct {
	Files []OutsideWrite `json:"files"`
}

func (a *followArguments) fill(request *Request) error {
	request.Writes = a.Files
	return nil
}

type endTurnArguments struct {
	Warning string `json:"warning,omitempty"` // for the user
}

func (a *endTurnArguments) fill(request *Request) error {
	request.Explanation, request.SkipsScan = a.Warning, true // the hook has just scanned
	return nil
}

type noArguments struct{}

func (*noArguments) fill(*Request) error { return nil }
