package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordinal-operator/ordinal/internal/batch"
	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

const (
	// maxTries bounds one call. A restart of the store costs a try, and so does each step through a loss.
	maxTries = 5
	// trustFor is how long a comparison of the store with the ledger lets a process append without another.
	trustFor = time.Second
)

// errStale means that the store is not as this process last found it, and that nothing which rests on that may be shown.
var errStale = errors.New("the store keeps changing its history, as when several primaries share one address")

// A Log is one process's way to one log, whose events hold a T. The JSON of T is a stored format.
type Log[T any] struct {
	// name is this process's among the leases.
	name   string
	keeper *recovery.Keeper[Record]
	clock  seq.Clock
	random func() uint32
	config atomic.Pointer[Config]

	changes   *batch.Batcher[*call[T]]
	exchanges *batch.Batcher[*receipt]
	repairs   *batch.Batcher[struct{}]
	origins   *batch.Batcher[struct{}]
	// lastCycle belongs to the changes, and lookedAt to Tend.
	lastCycle cycle
	lookedAt  time.Time

	mu sync.Mutex
	// known is all that the ledger has held while it vouched. origin is waiting to be added to that.
	known  Record
	origin json.RawMessage
	last   outcome
	// pacedAt is when this process last moved the mark, or found that it could not.
	pacedAt time.Time
	shown   shown
	// stopping is set once this process has given up its lease.
	stopping bool
}

// New returns the log with a name. Configure it before use.
func New[T any](name string, members *recovery.Members, clock seq.Clock, random func() uint32) *Log[T] {
	l := &Log[T]{keeper: recovery.NewKeeper(MemberOf(name), members, rules{}, clock, random), clock: clock, random: random}
	l.name = seq.Token(random)
	l.changes, l.exchanges = batch.New(clock, l.commit), batch.New(clock, l.exchange)
	l.changes.Gather = l.gather
	l.repairs, l.origins = batch.New(clock, l.repair), batch.New(clock, l.noteOrigin)
	return l
}

// Configure gives the log a new plan.
func (l *Log[T]) Configure(c Config) {
	c.Keeping.Ledger = keptLedger[T]{c.Keeping.Ledger, l}
	c.Keeping.HasData = func(ctx context.Context, _ Record) (bool, error) { return l.hasEvents(ctx, &c) }
	c.Keeping.Sound = func(ctx context.Context, ledger Record) (recovery.Soundness, error) { return l.sound(ctx, &c, ledger) }
	if c.AcceptLoss != "" && c.Skip != nil {
		c.Keeping.Answer = &recovery.Answer[Record]{Loss: c.AcceptLoss, Apply: func(r *Record, _ bool) { c.answer(r, l.clock.Now()) }}
	}
	l.keeper.Configure(c.Keeping)
	l.config.Store(&c)
}

// A Change looks at a log, and may append to it.
type Change[T any] struct {
	// Reads are the keys that it is likely to get. Those of concurrent changes are fetched together.
	Reads []Key
	// Repairs lets it run while a loss is open.
	Repairs bool
	// Hasty lets it be answered on the lease while the ledger is down.
	Hasty bool
	// Apply may run several times, and on another goroutine. What it has appended stays, even if it then returns an error.
	// Use what it leaves behind only if Append returns nil.
	Apply func(*Tx[T]) error
}

// A call is a change on its way, and its outcome.
type call[T any] struct {
	Change[T]
	// refusal is what Apply said. failure is why that may not be passed on.
	refusal, failure error
	// seen is where its transaction ended.
	seen *sighting
}

// Append runs a change, and returns its error once all that it has seen and added is confirmed.
// After any other error, its events may or may not be in the log.
func (l *Log[T]) Append(ctx context.Context, change Change[T]) error {
	return l.confirmed(ctx, change, func() (*call[T], error) {
		if l.config.Load().Origin != nil && l.ledger().Origin == nil {
			if err := l.origins.Do(ctx, struct{}{}); err != nil {
				return nil, err
			}
		}
		c := &call[T]{Change: change}
		if err := l.changes.Do(ctx, c); err != nil {
			return nil, err
		}
		switch {
		case !errors.Is(c.failure, errOnLease):
			return c, c.failure
		case change.Hasty:
			return c, nil
		}
		return c, l.confirm(ctx, c.seen.end())
	})
}

// View runs look, which must not append, and returns its error once all that it has seen is confirmed. It may run it several times.
func (l *Log[T]) View(ctx context.Context, look func(*Tx[T]) error) error {
	return l.confirmed(ctx, Change[T]{}, func() (*call[T], error) {
		c, known, shown := &call[T]{Change: Change[T]{Apply: look}}, l.ledger(), l.lastShown()
		err := l.view(ctx, l.config.Load(), func(ctx context.Context, rows Rows) error {
			tx, err := l.begin(ctx, rows, known, shown, nil)
			if err != nil {
				return err
			}
			c.run(tx)
			c.seen = tx.sighting()
			return tx.failure
		})
		if err != nil {
			return nil, err
		}
		return c, l.confirm(ctx, c.seen.end())
	})
}

func (c *call[T]) run(tx *Tx[T]) {
	if loss, open := tx.OpenLoss(); open && !c.Repairs {
		c.refusal = loss
	} else {
		c.refusal = c.Apply(tx)
	}
}

// confirmed runs a transaction that ends once it is confirmed. If the store turns out to have lost it, no caller has seen it, so it is simply run again.
func (l *Log[T]) confirmed(ctx context.Context, change Change[T], transact func() (*call[T], error)) error {
	for range maxTries {
		if err := l.admit(ctx, change); err != nil {
			return err
		}
		c, err := transact()
		if err == nil {
			return c.refusal
		}
		if !errors.Is(err, errStale) {
			return err
		}
		l.distrust()
	}
	return errStale
}

// admit returns why the log is stopped, if it is. It first takes whichever steps through a loss are called for.
func (l *Log[T]) admit(ctx context.Context, change Change[T]) error {
	confirm, repairs := l.confirm, change.Repairs
	if change.Hasty {
		confirm = l.confirmOrLease
	}
	// A refusal is never repeated from memory, since the store may just have been restored.
	if f := l.lastOutcome(); f.config != l.config.Load() || f.failure != nil || f.loss.Token != "" || l.clock.Now().Sub(f.at).Abs() >= trustFor {
		if err := confirm(ctx, nil); err != nil && !errors.Is(err, errOnLease) {
			return err
		}
	}
	for range maxTries {
		f := l.lastOutcome()
		switch accepted := f.loss.Token == l.config.Load().AcceptLoss; {
		case f.loss.Token == "", repairs && !accepted && !f.lacking && !f.loss.BothPlaces:
			return nil
		case f.loss.BothPlaces, !repairs && !accepted:
			return f.loss
		}
		if err := l.repairs.Do(ctx, struct{}{}); err != nil {
			return err
		}
	}
	return errStale
}

func (l *Log[T]) update(ctx context.Context, c *Config, reads []Key, change func(*Tx[T]) error) error {
	ctx, cancel := l.clock.WithTimeout(ctx, c.Keeping.Timeout)
	defer cancel()
	known, shown := l.ledger(), l.lastShown()
	return c.Store.Update(ctx, func(rows Rows) ([]Row, error) {
		tx, err := l.begin(ctx, rows, known, shown, reads)
		if err == nil {
			err = change(tx)
		}
		if err != nil {
			return nil, err
		}
		return tx.changes()
	})
}

func (l *Log[T]) view(ctx context.Context, c *Config, look func(context.Context, Rows) error) error {
	ctx, cancel := l.clock.WithTimeout(ctx, c.Keeping.Timeout)
	defer cancel()
	return c.Store.View(ctx, func(rows Rows) error { return look(ctx, rows) })
}

// begin keeps rule 3.
func (l *Log[T]) begin(ctx context.Context, rows Rows, known Record, shown shown, reads []Key) (*Tx[T], error) {
	if _, run := rows.Head(); run != l.lastOutcome().run {
		return nil, errStale
	}
	return l.read(ctx, rows, known, shown, reads)
}

// read gives errStale unless the store has all that this process knows of. known and shown must be from before the transaction
// began, or the store could be behind them with nothing lost.
func (l *Log[T]) read(ctx context.Context, rows Rows, known Record, shown shown, reads []Key) (*Tx[T], error) {
	tx, err := newTx[T](ctx, rows, l.now(), known, append(itemsOf(reads), eventItem(shown.head.Length)))
	if errors.Is(err, ErrDamaged) {
		return nil, errStale // the comparison with the ledger will call it a loss
	} else if err != nil {
		return nil, err
	}
	// Both events have been fetched, so neither call fails.
	has, _ := tx.has(known.Mark)
	if lacks, _ := tx.lacks(shown); lacks || !has || tx.head.Epoch != known.Mark.Epoch {
		return nil, errStale
	}
	return tx, tx.Prefetch(reads...)
}

// noteOrigin has the ledger keep the owner's origin, unless it has one.
func (l *Log[T]) noteOrigin([]struct{}) error {
	if l.ledger().Origin != nil {
		return nil
	}
	c := l.config.Load()
	ctx, cancel := l.clock.WithTimeout(context.Background(), c.Keeping.Timeout+ledgerTimeout)
	defer cancel()
	origin, err := c.Origin(ctx)
	if err != nil {
		return err
	}
	l.mu.Lock()
	l.origin = origin
	l.mu.Unlock()
	return l.confirm(context.Background(), nil)
}

// now is in the form that events keep.
func (l *Log[T]) now() time.Time { return l.clock.Now().UTC().Truncate(time.Millisecond) }

func (l *Log[T]) ledger() Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.known
}
