package redeem_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/internal/code"
	"github.com/ordinal-operator/ordinal/internal/ledger"
	"github.com/ordinal-operator/ordinal/internal/plan"
	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/redeem"
	"github.com/ordinal-operator/ordinal/internal/seq"
	"github.com/ordinal-operator/ordinal/internal/site"
)

// A fuse lets so many steps through. The next one takes effect or not, and the process is dead.
type fuse struct {
	steps      int
	afterWrite bool
}

var errCrashed = errors.New("crashed")

func (f *fuse) pass(step func() error) error {
	if f.steps--; f.steps >= 0 {
		return step()
	}
	if f.steps == -1 && f.afterWrite {
		_ = step()
	}
	return errCrashed
}

type fusedLedger struct {
	redeem.Ledger
	*fuse
}

func (l fusedLedger) Update(ctx context.Context, wanted redeem.Selection, edit func(*redeem.Record) error) (r redeem.Record, err error) {
	err = l.pass(func() error { r, err = l.Ledger.Update(ctx, wanted, edit); return err })
	return r, err
}

type fusedStore struct {
	redeem.Store
	*fuse
}

func (s fusedStore) Open(ctx context.Context, b redeem.Bitmap, epoch int64, spent redeem.Pages) error {
	return s.pass(func() error { return s.Store.Open(ctx, b, epoch, spent) })
}

func TestACrashAtAnyStepGivesTheSameRuns(t *testing.T) {
	campaign := func(name string, count int64) redeem.Campaign {
		return redeem.Campaign{Name: name, Run: code.Run{Count: count}, Schedule: code.Schedule{State: code.StateEnabled}}
	}
	f := redeem.Format{Key: "k", Range: seq.Range{Start: 1, Max: 100}, Campaigns: []redeem.Campaign{campaign("a", 10), campaign("b", 5)}}
	crashes := 0
	for crashed := true; crashed; crashes++ {
		dir, err := site.OpenDirectory(t.Context(), t.TempDir())
		require.NoError(t, err)
		store, err := dir.Stores.OpenCodes(plan.Backend{Type: "Builtin"}, "g")
		require.NoError(t, err)
		enrol := func(fuse *fuse) error {
			keeper := redeem.NewKeeper(f.Key, new(recovery.Members), seq.SystemClock{}, rand.Uint32)
			keeper.Configure(redeem.Keeping{
				Format: f, Ledger: fusedLedger{ledger.OfCodes(dir.Ledgers, "g"), fuse}, Copy: fusedLedger{ledger.Codes{Cell: store}, fuse}, Bitmaps: fusedStore{store, fuse},
				Group: recovery.Config[redeem.Record]{Timeout: time.Minute},
			})
			return keeper.Enrol(t.Context())
		}
		crashed = errors.Is(enrol(&fuse{steps: crashes / 2, afterWrite: crashes%2 == 1}), errCrashed)
		require.NoError(t, enrol(&fuse{steps: 100}))
		record, err := ledger.OfCodes(dir.Ledgers, "g").Read(t.Context())
		require.NoError(t, err)
		assert.Equal(t, map[string]redeem.Entry{
			"a": {Run: code.Run{First: 1, Count: 10}, Opened: true}, "b": {Run: code.Run{First: 11, Count: 5}, Opened: true},
		}, record.Registers["k"].Campaigns)
		head, _, err := store.Apply(t.Context(), redeem.BitmapOf("k", "b"), redeem.Head{}, nil)
		require.NoError(t, errors.Join(err, dir.Close()))
		assert.Positive(t, head.Epoch)
		assert.Equal(t, redeem.Progress{Epoch: record.Registers["k"].Epoch}, head.Progress)
	}
	assert.Greater(t, crashes, 12)
}
