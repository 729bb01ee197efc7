package recovery

import (
	"context"
	"errors"
	"time"

	"github.com/ordinal-operator/ordinal/internal/seq"
)

// refusalLasts keeps callers who are refused from each reading all of the group's places.
const refusalLasts = time.Second

// A refusal is why the member does not serve.
type refusal[C any] struct {
	err error
	// at and life, which is the ledger's, say when it was found.
	at   time.Time
	life Life
	// config is the one that it was found under. The next may bring a person's answer.
	config *Config[C]
}

// establish tries to earn a stamp for a ledger that has none. It returns no error when the ledger is worth reading again.
func (k *Keeper[C]) establish(ctx context.Context, c *Config[C], ledger Entry[C]) error {
	k.mu.Lock()
	last, remembered := k.refusal, k.last
	k.mu.Unlock()
	if last.config == c && last.life == ledger.life() && within(last.at, k.clock.Now(), refusalLasts) {
		return last.err
	}
	err := k.decide(ctx, c, ledger, remembered.ledger.Claim, remembered.config != nil && !remembered.copy.isCopy())
	if errors.Is(err, seq.ErrWithheld) {
		k.mu.Lock()
		k.refusal = refusal[C]{err, k.clock.Now(), ledger.life(), c}
		k.mu.Unlock()
	}
	return err
}

// decide reads the store, and acts on the verdict. servedWithoutCopy says that this process has done so.
func (k *Keeper[C]) decide(ctx context.Context, c *Config[C], ledger Entry[C], remembered Claim, servedWithoutCopy bool) error {
	copied, pulse, err := k.readStore(ctx, c)
	if err != nil {
		return err
	}
	f := facts{ledger: ledger.Header, copy: copied.Header, legacy: k.isLegacy(&ledger), remembered: remembered, keeper: k.observe(c, copied.Header, pulse, remembered)}
	switch v := judge(f); {
	case v == upgrade:
		return k.stamp(ctx, c, ledger.Header, Claim{Term: 1, Legacy: true}, k.ifStillLegacy(copied))
	case v == share:
		return k.stamp(ctx, c, ledger.Header, Claim{Term: copied.Claim.Term, Shared: true}, k.ifStillLegacy(copied))
	case v == wait && f.legacy:
		return ErrAnotherKeeper
	case v == wait:
		return k.whileUnstamped(ctx, c, ledger.Header, func(e *Entry[C]) (error, error) {
			if copied.Vouches() {
				e.Loss = Loss{} // The keeper has made it good, and has issued more since than an answer to it would skip.
			}
			// With the copy merged, this ledger will not take the member for new if the store is wiped while it waits.
			return ErrAnotherKeeper, k.absorb(e, copied)
		})
	case v == askOthers:
		return k.askOthers(ctx, c, ledger, copied, pulse, servedWithoutCopy)
	default:
		return k.succeed(ctx, c, ledger.Header, copied.Claim, v, c.departure(pulse))
	}
}

// departure says how a keeper that is gone went, by its last pulse.
func (c *Config[C]) departure(last Pulse) Departure {
	switch {
	case c.Store.Pulse == nil:
		return Replaced
	case last.Term > 0 && len(last.Beats) == 0:
		return LetGo
	}
	return Silent
}

// readStore returns an empty copy and pulse if the store has none to give.
func (k *Keeper[C]) readStore(ctx context.Context, c *Config[C]) (copied Entry[C], pulse Pulse, err error) {
	if c.Store.Copy != nil {
		copied, err = k.call(ctx, c, c.Store.Copy, seq.AllKeys, func(*Entry[C]) error { return nil })
	}
	if err == nil && c.Store.Pulse != nil {
		pulse, _, err = k.callPulse(ctx, c, func(*Pulse) {})
	}
	if errors.Is(err, ErrNoRights) {
		err = nil
	}
	return copied, pulse, err
}

// succeed moves the claim to this ledger. The copy is claimed first: the former keeper can raise nothing after that, so the
// content that this write finds is final. If the process dies next, the copy names this ledger, and another process goes on.
func (k *Keeper[C]) succeed(ctx context.Context, c *Config[C], ledger Header, former Claim, how verdict, went Departure) error {
	claim := Claim{Keeper: ledger.life(), Term: k.termAfter(former.Term)}
	if how == handOver && former.Shared {
		claim.Term, claim.Shared = former.Term, true
	} else if former.Keeper == claim.Keeper {
		claim = former
	}
	copied, err := k.call(ctx, c, c.Store.Copy, seq.AllKeys, func(e *Entry[C]) error {
		if e.Vouches() && e.Claim == former {
			e.Claim = claim
		}
		return nil
	})
	if err != nil || !copied.Vouches() || copied.Claim != claim {
		return err
	}
	stamped, err := k.tryStamp(ctx, c, ledger, claim, func(e *Entry[C]) (bool, error) {
		err := k.absorb(e, copied)
		if how == takeOver {
			k.rules.TakeOver(&e.Content)
		}
		return true, err
	})
	if stamped != nil && how == takeOver && c.TookOver != nil {
		c.TookOver(went, stamped.Content)
	}
	return err
}

// termAfter uses the clock, so that a term is also above those that every place has forgotten.
func (k *Keeper[C]) termAfter(term int64) int64 { return max(term+1, k.clock.Now().Unix()) }

// stamp keeps rule 3 for a ledger. It acts only if the ledger still has the life that was read before the evidence was,
// and earn, which may change it, agrees.
func (k *Keeper[C]) stamp(ctx context.Context, c *Config[C], read Header, claim Claim, earn func(*Entry[C]) (bool, error)) error {
	_, err := k.tryStamp(ctx, c, read, claim, earn)
	return err
}

// tryStamp is stamp. It returns the ledger if it was this call that stamped it, and nil otherwise.
func (k *Keeper[C]) tryStamp(ctx context.Context, c *Config[C], read Header, claim Claim, earn func(*Entry[C]) (bool, error)) (*Entry[C], error) {
	var stamped bool
	ledger, err := c.Ledger.Update(ctx, seq.AllKeys, func(e *Entry[C]) error {
		if stamped = false; e.life() != read.life() || e.Vouches() {
			return nil
		}
		if earned, err := earn(e); err != nil || !earned {
			return err
		}
		e.Stamp, e.Claim, e.Loss, e.Members = e.life(), claim, Loss{}, union(e.Members, []Member{k.member})
		e.Claim.Keeper = e.life()
		c.settle(&e.Header)
		stamped = true
		return nil
	})
	if err != nil || !stamped {
		return nil, err
	}
	return &ledger, nil
}

// isLegacy reports whether only the first release has used a ledger. This one lists the member in every ledger that it gives content to.
func (k *Keeper[C]) isLegacy(ledger *Entry[C]) bool {
	return k.rules.Used(ledger.Content) && !ledger.lists(k.member)
}

// ifStillLegacy earns a stamp for a ledger of the first release.
func (k *Keeper[C]) ifStillLegacy(copied Entry[C]) func(*Entry[C]) (bool, error) {
	return func(e *Entry[C]) (bool, error) {
		if !k.isLegacy(e) {
			return false, nil
		}
		return true, k.absorb(e, copied)
	}
}

// whileUnstamped edits a ledger that still has no stamp, and returns the refusal that edit gives. Another process may
// have stamped it since it was read, and then there is nothing to refuse.
func (k *Keeper[C]) whileUnstamped(ctx context.Context, c *Config[C], read Header, edit func(*Entry[C]) (refusal, err error)) (refusal error) {
	_, err := c.Ledger.Update(ctx, seq.AllKeys, func(e *Entry[C]) (err error) {
		if refusal = nil; e.life() == read.life() && !e.Vouches() {
			refusal, err = edit(e)
		}
		return err
	})
	if err != nil {
		return err
	}
	return refusal
}

// absorb adds what other places hold to a ledger. A store can have content that no header lists, and a ledger that got
// its first from there would pass for the first release's. So the member is listed along with it.
func (k *Keeper[C]) absorb(ledger *Entry[C], others ...Entry[C]) error {
	blank := !k.rules.Used(ledger.Content)
	for _, other := range others {
		ledger.Past = ledger.with(other.Past)
		if err := k.rules.Merge(&ledger.Content, other.Content, IntoLedger); err != nil {
			return err
		}
	}
	if blank && k.rules.Used(ledger.Content) {
		ledger.Members = union(ledger.Members, []Member{k.member})
	}
	return nil
}
