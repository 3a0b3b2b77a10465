// Command demo plays an editor with unsaved text and an agent that edits it, against the real server. It ends with a
// turn that is listed and rewound.
package main

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"emend/e2e/harness"
)

const (
	name  = "retry.go"
	saved = "package retry\n\nconst attempts = 3\n\nfunc Do(job func() error) (err error) {\n\tfor range attempts {\n" +
		"\t\tif err = job(); err == nil {\n\t\t\treturn nil\n\t\t}\n\t}\n\treturn err\n}\n"
	typed = "\n// TODO: add jitter\n"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	binary, err := harness.PlainBinary()
	if err != nil {
		return err
	}
	workspace, err := harness.NewWorkspace(binary)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()
	if err := workspace.WriteFile(name, saved); err != nil {
		return err
	}
	editor, err := workspace.StartEditor(harness.EditorOptions{})
	if err != nil {
		return err
	}
	buffer := editor.Open(name)
	buffer.Append(typed)
	s := &show{buffer: buffer, before: saved}
	s.step("The user types a line in "+name+" and does not save.", nil, "")

	s.step("An agent sends a batch. Its second edit has spaces where the file has tabs.",
		editor.Call("multi_edit", harness.Batch(name,
			"attempts = 3", "attempts = 5", "    }\n}\nreturn err", "    }\n    pause()\n}\nreturn err")), "")

	whole := strings.ReplaceAll(editor.Call("read_file", harness.Args{"file_path": name}).Content, "job", "try")
	s.step("It rewrites the whole file. The user accepts, and the editor gets only the changed words.",
		editor.Call("replace_file_contents",
			harness.Args{"file_path": name, "new_content": whole, "explanation": "Rename job."}), "")

	s.step("It quotes text that is out of date.",
		editor.Call("multi_edit", harness.Batch(name, "const attempts = 3", "const attempts = 9")), "MATCH_NOT_FOUND")
	s.step("It undoes its rewrite.", editor.Call("undo", harness.Args{}), "")

	if onDisk, err := workspace.ReadFile(name); err != nil || onDisk != saved ||
		!strings.HasSuffix(buffer.Text(), typed) || s.err != nil {
		return errors.Join(errors.New("the demo did not go as told"), err, s.err)
	}
	fmt.Println("\nThe user's line is still there, and the file on disk was never touched.")
	return rewindATurn(workspace)
}

// A show prints each step, and keeps the first outcome that was not the expected one.
type show struct {
	buffer *harness.Buffer
	before string
	err    error
}

func (s *show) step(story string, result *harness.Result, refusal string) {
	fmt.Printf("\n%s\n", story)
	switch {
	case result == nil:
	case result.Err != nil || result.ErrorCode != refusal:
		s.err = errors.Join(s.err, errors.New(result.String()))
	case refusal != "":
		fmt.Printf("  %s: %s\n", refusal, result.Message)
	default:
		fmt.Printf("  applied to the %s as %d TextEdits, in one undo step\n", result.AppliedTo,
			len(result.AppliedEdit.DocumentChanges[0].Edits))
	}
	after := s.buffer.Text()
	for _, side := range [][3]string{{"-", s.before, after}, {"+", after, s.before}} {
		for line := range strings.Lines(side[1]) {
			if !strings.Contains(side[2], line) {
				fmt.Printf("    %s %s", side[0], line)
			}
		}
	}
	s.before = after
}
