// Command drive runs one real agent for tests that are not written in Go. It sets the agent up in a home folder
// of its own, reads an agents.Script as JSON from standard input, and prints the agents.Transcript.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"

	"emend/e2e/agents"
	"emend/e2e/harness"
)

func main() {
	binary := flag.String("emend", "", "the binary")
	home := flag.String("home", "", "the editor's $EMEND_HOME")
	root := flag.String("root", "", "the project's folder")
	flag.Parse()
	if err := run(*binary, *home, *root); err != nil {
		log.Fatal(err)
	}
}

func run(binary, home, root string) (err error) {
	if err := agents.Isolate(); err != nil {
		return err
	}
	var script agents.Script
	if err := json.NewDecoder(os.Stdin).Decode(&script); err != nil {
		return err
	}
	w, err := harness.NewWorkspace(binary)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	w.Home, w.Root, w.Env = home, root, append(w.Env, "EMEND_HOME="+home)
	if out := w.Run("setup", script.Agent); out.Code != 0 {
		return fmt.Errorf("emend setup: %s", out)
	}
	transcript, err := agents.Run(w, script)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(transcript)
}
