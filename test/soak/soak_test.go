//go:build soak

// Package soak keeps three allocators under load, on real stores and a real API server, while things go wrong.
package soak

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/internal/plan"
	"github.com/ordinal-operator/ordinal/test/local"
	"github.com/ordinal-operator/ordinal/test/protocols"
	"github.com/ordinal-operator/ordinal/test/servers"
)

// A shop is the system under test. Every store is reached through a proxy, which plays its network and its Service.
type shop struct {
	*testing.T
	*rand.Rand
	api        *servers.APIServer
	namespace  string
	stores     []*store
	operator   *servers.Process
	allocators []*replica
	clerks     []*clerk
	cashiers   []*cashier
	// storeChangedAt is when a store last came back as another run.
	storeChangedAt time.Time
	load
}

type replica struct {
	*servers.Process
	addresses map[protocols.Protocol]string
	// disturbances is odd while the process is being stopped or frozen, or its whole group is held.
	disturbances atomic.Int64
}

// lives reports whether r has been left alone since it had so many disturbances.
func (r *replica) lives(since int64) bool { return since%2 == 0 && r.disturbances.Load() == since }

var limit = flag.Duration("for", 2*time.Hour, "start no new fault after so long, even if the run is short of its goal")

func TestSoak(t *testing.T) {
	wantFaults, wantNumbers := 1000, int64(1_000_000_000)
	s := &shop{T: t, Rand: rand.New(rand.NewPCG(1, 2)), api: servers.StartAPIServer(t)}
	s.start()
	// The first round has the ledger's faults first. For a minute after an allocator is killed, each of them would wait for its sign of life.
	faults, others := s.ledgerFaults(), s.faults()
	s.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	faults = append(faults, others...)
	if testing.Short() {
		wantFaults, wantNumbers = len(faults), 1_000_000
	}
	stop := s.startLoad()
	struck, began := map[string]int{}, time.Now()
	// A run that is cut short still says what it saw.
	defer func() {
		stop()
		t.Log("faults:", struck)
		s.report()
	}()
	for n := 0; !t.Failed() && time.Since(began) < *limit && (n < wantFaults || s.taken() < wantNumbers); n++ {
		if n > 0 && n%len(faults) == 0 {
			s.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		}
		f := faults[n%len(faults)]
		t.Logf("%4.0fs, %d numbers, fault %d: %s", time.Since(began).Seconds(), s.taken(), n+1, f.name)
		f.strike()
		struck[f.name]++
		s.awaitHealth()
		s.reviewLogs()
	}
	s.awaitRedemptions()
	// The audits read thousands of rows a call. Beside a load that fills the machine, they would measure that load.
	stop()
	for _, c := range s.clerks {
		c.audit()
	}
	for _, c := range s.cashiers {
		c.audit()
	}
}

const planName = "orders-plan"

func (s *shop) start() {
	s.namespace = s.api.Namespace(s)
	s.stores = []*store{s.newStore("redis", redisServer{servers.StartRedis(s)}), s.newStore("postgres", sqlServer{servers.StartPostgreSQL(s)}), s.newStore("mysql", sqlServer{servers.StartMySQL(s)})}
	manifests := s.group("")
	for _, store := range s.stores {
		manifests += local.KeySecret(store.name+"-key", local.CodeKey+store.name) +
			local.Format(store.name, fmt.Sprintf(`key: %s, code: {store: %[1]s, secretRef: {name: %[1]s-key}, allowUnauthenticated: true}`, store.name)) +
			strings.Replace(local.Campaign(store.name, "first: 1, count: 100000000, state: Enabled"), "name: coupon", "name: "+store.name, 1)
	}
	for _, store := range s.stores[1:] {
		c, manifest := s.newClerk(store)
		s.clerks, manifests = append(s.clerks, c), manifests+manifest
	}
	for i, unconfirmedFor := range []time.Duration{2 * time.Second, 0} {
		c, manifest := s.newCashier(s.stores[1+i], unconfirmedFor)
		s.cashiers, manifests = append(s.cashiers, c), manifests+manifest
	}
	s.kubectl(manifests+local.Format("daily", `key: daily, reset: Daily, template: "@{param, name=shop}-@{date, format=yyyyMMdd}-@{sequence}", parameters: [{name: shop, scope: true}]`), "apply", "-f", "-")
	s.operator = s.api.Operator(s)
	for range 3 {
		s.startAllocator()
	}
	s.awaitHealth()
	s.await(func(status plan.Status) bool { return status.Campaigns["redis"].Digest != "" && !troubled(status) })
	s.reviewLogs()
}

// reviewLogs has the journals last, since their review ends the doubt in a store.
func (s *shop) reviewLogs() {
	for _, c := range s.cashiers {
		c.review()
	}
	for _, c := range s.clerks {
		c.review()
	}
}

// group returns the manifests of the group and its stores. spec is empty or ends with a comma.
func (s *shop) group(spec string) string {
	var secrets, backends, partitions string
	for i, store := range s.stores {
		secrets += local.Secret(store.name, store.proxy.Store.URL)
		backends += fmt.Sprintf("{name: %s, type: %s, secretRef: {name: %[1]s}},", store.name, store.proxy.Store.Type)
		partitions += fmt.Sprintf("{index: %d, backend: %s},", i, store.name)
	}
	// Little is kept in hand, so that the load needs the stores all the time.
	return secrets + local.Group(spec+`shiftBits: 2, queue: {reserve: 200ms}, failover: {rescueAfter: 1s}, keys: [{name: order}], backends: [`+backends+`], partitions: [`+partitions+`]`)
}

func (s *shop) startAllocator() *replica {
	r := &replica{addresses: map[protocols.Protocol]string{}}
	for _, p := range protocols.All {
		r.addresses[p] = net.JoinHostPort(servers.Host(), servers.FreePort(s))
	}
	r.Process = s.api.Ordinal(s, func(address string) []string {
		return []string{
			"allocator", "--namespace", s.namespace, "--plan", planName, "--metrics-address", address, "--drain", "0s",
			"--http-address", r.addresses[protocols.HTTP], "--resp-address", r.addresses[protocols.RESP], "--grpc-address", r.addresses[protocols.GRPC],
		}
	})
	s.allocators = append(s.allocators, r)
	return r
}

func (s *shop) kubectl(stdin string, args ...string) {
	output, err := s.api.Kubectl(s, stdin, append(args, "-n", s.namespace)...)
	assert.NoError(s, err, output)
}

func (s *shop) status(r *replica) (status plan.Status) {
	require.NoError(s, json.Unmarshal([]byte(local.Call(s, http.MethodGet, "http://"+r.Address()+"/status", "").Body), &status))
	return status
}

func (s *shop) await(good func(plan.Status) bool) {
	for _, r := range s.allocators {
		for deadline := time.Now().Add(3 * time.Minute); !good(s.status(r)); time.Sleep(100 * time.Millisecond) {
			require.True(s, time.Now().Before(deadline), "no recovery: %+v", s.status(r))
		}
	}
}

// awaitHealth waits for two healthy partitions, so that the next fault leaves one.
func (s *shop) awaitHealth() {
	time.Sleep(500 * time.Millisecond)
	s.await(func(status plan.Status) bool { return len(slots(status, plan.PartitionHealthy)) >= 2 })
}

func troubled(status plan.Status) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(status.Campaigns)), func(c plan.CampaignStatus) bool { return c.Trouble != "" })
}

func (s *shop) awaitRedemptions() {
	s.await(func(status plan.Status) bool { return !troubled(status) })
}
