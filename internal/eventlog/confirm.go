package eventlog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

const (
	// ledgerTimeout limits one call to the ledger.
	ledgerTimeout = 5 * time.Second
	// lookEvery is how often an idle process looks at the store, so that status shows a loss before a caller meets it.
	lookEvery  = 5 * time.Second
	lossPrefix = "loss-"
)

// An outcome is how the last comparison of the store with the ledger ended.
type outcome struct {
	// config is the one that it was made under. It is nil if the store has been seen to change since.
	config *Config
	// The lease runs from when it began, since the ledger's word may be that old however late it came.
	began, at time.Time
	lease     time.Duration
	run       Run
	// loss has a token if the log is stopped. lacking says that the log has yet to go on from that loss.
	loss    Loss
	lacking bool
	// failure is why there was no comparison.
	failure error
}

func (l *Log[T]) lastOutcome() outcome {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last
}

func (l *Log[T]) distrust() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.last.config = nil
}

// A sighting is where a transaction saw the log end.
type sighting struct {
	head Mark
	// readIn is the store's run, if the transaction appended nothing.
	readIn Run
	// from, if set, is a mark that the same transaction found in the chain. The rest is then what it found besides.
	from   *Mark
	losses []PastLoss
	outcome
}

func (tx *Tx[T]) sighting() *sighting {
	s := &sighting{head: tx.head.mark(), from: &tx.known.Mark, losses: tx.losses}
	if _, s.run = tx.rows.Head(); len(tx.appended) == 0 {
		s.readIn = s.run
	}
	if loss, open := tx.OpenLoss(); open {
		s.loss = loss
	}
	return s
}

// end returns a sighting that only a new look at the store can confirm.
func (s *sighting) end() *sighting { return &sighting{head: s.head, readIn: s.readIn} }

// mayBeConfirmedIn reports whether a store in some run can confirm s. A server that is behind has a part of the true chain, so what was
// only read from it would pass on any other. New events would not, and their transaction must not be run again if it took effect.
func (s *sighting) mayBeConfirmedIn(run Run) bool { return s.readIn == "" || s.readIn == run }

// A receipt asks whether the events of a sighting are confirmed. The exchange fills in the answer.
type receipt struct {
	*sighting
	confirmed bool
}

// confirm compares the store with the ledger, and moves the mark to its end. It returns errStale if that has not confirmed
// all that was seen. seen may be nil.
func (l *Log[T]) confirm(ctx context.Context, seen *sighting) error {
	r := &receipt{sighting: seen}
	if err := l.exchanges.Do(ctx, r); err != nil {
		return err
	}
	if seen != nil && !r.confirmed {
		return errStale
	}
	return nil
}

// errLacking ends an update of the keeper that would not look at the store.
var errLacking = errors.New("the store lacks the ledger's mark")

// exchange is the only code that updates the keeper, and never runs twice at once.
func (l *Log[T]) exchange(receipts []*receipt) error {
	c := l.config.Load()
	l.keepPace(c)
	began := l.clock.Now()
	ctx, cancel := l.clock.WithTimeout(context.Background(), 2*ledgerTimeout+c.Keeping.Timeout)
	defer cancel()
	f, err := l.merge(ctx, c, receipts, false)
	if errors.Is(err, errLacking) {
		// Only a full merge takes the store's stamp away, and leaves its copy as evidence of how far it had come.
		l.keeper.Doubt()
		l.distrust() // The lease ends here, even if the ledger fails before it has the loss on record.
		f, err = l.merge(ctx, c, receipts, true)
	}
	switch held, isHeld := errors.AsType[recovery.Held](err); {
	case isHeld:
		f, err = outcome{loss: Loss{Token: held.Token, BothPlaces: true, Age: held.Age()}}, nil
	case errors.Is(err, recovery.ErrAnotherKeeper):
		err = ErrAnotherKeeper
	case f.lacking && errors.Is(err, seq.ErrCopy):
		err = nil // The ledger has the loss on record.
	}
	for _, r := range receipts {
		r.confirmed = r.confirmed && !f.lacking && !f.loss.BothPlaces
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil || f.loss.Token != "" {
		l.pacedAt = l.clock.Now()
	}
	if l.last.failure = err; err == nil {
		f.config, f.began, f.at = c, began, l.clock.Now()
		l.last = f
	}
	return err
}

// merge is one update of the keeper. full says that it will compare the store with the ledger itself.
func (l *Log[T]) merge(ctx context.Context, c *Config, receipts []*receipt, full bool) (f outcome, _ error) {
	var unreported error
	_, err := l.keeper.Update(ctx, seq.NoKeys, func(r *Record) (err error) {
		l.mu.Lock()
		r.Merge(l.known) // a ledger that was lost gets back what this process remembers
		origin := l.origin
		l.mu.Unlock()
		if f, unreported = (outcome{}), nil; !r.vouched {
			l.distrust() // A lease is from a ledger that vouches.
			return nil
		}
		r.Merge(Record{Origin: origin})
		defer func() {
			if f.lease = l.renew(c, r, f.run); !f.lacking && f.loss.Token == "" {
				unreported = r.unreported(f.run)
			}
		}()
		if f, err = l.compare(ctx, c, r, receipts); err != nil || !f.lacking {
			return err
		}
		if !full {
			return errLacking
		}
		// It may be the ledger that went back, to a mark from before a loss. The copy then has a later one.
		// A copy of an earlier term is another matter: if it is further, it is a backup from a time that this ledger never knew.
		copied, err := l.readCopy(ctx, c)
		if err != nil {
			return err
		}
		if r.Mark.behind(copied.Content.Mark) && copied.Claim.Term >= r.term {
			r.Merge(copied.Content)
			if f, err = l.compare(ctx, c, r, receipts); err != nil || !f.lacking {
				return err
			}
		}
		if r.Loss == "" {
			r.Loss = lossPrefix + seq.Token(l.random)
		}
		f.loss.Token = r.Loss
		f.loss.Missing, f.loss.Events, err = l.missing(ctx, c, *r, copied.Content.Mark)
		return err
	})
	return f, cmp.Or(err, unreported)
}

// compare keeps rule 2. It reads the store after the ledger, and its result is written only if the ledger has not changed since.
func (l *Log[T]) compare(ctx context.Context, c *Config, r *Record, receipts []*receipt) (f outcome, _ error) {
	if only := receipts[0]; len(receipts) == 1 && only.sighting != nil && only.from != nil && *only.from == r.Mark && r.Loss == "" {
		// Nobody else has moved the mark, so the transaction that asks has made the comparison already.
		l.moveMark(r, only.sighting)
		only.confirmed = true
		return only.outcome, nil
	}
	var heads []Item
	for _, receipt := range receipts {
		if receipt.sighting != nil {
			heads = append(heads, eventItem(receipt.head.Length))
		}
	}
	before := l.lastShown()
	err := l.view(ctx, c, func(ctx context.Context, rows Rows) error {
		_, f.run = rows.Head()
		shown := l.shownIn(f.run, before)
		tx, err := newTx[T](ctx, rows, l.now(), *r, slices.Compact(heads))
		if err != nil {
			return err
		}
		if holds, err := tx.holds(r.Mark); err != nil || !holds {
			f.lacking = true
			return err
		}
		if f.lacking, err = tx.lacks(shown); err != nil || f.lacking {
			shown.report(r, l.clock.Now(), l.random)
			return err
		}
		for _, receipt := range receipts {
			// In a later epoch, the events may be there and yet have been taken back.
			if receipt.confirmed = false; receipt.sighting != nil && receipt.head.Epoch == tx.head.Epoch && receipt.mayBeConfirmedIn(f.run) {
				receipt.confirmed, _ = tx.has(receipt.head) // all that it reads has been fetched
			}
		}
		seen := tx.sighting()
		f = seen.outcome
		l.moveMark(r, seen)
		return nil
	})
	if errors.Is(err, ErrDamaged) {
		f.lacking, err = true, nil
	}
	return f, err
}

func (l *Log[T]) moveMark(r *Record, to *sighting) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if to.head != r.Mark {
		l.pacedAt = l.clock.Now()
	}
	r.Mark, r.Losses, r.Loss = to.head, to.losses, ""
}

// missing returns what goOn would count as missing, and how many of the ledger's events lie beyond the last that is proved confirmed.
func (l *Log[T]) missing(ctx context.Context, c *Config, ledger Record, copied Mark) (missing, events int64, _ error) {
	err := l.view(ctx, c, func(ctx context.Context, rows Rows) error {
		tx, err := newTx[T](ctx, rows, l.now(), ledger, nil)
		if err != nil {
			return err
		}
		kept, err := tx.lastConfirmed(copied)
		if err == nil {
			events = max(0, ledger.Mark.Length-kept.Position)
			_, missing, err = tx.reckon(kept, ledger)
		}
		return err
	})
	if errors.Is(err, ErrDamaged) {
		return ledger.Mark.Count + ledger.Mark.Missing, ledger.Mark.Length, nil // nothing in the store can be built on
	}
	return missing, events, err
}

// sound reports whether the store may have a stamp.
func (l *Log[T]) sound(ctx context.Context, c *Config, ledger Record) (recovery.Soundness, error) {
	holds := false
	err := l.view(ctx, c, func(ctx context.Context, rows Rows) error {
		tx, err := newTx[T](ctx, rows, l.now(), ledger, nil)
		if err == nil {
			holds, err = tx.holds(ledger.Mark)
		}
		return err
	})
	switch {
	case holds:
		return recovery.Sound, err
	case errors.Is(err, ErrDamaged):
		return recovery.Unsound, nil
	}
	return recovery.Unsound, err
}

func (l *Log[T]) hasEvents(ctx context.Context, c *Config) (has bool, _ error) {
	err := l.view(ctx, c, func(_ context.Context, rows Rows) error {
		head, _ := rows.Head()
		has = len(head) > 0
		return nil
	})
	return has, err
}

// keptLedger is the ledger as the keeper sees it. It bounds each call, and notes each reading.
type keptLedger[T any] struct {
	place recovery.Place[Record]
	log   *Log[T]
}

func (k keptLedger[T]) Update(ctx context.Context, keys seq.Keys, edit func(*recovery.Entry[Record]) error) (recovery.Entry[Record], error) {
	ctx, cancel := k.log.clock.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	var refusal error
	entry, err := k.place.Update(ctx, keys, func(e *recovery.Entry[Record]) error {
		e.Content.vouched, e.Content.term = e.Vouches(), e.Claim.Term
		refusal = edit(e)
		e.Content.vouched, e.Content.term = false, 0
		return refusal
	})
	switch {
	case err != nil && refusal == nil:
		return entry, ledgerFailure{err}
	case err == nil && entry.Vouches():
		k.log.mu.Lock()
		defer k.log.mu.Unlock()
		k.log.known.Merge(entry.Content)
	}
	return entry, err
}
