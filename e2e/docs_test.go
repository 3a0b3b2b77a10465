package e2e_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	. "emend/e2e/harness"
	"emend/lsp/command"
)

var update = flag.Bool("update", false, "rewrite the argument tables of docs/commands.md")

func page(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", name))
	Must(t, err)
	return string(data)
}

// fenced returns a page's blocks of code in one language; there must be some.
func fenced(t *testing.T, name, language string) (blocks []string) {
	t.Helper()
	for _, found := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").
		FindAllStringSubmatch(page(t, name), -1) {
		blocks = append(blocks, found[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s", name, language)
	}
	return blocks
}

// argumentRows spells the chosen arguments of a schema, and those inside them.
func argumentRows(schema *jsonschema.Schema, prefix string, chosen func(name string) bool) (rows string) {
	for _, name := range slices.DeleteFunc(slices.Clone(schema.PropertyOrder),
		func(name string) bool { return !chosen(prefix + name) }) {
		property := schema.Properties[name]
		kind := property.Type
		if slices.Contains(schema.Required, name) {
			kind += ", required"
		}
		meaning := cmp.Or(property.Description, "As in `multi_edit`") // which alone describes what commands share
		if rows += fmt.Sprintf("| `%s%s` | %s | %s |\n", prefix, name, kind, meaning); property.Description == "" {
			continue
		}
		if property.Items != nil {
			rows += argumentRows(property.Items, prefix+name+"[].", chosen)
		}
		rows += argumentRows(property, prefix+name+".", chosen)
	}
	return rows
}

func TestTheReferenceIsTheCommandTable(t *testing.T) {
	const heading = "\n| Argument | Type | Meaning |\n| --- | --- | --- |\n"
	schemas := map[string]*jsonschema.Schema{}
	for _, c := range command.For(command.Agents, command.People) {
		schemas[c.Name] = c.Schema()
	}
	shared := func(name string) bool {
		return schemas["undo"].Properties[name] != nil && schemas["multi_edit"].Properties[name] != nil
	}
	tables := "<!-- arguments -->\n"
	for _, c := range command.For(command.Agents, command.People) {
		tables += fmt.Sprintf("## %s\n\n%s\n", c.Name, c.Description)
		if rows := argumentRows(schemas[c.Name], "", func(name string) bool { return !shared(name) }); rows != "" {
			tables += heading + rows
		}
		tables += "\n"
	}
	tables += "## Every writing command\n" + heading + argumentRows(schemas["multi_edit"], "", shared) + "<!-- end -->"
	written := page(t, "docs/commands.md")
	want := regexp.MustCompile(`(?s)<!-- arguments -->.*<!-- end -->`).ReplaceAllLiteralString(written, tables)
	if *update {
		Must(t, os.WriteFile("../docs/commands.md", []byte(want), 0o644))
		return
	}
	Equal(t, "docs/commands.md, which -update rewrites", written, want)
}

func TestTheDocsExamplesRun(t *testing.T) {
	t.Parallel()
	f := New(t, "retry.toml", "retries = 3\n", "old.txt", "")
	if out := Run(f.Program("sh", "-e"), fenced(t, "docs/commands.md", "sh")[0]); out.Code != 0 {
		t.Fatal(out)
	}

	parts := regexp.MustCompile(`(?m)^// .*:\n`).Split(fenced(t, "docs/matching.md", "go")[0], -1)
	f.Write("a.go", parts[1])
	f.Call("multi_edit", Batch("a.go", parts[2], parts[3])).OK(t)
	f.Want("a.go", parts[4])
	for i, patch := range fenced(t, "docs/matching.md", "diff") {
		const shop = "def open():\n    return 1\n\ndef close():\n    return "
		f.Write("shop.py", shop+"1\n")
		f.Call("apply_patch", Args{"patch": patch, "require_confirmation": false}).OK(t)
		f.Want([]string{"store.py", "shop.py"}[min(i, 1)], shop+"2\n")
	}

	n := neovimOn(t, f, withPlugin, "retry.toml")
	Must(t, n.Lua(nil, fenced(t, "docs/agents.md", "lua")[0]))
	Must(t, n.WaitFor("vim.fn.getline(1) == 'retries = 5'"))
	for _, settings := range fenced(t, "docs/agents.md", "json") {
		Equal(t, settings+" is JSON", jsontext.Value(settings).IsValid(), true)
	}

	f.Write(filepath.Join(f.Home, "config.json"), fenced(t, "docs/safety.md", "json")[0])
	n.Kill() // its server has read its settings already
	Eventually(t, "the settings",
		func() bool { return f.Call("read_file", Args{"file_path": "a.tfstate"}).ErrorCode == "PROTECTED_PATH" })
}

func TestThePluginLoadsFromACheckout(t *testing.T) {
	t.Parallel()
	checkout, err := Checkout()
	Must(t, err)
	_, line, _ := strings.Cut(fenced(t, "docs/editors.md", "lua")[0], "\n")
	f := New(t)
	f.Neovim(NeovimOptions{Init: strings.ReplaceAll(line, "~/src/emend", checkout)})
	Eventually(t, "the server", func() bool { return f.Call("status", Args{}).Field("editor") == "Neovim" })
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	names, err := filepath.Glob("../docs/*.md")
	Must(t, err)
	for _, name := range append(names, "../README.md", "../CONTRIBUTING.md", "../editors/vscode/README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^)#]+)#?([^)]*)\)`).
			FindAllStringSubmatch(page(t, name[3:]), -1) {
			target := page(t, filepath.Join(filepath.Dir(name[3:]), link[1]))
			if link[2] != "" &&
				!strings.Contains(strings.ToLower(target), "# "+strings.ReplaceAll(link[2], "-", " ")+"\n") {
				t.Errorf("%s: %s has no such heading", name, link[0])
			}
		}
	}
}
