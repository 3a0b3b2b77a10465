package policy

// This file says which files a scan of a project must leave out. It goes by names alone, since resolving each of
// 50,000 paths would take seconds, and a scan follows no link.

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Secrecy says whether a file's bytes may be stored.
type Secrecy int

// The degrees of secrecy.
const (
	Public              Secrecy = iota
	SecretUnlessTracked         // files of its name often hold secrets, but then they are not in git
	Secret
	Sealed // version-control data, and emend's own
)

// oftenSecret are the globs for such names, in lower case. An agent may still name these files to emend.
var oftenSecret = strings.Fields(`
	credentials.json credentials.y*ml credentials service-account*.json service_account*.json serviceaccount*.json
	client_secret*.json *-adminsdk-*.json secrets.y*ml secret.y*ml secrets.json secrets.toml .secrets *.secret *.secrets
	*.tfvars *.tfvars.json .envrc .dev.vars .dev.vars.* kubeconfig kubeconfig.* *.kubeconfig .s3cfg .my.cnf .boto
	.dockercfg .yarnrc.yml auth.json token.json wp-config.php *.ovpn`)

// A Screen judges the names in one project.
type Screen struct {
	// Rules differ whenever the verdicts may.
	Rules []string

	policy  *Policy
	scope   Scope
	protect globs
}

// Screen returns the screen for a project, with more globs to protect than the settings have.
func (p *Policy) Screen(project string, protect []string) (*Screen, error) {
	protect = slices.Concat(p.Protect, protect)
	slices.Sort(protect)
	protect = slices.Compact(protect)
	s := &Screen{Rules: slices.Concat(protect, []string{"allow"}, p.Allow), policy: p}
	s.scope = Scope{Roots: []string{project}}
	return s, s.protect.add("protect", protect)
}

// Judge takes an absolute path, which ends in a separator if it is a folder's.
func (s *Screen) Judge(name string) Secrecy {
	name, isFolder := strings.CutSuffix(name, string(filepath.Separator))
	folded := fold(name)
	level := tierOf(folded)
	if isFolder { // the rules for files' names do not hold for it
		level = tierOf(folded + "/file")
	}
	switch {
	case level == sealed || Within(folded, s.policy.own...):
		return Sealed
	case s.protect.match(name, s.scope.mayBeProject):
		return Secret
	case level < secret && (isFolder || !isOftenSecret(path.Base(folded))):
		return Public
	case s.policy.allow.match(name, s.scope.isRoot):
		return Public
	case level == secret:
		return Secret
	}
	return SecretUnlessTracked
}

func isOftenSecret(name string) bool {
	return slices.ContainsFunc(oftenSecret, func(glob string) bool {
		// Most names are ruled out by the glob's plain start or end, which the first scan of a large project feels.
		start, _, hasStar := strings.Cut(glob, "*")
		end := glob[strings.LastIndex(glob, "*")+1:]
		if !hasStar || !strings.HasPrefix(name, start) || !strings.HasSuffix(name, end) {
			return name == glob
		}
		matches, _ := path.Match(glob, name) // the globs are valid
		return matches
	})
}
