//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/test/e2e/remote"
	"github.com/ordinal-operator/ordinal/test/issued"
	"github.com/ordinal-operator/ordinal/test/local"
	"github.com/ordinal-operator/ordinal/test/servers"
)

func TestOrdinal(t *testing.T) {
	install(t)
	// This stops the operator, so it runs alone.
	t.Run("faults under load", func(t *testing.T) { faultsUnderLoad(newTeam(t)) })
	// These need an API server that answers in time, so they do not share one with other tests' pods that are starting.
	t.Run("formats", func(t *testing.T) { formats(newTeam(t)) })
	t.Run("recovery: ledger deleted under load", func(t *testing.T) { ledgerDeletedUnderLoad(newTeam(t)) })
	for name, test := range map[string]func(team){
		"a group's life": groupLife,
		"Secrets":        secrets,
		"every store":    everyStore,
		"access":         access,
		"a campaign":     campaign,
		"a platform":     platform,
		"foreign inputs": foreign,
		"a journal":      journal,
		"incidents":      incidents,
		"obstacles":      obstacles,
		"the tutorial":   tutorial,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newTeam(t))
		})
	}
	for name, test := range recoveries {
		t.Run("recovery: "+name, func(t *testing.T) {
			t.Parallel()
			test(shop{newTeam(t), new(issued.Set[string])})
		})
	}
}

// twoRedis keeps little in hand, so that the load needs the stores all the time.
func twoRedis(shiftBits int) string {
	return local.Group(fmt.Sprintf(`shiftBits: %d, queue: {reserve: 200ms}, failover: {rescueAfter: 2s}, keys: [{name: order}],
  backends: [{name: east, type: Redis, secretRef: {name: east}}, {name: west, type: Redis, secretRef: {name: west}}],
  partitions: [{index: 0, backend: east}, {index: 1, backend: west}]`, shiftBits))
}

func (t team) serveTwoRedis() (east, west *servers.Redis) {
	east, west = servers.StartRedis(t), servers.StartRedis(t)
	t.apply(local.Secret("east", east.URL) + local.Secret("west", west.URL) + twoRedis(1))
	t.ready()
	assert.Contains(t, []int64{2, 3}, t.next(), "the very next call gets a number")
	return east, west
}

func faultsUnderLoad(t team) {
	east, west := t.serveTwoRedis()
	operator := func(replicas int) {
		sh(t.T, "kubectl -n %s scale deployment/ordinal-operator --replicas=%d", operatorNamespace, replicas)
	}
	t.Cleanup(func() { operator(1) })
	t.underLoad(
		func() {
			t.kubectl("rollout restart deployment/orders-allocator")
			t.kubectl("rollout status deployment/orders-allocator --timeout=1m")
			t.await("get pods -l ordinal.dev/group -o name", `^\S+\n\S+$`)
		},
		func() {
			west.Kill()
			t.awaitStatus(`"backend":"west","index":1,[^}]*"state":"Unavailable"`)
			t.await("get events", `PartitionUnavailable .* partition 1 on backend "west"`)
		},
		func() {
			west.Start(t)
			t.awaitStatus(`"backend":"west","index":1,[^}]*"state":"Healthy"`)
			t.await("get events", `PartitionHealthy .* partition 1 on backend "west"`)
		},
		func() {
			operator(0)
			sh(t.T, "kubectl -n %s wait --for=delete pod -l app.kubernetes.io/name=ordinal-operator", operatorNamespace)
		},
	)

	// With the operator still away, nothing but the ledger remembers the count.
	before := t.spans()
	east.Kill()
	west.Kill()
	t.kubectl("scale deployment/orders-allocator --replicas=0")
	t.kubectl("delete pods -l ordinal.dev/group --grace-period=1")
	t.await("get pods -l ordinal.dev/group -o name", `^$`)
	east.RestartEmpty(t)
	west.RestartEmpty(t)
	t.kubectl("scale deployment/orders-allocator --replicas=2")
	t.kubectl("rollout status deployment/orders-allocator --timeout=1m")
	// The Service learns of the pods a moment after the Deployment does. The probe takes no number.
	require.Eventually(t, func() bool { return t.call(post("/v1/sequences/none/next", "")).Status == http.StatusNotFound }, local.Soon, 100*time.Millisecond)
	t.underLoad()
	// Partitions are not ordered among themselves, so each is held to its own past.
	for partition, after := range t.spans() {
		require.Positive(t, before[partition].Highest, "partition %d had issued nothing", partition)
		assert.Greater(t, after.Lowest, before[partition].Highest, "partition %d", partition)
	}
}

// spans returns those of all the numbers that the caller has got since the last time.
func (t team) spans() remote.Spans { return tell[remote.Spans](t, "/spans", remote.Call{}) }

func groupLife(t team) {
	t.serveTwoRedis()
	t.kubectl("delete seqg/orders --cascade=foreground")
	assert.Empty(t, t.kubectl("get deployments,services,roles,pdb,networkpolicies -o name"))
	t.apply(twoRedis(1))
	t.ready()
	t.underLoad()

	t.kubectl("delete seqg/orders")
	t.apply(twoRedis(2))
	t.kubectl("wait --for=condition=Stalled seqg/orders")
	t.awaitStatus(`used with the layout \(slots=2 .* restore the old layout`)
}

func secrets(t team) {
	redis := servers.StartRedis(t)
	t.apply(local.Group(`keys: [{name: order}], backends: [{name: r, type: Redis, secretRef: {name: r}}]`))
	t.awaitStatus(`Secret \\"r\\" does not exist`)
	t.apply(local.Secret("r", redis.URL))
	t.ready()
	assert.EqualValues(t, 1, t.next())
	t.kubectl("rollout status deployment/orders-allocator --timeout=1m")
	pods := t.pods()

	t.apply(local.Secret("r", strings.Replace(redis.URL, servers.Password, "mistyped", 1)))
	t.awaitStatus("partition 0 goes on with its former credentials")
	assert.Equal(t, http.StatusOK, t.call(post("/v1/sequences/order/next?count=1000", "")).Status, "more than any queue holds")
	t.apply(local.Secret("r", redis.URL))
	t.ready()
	last := t.next()

	redis.Do(t, "CONFIG", "SET", "requirepass", "rotated")
	redis.Do(t, "CLIENT", "KILL", "TYPE", "normal")
	t.awaitStatus("refused the username or password")
	t.apply(local.Secret("r", strings.Replace(redis.URL, servers.Password, "rotated", 1)))
	t.awaitStatus("1 of 1 partitions healthy")
	t.ready()
	assert.Equal(t, last+1, t.next())
	assert.Equal(t, pods, t.pods(), "no pod was restarted")

	// A checkpoint follows the last number. After it, nothing in the namespace may change.
	versions := func() string {
		return t.kubectl("get ordinal,deployments,services,secrets,configmaps,serviceaccounts,roles,rolebindings,pdb,networkpolicies,events -o jsonpath={.items[*].metadata.resourceVersion}")
	}
	time.Sleep(32 * time.Second)
	settled := versions()
	time.Sleep(32 * time.Second)
	require.Equal(t, settled, versions())

	sh(t.T, "kubectl delete namespace %s --timeout=2m", t.namespace)
}
