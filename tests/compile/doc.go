// Package compile holds rewrite compile to llc: with the plug-in, and where llc is restarted for want of it.
package compile
