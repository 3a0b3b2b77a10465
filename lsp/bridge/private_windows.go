package bridge

import "io/fs"

// privacyProblem finds none: on Windows the folder inherits the access list of the user's profile.
func privacyProblem(fs.FileInfo) string { return "" }
