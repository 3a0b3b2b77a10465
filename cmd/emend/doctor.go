package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"emend/buffers/disk"
	"emend/buffers/git"
	"emend/buffers/history"
	"emend/buffers/history/upgrade"
	"emend/editors"
	"emend/lsp/agents"
	"emend/lsp/agents/hosts"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
)

func doctorCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:   "doctor",
		Short: "Check the whole path from each agent to your editor's buffers",
		Long: `Check the whole path from each agent to your editor's buffers, and say what to do. Run it in
your project while the editor is open. It exits with 1 if something needs mending.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}, func(s *session, cmd *cobra.Command, _ []string) error {
		binary, err := installedBinary()
		if err != nil {
			return err
		}
		d := &doctor{session: s, out: newScreen(os.Stdout), binary: binary}
		d.checkHome(cmd.Context())
		d.checkProject()
		d.checkEditors(cmd.Context())
		d.checkAgents(cmd.Context())
		if d.failed {
			return errReported
		}
		return nil
	})
}

type doctor struct {
	*session
	out    *screen
	binary string
	failed bool
	// editorAnswers is set if an editor of this project has answered, which each agent must then reach too.
	editorAnswers bool
}

func (d *doctor) report(c colour, mark, format string, args ...any) {
	d.out.write(d.out.paint(c, mark) + " ")
	d.out.line(format, args...)
}

func (d *doctor) ok(format string, args ...any)   { d.report(green, "ok  ", format, args...) }
func (d *doctor) note(format string, args ...any) { d.report(yellow, "note", format, args...) }

func (d *doctor) fix(format string, args ...any) {
	d.failed = true
	d.report(red, "fix ", format, args...)
}

func (d *doctor) checkHome(ctx context.Context) {
	if d.caller.ReadOnly != "" {
		d.fix("%s. Run the agent outside it, or let it write to %s.", d.caller.ReadOnly, d.rules.Home)
		return
	}
	store := history.Open(d.rules.Home)
	if err := upgrade.Run(ctx, d.rules.Home); err != nil {
		d.fix("%v. Remove the cause and run this again, or delete %s to start with no history.", err, store.Path())
		return
	}
	damage := store.Verify() // before the probe, which would mend the format file
	if err := store.Put("doctor", "probe", time.Now()); err != nil {
		d.fix("The history cannot be written: %v. Make it writable, or set EMEND_HOME.", err)
	} else {
		d.ok("Settings and history are in %s.", d.rules.Home)
	}
	if len(damage) == 0 {
		return
	}
	const mostNamed = 20
	for _, err := range damage[:min(len(damage), mostNamed)] {
		d.fix("%v.", err)
	}
	if len(damage) > mostNamed {
		d.fix("%d more of the history's files are damaged.", len(damage)-mostNamed)
	}
	d.note("Nothing damaged is ever written to your files. A damaged index or format file is mended by now. " +
		"Delete a damaged file under records or projects, and replace a damaged keep with its copy. " +
		"Any other damage costs the undo of its steps: restore the file from a backup, or leave it to be pruned.")
}

func (d *doctor) checkProject() {
	root := d.caller.Roots[0]
	recorder := authors.NewRecorder(disk.Open(d.rules.Home), d.rules)
	for _, damage := range recorder.Verify() {
		d.fix("%v. The next prompt starts that project's snapshot anew.", damage)
	}
	if _, err := exec.LookPath("git"); err != nil && git.Around(root) != nil {
		d.note("git is not installed, so commits end no changes, and an agent's checkout is listed as its change.")
	}
	if recorder.Follows(root) {
		d.ok("The hooks record what changes in %s.", root)
	} else {
		d.note("No agent's hook has run in %s yet, so only the calls of emend's own tools are recorded.", root)
	}
}

func (d *doctor) checkEditors(ctx context.Context) {
	running, err := d.router.Editors(ctx, d.caller)
	if err != nil {
		d.fix("The editors cannot be found: %v.", err)
		return
	}
	var concerned bool
	for _, editor := range running {
		switch {
		case !editor.Concerns:
			continue
		case editor.Problem != nil:
			d.fix("%s: %v. Look at it, or restart it.", editor.Title, editor.Problem)
		default:
			d.editorAnswers = true
			d.checkBuffers(editor.Title, editor.Result.Status.Buffers)
		}
		concerned = true
	}
	installations := editors.Installations(d.binary)
	for _, editor := range installations {
		if editor.Outdated {
			d.fix("%s is %s.", editor.Title, describeInstallation(editor))
		} else if !concerned && editor.Found && !editor.SetUp {
			d.note("%s is %s.", editor.Title, describeInstallation(editor))
		}
	}
	if !concerned {
		d.fix("No editor that runs emend has this project open, so edits go to the disk. Open one of its files, " +
			"in an editor that is set up and has the same EMEND_HOME.")
	}
}

func (d *doctor) checkBuffers(editor string, buffers []command.OpenBuffer) {
	d.ok("%s answers, with %d of this project's files open.", editor, len(buffers))
	for _, buffer := range buffers {
		if buffer.Problem != "" {
			d.fix("%s: %s", buffer.FilePath, buffer.Problem)
		}
	}
}

func (d *doctor) checkAgents(ctx context.Context) {
	isSetUp := func(host *hosts.Host) bool { return host.State(d.binary) != hosts.NotSetUp }
	for _, host := range hosts.All {
		switch installation := agentInstallation(host, d.binary); {
		case installation.Outdated:
			d.fix("%s is %s.", host.Title, describeInstallation(installation))
		case installation.SetUp:
			d.checkAgent(ctx, host)
		case installation.Found:
			d.note("%s is %s.", host.Title, describeInstallation(installation))
		}
	}
	if !slices.ContainsFunc(hosts.All, isSetUp) {
		d.fix("No agent is set up. Run `emend setup claude`, or codex, gemini or opencode.")
	}
}

func (d *doctor) checkAgent(ctx context.Context, host *hosts.Host) {
	for _, problem := range host.Problems() {
		d.fix("%s", problem)
	}
	for _, route := range []struct {
		name  string
		probe func(context.Context, string, string) (*command.Result, error)
	}{{"hook", host.ProbeHook}, {"MCP server", hosts.ProbeServer}} {
		name := fmt.Sprintf("%s's %s", host.Title, route.name)
		switch status, err := route.probe(ctx, d.binary, d.caller.Roots[0]); {
		case err != nil:
			d.fix("%s does not work: %v. Run `emend setup %s`.", name, err, host.Name)
		case !d.editorAnswers:
			d.ok("%s runs.", name)
		case status.Status.Editor == "":
			d.fix("%s runs, but does not reach the editor. %s", name, status.Message)
		default:
			d.ok("%s reaches %s.", name, status.Status.Editor)
		}
	}

	prompt, failure := agents.LastActivity(d.rules.Home, host)
	switch {
	case !prompt.Time.IsZero():
		d.ok("%s last ran its hooks at %s.", host.Title, prompt.Time.Local().Format(time.DateTime))
	case host.Untrusted() != "":
		d.fix("%s", host.Untrusted())
	default:
		d.note("%s has not run its hooks yet. Start it anew and send a prompt.", host.Title)
	}
	if !failure.Time.IsZero() && time.Since(failure.Time) < 24*time.Hour {
		d.note("One of them failed at %s: %s", failure.Time.Local().Format(time.DateTime), failure.Message)
	}
}
