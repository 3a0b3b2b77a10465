package policy

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"
)

func TestEverySpellingOfAFileIsOnePath(t *testing.T) {
	top := plant(t, "ws/Src/Main.go", "out/x")
	drive, rest := strings.ToLower(top[:1]), (&url.URL{Path: filepath.ToSlash(top[2:])}).EscapedPath()
	const main = "Src/Main.go"
	wantVerdicts(t, load(t, ""), rootsIn(top, "ws"), top, map[string]string{
		`Src\Main.go`: main, "src/main.GO": main, "$/WS/src/MAIN.go": main, drive + top[1:] + `\ws\src\main.go`: main,
		"file:///" + drive + "%3A" + rest + "/ws/src/main.go": main, "src/New.go": "Src/New.go",

		`..\out\x`: outside,

		"a.go:stream": invalid, "a.go.": invalid, "nul": invalid, `\ws\a.go`: invalid, "c:a.go": invalid,
		`\\?\` + top + `\ws\a.go`: invalid, `\\.\pipe\x`: invalid,
	})
}

func TestAUNCNameHasOneSpelling(t *testing.T) {
	for spelling, want := range map[string]string{
		"file://wsl%24/Ubuntu/home/A%20b.go": `\\wsl$\ubuntu\home\A b.go`,
		"file://wsl$/Ubuntu/home/A%20b.go":   `\\wsl$\ubuntu\home\A b.go`,
		`\\SERVER\Share\A.go`:                `\\server\share\A.go`,
		"//server/SHARE/A.go":                `\\server\share\A.go`,
	} {
		path, err := parsePath(spelling)
		must(t, err)
		if top, rest := splitVolume(path); filepath.Join(top, rest) != want {
			t.Errorf("%s is %s and %s, want %s", spelling, top, rest, want)
		}
	}
}

func TestProtectGlobsTakeWindowsPaths(t *testing.T) {
	top := plant(t, "ws/vault/x")
	vault := strings.ReplaceAll(top+`\WS\vault`, `\`, `\\`)
	rules := load(t, `{"protect": ["`+vault+`", "config\\prod.*"]}`)
	wantVerdicts(t, rules, rootsIn(top, "ws"), top, map[string]string{
		"Vault/x": protected, `config\prod.json`: protected, "other": "other",
	})
}
