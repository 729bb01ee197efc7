package eventlog

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// Losses returns those that are over, oldest first. The list only grows, through later losses too.
func (tx *Tx[T]) Losses() []PastLoss {
	if _, open := tx.OpenLoss(); open {
		return tx.losses[:len(tx.losses)-1]
	}
	return tx.losses
}

// OpenLoss returns the loss that the log has gone on from, and that nobody has accepted yet.
func (tx *Tx[T]) OpenLoss() (Loss, bool) {
	if len(tx.losses) == 0 {
		return Loss{}, false
	}
	last := tx.losses[len(tx.losses)-1]
	return Loss{Token: last.Token, Missing: tx.head.Missing}, last.AcceptedAt.IsZero()
}

// Doubts reports whether a loss has left an event in force that may contradict one that was lost. See Config.KeepsDoubted.
func (tx *Tx[T]) Doubts(p Place) bool {
	return slices.ContainsFunc(tx.losses, func(loss PastLoss) bool {
		return p.Epoch < loss.Epoch && loss.Doubted[0] <= p.Position && p.Position <= loss.Doubted[1]
	})
}

// holds reports whether the store has a mark, or has on record that it lacks it.
func (tx *Tx[T]) holds(m Mark) (bool, error) {
	if tx.head.Epoch < m.Epoch {
		return false, nil // It may have the event, but has yet to go on from the answer that raised the mark's epoch.
	}
	if _, open := tx.OpenLoss(); open && tx.losses[len(tx.losses)-1].Replaces == m.Digest {
		return true, nil
	}
	return tx.has(m)
}

// lastConfirmed returns the latest event that is proved to have been confirmed. Every mark that the store's copy of the ledger
// has held was, so after a restore of the whole database this is the last event that any caller had seen by then.
func (tx *Tx[T]) lastConfirmed(copied Mark) (*event[T], error) {
	if has, err := tx.has(copied); err != nil || has && copied.Length > tx.head.Confirmed {
		return tx.events[copied.Length], err
	}
	return tx.event(tx.head.Confirmed)
}

// reckon compares the ledger with an event that was once confirmed. It returns the losses that either knows, and how much the event lacks.
func (tx *Tx[T]) reckon(kept *event[T], ledger Record) (losses []PastLoss, missing int64, _ error) {
	listing, err := tx.event(kept.LossesAt)
	if err != nil {
		return nil, 0, err
	}
	// The owner counts its way through the event's list, so that one keeps its order. Unless the ledger was lost too, it is a part of the ledger's.
	losses, shared := slices.Clone(listing.Losses), kept.Count
	for i, loss := range losses {
		if j := slices.IndexFunc(ledger.Losses, loss.is); j < 0 {
			shared = min(shared, loss.Kept)
		} else if loss.AcceptedAt.IsZero() {
			losses[i] = ledger.Losses[j]
		}
	}
	for _, loss := range ledger.Losses {
		if !slices.ContainsFunc(listing.Losses, loss.is) {
			// The log has since gone on from another event, so this one may be on a branch that it has left.
			losses, shared = append(losses, loss), min(shared, loss.Kept)
		}
	}
	if ledger.Mark.isGuess() { // A person's guess is on top of all that the store shows.
		return losses, ledger.Mark.Missing + max(ledger.Mark.Count, kept.Count, tx.head.Count+tx.head.Missing) - kept.Count, nil
	}
	return losses, ledger.Mark.Missing + max(0, ledger.Mark.Count-shared), nil
}

func (l PastLoss) is(other PastLoss) bool { return l.Token == other.Token && l.Epoch == other.Epoch }

// goOnFrom keeps rule 5. It opens the ledger's loss, and first files every key as it was at an earlier event, unless it keeps what is in doubt.
func (tx *Tx[T]) goOnFrom(kept *event[T], ledger Record, keepDoubted bool) error {
	losses, missing, err := tx.reckon(kept, ledger)
	if err != nil {
		return err
	}
	loss := PastLoss{Token: ledger.Loss, Epoch: epochAfter(max(tx.head.Epoch, ledger.Mark.Epoch), tx.now), Replaces: ledger.Mark.Digest, Kept: kept.Count, Since: kept.At}
	if last := len(losses) - 1; last >= 0 && losses[last].AcceptedAt.IsZero() && losses[last].Since.Before(loss.Since) {
		loss.Since = losses[last].Since // what that one took is still missing
	}

	tx.known.Mark = kept.mark()
	count := kept.Count
	switch whole, err := tx.has(ledger.Mark); {
	case err != nil:
		return err
	case whole: // A person has answered that nothing is missing, and the store bears them out. Only the epoch changes.
		count, missing = tx.head.Count, tx.head.Missing
	case keepDoubted:
		count, loss.Doubted = tx.head.Count, [2]int64{kept.Position + 1, tx.head.Position}
	default:
		if err := tx.takeBack(kept.Position); err != nil {
			return err
		}
	}
	e := tx.successor()
	e.Epoch, e.Count, e.Missing, e.Horizon = loss.Epoch, count, missing, max(e.Horizon, ledger.Mark.Horizon)
	e.Losses = slices.Concat(losses, []PastLoss{loss})
	return tx.push(e)
}

// takeBack undoes the events after a position. It appends what they replaced, so they stay in the chain for an auditor to see.
func (tx *Tx[T]) takeBack(position int64) error {
	var items []Item
	for p := position + 1; p <= tx.head.Position; p++ {
		items = append(items, eventItem(p))
	}
	if err := tx.fetch(items); err != nil {
		return err
	}
	was := map[Key]int64{}
	for p := tx.head.Position; p > position; p-- {
		e, err := tx.event(p)
		if err != nil {
			return err
		}
		for _, f := range e.Filed {
			was[f.Key] = f.Was
		}
	}
	keys := slices.Sorted(maps.Keys(was))
	if err := tx.fetch(itemsOf(keys)); err != nil {
		return err
	}
	for _, key := range keys {
		replaced, err := tx.event(was[key])
		if err == nil {
			err = tx.Append(Event[T]{Data: replaced.Data, Keys: []Key{key}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// accept closes the open loss.
func (tx *Tx[T]) accept() error {
	e := tx.successor()
	e.Losses = slices.Clone(tx.losses)
	loss := &e.Losses[len(e.Losses)-1]
	loss.AcceptedAt, loss.Skipped, loss.Horizon, e.Missing = tx.now, e.Missing, e.Horizon, 0
	return tx.push(e)
}

// epochAfter uses the clock, so that an epoch is also above those that every place has forgotten.
func epochAfter(epoch int64, now time.Time) int64 { return max(epoch+1, now.Unix()) }

// answer applies a person's answer to the loss of both places. It gives the ledger a mark that no store holds, and so makes
// an ordinary loss of it, which the same token accepts. Even with no skip the epoch is new, since events may have been forgotten
// that hand nothing out, and marks can be compared only along one chain.
func (c *Config) answer(r *Record, now time.Time) {
	r.Loss, r.Mark.Epoch = c.AcceptLoss, epochAfter(r.Mark.Epoch, now)
	if m := r.Mark; *c.Skip > 0 {
		r.Mark = Mark{Epoch: m.Epoch, Digest: Digest(c.AcceptLoss), Count: m.Count, Missing: m.Missing + *c.Skip, Horizon: max(m.Horizon, c.Horizon())}
	}
}

// isGuess reports whether answer made m.
func (m Mark) isGuess() bool { return m.Length == 0 && m.Digest != "" }

// repair takes the next step through a loss, and confirms it. Callers who come at once share it.
func (l *Log[T]) repair([]struct{}) error {
	c, step := l.config.Load(), l.acceptLoss
	if l.lastOutcome().lacking {
		step = l.goOn
	}
	if err := step(context.Background(), c); err != nil && !errors.Is(err, errStale) {
		return err
	}
	return l.confirm(context.Background(), nil)
}

func (l *Log[T]) goOn(ctx context.Context, c *Config) error {
	copied, err := l.readCopy(ctx, c)
	if err != nil {
		return err
	}
	ctx, cancel := l.clock.WithTimeout(ctx, c.Keeping.Timeout+ledgerTimeout)
	defer cancel()
	return c.Store.Update(ctx, func(rows Rows) ([]Row, error) {
		// The ledger is read under the store's lock. Otherwise another process could have been through all of this meanwhile.
		ledger, err := read(ctx, c.Keeping.Ledger)
		if err != nil || !ledger.Vouches() || ledger.Content.Loss == "" {
			return nil, err
		}
		tx, err := newTx[T](ctx, rows, l.now(), ledger.Content, nil)
		if err != nil {
			return nil, err
		}
		if holds, err := tx.holds(ledger.Content.Mark); holds || err != nil {
			return nil, err
		}
		kept, err := tx.lastConfirmed(copied.Content.Mark)
		if err == nil {
			err = tx.goOnFrom(kept, ledger.Content, c.KeepsDoubted)
		}
		if err != nil {
			return nil, err
		}
		return tx.changes()
	})
}

func (l *Log[T]) acceptLoss(ctx context.Context, c *Config) error {
	return l.update(ctx, c, nil, func(tx *Tx[T]) error {
		if loss, open := tx.OpenLoss(); open && loss.Token == c.AcceptLoss {
			return tx.accept()
		}
		return nil
	})
}

// readCopy returns the store's copy of the ledger, if there is one.
func (l *Log[T]) readCopy(ctx context.Context, c *Config) (recovery.Entry[Record], error) {
	ctx, cancel := l.clock.WithTimeout(ctx, c.Keeping.Timeout)
	defer cancel()
	copied, err := read(ctx, c.Keeping.Store.Copy)
	if errors.Is(err, recovery.ErrNoRights) {
		return recovery.Entry[Record]{}, nil
	}
	return copied, err
}

func read(ctx context.Context, place recovery.Place[Record]) (recovery.Entry[Record], error) {
	return place.Update(ctx, seq.AllKeys, func(*recovery.Entry[Record]) error { return nil })
}
