// Package worklist decides which instruction a stage visits next.
//
// Its contract is that the visits which it leaves out would have fired nothing. For that,
// an attempt must report all that it reads beyond its own instruction, by Watch or WatchAll.
package worklist
