package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"emend/lsp/bridge"
)

func statusCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:   "status [FILE]...",
		Short: "Show the editors that are found, and where an edit or a review would go",
	}, func(s *session, cmd *cobra.Command, files []string) error {
		editors, err := s.router.Editors(cmd.Context(), s.caller)
		if err != nil {
			return err
		}
		out, roots := newScreen(os.Stdout), s.caller.Roots
		out.line("Roots: %s", strings.Join(roots, ", "))
		for _, editor := range editors {
			out.editor(editor, roots)
		}
		why := "because it is not open"
		if len(editors) == 0 {
			why = "because no editor is running emend"
			out.line("No editor is running emend, so every edit goes to disk.")
		} else {
			out.line("An edit of a file that is open in no editor goes to disk.")
		}
		out.line("A review goes to %s.", cmp.Or(s.router.Reviewer(roots), "the agent's host or the terminal"))
		for _, file := range files {
			path, err := filepath.Abs(file)
			if err != nil {
				return err
			}
			switch holder, err := s.router.Holder(cmd.Context(), roots, path); {
			case err != nil:
				out.line("An edit of %s goes nowhere: %v", file, err)
			case holder == "":
				out.line("An edit of %s goes to disk, %s", file, why)
			default:
				out.line("An edit of %s goes to the buffer of %s", file, holder)
			}
		}
		return nil
	})
}

func (s *screen) editor(editor bridge.EditorStatus, roots []string) {
	s.line("Editor: %s", editor.Title)
	if len(editor.Folders) > 1 {
		s.line("  Its folders: %s", strings.Join(editor.Folders, ", "))
	}
	switch {
	case editor.Suspended:
		s.line("  It is suspended, so it gets no reviews.")
	case editor.Transient:
		s.line("  It was started for one file, so it gets no reviews.")
	case editor.NoReviews:
		s.line("  It cannot show reviews.")
	}
	switch {
	case !editor.Concerns:
		s.line("  It has no folder or file in common with the roots.")
		return
	case editor.Problem != nil:
		s.line("  Its open files can be neither read nor edited now: %v.", editor.Problem)
		return
	case len(editor.Result.Status.Buffers) == 0:
		s.line("  It has no file under the roots open.")
	}
	for _, buffer := range editor.Result.Status.Buffers {
		state := "open"
		if buffer.Dirty {
			state = "unsaved"
		}
		s.line("  %-7s %s", state, short(buffer.FilePath, roots))
		if buffer.Problem != "" {
			s.line("          %s", buffer.Problem)
		}
	}
}
