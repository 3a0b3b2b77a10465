package command

// A Caller is who a call is run for. Its plain fields cross the bridge's socket.
type Caller struct {
	ID    string // keeps one caller's undo, and what it has seen, apart from another's
	Agent string // its plain name, for people
	Turn  string // the open turn; without one, each transaction is a turn of its own
	Roots []string

	Shared    bool   // many callers have this ID, so what one has seen excuses no other
	Person    bool   // undo takes anyone's latest call
	ReadOnly  string // why the caller may write nothing, if it may not
	PageBytes int    // the most that read_file returns, with line numbers; 0 is no limit

	Rules []FileRules // its host's own; a file that any of them denies is refused

	Terminal bool     // its hints are printed for a person, and name flags rather than arguments
	Skip     []string // canonical paths that a call that runs in several editors leaves to another

	InEditor bool `json:"-"` // it calls through executeCommand

	Reviewer Reviewer `json:"-"` // if set, it is asked in place of the engine's editor
	Queued   func()   `json:"-"` // called once the call has its place in line
}
