package redeem

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/ordinal-operator/ordinal/internal/code"
	"github.com/ordinal-operator/ordinal/internal/recovery"
)

// A Ledger keeps a group's registers and tallies, apart from its stores. Each store keeps a copy in the same form.
type Ledger interface {
	// Update reads the records that are wanted, applies edit and, if that changed any, writes them in one
	// compare-and-swap, starting again after a conflict. It returns what the ledger is known to have held.
	Update(ctx context.Context, wanted Selection, edit func(*Record) error) (Record, error)
}

// A Selection says which records are wanted.
type Selection struct {
	// Registers asks for those of all formats, since a format's secret is compared with every other's.
	Registers bool
	Tallies   []Bitmap
	// Formats asks for the state and all the tallies of the formats with these keys.
	Formats []string
}

// Has reports whether the tally of a bitmap is wanted.
func (s Selection) Has(b Bitmap) bool {
	return slices.Contains(s.Formats, b.Key()) || slices.Contains(s.Tallies, b)
}

// A Record is the records that were asked for. The JSON of each is a stored format.
type Record struct {
	// Registers are by the format's key.
	Registers map[string]Register
	Tallies   map[Bitmap]Tally
	// Formats are by key too.
	Formats map[string]FormatState
	// Run is the life that the place reported with this reading.
	Run recovery.Life
}

// Clone returns a record with campaigns and tallies of its own.
func (r *Record) Clone() Record {
	clone := Record{Registers: maps.Clone(r.Registers), Tallies: maps.Clone(r.Tallies), Formats: r.Formats, Run: r.Run}
	for key, register := range clone.Registers {
		register.Campaigns = maps.Clone(register.Campaigns)
		clone.Registers[key] = register
	}
	return clone
}

// A FormatState is what a place knows of a format besides its campaigns. The first release keeps it as it finds it.
type FormatState struct {
	Recovery recovery.Header `json:"recovery,omitzero"`
	// Leases are by replica.
	Leases map[string]Lease `json:"leases,omitempty"`
	// History repeats the register's, for the replicas' checkpoints, which read no register.
	History bool `json:"history,omitempty"`
}

// A Register is every campaign that a format has ever had.
type Register struct {
	Encoding
	Campaigns map[string]Entry `json:"campaigns,omitempty"`
	// Epoch is the one that a new bitmap gets. It is 0 in a register that only the first release has enrolled in.
	Epoch int64 `json:"epoch,omitempty"`
	// Floor and Forgotten are set when a person accepts the loss of both places. Floor is the least number that a later
	// campaign takes. Forgotten are the campaigns that were declared then and were on no record, sorted.
	Floor     int64    `json:"floor,omitempty"`
	Forgotten []string `json:"forgotten,omitempty"`
	// History says that codes may have been spent in the format's history, and so that no bit may be set any more.
	History bool `json:"history,omitempty"`
	// Prefixes are all that its codes may have been printed with, sorted.
	Prefixes []code.Word `json:"prefixes,omitempty"`
}

// opened returns the bitmaps that have been created, sorted. key is the format's.
func (r Register) opened(key string) (bitmaps []Bitmap) {
	for _, name := range slices.Sorted(maps.Keys(r.Campaigns)) {
		if r.Campaigns[name].hasBitmap() {
			bitmaps = append(bitmaps, BitmapOf(key, name))
		}
	}
	return bitmaps
}

// An Encoding is what a format's printed codes depend on.
type Encoding struct {
	Fingerprint string `json:"fingerprint"`
	// Length is negative in a register with history. The first release would spend bits, and this makes it refuse the format.
	Length int `json:"length"`
}

func (e Encoding) same(other Encoding) bool {
	return e.Fingerprint == other.Fingerprint && (e.Length == other.Length || e.Length == -other.Length)
}

// An Entry is one campaign. Its Run is empty if it ended without ever being enabled.
type Entry struct {
	code.Run
	// Adopted is the digest of the spent codes that the campaign was adopted with, if it was.
	Adopted string `json:"adopted,omitempty"`
	// Opened says that its bitmap was created, and so that a missing one is a loss. No code is served before that.
	// With NoBitmap it says only that codes may be out: the format had history by then, so none was created.
	Opened   bool `json:"opened,omitempty"`
	NoBitmap bool `json:"noBitmap,omitempty"`
	Ended    bool `json:"ended,omitempty"`
	// EndsAt is in Unix seconds, and Revision counts its changes.
	EndsAt   int64 `json:"endsAt,omitempty"`
	Revision int64 `json:"revision,omitempty"`
	// Delivery and PublicCode are those that it took its numbers with, and Uses is the highest that it has had. See [code.Terms].
	Delivery   code.Delivery `json:"delivery,omitempty"`
	PublicCode code.Word     `json:"publicCode,omitempty"`
	Uses       int64         `json:"uses,omitempty"`
}

func (e Entry) hasBitmap() bool { return e.Opened && !e.NoBitmap }

// sameCodes reports whether two entries have the same codes, and give them out alike.
func (e Entry) sameCodes(other Entry) bool {
	return e.Run == other.Run && e.Delivery == other.Delivery && e.PublicCode == other.PublicCode
}

// Permanent reports whether the entry stays on record whatever is merged with it. Only a run that was never opened gives way.
func (e Entry) Permanent() bool { return e.Opened || e.Count == 0 }

// Over reports whether the campaign has ended, by its state or by the clock.
func (e Entry) Over(now time.Time) bool { return e.Ended || e.EndsAt != 0 && now.Unix() >= e.EndsAt }

// A Tally is what replicas agree on about one bitmap.
type Tally struct {
	// Head has the furthest progress that any has reported, and the history that they may use once it is Settled.
	Head
	Settled bool `json:"settled,omitempty"`
	// Turn counts the changes of history.
	Turn int64 `json:"turn,omitempty"`
	// Loss is set while the store is behind. It is what a person must quote to accept that.
	Loss string `json:"loss,omitempty"`
}

func (r *Record) setTally(b Bitmap, t Tally) {
	if r.Tallies == nil {
		r.Tallies = map[Bitmap]Tally{}
	}
	r.Tallies[b] = t
}

// raise brings a tally up to some progress.
func (r *Record) raise(b Bitmap, to Progress) {
	if tally := r.Tallies[b]; tally.Behind(to) {
		tally.Progress = to
		r.setTally(b, tally)
	}
}

func (r *Record) talliesOf(key string) iter.Seq2[Bitmap, Tally] {
	return func(yield func(Bitmap, Tally) bool) {
		for bitmap, tally := range r.Tallies {
			if bitmap.Key() == key && !yield(bitmap, tally) {
				return
			}
		}
	}
}

func (r *Record) setRegister(key string, register Register) {
	if r.Registers == nil {
		r.Registers = map[string]Register{}
	}
	r.Registers[key] = register
}

// setFormat adds no empty state, so that a mere reading writes nothing.
func (r *Record) setFormat(key string, state FormatState) {
	if _, exists := r.Formats[key]; !exists && reflect.ValueOf(state).IsZero() {
		return
	}
	if r.Formats == nil {
		r.Formats = map[string]FormatState{}
	}
	r.Formats[key] = state
}

func (r *Record) header(key string) recovery.Header {
	header := r.Formats[key].Recovery
	header.Run = r.Run
	return header
}

// A Conflict is a format or campaign that contradicts the record. A person must act.
type Conflict struct{ error }

func conflictf(format string, args ...any) error { return Conflict{fmt.Errorf(format, args...)} }

// Check says why the format with a key may not have a seal.
func (r *Record) Check(key string, seal Encoding) error {
	if own, ok := r.Registers[key]; ok && !own.same(seal) {
		return conflictf("the codes of the key %q were made with another Secret, scheme, alphabet or length, and would stop working; "+
			"restore those, or give this format a new key", key)
	}
	for _, other := range slices.Sorted(maps.Keys(r.Registers)) {
		if other != key && r.Registers[other].Fingerprint == seal.Fingerprint {
			return conflictf("its Secret has been used for the key %q, so both would give the same codes; make a new Secret", other)
		}
	}
	return nil
}

// editRegister applies edit to the register of a format, which it adds if it is new.
func (r *Record) editRegister(key string, encoding Encoding, edit func(*Register) error) error {
	if err := r.Check(key, encoding); err != nil {
		return err
	}
	register, exists := r.Registers[key]
	if !exists {
		register.Encoding = encoding
	}
	if register.Campaigns == nil {
		register.Campaigns = map[string]Entry{}
	}
	err := edit(&register)
	r.setRegister(key, register)
	return err
}

// overlapping returns the first by name of the other campaigns that have some of a run's numbers.
func (r Register) overlapping(name string, run code.Run) (first string, found bool) {
	for other, e := range r.Campaigns {
		if other != name && max(e.First, run.First) < min(e.End(), run.End()) && (!found || other < first) {
			first, found = other, true
		}
	}
	return first, found
}

// end returns the number after the last that any campaign has.
func (r Register) end() (end int64) {
	for _, e := range r.Campaigns {
		end = max(end, e.End())
	}
	return end
}

// merge adds what another copy knows. Where they clash, a run that was never opened gives way.
// It adds all that it can, and returns the first clash that it could not settle.
func (r *Register) merge(from Register) (disagreement error) {
	r.Epoch, r.Floor, r.Forgotten = max(r.Epoch, from.Epoch), max(r.Floor, from.Floor), sortedSet(r.Forgotten, from.Forgotten)
	r.Prefixes = sortedSet(r.Prefixes, from.Prefixes)
	if from.History {
		r.noteHistory()
	}
	// The runs of one register never overlap, so one that is above all of ours clashes with nothing.
	// Nearly all are, which keeps a merge of many thousands from comparing each with each.
	var differing []string
	end := r.end()
	for name, theirs := range from.Campaigns {
		switch ours, known := r.Campaigns[name]; {
		case !known && (theirs.First >= end || theirs.Count == 0):
			r.Campaigns[name] = theirs
		case !known || ours != theirs:
			differing = append(differing, name)
		}
	}
	slices.Sort(differing)
	for _, name := range differing {
		theirs, ours := from.Campaigns[name], r.Campaigns[name]
		ended, uses := ours.Ended || theirs.Ended, ours.Uses
		if ours.sameCodes(theirs) {
			uses = max(uses, theirs.Uses)
		}
		switch _, clash := r.overlapping(name, theirs.Run); {
		case !theirs.Opened && clash:
			continue
		case !theirs.Opened && ours.Opened:
			theirs = ours
		case ours.Opened && !ours.sameCodes(theirs), !r.makeRoom(name, theirs.Run):
			disagreement = cmp.Or(disagreement, errDisagree(name))
			continue
		case ours.Revision > theirs.Revision:
			theirs.EndsAt, theirs.Revision = ours.EndsAt, ours.Revision
		}
		if ours.Run == theirs.Run {
			theirs.Adopted = cmp.Or(ours.Adopted, theirs.Adopted)
		}
		if ours.sameCodes(theirs) {
			theirs.Uses, theirs.NoBitmap = uses, theirs.NoBitmap && !ours.hasBitmap()
		}
		theirs.Ended = ended
		r.Campaigns[name] = theirs
	}
	return disagreement
}

// makeRoom drops the unopened campaigns that overlap a run, and reports whether that frees it.
func (r Register) makeRoom(name string, run code.Run) bool {
	for other, clash := r.overlapping(name, run); clash; other, clash = r.overlapping(name, run) {
		if r.Campaigns[other].Opened {
			return false
		}
		delete(r.Campaigns, other)
	}
	return true
}

func errDisagree(campaign string) error {
	return conflictf("the store and the ledger disagree about the numbers or the delivery of the campaign %q; point the format at the store that it has always had", campaign)
}
