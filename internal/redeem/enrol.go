package redeem

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ordinal-operator/ordinal/internal/code"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// A Format is what an operator wants on record.
type Format struct {
	Key string
	Encoding
	// Range bounds the numbers of campaigns that are not adopted.
	Range     seq.Range
	Campaigns []Campaign
	// History says that its codes are spent in a history, and Prefix is what they are printed with now.
	History bool
	Prefix  code.Word
}

// A Campaign is one of a Format's.
type Campaign struct {
	Name string `json:"name"`
	// Of Run, only the count matters unless the campaign is adopted.
	code.Run
	Adopted bool  `json:"adopted,omitempty"`
	Spent   Spans `json:"spent,omitempty"`
	code.Schedule
	code.Terms
	// Pin is the first number that the campaign must have, if a person has said so.
	Pin *int64 `json:"pin,omitempty"`
}

// ErrNeedsPin is why a campaign that may have been forgotten gets no numbers.
var ErrNeedsPin = errors.New("it was declared when a loss was accepted and is on no record, so with other numbers its printed codes would verify as another campaign's. " +
	`Set spec.first to the number of its first code, which "ordinal codes --inspect CODE" gives. If it never had codes, create it under another name`)

func (f Format) bitmaps() (all []Bitmap) {
	for _, c := range f.Campaigns {
		all = append(all, BitmapOf(f.Key, c.Name))
	}
	return all
}

// adoption is the digest of the spent codes of a campaign that is adopted. It is a stored format.
func (c Campaign) adoption() string {
	if !c.Adopted {
		return ""
	}
	sum := sha256.Sum256(fmt.Append(nil, c.Spent.joined()))
	return hex.EncodeToString(sum[:8])
}

// Place returns the run that a campaign has, or else the one that it would take now.
func (r Register) Place(c Campaign, within seq.Range) (code.Run, error) {
	if e, ok := r.Campaigns[c.Name]; ok {
		if e.Count > 0 && (c.Count != e.Count || c.Adopted && c.Run != e.Run) {
			return e.Run, conflictf("a campaign of this name took %d numbers from %d with tag %d; restore its count and adopt, or use another name", e.Count, e.First, e.Tag)
		}
		if e.Count > 0 && c.Pin != nil && *c.Pin != e.First {
			return e.Run, conflictf("first: this campaign is on record with the numbers from %d; set first to that, or remove it", e.First)
		}
		// The bitmap began with the spent codes, so a code that is added to them later would still be good.
		if e.Adopted != "" && c.Adopted && e.Adopted != c.adoption() {
			return e.Run, conflictf("adopt.redeemed cannot change once a campaign has been enabled; restore it, and redeem the codes that it should have listed")
		}
		return e.Run, nil
	}
	if c.Adopted {
		if other, clash := r.overlapping(c.Name, c.Run); clash {
			return c.Run, conflictf("adopt: some of these numbers belong to the campaign %q; delete this campaign, and create it with others", other)
		}
		return c.Run, nil
	}
	if c.Pin != nil {
		return r.placePinned(c.Name, code.Run{First: *c.Pin, Count: c.Count}, within)
	}
	if slices.Contains(r.Forgotten, c.Name) && c.PublicCode == "" { // A word does not depend on its number.
		return code.Run{}, ErrNeedsPin
	}
	run := code.Run{First: r.next(within), Count: c.Count}
	if left := max(0, int64(within.Max)-run.First+1); left < run.Count {
		return run, conflictf("the format has %d numbers left and this campaign needs %d; raise its max, or delete this campaign and create a smaller one", left, run.Count)
	}
	return run, nil
}

func (r Register) placePinned(name string, run code.Run, within seq.Range) (code.Run, error) {
	if other, clash := r.overlapping(name, run); clash {
		return run, conflictf("first: some of the %d numbers from %d belong to the campaign %q; correct first", run.Count, run.First, other)
	}
	if run.First < int64(within.Start) || run.End()-1 > int64(within.Max) {
		return run, conflictf("first: the %d numbers from %d are not all within the format's %d to %d; correct first", run.Count, run.First, within.Start, within.Max)
	}
	return run, nil
}

// next returns the first number above all that campaigns have taken, or may have.
func (r Register) next(within seq.Range) int64 {
	return max(int64(within.Start), r.Floor, r.end())
}

// Wants reports whether a campaign should have numbers. One that is paused may have been enabled in a past that is forgotten.
func (r Register) Wants(c Campaign) bool {
	return c.State == code.StateEnabled || c.State == code.StatePaused && slices.Contains(r.Forgotten, c.Name)
}

// take gives each campaign that wants one its run, first those that name their own. One that does not fit is left out, and Place says why.
func (r Register) take(f Format) {
	for _, fixed := range []bool{true, false} {
		for _, c := range f.Campaigns {
			e, taken := r.Campaigns[c.Name]
			if (c.Adopted || c.Pin != nil) != fixed || !taken && !r.Wants(c) {
				continue
			}
			if !taken {
				e.Delivery, e.PublicCode = c.Delivery, c.PublicCode
			}
			// An entry of the first release has no digest, and gets the one that it is first seen with.
			if run, err := r.Place(c, f.Range); err == nil && run.Count > 0 {
				e.Run, e.Adopted = run, cmp.Or(e.Adopted, c.adoption())
				r.Campaigns[c.Name] = e
			}
		}
	}
}

// Rehearse returns the record that f would have if it had none before.
func (f Format) Rehearse() (r Record) {
	_ = r.editRegister(f.Key, f.Encoding, func(register *Register) error { // an empty record contradicts nothing
		register.take(f)
		return nil
	})
	return r
}

// noteEnds records when campaigns end, and those that have.
func (r Register) noteEnds(f Format, now time.Time) {
	for _, c := range f.Campaigns {
		e, ok := r.Campaigns[c.Name]
		if !ok && c.State != code.StateEnded {
			continue
		}
		e.Ended = e.Over(now) || c.State == code.StateEnded
		if endsAt := max(0, c.EndsAt.Unix()); !e.Ended && e.EndsAt != endsAt {
			e.EndsAt, e.Revision = endsAt, e.Revision+1
		}
		r.Campaigns[c.Name] = e
	}
}

// Enrol gives each enabled campaign its run of numbers and its bitmap, exactly once, and brings the ledger and the
// store's copy of it into agreement. It may be cut short at any step and run again. Serve only what the ledger then holds as opened.
// The copy is the first to learn that a format has history, so once the ledger knows, a cluster that is rebuilt will too.
// It takes no numbers unless a place vouches: an empty record may only have forgotten which are taken.
func (k *Keeper) Enrol(ctx context.Context) error {
	c, now := k.keeping.Load(), k.clock.Now()
	f := c.Format
	// An end is recorded even while the store is down. A new format is not: only the store may know that its Secret is wrong.
	_, err := c.Ledger.Update(ctx, Selection{Registers: true}, func(r *Record) error {
		if _, ok := r.Registers[f.Key]; !ok {
			return r.Check(f.Key, f.Encoding)
		}
		return r.editRegister(f.Key, f.Encoding, func(register *Register) error {
			register.noteEnds(f, now)
			return nil
		})
	})
	if err != nil {
		return err
	}
	if err := k.merge(ctx); err != nil {
		return err
	}
	k.mu.Lock()
	known := k.known.Registers[f.Key]
	k.mu.Unlock()
	taken, err := f.update(ctx, c.Copy, func(r *Register) error {
		err := r.merge(known)
		if refusal := r.CheckHistory(f); refusal != nil {
			return refusal
		}
		if f.History {
			r.noteHistory()
		}
		r.Epoch = cmp.Or(r.Epoch, epochAfter(0, now))
		r.take(f)
		r.allow(f)
		r.noteEnds(f, now)
		return err
	})
	if err != nil {
		return err
	}
	heads, err := f.open(ctx, c.Bitmaps, taken)
	if err != nil {
		return err
	}
	if _, err := f.update(ctx, c.Copy, func(r *Register) error { return r.merge(taken) }); err != nil {
		return err
	}
	return k.update(ctx, func(record *Record) error {
		for bitmap, head := range heads {
			if _, ok := record.Tallies[bitmap]; !ok {
				record.setTally(bitmap, Tally{Head: head, Settled: true}) // no replica has a lease to wait out
			}
		}
		return record.editRegister(f.Key, f.Encoding, func(r *Register) error { return r.merge(taken) })
	})
}

func (f Format) update(ctx context.Context, l Ledger, edit func(*Register) error) (Register, error) {
	record, err := l.Update(ctx, Selection{Registers: true}, func(r *Record) error { return r.editRegister(f.Key, f.Encoding, edit) })
	return record.Registers[f.Key], err
}

// open creates the bitmaps of the campaigns that never had one, marks them in r, and returns their heads.
func (f Format) open(ctx context.Context, store Store, r Register) (map[Bitmap]Head, error) {
	heads := map[Bitmap]Head{}
	for _, c := range f.Campaigns {
		e := r.Campaigns[c.Name]
		if _, misfit := r.Place(c, f.Range); misfit != nil || e.Opened || e.Count == 0 {
			continue
		}
		head, err := f.openOne(ctx, store, c, r.Epoch)
		if err != nil {
			return nil, err
		}
		if e.Opened, e.NoBitmap = true, f.History && head.Epoch == 0; e.hasBitmap() {
			heads[BitmapOf(f.Key, c.Name)] = head
		}
		r.Campaigns[c.Name] = e
	}
	return heads, nil
}

// openOne returns the head of a campaign's bitmap. With history it creates one only to hold the spent codes of an adoption.
// It looks for one all the same, since a campaign that the records have forgotten may have left it.
func (f Format) openOne(ctx context.Context, store Store, c Campaign, epoch int64) (Head, error) {
	bitmap := BitmapOf(f.Key, c.Name)
	if !f.History || c.Adopted {
		if err := store.Open(ctx, bitmap, epoch, c.Spent.Pages()); err != nil {
			return Head{}, err
		}
	}
	head, _, err := store.Apply(ctx, bitmap, Head{}, nil)
	return head, err
}

// joined returns s with stretches that touch made one, so that "1", "2" and "1-2" are the same.
func (s Spans) joined() (joined Spans) {
	for pair := range slices.Chunk(s, 2) {
		if pair[0] == 0 && len(joined) > 0 {
			joined[len(joined)-1] += pair[1]
		} else {
			joined = append(joined, pair...)
		}
	}
	return joined
}
