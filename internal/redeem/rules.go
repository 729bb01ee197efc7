package redeem

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// MemberOf returns the member of its group that the code format with a key is. Its result is a stored format.
func MemberOf(key string) recovery.Member { return recovery.Member("codes/" + key) }

// PlaceOf returns one format's part of a ledger, or of a store's copy: its header, its register and its tallies.
func PlaceOf(l Ledger, key string) recovery.Place[Record] { return formatPlace{l, key} }

type formatPlace struct {
	ledger Ledger
	key    string
}

func (p formatPlace) Update(ctx context.Context, _ seq.Keys, edit func(*recovery.Entry[Record]) error) (entry recovery.Entry[Record], _ error) {
	_, err := p.ledger.Update(ctx, Selection{Registers: true, Formats: []string{p.key}}, func(r *Record) error {
		entry = recovery.Entry[Record]{Header: r.header(p.key), Content: Record{Tallies: maps.Collect(r.talliesOf(p.key))}}
		if register, ok := r.Registers[p.key]; ok {
			entry.Content.setRegister(p.key, register)
		}
		if err := edit(&entry); err != nil {
			return err
		}
		if register, ok := entry.Content.Registers[p.key]; ok {
			r.setRegister(p.key, register)
		}
		for bitmap, tally := range entry.Content.Tallies {
			r.setTally(bitmap, tally)
		}
		state := r.Formats[p.key]
		state.Recovery, state.History = entry.Header, r.Registers[p.key].History
		state.Recovery.Run = ""
		r.setFormat(p.key, state)
		return nil
	})
	return entry, err
}

// rules are the recovery.Rules of a code format.
type rules struct{}

// Merge implements recovery.Rules. Of a tally it passes on only the progress: the rest is an agreement among one ledger's replicas.
// Where two registers contradict each other, each keeps its word. Enrolment reports that, and the campaigns that serve go on.
func (rules) Merge(into *Record, from Record, _ recovery.Side) error {
	for key, theirs := range from.Registers {
		_ = into.editRegister(key, theirs.Encoding, func(ours *Register) error { return ours.merge(theirs) })
	}
	for bitmap, theirs := range from.Tallies {
		into.raise(bitmap, theirs.Progress)
	}
	return nil
}

// Covers implements recovery.Rules.
func (r rules) Covers(have, want Record) bool {
	return reflect.DeepEqual(r.sum(have), r.sum(have, want))
}

// sum returns the merge of some records, and shares no memory with them.
func (r rules) sum(records ...Record) (sum Record) {
	for _, record := range records {
		_ = r.Merge(&sum, record, recovery.IntoLedger) // it never fails
	}
	return sum
}

// Used implements recovery.Rules. Tallies do not count, because a checkpoint writes them to a new ledger without its keeper,
// and that ledger would then pass for one of the first release.
func (rules) Used(r Record) bool { return len(r.Registers) > 0 }

// TakeOver implements recovery.Rules. There is nothing to move past: the store itself lets only one caller spend a code.
func (rules) TakeOver(*Record) {}

// answer applies a person's answer to the loss of both places.
//
// Campaigns may have been enabled and forgotten. Those that are declared must be pinned, and all later ones start above
// whatever the rest can have taken. Each tally gets an epoch that no bitmap has. That makes an ordinary loss of it, which the same token accepts.
func (f Format) answer(r *Record, token string, skip int64, now time.Time) {
	register, ok := r.Registers[f.Key]
	if !ok {
		register.Encoding = f.Encoding
	}
	register.Epoch = epochAfter(register.Epoch, now)
	register.Floor = register.next(f.Range) + skip
	for _, c := range f.Campaigns {
		if _, recorded := register.Campaigns[c.Name]; !recorded {
			register.Forgotten = sortedSet(register.Forgotten, []string{c.Name})
		}
	}
	r.setRegister(f.Key, register)
	for _, bitmap := range slices.Concat(register.opened(f.Key), slices.Collect(maps.Keys(r.Tallies))) {
		tally := r.Tallies[bitmap]
		tally.Progress, tally.Loss, tally.Settled = Progress{Epoch: epochAfter(tally.Epoch, now)}, token, false
		r.setTally(bitmap, tally)
	}
}

// sortedSet returns the union of two lists, and changes neither.
func sortedSet[T cmp.Ordered](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
