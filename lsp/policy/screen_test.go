package policy_test

import (
	"path/filepath"
	"strings"
	"testing"

	"emend/lsp/policy"
)

func TestWhatAScanLeavesOut(t *testing.T) {
	rules, err := policy.Load(t.TempDir(), []byte(`{"protect": ["vault"], "allow": ["dev.tfvars"]}`))
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	screen, err := rules.Screen(root, []string{"*.private"})
	if err != nil {
		t.Fatal(err)
	}
	for want, names := range map[policy.Secrecy]string{
		policy.Public: "main.go .env.example secrets.go dev.tfvars .env/ credentials/ Makefile",
		policy.SecretUnlessTracked: "credentials.json Service-Account-1.json app/secrets.yml " +
			"prod.tfvars .envrc kubeconfig",
		policy.Secret: ".env a/id_rsa .ssh/ vault/a notes.private",
		policy.Sealed: ".git/ sub/.git .hg/",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := screen.Judge(root + filepath.FromSlash("/"+name)); got != want {
				t.Errorf("%s: got %d, want %d", name, got, want)
			}
		}
	}
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"API_KEY=abc make":                                  "API_KEY=[secret] make",
		`curl -H "Authorization: Bearer abc.def" x`:         `curl -H "Authorization: Bearer [secret]" x`,
		"login --password 'two words' now":                  "login --password [secret] now",
		"psql postgres://me:pw@localhost/db":                "psql postgres://me:[secret]@localhost/db",
		"use sk-ant-abcdefghijklmnopqrstuvwxyz for it":      "use [secret] for it",
		"try a8Kd93jfL0sQ7vB2nM4xZ1":                        "try [secret]",
		"Rename the key field in TestTokenBucketRefill2025": "Rename the key field in TestTokenBucketRefill2025",
	} {
		if got := policy.Redact(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
