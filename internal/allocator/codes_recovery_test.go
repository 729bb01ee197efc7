package allocator_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/internal/allocator"
	"github.com/ordinal-operator/ordinal/internal/ledger"
	"github.com/ordinal-operator/ordinal/internal/ledger/document"
	"github.com/ordinal-operator/ordinal/internal/redeem"
	"github.com/ordinal-operator/ordinal/test/local"
	"github.com/ordinal-operator/ordinal/test/servers"
)

// A cutLedgers is one replica's way to the real ledgers, which a test can cut.
type cutLedgers struct {
	ledger.Home
	cut atomic.Bool
}

type cutCell struct {
	document.Cell
	cut *atomic.Bool
}

func (l *cutLedgers) Cell(name document.Name) document.Cell {
	return cutCell{l.Home.Cell(name), &l.cut}
}

func (c cutCell) Load(ctx context.Context) (document.Snapshot, error) {
	if c.cut.Load() {
		return document.Snapshot{}, errors.New("the ledger is cut off")
	}
	return c.Cell.Load(ctx)
}

// A checkout is one replica whose clock, ledgers and end are the test's to control.
type checkout struct {
	*testing.T
	*allocator.Service
	clock   *local.Clock
	ledgers *cutLedgers
	stop    func()
}

func newCheckout(t *testing.T, cluster *local.Cluster) *checkout {
	where := cluster.Dir.Site
	c := &checkout{T: t, clock: &local.Clock{}, ledgers: &cutLedgers{Home: where.Ledgers}}
	where.Ledgers = c.ledgers
	c.Service = allocator.New(where, c.clock, logr.Discard())
	require.NoError(t, c.Apply(cluster.Plan))
	c.stop = local.Background(t, c.Service.Run)
	return c
}

// try redeems a code for a new customer. Its Code is empty after a success.
func (c *checkout) try(code string) allocator.Error {
	if _, err := c.Redeem(c.Context(), allocator.Attempt{Format: "coupon", Code: code, RequestID: rand.Text()}); err != nil {
		return allocator.ErrorOf(err)
	}
	return allocator.Error{}
}

// await tries until the answer is no longer Unavailable, with each of the replica's seconds made several.
func (c *checkout) await(want allocator.Code, code string) (got allocator.Error) {
	c.Helper()
	assert.Eventually(c, func() bool {
		c.clock.Add(time.Second / 10)
		got = c.try(code)
		return got.Code != allocator.Unavailable
	}, local.Soon, 20*time.Millisecond)
	require.Equal(c, want, got.Code, got.Detail)
	return got
}

func (c *checkout) verify(code string) (allocator.Coupon, error) {
	return c.Verify(c.Context(), allocator.Attempt{Format: "coupon", Code: code})
}

// awaitStamp returns once the format's store has its copy and its stamp.
func (c *checkout) awaitStamp() {
	require.Eventually(c, func() bool { p := c.Status().Protection; return p != nil && p.Reason == "" }, local.Soon, 20*time.Millisecond)
}

// promo returns the manifests of a group with a new identity, whose partition and codes are both on a store.
func promo(store *servers.Store) func(code string, campaigns ...string) string {
	group := on(store, "identity: "+rand.Text())
	return func(code string, campaigns ...string) string {
		all := group + local.Coupons("store: db, "+code)
		for i := 0; i < len(campaigns); i += 2 {
			all += local.Campaign(campaigns[i], "count: 10, state: Enabled, "+campaigns[i+1])
		}
		return all
	}
}

func TestCodesWhileTheLedgerIsDown(t *testing.T) {
	t.Parallel()
	redis := servers.StartRedis(t)
	for _, test := range []struct {
		unconfirmedFor string
		// redeems and refuses are how far into the outage it does so. With a lease of 0 it never redeems.
		redeems, refuses time.Duration
	}{{"0s", 0, 0}, {"2s", time.Second, 3 * time.Second}, {"1h", 59 * time.Minute, 61 * time.Minute}} {
		t.Run(test.unconfirmedFor, func(t *testing.T) {
			c := newCheckout(t, local.New(t, promo(&redis.Store)("unconfirmedFor: "+test.unconfirmedFor, "spring", "")))
			codes := local.Codes(t, c.Service, "spring")
			c.clock.Stop()
			c.clock.Add(2 * time.Hour) // so that the next redemption reads the ledger
			require.Zero(t, c.try(codes[0]))

			c.ledgers.cut.Store(true)
			if c.clock.Add(test.redeems); test.redeems > 0 {
				assert.Zero(t, c.try(codes[1]))
			}
			c.clock.Add(test.refuses - test.redeems)
			assert.Equal(t, allocator.Unavailable, c.try(codes[2]).Code)
			for i, spent := range []bool{true, test.redeems > 0, false} {
				coupon, err := c.verify(codes[i])
				require.NoError(t, err)
				assert.Equal(t, spent, coupon.Redeemed)
			}
			c.ledgers.cut.Store(false)
			c.await(redeemed, codes[2])
		})
	}
	t.Run("verify still refuses a store that is behind", func(t *testing.T) {
		c := newCheckout(t, local.New(t, promo(&redis.Store)("", "spring", "")))
		codes := local.Codes(t, c.Service, "spring")
		c.await(redeemed, codes[0])
		c.ledgers.cut.Store(true)
		redis.Do(t, "FLUSHALL")
		_, err := c.verify(codes[0])
		assert.Equal(t, allocator.RedemptionsLost, allocator.CodeOf(err))
	})
}

func TestARestartWaitsOnlyForReplicasThatHaveNotReported(t *testing.T) {
	t.Parallel()
	redis := servers.StartRedis(t)
	cluster := local.New(t, promo(&redis.Store)("unconfirmedFor: 1h", "spring", ""))
	connected, cutOff, stopped := newCheckout(t, cluster), newCheckout(t, cluster), newCheckout(t, cluster)
	codes := local.Codes(t, connected.Service, "spring")
	for i, c := range []*checkout{connected, cutOff, stopped} {
		c.await(redeemed, codes[i])
	}
	stopped.stop()
	cutOff.ledgers.cut.Store(true)
	require.Zero(t, cutOff.try(codes[3]))
	redis.Restore(t, redis.Snapshot(t))

	for range 20 {
		connected.clock.Add(time.Second)
		require.Equal(t, allocator.Unavailable, connected.try(codes[4]).Code)
	}
	assert.Contains(t, connected.try(codes[4]).Detail, "has not reported")
	cutOff.ledgers.cut.Store(false)
	connected.await(allocator.AlreadyRedeemed, codes[3])
}

func TestCodesInARebuiltCluster(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *servers.Store{
		"MySQL":      func(t *testing.T) *servers.Store { return &servers.StartMySQL(t).Store },
		"PostgreSQL": func(t *testing.T) *servers.Store { return &servers.StartPostgreSQL(t).Store },
		"Redis":      func(t *testing.T) *servers.Store { return &servers.StartRedis(t).Store },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := start(t)
			manifests := promo(store)
			first := newCheckout(t, local.New(t, manifests("", "old", "")))
			old := local.Codes(t, first.Service, "old")
			first.await(redeemed, old[0])
			first.awaitStamp()

			// A second cluster waits for the first, and then needs no person.
			cluster := local.New(t, manifests("", "old", ""))
			second := newCheckout(t, cluster)
			assert.Equal(t, allocator.Unavailable, second.try(old[1]).Code)
			assert.True(t, second.Status().Campaigns["old"].AnotherKeeper)
			first.stop()
			second.await(allocator.AlreadyRedeemed, old[0])
			second.stop()

			backup := store.Snapshot(t)
			cluster.Apply(t, manifests("", "old", "", "tv", ""))
			cluster.Apply(t, manifests("", "old", "", "tv", "", "discount", ""))
			third := newCheckout(t, cluster)
			tv, discount := local.Codes(t, third.Service, "tv"), local.Codes(t, third.Service, "discount")
			third.stop()

			// Both are lost, and the campaigns would now take their numbers in the other order.
			store.Restore(t, backup)
			cluster = local.New(t, manifests("", "old", "", "tv", "", "discount", ""))
			held := newCheckout(t, cluster)
			refusal := held.await(allocator.RedemptionsLost, old[0])
			require.NotEmpty(t, refusal.Loss)
			assert.Contains(t, refusal.Detail, refusal.Loss)
			assert.Equal(t, refusal.Loss, held.await(allocator.RedemptionsLost, tv[0]).Loss)
			held.stop()

			restart := func(code string, campaigns ...string) *checkout {
				cluster.Apply(t, manifests(code, append(campaigns, "old", "", "discount", "")...))
				return newCheckout(t, cluster)
			}
			held = restart("acceptLoss: "+refusal.Loss, "tv", "")
			held.await(allocator.RedemptionsLost, old[0])
			held.stop()

			answer := fmt.Sprintf("acceptLoss: %s, skip: 20", refusal.Loss)
			answered := restart(answer, "tv", "")
			answered.await(allocator.AlreadyRedeemed, old[0])
			answered.await(allocator.InvalidCode, tv[0])
			answered.stop()

			pinned := restart(answer, "tv", "first: 11", "later", "")
			pinned.await(redeemed, tv[0])
			pinned.await(allocator.InvalidCode, discount[0])
			coupon, err := pinned.verify(local.Codes(t, pinned.Service, "later")[0])
			require.NoError(t, err)
			assert.EqualValues(t, 31, coupon.Number)

			for _, wrong := range [][]string{{"tv", "first: 12"}, {"tv", "first: 11", "discount", "first: 20"}} {
				_, err = cluster.Settle(t.Context(), manifests(answer, wrong...))
				assert.ErrorAs(t, err, new(redeem.Conflict))
			}
		})
	}
}

func TestABackupFromBeforeBothWereLostIsALoss(t *testing.T) {
	for _, how := range []string{"set back", "wiped"} {
		t.Run("bitmaps in a store that was "+how, func(t *testing.T) {
			t.Parallel()
			restoreAForgottenBackup(t, &servers.StartRedis(t).Store, "", how == "wiped")
		})
		t.Run("a history in a store that was "+how, func(t *testing.T) {
			t.Parallel()
			restoreAForgottenBackup(t, &servers.StartPostgreSQL(t).Store, "history: true, ", how == "wiped")
		})
	}
}

// The backup has more redemptions than there have been since, so their number alone would not show that it lacks those.
func restoreAForgottenBackup(t *testing.T, store *servers.Store, code string, wiped bool) {
	manifests, early := promo(store), store.Snapshot(t)
	first := newCheckout(t, local.New(t, manifests(code, "tv", "")))
	tv := local.Codes(t, first.Service, "tv")
	first.await(redeemed, tv[0])
	if !wiped {
		early = store.Snapshot(t)
	}
	for _, spent := range tv[1:4] {
		first.await(redeemed, spent)
	}
	first.stop()
	late := store.Snapshot(t)

	store.Restore(t, early)
	cluster := local.New(t, manifests(code, "tv", ""))
	if !wiped { // An empty store passes for a first start, and needs no answer.
		held := newCheckout(t, cluster)
		loss := held.await(allocator.RedemptionsLost, tv[4]).Loss
		held.stop()
		cluster.Apply(t, manifests(code+"skip: 0, acceptLoss: "+loss, "tv", ""))
	}
	second := newCheckout(t, cluster)
	second.await(redeemed, tv[4])

	store.Restore(t, late)
	second.await(allocator.RedemptionsLost, tv[4])
}

func TestClustersThatShareALedgerRedeemEachCodeOnce(t *testing.T) {
	t.Parallel()
	store, control := servers.StartRedis(t), servers.StartPostgreSQL(t)
	manifests := func(spec string) string {
		return local.Secret("db", store.URL) + local.Secret("control", control.URL) + local.Coupons("store: db") + local.Campaign("spring", "count: 10, state: Enabled") +
			local.Group(`partitions: [{index: 0, backend: db}], backends: [{name: db, type: Redis, secretRef: {name: db}}, {name: control, type: PostgreSQL, secretRef: {name: control}}], `+spec)
	}
	const shared = "ledger: {backend: control}"
	cluster := local.New(t, manifests(""))
	east := newCheckout(t, cluster)
	codes := local.Codes(t, east.Service, "spring")
	east.await(redeemed, codes[0])
	cluster.Apply(t, manifests(shared))
	require.NoError(t, east.Apply(cluster.Plan))
	east.await(redeemed, codes[1])

	west := newCheckout(t, local.New(t, manifests(shared)))
	west.await(allocator.AlreadyRedeemed, codes[0])
	west.await(redeemed, codes[2])
	east.await(allocator.AlreadyRedeemed, codes[2])

	// One cluster's last checkpoint is all that shows the other what the store has lost.
	backup := store.Snapshot(t)
	west.await(redeemed, codes[3])
	west.stop()
	store.Restore(t, backup)
	east.await(allocator.RedemptionsLost, codes[3])
}
