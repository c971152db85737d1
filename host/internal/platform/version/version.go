// Package version names this build of Postil.
package version

// Release is the release that CHANGELOG.md describes first.
const Release = "0.2.0"
