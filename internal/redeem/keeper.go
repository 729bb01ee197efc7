package redeem

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// keeperLedgerTimeout keeps a ledger that hangs from holding up the keeper's beat.
const keeperLedgerTimeout = 5 * time.Second

// ErrAnotherKeeper means that another ledger keeps the format, or did until a moment ago.
var ErrAnotherKeeper = errors.New("another ledger keeps these codes, as when a second cluster has the same manifest and store. " +
	"This one takes over when that one has stopped, or has been silent for a minute. To redeem from both, give both the same ledger.backend")

var errLifeChanged = errors.New("the store restarted while it was being read")

// Keeping is what a plan says of one format's two places.
type Keeping struct {
	Format Format
	// Ledger is the group's ledger of codes, and Copy is the one in the store that has the Bitmaps.
	Ledger, Copy Ledger
	Bitmaps      Store
	// AcceptLoss and Skip are a person's answer. The loss of both places needs both.
	AcceptLoss string
	Skip       *int64
	// Group has the rest. The keeper fills in its Ledger, Store.Copy, Answer, HasData and Sound.
	Group recovery.Config[Record]
}

// A Keeper applies the rules of package recovery to one code format. It earns the stamps of the format's ledger and store.
type Keeper struct {
	inner   *recovery.Keeper[Record]
	clock   seq.Clock
	keeping atomic.Pointer[Keeping]
	// turn holds one token, since the inner keeper's updates must not overlap.
	turn chan struct{}
	// tried is set once an update has ended, and stale asks for a full merge at the next Tend.
	tried, stale atomic.Bool

	mu sync.Mutex
	// known is all that a ledger has held while it vouched, and vouches says whether it did when it was last read.
	known   Record
	vouches bool
	refusal error
}

// NewKeeper returns the keeper of the format with a key. Configure it before use.
func NewKeeper(key string, members *recovery.Members, clock seq.Clock, random func() uint32) *Keeper {
	k := &Keeper{inner: recovery.NewKeeper(MemberOf(key), members, rules{}, clock, random), clock: clock, turn: make(chan struct{}, 1)}
	k.turn <- struct{}{}
	return k
}

// Configure gives the keeper a new plan.
func (k *Keeper) Configure(c Keeping) {
	c.Group.Ledger, c.Group.Store.Copy = keptLedger{k, &c}, keptCopy{k, &c}
	c.Group.HasData = func(ctx context.Context, _ Record) (bool, error) { return k.hasData(ctx, &c) }
	c.Group.Sound = func(ctx context.Context, ledger Record) (recovery.Soundness, error) { return k.sound(ctx, &c, ledger) }
	if c.AcceptLoss != "" && c.Skip != nil {
		c.Group.Answer = &recovery.Answer[Record]{Loss: c.AcceptLoss, Apply: func(r *Record, _ bool) { c.Format.answer(r, c.AcceptLoss, *c.Skip, k.clock.Now()) }}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.keeping.Store(&c)
	k.inner.Configure(c.Group)
}

// update applies edit to the format's part of the ledger. It succeeds only if that ledger vouches, and keeps the format.
func (k *Keeper) update(ctx context.Context, edit func(*Record) error) error {
	if err := k.clock.Wait(ctx, k.turn); err != nil {
		return err
	}
	defer func() { k.turn <- struct{}{} }()
	_, err := k.inner.Update(ctx, seq.AllKeys, func(r *Record) error {
		k.mu.Lock()
		_ = rules{}.Merge(r, k.known, recovery.IntoLedger) // a ledger that was lost gets back what this process remembers
		k.mu.Unlock()
		return edit(r)
	})
	k.mu.Lock()
	defer k.mu.Unlock()
	if ctx.Err() == nil {
		k.tried.Store(true)
	}
	switch held, isHeld := errors.AsType[recovery.Held](err); {
	case isHeld:
		k.refusal = Loss{Token: held.Token, BothPlaces: true, Age: held.Age()}
	case errors.Is(err, recovery.ErrAnotherKeeper):
		k.refusal = ErrAnotherKeeper
	case errors.Is(err, recovery.ErrUnsound):
		return nil // The store goes without its stamp. The ledger vouches, so the audits find whatever the store lacks.
	default:
		return err
	}
	return k.refusal
}

func (k *Keeper) merge(ctx context.Context) error {
	return k.update(ctx, func(*Record) error { return nil })
}

// Tend does the background work. Call it every recovery.TendEvery, from one loop.
func (k *Keeper) Tend(ctx context.Context) {
	if k.stale.Swap(false) {
		k.mu.Lock()
		k.inner.Configure(k.keeping.Load().Group)
		k.mu.Unlock()
	}
	k.inner.Tend(ctx, k.merge)
}

// Stop lets go of the format, so that another ledger need not wait a minute for it.
func (k *Keeper) Stop(ctx context.Context) error { return k.inner.Stop(ctx) }

// Refusal returns the Loss or ErrAnotherKeeper that stops the whole format, if one is known. It makes no call.
func (k *Keeper) Refusal() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.refusal
}

// Check is Refusal, but a process that has only just started first tries to find out.
func (k *Keeper) Check(ctx context.Context) error {
	if !k.tried.Load() {
		_ = k.merge(ctx) // a place that does not answer is no refusal
	}
	return k.Refusal()
}

// Standing reports on the format.
func (k *Keeper) Standing() recovery.Standing { return k.inner.Standing() }

// keptLedger is the format's ledger as the inner keeper sees it. It notes each reading.
type keptLedger struct {
	*Keeper
	*Keeping
}

func (l keptLedger) Update(ctx context.Context, keys seq.Keys, edit func(*recovery.Entry[Record]) error) (recovery.Entry[Record], error) {
	ctx, cancel := l.clock.WithTimeout(ctx, keeperLedgerTimeout)
	defer cancel()
	entry, err := PlaceOf(l.Ledger, l.Format.Key).Update(ctx, keys, edit)
	if err != nil {
		return entry, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.vouches = entry.Vouches(); l.vouches {
		l.known, l.refusal = rules{}.sum(l.known, entry.Content), nil
	}
	return entry, nil
}

// keptCopy is the store's copy as the inner keeper sees it.
//
// What a store vouches for includes its bitmaps. So while the ledger has no stamp, a reading includes their progress, and the
// ledger gets that in the same write as its stamp. Otherwise the store could lose redemptions just after, and nobody would know.
type keptCopy struct {
	*Keeper
	*Keeping
}

func (c keptCopy) Update(ctx context.Context, keys seq.Keys, edit func(*recovery.Entry[Record]) error) (recovery.Entry[Record], error) {
	entry, err := PlaceOf(c.Copy, c.Format.Key).Update(ctx, keys, edit)
	c.mu.Lock()
	ledgerVouches := c.vouches
	c.mu.Unlock()
	if err != nil || ledgerVouches || !entry.Vouches() {
		return entry, err
	}
	heads, err := c.heads(ctx, c.Keeping, entry.Content.Registers[c.Format.Key].opened(c.Format.Key))
	if err != nil {
		return entry, err
	}
	for bitmap, head := range heads {
		entry.Content.raise(bitmap, head.Progress)
	}
	again, err := c.readCopy(ctx, c.Keeping)
	if err == nil && (!again.Vouches() || again.Stamp != entry.Stamp) {
		err = errLifeChanged
	}
	return entry, err
}

func (k *Keeper) readCopy(ctx context.Context, c *Keeping) (recovery.Entry[Record], error) {
	ctx, cancel := k.clock.WithTimeout(ctx, c.Group.Timeout)
	defer cancel()
	return PlaceOf(c.Copy, c.Format.Key).Update(ctx, seq.AllKeys, func(*recovery.Entry[Record]) error { return nil })
}

func (k *Keeper) heads(ctx context.Context, c *Keeping, bitmaps []Bitmap) (map[Bitmap]Head, error) {
	var mu sync.Mutex
	heads := map[Bitmap]Head{}
	err := seq.ParallelLimit(k.clock, auditsAtOnce, bitmaps, func(b Bitmap) error {
		ctx, cancel := k.clock.WithTimeout(ctx, c.Group.Timeout)
		defer cancel()
		head, _, err := c.Bitmaps.Apply(ctx, b, Head{}, nil)
		mu.Lock()
		defer mu.Unlock()
		heads[b] = head
		return err
	})
	return heads, err
}

// hasData reports whether the first release has used the store for the format.
func (k *Keeper) hasData(ctx context.Context, c *Keeping) (bool, error) {
	copied, err := k.readCopy(ctx, c)
	return rules{}.Used(copied.Content), err
}

// sound reports whether the store may have a stamp: no loss is open, and each bitmap has been compared with the ledger in
// this life of the store. A campaign that is no longer declared has no redeemer to compare it. The copy gets its progress
// along with the stamp, so what it has lost is still found if it is declared again.
func (k *Keeper) sound(ctx context.Context, c *Keeping, ledger Record) (recovery.Soundness, error) {
	declared := c.Format.bitmaps()
	bitmaps := slices.DeleteFunc(ledger.Registers[c.Format.Key].opened(c.Format.Key), func(b Bitmap) bool { return !slices.Contains(declared, b) })
	copied, err := k.readCopy(ctx, c)
	if err != nil {
		return recovery.Unproven, err
	}
	heads, err := k.heads(ctx, c, bitmaps)
	soundness := recovery.Sound
	for bitmap, head := range heads {
		tally := ledger.Tallies[bitmap]
		lost := tally.Loss != "" || head.Epoch == 0 || head.Behind(tally.Progress)
		compared := copied.Vouches() || tally.Settled && tally.History == head.History
		if lost {
			return recovery.Unsound, err
		} else if !compared {
			soundness = recovery.Unproven
		}
	}
	return soundness, err
}
