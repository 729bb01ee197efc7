package converge_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/internal/allocator"
	"github.com/ordinal-operator/ordinal/internal/converge"
	"github.com/ordinal-operator/ordinal/internal/ledger"
	"github.com/ordinal-operator/ordinal/internal/plan"
	"github.com/ordinal-operator/ordinal/internal/seq"
	"github.com/ordinal-operator/ordinal/internal/site"
	"github.com/ordinal-operator/ordinal/test/local"
	"github.com/ordinal-operator/ordinal/test/scratch"
	"github.com/ordinal-operator/ordinal/test/servers"
)

// A world is the servers that one group, with an identity of its own, may use. It counts in the one named store.
type world struct {
	*testing.T
	identity string
	servers  map[string]*servers.Store
	mu       sync.Mutex
	issued   []seq.Run
}

// manifests declares the store and some more backends. The headroom is so small that every few calls need the ledger.
func (w *world) manifests(spec string, more ...string) (manifests string) {
	var backends string
	for _, name := range append(more, "store") {
		manifests += local.Secret(name, w.servers[name].URL)
		backends += fmt.Sprintf("{name: %s, type: %s, secretRef: {name: %[1]s}}, ", name, w.servers[name].Type)
	}
	if !strings.Contains(spec, "partitions") {
		spec = "partitions: [{index: 0, backend: store}], " + spec
	}
	return manifests + local.Group(fmt.Sprintf(`identity: %s, keys: [{name: k}], queue: {reserve: 1ms}, fence: {headroom: 1ms}, failover: {rescueAfter: 1ms}, backends: [%s], %s`,
		w.identity, backends, spec))
}

func (w *world) on(ledger string, more ...string) string {
	return w.manifests("ledger: {backend: "+ledger+"}", append(more, ledger)...)
}

const batch = 1000

func (w *world) takeBatch(s *allocator.Service) ([]seq.Run, error) {
	runs, err := s.Reserve(w.Context(), "k", "", batch, nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.issued = append(w.issued, runs...)
	return runs, err
}

// take asks for more numbers than the replica knows to be allowed, so that it has to go to the ledger.
func (w *world) take(s *allocator.Service) (err error) {
	for left := s.Status().Keys[0].Headroom + batch; left >= 0 && err == nil; left -= batch {
		_, err = w.takeBatch(s)
	}
	return err
}

// takeBeyond asks until the numbers have passed a ceiling. take may stop short of it, if another replica has raised it.
func (w *world) takeBeyond(s *allocator.Service, ceiling seq.Tick) {
	w.Helper()
	for reached := seq.Number(0); reached <= seq.Number(ceiling); {
		runs, err := w.takeBatch(s)
		require.NoError(w, err)
		reached = runs[0].First
	}
}

func (w *world) awaitNumbers(s *allocator.Service) {
	w.Helper()
	require.EventuallyWithT(w, func(c *assert.CollectT) { assert.NoError(c, w.take(s)) }, local.Soon, 20*time.Millisecond)
}

// load calls every replica until stop is called. No call may fail.
func (w *world) load(replicas ...*allocator.Service) (stop func()) {
	return local.Background(w, func(ctx context.Context) {
		var callers sync.WaitGroup
		for _, s := range replicas {
			callers.Go(func() {
				for assert.NoError(w, w.take(s)) && ctx.Err() == nil {
					time.Sleep(2 * time.Millisecond)
				}
			})
		}
		callers.Wait()
	})
}

func (w *world) checkUnique() {
	slices.SortFunc(w.issued, func(a, b seq.Run) int { return cmp.Compare(a.First, b.First) })
	var next seq.Number
	for _, run := range w.issued {
		require.GreaterOrEqual(w, run.First, next, "a number was issued twice")
		next = run.First + seq.Number(run.Length*run.Repeat)
	}
}

// A cluster converges as the operator does, step by step, on a data directory.
type cluster struct {
	*world
	dir       *site.Directory
	clock     *local.Clock
	converger *converge.Converger
	served    *plan.Plan
	encoded   []byte
	replicas  []*allocator.Service
	// lagging keeps new plans from the replicas.
	lagging bool
}

func (w *world) newCluster() *cluster {
	dir, err := site.OpenDirectory(w.Context(), scratch.Dir(w))
	require.NoError(w, err)
	w.Cleanup(func() { _ = dir.Close() })
	c := &cluster{world: w, dir: dir, clock: &local.Clock{}}
	c.converger = converge.New(w.Context(), dir.Site, c.clock, func() {})
	return c
}

// step returns the gravest fault.
func (c *cluster) step(manifests string) error {
	set, err := local.Read(manifests)
	if err != nil {
		return err
	}
	behind := func(s *allocator.Service) bool { return s.Status().Plan != plan.DigestOf(c.encoded) }
	result := c.converger.Step(c.Context(), converge.Request{
		Input: set.Input(set.Groups[0]), Catalog: c.dir.Catalog, Served: c.served, EveryPodHasIt: !slices.ContainsFunc(c.replicas, behind),
		Publish: func(_ context.Context, encoded []byte) error {
			c.encoded = encoded
			return nil
		},
	})
	c.served = result.Plan
	for _, s := range c.replicas {
		if !c.lagging {
			assert.NoError(c, s.Apply(c.encoded))
		}
	}
	for _, err := range result.Campaigns {
		result.Faults = append(result.Faults, err)
	}
	return converge.Gravest(result.Faults...)
}

func (c *cluster) apply(manifests string) *cluster {
	c.Helper()
	require.EventuallyWithT(c, func(t *assert.CollectT) { assert.NoError(t, c.step(manifests)) }, local.Soon, 10*time.Millisecond)
	return c
}

func (c *cluster) awaitFault(manifests, text string) (fault error) {
	c.Helper()
	require.EventuallyWithT(c, func(t *assert.CollectT) {
		fault = c.step(manifests)
		assert.ErrorContains(t, fault, text)
	}, local.Soon, 10*time.Millisecond)
	return fault
}

func (c *cluster) replica() (_ *allocator.Service, stop func()) {
	s := allocator.New(c.dir.Site, c.clock, logr.Discard())
	require.NoError(c, s.Apply(c.encoded))
	c.replicas = append(c.replicas, s)
	return s, local.Background(c, s.Run)
}

func (c *cluster) pair() (a, b *allocator.Service) {
	a, _ = c.replica()
	b, _ = c.replica()
	c.awaitNumbers(a)
	c.awaitNumbers(b)
	return a, b
}

// serve is one run of "ordinal serve" that takes some numbers.
func (c *cluster) serve(manifests string) error {
	p, err := (&local.Cluster{Dir: c.dir}).Settle(c.Context(), manifests)
	if err != nil {
		return err
	}
	c.served = p
	c.encoded, _ = p.Encode()
	s, stop := c.replica()
	defer stop()
	return c.take(s)
}

// window returns the key's, from wherever the ledger is.
func (c *cluster) window() seq.Window {
	connections := c.dir.Connect(c.served, nil)
	defer connections.Close()
	record, err := connections.Ledger(0).Read(c.Context())
	require.NoError(c, err)
	return record.Keys["k"].Windows[""]
}

func (w *world) awaitProtection(s *allocator.Service, reason string) {
	w.Helper()
	require.EventuallyWithT(w, func(c *assert.CollectT) {
		protection := s.Status().Protection
		require.NotNil(c, protection)
		assert.Equal(c, reason, protection.Reason)
	}, local.Soon, 20*time.Millisecond)
}

func TestALedgerOutsideTheSite(t *testing.T) {
	t.Parallel()
	postgres := servers.StartPostgreSQL(t)
	// "again" is the same server under another URL.
	again := servers.StartProxy(t, &postgres.Store).Store
	all := map[string]*servers.Store{"store": &servers.StartRedis(t).Store, "pg": &postgres.Store, "again": &again, "my": &servers.StartMySQL(t).Store}
	// Some of these restart the servers, so they take turns.
	for _, test := range []struct {
		name string
		run  func(*world)
	}{
		{"is added, changed and removed under load", addedChangedAndRemoved},
		{"moves only once every pod can follow", waitsForEveryPod},
		{"is found again by serve", foundAgainByServe},
		{"lets two sites serve one partition, and move on together", twoSites},
		{"takes in a site that has served alone", joins},
		{"takes its journals along", journalsMove},
		{"is refused on a store's server", sameServer},
		{"needs nobody when its server restarts alone", restartsAlone},
		{"is held when the store restarts too, unless restarts are trusted", restartsWithTheStore},
		{"leaves a server that is down, and closes it later", leavesADeadServer},
		{"is not taken for new when it is left behind and the store is empty", leftBehind},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := &world{T: t, identity: "g" + rand.Text(), servers: all}
			test.run(w)
			w.checkUnique()
		})
	}
}

func addedChangedAndRemoved(w *world) {
	coupons := local.Coupons("store: store") + local.Campaign("c", "count: 9, state: Enabled")
	c := w.newCluster().apply(w.manifests("") + coupons)
	a, b := c.pair()
	codes, first, stop := local.Codes(w, a, "c"), c.window(), w.load(a, b)
	for i, manifests := range []string{w.on("pg"), w.on("again"), w.on("my"), w.on("pg"), w.manifests("")} {
		before := c.window().Ceiling
		c.apply(manifests + coupons)
		w.takeBeyond(a, before)
		assert.Greater(w, c.window().Ceiling, before)
		_, err := a.Redeem(w.Context(), allocator.Attempt{Format: "coupon", Code: codes[i], RequestID: rand.Text()})
		require.NoError(w, err)
		_, err = b.Redeem(w.Context(), allocator.Attempt{Format: "coupon", Code: codes[0], RequestID: rand.Text()})
		assert.Equal(w, allocator.AlreadyRedeemed, allocator.CodeOf(err))
		w.awaitProtection(b, "")
	}
	stop()
	assert.Equal(w, first.Floor, c.window().Floor, "nothing was skipped")
	assert.Equal(w, codes, local.Codes(w, b, "c"))
	assert.Nil(w, c.served.Ledger, "the first release can serve the group again")
	stored, err := c.dir.Ledgers.Cell(ledger.PartitionName(w.identity, 0)).Load(w.Context())
	require.NoError(w, err)
	assert.True(w, bytes.HasPrefix(stored.Data, []byte(`{"version":1,`)), "%s", stored.Data)
}

func waitsForEveryPod(w *world) {
	c := w.newCluster().apply(w.manifests(""))
	a, b := c.pair()
	c.lagging = true
	assert.False(w, converge.Classify(c.awaitFault(w.on("pg"), "once every pod has")).Stalled)
	assert.Contains(w, c.served.Needs, plan.Feature("ledger"))
	require.NoError(w, w.take(a))

	// The replicas get the plan that names both homes, and no later one.
	require.NoError(w, a.Apply(c.encoded))
	require.NoError(w, b.Apply(c.encoded))
	c.apply(w.on("pg"))
	before := c.window().Ceiling
	w.takeBeyond(b, before)
	assert.Greater(w, c.window().Ceiling, before, "it has followed the ledger")
}

func foundAgainByServe(w *world) {
	c := w.newCluster()
	require.NoError(w, c.serve(w.manifests("")))
	first := c.window()
	for _, manifests := range []string{w.on("pg"), w.on("pg"), w.on("my", "pg"), w.manifests("", "my"), w.manifests("")} {
		require.NoError(w, c.serve(manifests))
		assert.Equal(w, first.Floor, c.window().Floor, "nothing was skipped")
		assert.False(w, c.served.Ledger != nil && c.served.Ledger.LeftOpen)
	}

	require.NoError(w, c.serve(w.on("pg")))
	require.NoError(w, c.serve(w.manifests("")), "the ledger is lost, and the store vouches")
	assert.True(w, c.served.Ledger.LeftOpen)
	require.NoError(w, c.serve(strings.Replace(w.manifests(""), "fence: {", "fence: {recover: {loss: force-1, skip: 0}, ", 1)))
	assert.Nil(w, c.served.Ledger)
}

func twoSites(w *world) {
	east, west := w.newCluster().apply(w.on("pg")), w.newCluster().apply(w.on("pg", "my"))
	a, _ := east.replica()
	b, _ := west.replica()
	w.awaitNumbers(a)
	w.awaitNumbers(b)
	stop := w.load(a, b)
	east.apply(w.on("my"))
	require.NoError(w, w.take(b), "the ledger has gone to a backend that it declares")
	restarted := *west
	restarted.converger, restarted.replicas = converge.New(w.Context(), west.dir.Site, west.clock, func() {}), nil
	assert.True(w, converge.Classify(restarted.awaitFault(w.on("pg", "my"), "the same spec.ledger")).Stalled, "it does not take the ledger back")
	west.apply(w.on("my"))
	stop()
	w.awaitProtection(a, "")
	w.awaitProtection(b, "")
	assert.Equal(w, east.window().Floor, west.window().Floor)
}

func joins(w *world) {
	east := w.newCluster().apply(w.manifests(""))
	a, _ := east.replica()
	w.awaitNumbers(a)
	b, _ := w.newCluster().apply(w.on("pg")).replica()
	require.ErrorContains(w, w.take(b), "another ledger keeps it")
	stop := w.load(a)
	east.apply(w.on("pg"))
	w.awaitNumbers(b)
	stop()
}

func journalsMove(w *world) {
	format := bill("a", "journal: {store: my}")
	c := w.newCluster().apply(w.manifests("", "my") + format)
	s, _ := c.replica()
	for i, manifests := range []string{w.manifests("", "my"), w.on("pg", "my"), w.manifests("", "my", "pg")} {
		c.apply(manifests + format)
		assert.EqualValues(w, i+1, issue(w.T, s, "a", fmt.Sprint(i), nil))
		inSite, err := c.dir.Ledgers.Cell(ledger.JournalsName(w.identity)).Load(w.Context())
		require.NoError(w, err)
		assert.Equal(w, c.served.LedgerHome() == nil, bytes.Contains(inSite.Data, []byte("digest")))
	}
}

func sameServer(w *world) {
	inSQL := func(backend, spec string) string {
		return w.manifests("partitions: [{index: 0, backend: "+backend+"}], "+spec, "pg", "again")
	}
	const refusal, ledgerOnPG = "are on one server", "ledger: {backend: pg}"
	assert.ErrorContains(w, w.newCluster().serve(inSQL("again", ledgerOnPG)), refusal)
	assert.ErrorContains(w, w.newCluster().serve(w.on("pg", "again")+local.Coupons("store: again")), refusal)
	assert.ErrorContains(w, w.newCluster().serve(w.on("pg", "again")+bill("a", "journal: {store: again}")), refusal)

	c := w.newCluster().apply(inSQL("again", ""))
	a, _ := c.pair()
	assert.True(w, converge.Classify(c.awaitFault(inSQL("again", ledgerOnPG), refusal)).Stalled)
	assert.Nil(w, c.served.LedgerHome(), "the ledger stays")
	require.NoError(w, w.take(a))

	c.apply(inSQL("store", ledgerOnPG))
	_ = c.awaitFault(inSQL("again", ledgerOnPG), refusal)
	assert.Equal(w, "store", c.served.Partitions[0].Backend.Name, "the partition stays")
	w.awaitNumbers(a)
}

func restartsAlone(w *world) {
	c := w.newCluster().apply(w.on("pg"))
	a, b := c.pair()
	backup := w.servers["pg"].Snapshot(w)
	w.awaitNumbers(a)
	w.awaitNumbers(b)
	w.servers["pg"].Restore(w, backup)
	w.awaitNumbers(b)
	w.awaitNumbers(a)
}

func restartsWithTheStore(w *world) {
	trusting := &world{T: w.T, identity: w.identity + "-trusting", servers: w.servers}
	trusted := trusting.manifests("ledger: {backend: pg, trustRestarts: true}", "pg")
	wary, bold := w.newCluster(), trusting.newCluster()
	require.NoError(w, wary.serve(w.on("pg")))
	require.NoError(w, bold.serve(trusted))
	w.servers["pg"].Crash(w)
	w.servers["store"].Crash(w)
	assert.Equal(w, allocator.RecoveryNeeded, allocator.CodeOf(wary.serve(w.on("pg"))))
	assert.NoError(w, bold.serve(trusted))
	trusting.checkUnique()
}

func leavesADeadServer(w *world) {
	c := w.newCluster().apply(w.on("pg"))
	a, b := c.pair()
	w.servers["pg"].Kill()
	c.lagging = true
	_ = c.awaitFault(w.on("my"), "once its former backend answers")
	c.clock.Add(time.Minute)
	c.apply(w.on("my"))
	c.lagging = false
	c.apply(w.on("my"))
	w.awaitNumbers(a)
	w.awaitNumbers(b)
	w.awaitProtection(a, "FormerLedgerVouches")

	w.servers["pg"].Start(w)
	require.Eventually(w, func() bool {
		c.clock.Add(time.Second)
		return c.step(w.on("my")) == nil && !c.served.Ledger.LeftOpen
	}, local.Soon, 20*time.Millisecond)
	assert.Empty(w, c.served.Ledger.Others)
	w.awaitProtection(a, "")
	assert.ErrorContains(w, w.newCluster().serve(w.on("pg")), "another ledger keeps it", "a site with the older manifest finds nothing that vouches")
}

func leftBehind(w *world) {
	c := w.newCluster()
	require.NoError(w, c.serve(w.on("pg")))
	w.servers = maps.Clone(w.servers)
	w.servers["store"] = &servers.StartRedis(w).Store
	assert.Equal(w, allocator.RecoveryNeeded, allocator.CodeOf(c.serve(w.manifests(""))))
}
